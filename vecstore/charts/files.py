"""A chart as a file that needs nothing else."""

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import vl_convert

from vecstore.charts.style import Chart
from vecstore.errors import ArgumentError

_PRINT_PPI = 216
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>vecstore chart</title>
<div id="chart"></div>
<script>{script}</script>
<script>vegaEmbed("#chart", {spec}, {{renderer: "svg", actions: false}});</script>
</html>
"""


def specification(chart: Chart) -> dict[str, Any]:
    """Vega-Lite's JSON. Checking it against the schema would take longer than the query."""
    return chart.to_dict(validate=False)


@cache
def vega_script() -> str:
    """The JavaScript that draws a specification in a browser."""
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def _page(spec: dict[str, Any]) -> bytes:
    return _PAGE.format(script=vega_script(), spec=json.dumps(spec).replace("<", "\\u003c")).encode()


RENDERERS: dict[str, Callable[[dict[str, Any]], bytes]] = {
    "png": lambda spec: vl_convert.vegalite_to_png(spec, ppi=_PRINT_PPI),
    "svg": lambda spec: vl_convert.vegalite_to_svg(spec).encode(),
    "pdf": vl_convert.vegalite_to_pdf,
    "html": _page,
}


def save(chart: Chart, path: str | os.PathLike[str]) -> None:
    """Write a .png, .svg, .pdf or .html file."""
    target = Path(path)
    render = RENDERERS.get(target.suffix.lower().removeprefix("."))
    if render is None:
        raise ArgumentError(
            f"cannot tell a chart's format from {target}", "End the name in .png, .svg, .pdf or .html."
        )
    try:
        target.write_bytes(render(specification(chart)))
    except OSError as error:
        raise ArgumentError(f"cannot write {target}: {error.strerror}") from error
