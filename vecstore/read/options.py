"""How to read a source. Each option is the `ingest` flag of the same name.

`import vecstore` loads this module, so it imports neither NumPy nor Arrow.
"""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypedDict

from vecstore.errors import ArgumentError

_COLUMN_OPTIONS = ("text", "date", "id", "facet", "field")
_FILES = {"csv", "json", "jsonl", "txt", "parquet", "xlsx"}
# The options that only some kinds of source can obey: the kinds, and their name in a message.
_APPLIES_TO = {
    "lines": ({"txt"}, "plain text files"),
    "separator": ({"csv"}, "CSV and TSV"),
    "quote": ({"csv"}, "CSV and TSV"),
    "records": ({"json", "jsonl", "mappings"}, "JSON and Python mappings"),
    "encoding": ({"csv", "json", "jsonl", "txt"}, "files of text, CSV or JSON"),
    "input_format": (_FILES, "files and standard input"),
    "path_pattern": (_FILES, "files"),
}


@dataclass(frozen=True)
class ReadOptions:
    text: str | None = None
    date: str | None = None
    id: str | None = None
    no_id: bool = False
    facet: str | None = None
    field: tuple[str, ...] = ()
    lines: bool = False
    date_format: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    records: str | None = None
    separator: str | None = None
    quote: str | None = None
    path_pattern: str | None = None
    # The options that come from the corpus's first ingest, and not from this one's caller.
    remembered: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        names: Any = self.field
        object.__setattr__(self, "field", (names,) if isinstance(names, str) else tuple(names or ()))
        if self.separator and self.separator.lower() in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.quote is not None and self.quote.lower() in ("", "none"):
            object.__setattr__(self, "quote", "none")
        self._check()

    @property
    def quote_character(self) -> str:
        """Empty where nothing is quoted."""
        return "" if self.quote == "none" else self.quote or '"'

    @property
    def quoting(self) -> dict[str, Any]:
        """The same, as keywords of `csv.reader`."""
        return {"quotechar": self.quote_character} if self.quote_character else {"quoting": csv.QUOTE_NONE}

    def given(self, option: str) -> Any:
        """An option's value, if it comes from this ingest's caller."""
        return None if option in self.remembered else getattr(self, option)

    def require_use(self, kinds: Collection[str], source: str) -> None:
        """Refuse an option that would have no effect on sources of these kinds."""
        for option, (able, their_name) in _APPLIES_TO.items():
            if getattr(self, option) and able.isdisjoint(kinds):
                flag = "--" + option.replace("_", "-")
                mend = ", or name the format with --input-format" if _FILES.intersection(kinds) else ""
                raise ArgumentError(f"{flag} is for {their_name}, not for {source}", f"Leave it out{mend}.")

    def named_columns(self) -> dict[str, Any]:
        """What a corpus remembers of its first ingest, ready for JSON."""
        named = {option: getattr(self, option) for option in _COLUMN_OPTIONS}
        named["field"] = [name for name in self.field if name]
        return {option: value for option, value in named.items() if value}

    def remembering(self, named_columns: Mapping[str, Any]) -> Self:
        """These options, with an earlier ingest's columns where they name none. An empty name opts out."""
        unset = {
            option: name for option, name in named_columns.items() if getattr(self, option) in (None, ())
        }
        return replace(self, **unset, remembered=tuple(unset))

    def _check(self) -> None:
        if self.no_id and self.given("id"):
            raise ArgumentError("--id and --no-id contradict each other", "Pass one of them.")
        if self.separator is not None and not re.fullmatch(r"[\x01-\t\x1c-~]", self.separator):
            raise ArgumentError(
                f"{self.separator!r} cannot be a separator", "Pass one ASCII character, or tab."
            )
        if not re.fullmatch(r"[!-~]?", self.quote_character) or self.quote_character == self.separator:
            hint = "Pass one ASCII character other than the separator, or none."
            raise ArgumentError(f"{self.quote_character!r} cannot be the quote", hint)
        if self.date_format and not _has_year(self.date_format):
            hint = "Write it with strptime's codes, such as '%d/%m/%Y'. Unix seconds are %s."
            raise ArgumentError(f"--date-format {self.date_format!r} has no year", hint)


def _has_year(date_format: str) -> bool:
    return date_format in ("%s", "%Q") or not set("YyGcx").isdisjoint(re.findall("%(.)", date_format))


class ReadKeywords(TypedDict, total=False):
    """The same options, as keywords of `Corpus.ingest`."""

    text: str | None
    date: str | None
    id: str | None
    no_id: bool
    facet: str | None
    field: str | Sequence[str] | None
    lines: bool
    date_format: str | None
    encoding: str | None
    input_format: str | None
    records: str | None
    separator: str | None
    quote: str | None
    path_pattern: str | None
