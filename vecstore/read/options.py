"""How to read a source. Each field is the `ingest` flag of the same name."""

from dataclasses import dataclass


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
