"""One Altair chart for each analysis. Each takes a corpus, its SQL function's arguments and a `width`."""

from collections.abc import Callable
from typing import Any

from vecstore.api.corpus import Corpus
from vecstore.errors import ArgumentError, UnsupportedError

try:
    from vecstore.charts.changes import compare, drift, drivers, explain_drift
    from vecstore.charts.files import save
    from vecstore.charts.heat_maps import equivalents, trajectory
    from vecstore.charts.lines import association, frequency, similarities, timeline
    from vecstore.charts.senses import sense_shares
    from vecstore.charts.style import Chart
except ModuleNotFoundError as error:
    raise UnsupportedError(
        f"charts need {error.name}", "Install the extra plot. In a checkout: pip install '.[plot]'"
    ) from error

__all__ = [
    "CHARTS",
    "association",
    "chart",
    "compare",
    "drift",
    "drivers",
    "equivalents",
    "explain_drift",
    "frequency",
    "save",
    "sense_shares",
    "similarities",
    "timeline",
    "trajectory",
]

CHARTS: dict[str, Callable[..., Chart]] = {
    draw.__name__: draw
    for draw in (
        sense_shares,
        frequency,
        timeline,
        trajectory,
        equivalents,
        similarities,
        association,
        drift,
        drivers,
        explain_drift,
        compare,
    )
}


def chart(corpus: Corpus, analysis: str, **arguments: Any) -> Chart:
    """The chart of the SQL function named `analysis`."""
    if analysis not in CHARTS:
        raise ArgumentError(f"{analysis} has no chart", f"These have one: {', '.join(CHARTS)}.")
    return CHARTS[analysis](corpus, **arguments)
