"""What an ingest is asked to do."""

import os
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tqdm import tqdm

from vecstore.errors import ArgumentError
from vecstore.jobs.options import IngestOptions
from vecstore.jobs.writer import Policy
from vecstore.read.files import find_files
from vecstore.read.options import ReadOptions
from vecstore.read.shards import is_paths
from vecstore.settings import Choices, check_corpus_name


@dataclass(frozen=True)
class Job:
    """Each field is the flag of `vecstore ingest` of the same name, or a group of them."""

    corpus: str
    source: Any
    read: ReadOptions = field(default_factory=ReadOptions)
    choices: Choices = field(default_factory=Choices)
    policy: Policy = field(default_factory=Policy)
    rejects: str | os.PathLike[str] | None = None
    follow: bool = False
    progress: bool = False
    query: str | None = None
    scheduler: str | None = None
    sync: bool = False
    yes: bool = False

    @classmethod
    def of(cls, corpus: str, source: object, options: IngestOptions) -> "Job":
        rest: Any = dict(options)

        def taken(kind: Any) -> dict[str, Any]:
            return {each.name: rest.pop(each.name) for each in fields(kind) if each.name in rest}

        read, policy = ReadOptions(**taken(ReadOptions)), Policy(**taken(Policy))
        if rest.get("rejects") is not None:
            policy = replace(policy, skip_bad=True)
        if rest.get("sync"):
            policy = replace(policy, replace=True, restore=True)
        return cls(corpus, source, read, rest, policy, **taken(cls))

    @property
    def paths(self) -> list[str] | None:
        """None if the source is not paths."""
        if not is_paths(self.source):
            return None
        several = [self.source] if isinstance(self.source, str | os.PathLike) else self.source
        return [os.fspath(path) for path in several]

    @property
    def description(self) -> str:
        return self.query or ("-" if self.follow else " ".join(self.paths or ["records"]))

    def check(self) -> None:
        check_corpus_name(self.corpus)
        has_source = self.source is not None and self.paths != []
        if self.query is not None and (has_source or self.follow):
            raise ArgumentError("--query takes the place of any other input", "Pass one or the other.")
        if self.query is not None and not self.query.strip():
            raise ArgumentError("--query is empty", "Pass a SELECT with a text and a date column.")
        if self.follow and has_source and self.paths != ["-"]:
            raise ArgumentError("--follow reads standard input", "Pass - as the path, and pipe the input in.")
        if self.source is None and self.query is None and not self.follow:
            raise ArgumentError("there is nothing to ingest", "Pass paths, records or a query.")
        if self.sync and (self.follow or self.scheduler is not None):
            raise ArgumentError(
                "--sync must see the whole input at once", "Leave out --follow and --scheduler, or --sync."
            )
        if self.yes and not self.sync:
            raise ArgumentError("--yes has no use without --sync", "Leave it out.")
        if self.rejects and self.paths and os.path.isfile(self.rejects):
            inputs = (file.path for file in find_files(self.paths, self.read) if file.path)
            if any(path.samefile(self.rejects) for path in inputs):
                raise ArgumentError(
                    f"--rejects would overwrite the input {self.rejects}", "Name another file."
                )
        if self.scheduler is not None and (self.follow or not self.paths or "-" in self.paths):
            raise ArgumentError(
                "--scheduler reads files, not standard input, a query or Python objects",
                "Save the input to files that every worker can reach, or leave out --scheduler.",
            )

    def bar(self, stage: str, total: int | None = None) -> "tqdm[Any]":
        return tqdm(
            desc=stage, total=total, unit=" documents", leave=False, disable=None if self.progress else True
        )
