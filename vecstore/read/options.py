"""How to read a source. Each option is the `ingest` flag of the same name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypedDict

_COLUMN_OPTIONS = ("text", "date", "id", "facet", "field")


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
    # The options that come from the corpus's first ingest, and not from this one's caller.
    remembered: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        names: Any = self.field
        object.__setattr__(self, "field", (names,) if isinstance(names, str) else tuple(names or ()))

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
