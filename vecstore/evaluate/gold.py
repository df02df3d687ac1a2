"""Recognises what a gold file asks, and reads its questions."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import permutations
from typing import NamedTuple

from vecstore.errors import InputError
from vecstore.evaluate.cells import Row
from vecstore.read.dates import readings

log = logging.getLogger("vecstore")

SHAPES = {
    "analogies": "a table of years by roles, or `word-year,word-year`",
    "similarity": "`word word score`",
    "change": "`term score`",
}
_SCORE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
# Enough to tell a row with a bad score from a header.
_MEANT_AS_SCORE = re.compile(r"[-+]?([.,]?\d|(nan|inf|infinity|n/?a|null)\b|#[a-z])", re.IGNORECASE)


class Analogy(NamedTuple):
    word: str
    source: str
    answer: str
    target: str
    category: str | None


class Gold:
    """`labels` are the corpus's epochs, which count as years do."""

    def __init__(self, name: str, rows: list[Row], labels: Collection[str]) -> None:
        self._name, self._rows = name, rows
        self._labels = {label.lower() for label in labels}

    def task(self) -> str:
        """The task that most rows fit."""
        votes = Counter(filter(None, (self._task_of(row.cells) for row in self._rows)))
        if self._years_across():
            return "analogies"
        if not votes:
            raise InputError(
                f"{self._name} is not a gold file of a known shape", f"Write {'; '.join(SHAPES.values())}."
            )
        return votes.most_common(1)[0][0]

    def scored(self, task: str) -> tuple[list[list[str]], list[float]]:
        """Each row's words and its score. Any later columns are ignored."""
        width = 2 if task == "similarity" else 1
        rows = self._from_first(
            self._rows, lambda cells: _MEANT_AS_SCORE.match(" ".join(cells[width:])), task
        )
        for place, cells in self._rows[: -len(rows)]:
            log.info("%s: read as a header: %r", place, " | ".join(cells)[:100])
        for place, cells in rows:
            if len(cells) <= width or not all(cells[:width]) or not _SCORE.fullmatch(cells[width]):
                raise _misfit(place, cells, SHAPES[task])
        return [cells[:width] for _, cells in rows], [
            float(cells[width].replace(",", ".")) for _, cells in rows
        ]

    def analogies(self) -> list[Analogy]:
        if not any(self._pair(row.cells) for row in self._rows):
            return self._table()
        found = []
        for place, cells in self._from_first(self._rows, self._pair, "analogies"):
            if not (pair := self._pair(cells)):
                raise _misfit(place, cells, "`word-year,word-year`")
            found.append(pair)
        return found

    def _table(self) -> list[Analogy]:
        """Every ordered pair of different years, for each role. An empty cell asks nothing."""
        rows = self._years_across() or self._rows
        years = self._from_first(rows, self._is_year_row, "analogies")
        first = len(rows) - len(years)
        header = rows[first - 1].cells if first and len(rows[first - 1].cells) > 1 else []
        holders: dict[str, list[str]] = {}
        for place, cells in years:
            if not self._is_epoch(cells[0]) or (header and len(cells) > len(header)):
                raise _misfit(place, cells, "a year, then one word for each role")
            year = cells[0].removesuffix(".0")
            if year in holders:
                raise InputError(f"{place}: {year} is listed twice")
            holders[year] = cells
        found = []
        for column in range(1, max(map(len, holders.values()))):
            role = (header and header[column]) or f"column {column + 1}"
            held = [
                (cells[column], year) for year, cells in holders.items() if any(cells[column : column + 1])
            ]
            found += [Analogy(*one, *other, role) for one, other in permutations(held, 2)]
        return found

    def _years_across(self) -> list[Row] | None:
        """A table with a column for each year, turned to have a row for each."""
        for at, (place, cells) in enumerate(self._rows):
            if len(cells) > 2:
                if self._is_epoch(cells[0]) or not all(map(self._is_epoch, cells[1:])):
                    return None
                table = [row.cells + [""] * len(cells) for row in self._rows[at:]]
                return [Row(place, [row[column] for row in table]) for column in range(len(cells))]
        return None

    def _task_of(self, cells: list[str]) -> str | None:
        if len(cells) > 2 and _SCORE.fullmatch(cells[2]) and not _SCORE.fullmatch(cells[1]):
            return "similarity"
        if len(cells) > 1 and _SCORE.fullmatch(cells[1]):
            return "change"
        return "analogies" if self._pair(cells) or self._is_year_row(cells) else None

    def _from_first(self, rows: list[Row], fits: Callable[[list[str]], object], task: str) -> list[Row]:
        """What stands above the first row that fits is a title or a header."""
        for at, row in enumerate(rows):
            if fits(row.cells):
                return rows[at:]
        raise InputError(f"{self._name} holds no rows for the task {task}", f"Write {SHAPES[task]}.")

    def _pair(self, cells: list[str]) -> Analogy | None:
        if len(cells) in (2, 3) and (one := self._dated(cells[0])) and (other := self._dated(cells[1])):
            return Analogy(*one, *other, cells[2] if cells[2:] else None)
        return None

    def _dated(self, cell: str) -> tuple[str, str] | None:
        """Both the word and the epoch may hold hyphens, as in `covid-19-2020-03`."""
        splits = [(cell[: gap.start()], cell[gap.end() :]) for gap in re.finditer(r"(?<=.)-", cell)]
        return next((split for split in reversed(splits) if self._is_epoch(split[1])), None)

    def _is_year_row(self, cells: list[str]) -> bool:
        return len(cells) > 1 and self._is_epoch(cells[0])

    def _is_epoch(self, cell: str) -> bool:
        return cell.lower() in self._labels or bool(readings(cell))


def _misfit(place: str, cells: list[str], shape: str) -> InputError:
    return InputError(f"{place}: expected {shape}, not {' | '.join(cells)[:100]!r}")
