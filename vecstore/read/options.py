"""How to read a source. Each field is the `ingest` flag of the same name."""

from dataclasses import dataclass
from typing import TypedDict


@dataclass(frozen=True)
class ReadOptions:
    text: str | None = None
    date: str | None = None
    id: str | None = None
    no_id: bool = False
    facet: str | None = None
    lines: bool = False
    date_format: str | None = None
    encoding: str | None = None
    input_format: str | None = None


class ReadKeywords(TypedDict, total=False):
    """The same fields, as keywords of `Corpus.ingest`."""

    text: str | None
    date: str | None
    id: str | None
    no_id: bool
    facet: str | None
    lines: bool
    date_format: str | None
    encoding: str | None
    input_format: str | None
