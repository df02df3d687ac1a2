"""The look that all charts share."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import altair as alt

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.VConcatChart | alt.ConcatChart

WIDTH = 640
SIGNIFICANT = 0.05
# Dark blue and vermilion differ in lightness, and under each kind of colour blindness.
BLUE, VERMILION, INK, GREY = "#08519c", "#c8500a", "#1a1a1a", "#595959"
# For senses and series, after Okabe and Ito.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b5b95", "#8c8c8c"]
# A figure from fewer uses than this is drawn pale.
FEW_USES = 20
ROW_HEIGHT = 18
CHARACTER_WIDTH = 6.4
LABEL_LIMIT = 160

_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
_TEXT = {"labelFontSize": 11, "titleFontSize": 11, "titleFontWeight": "normal", "titleColor": INK}
_CONFIG: dict[str, Any] = {
    "font": _FONT,
    "background": "white",
    "padding": 10,
    "view": {"stroke": None},
    "axis": _TEXT | {"gridColor": "#ebebeb", "labelLimit": LABEL_LIMIT, "titlePadding": 8},
    "legend": _TEXT | {"orient": "bottom", "titleOrient": "left", "titleLimit": 300, "offset": 12},
    "text": {"fontSize": 12, "color": INK},
    "title": {"anchor": "start", "fontSize": 15, "subtitleFontSize": 11, "subtitleColor": GREY, "offset": 12},
}


def printable(text: str) -> str:
    """SVG cannot hold control characters."""
    return re.sub("[\x00-\x1f\ufffe\uffff]", "\ufffd", text)


def plot(records: Iterable[Mapping[str, Any]]) -> alt.Chart:
    # Filled afterwards, or Altair would check every row against its schema.
    data = alt.InlineData(values=[])
    data.values = [
        {name: printable(value) if isinstance(value, str) else value for name, value in record.items()}
        for record in records
    ]
    return alt.Chart(data)


def colours(field: str, names: Sequence[str], width: int, palette: Sequence[str] = PALETTE) -> alt.Color:
    """A colour for each name, with a legend that lists them one to a line."""
    legend = alt.Legend(
        title=None, direction="vertical", labelLimit=width - 90, labelFontSize=12, symbolOpacity=1
    )
    scale = alt.Scale(domain=[printable(name) for name in names], range=list(palette))
    return alt.Color(field, type="nominal", scale=scale, legend=legend)


def label_width(labels: Iterable[str]) -> int:
    return round(min(LABEL_LIMIT, CHARACTER_WIDTH * max(map(len, labels)))) + 10


def finish(body: Chart, title: str, notes: Iterable[str], width: int) -> Chart:
    """Adds the title and the notes under it, wrapped to the chart's width."""
    heading = alt.Title(
        textwrap.wrap(printable(title), width // 8),
        subtitle=textwrap.wrap(printable(" ".join(filter(None, notes))), int(width / 5.4)),
    )
    finished: Chart = body.properties(title=heading).configure(**_CONFIG)
    return finished


def nothing(title: str, reason: str, width: int) -> Chart:
    """Stands in for a chart that has no figures."""
    blank = plot([]).mark_point().properties(width=width - 20, height=1)
    return finish(blank, title, [f"Nothing to draw: {reason}."], width)
