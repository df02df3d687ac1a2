"""One corpus: its analyses, and the jobs that change it."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, Unpack

from vecstore.api.analyses import Analyses
from vecstore.jobs.options import IngestOptions
from vecstore.settings import Choices

if TYPE_CHECKING:
    from vecstore.jobs.audit import Difference
    from vecstore.jobs.runs import Summary


class Corpus(Analyses):
    """A handle, which holds no data: the corpus is made by its first `ingest`."""

    def ingest(self, source: Any = None, **options: Unpack[IngestOptions]) -> "Summary":
        """Add documents from paths, an iterable of mappings, a pandas, polars or Arrow table, or a query.

        Each keyword is the flag of `vecstore ingest` of the same name.
        """
        from vecstore.jobs.ingest import ingest

        return ingest(self.database, self.name, source, options)

    def retract(
        self,
        ids: Iterable[object] | None = None,
        *,
        period: str | None = None,
        missing: Literal["error", "skip"] = "error",
        yes: bool = False,
        confirm: Callable[[int, int], object] | None = None,
    ) -> "Summary":
        """Subtract documents, by id or by period. They stay out until an ingest with `restore`.

        `missing` says what an id that was never stored does. A period that holds every document needs `yes`.
        `confirm` is first told how many documents the period and the corpus hold, and may raise to stop.
        """
        from vecstore.jobs.retract import retract

        return retract(self.database, self.name, ids, period, missing, yes, confirm)

    def rebuild(self, *, scheduler: str | None = None, **choices: Unpack[Choices]) -> "Summary":
        """Relearn the seeds from the stored documents, and change any settings given, atomically."""
        from vecstore.jobs.rebuild import rebuild

        return rebuild(self.database, self.name, choices, scheduler)

    def verify(self, *, scheduler: str | None = None) -> "list[Difference]":
        """The stored rows that differ from what the stored documents give. Empty when all is well."""
        from vecstore.jobs.verify import verify

        return verify(self.database, self.name, scheduler)

    def drop(self) -> None:
        """Delete the corpus and its documents."""
        from vecstore.jobs.drop import drop

        drop(self.database, self.name)
