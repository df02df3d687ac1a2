"""Where steps stand on the horizontal axis. Dated steps stand at their dates, so gaps show."""

import json
import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

import altair as alt

from vecstore.charts.captions import spoken
from vecstore.charts.style import label_width, printable

_DAY = 86_400_000
# The least span, in milliseconds, at which ticks differ in each format.
_TICK_FORMATS = [(7 * 365 * _DAY, "%Y"), (210 * _DAY, "%Y-%m"), (7 * _DAY, "%Y-%m-%d"), (0, "%Y-%m-%d %H:%M")]


class TimeAxis:
    """`spans` holds each step's start and end: milliseconds for dates, places for labels."""

    def __init__(self, periods: Iterable[str], epoch: str) -> None:
        self.dated = epoch != "label"
        names = list(dict.fromkeys(periods))
        self.spans = {name: _span(name) if self.dated else (at, at + 1) for at, name in enumerate(names)}
        self.first, self.last = self.spans[names[0]][0], self.spans[names[-1]][1]

    def middle(self, period: str) -> float:
        return sum(self.spans[period]) / 2

    def runs(self, present: Iterable[str]) -> list[list[str]]:
        """The steps that have a value, cut wherever one lacks it or the corpus skips a step."""
        kept = set(present)
        strides = {late: self.middle(late) - self.middle(early) for early, late in pairwise(self.spans)}
        # A corpus of every fourth year has no gaps.
        usual = min(strides.values(), default=0)
        runs: list[list[str]] = [[]]
        for name in self.spans:
            if name not in kept or strides.get(name, 0) > 1.5 * usual:
                runs.append([])
            if name in kept:
                runs[-1].append(name)
        return [run for run in runs if run]

    def x(self, field: str, width: int, labelled: bool = True) -> alt.X:
        """The encoding for a plot `width` pixels wide."""
        room = label_width(self.spans)
        gaps = [self.middle(late) - self.middle(early) for early, late in pairwise(self.spans)]
        pitch = width * min(gaps, default=self.last - self.first) / (self.last - self.first)
        by_name = not self.dated or pitch >= room - 6
        ticks = self._named_ticks(pitch, room) if by_name else self._date_ticks(width)
        # Vega-Lite would wrap plain numbers in a call that Vega's interpreter misreads.
        domain = alt.ExprRef(str([self.first, self.last]))
        return alt.X(
            field,
            type="quantitative" if by_name else "temporal",
            scale=alt.Scale(type="linear" if by_name else "utc", domain=domain, nice=False),
            axis=alt.Axis(title=None, labels=labelled, grid=False, labelFlush=False, **ticks),
        )

    def _named_ticks(self, pitch: float, room: int) -> dict[str, Any]:
        slanted = 20 <= pitch < room - 6
        names = list(self.spans)[:: 1 if slanted else math.ceil((room - 6) / pitch)]
        places = [self.middle(name) for name in names]
        labels = json.dumps([printable(spoken(name) if self.dated else name) for name in names])
        return {
            "values": places,
            "labelExpr": f"{labels}[indexof({places}, datum.value)]",
            "labelAngle": -40 if slanted else 0,
            "labelOverlap": False,
        }

    def _date_ticks(self, width: int) -> dict[str, Any]:
        written = next(written for least, written in _TICK_FORMATS if self.last - self.first >= least)
        count = max(2, min(7, width // (30 + 9 * len(written))))
        return {"format": written, "tickCount": count, "labelOverlap": True, "labelSeparation": 8}


def _span(step: str) -> tuple[int, int]:
    ends = step.split("..")
    return round(_epoch(ends[0])[0].timestamp() * 1000), round(_epoch(ends[-1])[1].timestamp() * 1000)


def _epoch(name: str) -> tuple[datetime, datetime]:
    """When the epoch of this name starts and ends."""
    year, *rest = map(int, re.findall(r"\d+", name))
    if "W" in name:
        start = datetime.fromisocalendar(year, rest[0], 1).replace(tzinfo=UTC)
        return start, start + timedelta(weeks=1)
    if len(rest) >= 2:
        start = datetime.fromisoformat(name).replace(tzinfo=UTC)
        return start, start + timedelta(minutes=(1440, 60, 1)[len(rest) - 2])
    months = 3 if "Q" in name else 1 if rest else 120 if name.endswith("s") else 12
    first = 12 * year + (months * (rest[0] - 1) if rest else 0)
    return _month(first), _month(first + months)


def _month(number: int) -> datetime:
    return datetime(min(max(number // 12, 1), 9999), number % 12 + 1, 1, tzinfo=UTC)
