"""The keywords of `Corpus.ingest`. Each is the flag of `vecstore ingest` of the same name."""

import os

from vecstore.read.options import ReadKeywords
from vecstore.settings import Choices


class IngestOptions(ReadKeywords, Choices, total=False):
    query: str | None
    replace: bool
    restore: bool
    sync: bool
    yes: bool
    skip_bad: bool
    rejects: str | os.PathLike[str] | None
    follow: bool
    scheduler: str | None
    progress: bool
