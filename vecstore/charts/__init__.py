"""One Altair chart for each analysis. Each takes a corpus, its SQL function's arguments and a `width`."""

from collections.abc import Callable
from typing import Any

from vecstore.api.corpus import Corpus
from vecstore.errors import ArgumentError, UnsupportedError

try:
    from vecstore.charts.changes import drift, explain_drift
    from vecstore.charts.files import save
    from vecstore.charts.heat_maps import equivalents, trajectory
    from vecstore.charts.lines import association, timeline
    from vecstore.charts.style import Chart
except ModuleNotFoundError as error:
    raise UnsupportedError(
        f"charts need {error.name}", "Install the extra plot. In a checkout: pip install '.[plot]'"
    ) from error

__all__ = [
    "CHARTS",
    "association",
    "chart",
    "drift",
    "equivalents",
    "explain_drift",
    "save",
    "timeline",
    "trajectory",
]

CHARTS: dict[str, Callable[..., Chart]] = {
    draw.__name__: draw for draw in (timeline, trajectory, drift, explain_drift, equivalents, association)
}


def chart(corpus: Corpus, analysis: str, **arguments: Any) -> Chart:
    """The chart of the SQL function named `analysis`."""
    if analysis not in CHARTS:
        raise ArgumentError(f"{analysis} has no chart", f"These have one: {', '.join(CHARTS)}.")
    return CHARTS[analysis](corpus, **arguments)
