"""A list of result rows that knows its columns."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])
_SHOWN_ROWS = 60


class Rows(list[Row]):
    """Shows as a table in a terminal or a notebook."""

    def __init__(self, columns: Sequence[str], rows: Iterable[Row]) -> None:
        super().__init__(rows)
        self.columns = tuple(columns)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self]

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame.from_records(self, columns=self.columns)

    def to_polars(self) -> Any:
        import polars

        columns = [[row[place] for row in self] for place in range(len(self.columns))]
        return polars.DataFrame(dict(zip(self.columns, columns, strict=True)))

    def to_text(self, limit: int | None = None) -> str:
        """Aligned columns, numbers to the right, with at most `limit` rows."""
        shown = self[:limit]
        columns = []
        for place, name in enumerate(self.columns):
            cells = [name, *(_cell(row[place]) for row in shown)]
            cells.insert(1, "-" * max(map(len, cells)))
            pad = str.rjust if any(isinstance(row[place], int | float) for row in shown) else str.ljust
            columns.append([pad(cell, len(cells[1])) for cell in cells])
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        return "\n".join(lines + ([f"... {len(self):,} rows"] if len(shown) < len(self) else []))

    def __repr__(self) -> str:
        return self.to_text(_SHOWN_ROWS)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        def line(tag: str, values: Iterable[Any]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(_cell(value))}</{tag}>" for value in values) + "</tr>"

        body = "".join(line("td", row) for row in self[:_SHOWN_ROWS])
        more = f"<p>{len(self):,} rows</p>" if len(self) > _SHOWN_ROWS else ""
        return f"<table><thead>{line('th', self.columns)}</thead><tbody>{body}</tbody></table>{more}"


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.{0 if abs(value) >= 1000 else 3}f}"
    if hasattr(value, "ndim"):
        return "[" + ", ".join(f"{each:g}" for each in value[:4]) + (", ...]" if len(value) > 4 else "]")
    text = str(value)
    # Corpus text must not be able to move a terminal's cursor.
    return (
        text if text.isprintable() else "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)
    )
