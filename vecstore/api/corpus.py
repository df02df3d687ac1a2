"""One corpus: its analyses, and the jobs that change it."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, Unpack

from vecstore.api import declarations
from vecstore.api.calls import call
from vecstore.api.declaring import Arguments, Function, Result
from vecstore.db.database import Database
from vecstore.jobs.options import IngestOptions
from vecstore.settings import Choices

if TYPE_CHECKING:
    from vecstore.jobs.runs import Summary
    from vecstore.jobs.verify import Difference


class _Method(Generic[Arguments, Result]):
    """A SQL function as a method, with the declaration's signature."""

    def __init__(self, function: Function[Arguments, Result]) -> None:
        self._function = function

    def __get__(self, corpus: "Corpus", owner: type) -> Callable[Arguments, Result]:
        function = self._function

        def method(*args: Any, **kwargs: Any) -> Any:
            return call(corpus.database, function, {"corpus": corpus.name} | function.bind(args, kwargs))

        vars(method)["__signature__"] = function.signature
        method.__name__, method.__doc__ = function.name, function.summary
        return method


class Corpus:
    """A handle, which holds no data: the corpus is made by its first `ingest`."""

    def __init__(self, database: Database, name: str | None) -> None:
        self.database = database
        self.name = name

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    space = _Method(declarations.space)
    get_vector = _Method(declarations.get_vector)
    embed = _Method(declarations.embed)
    similarity = _Method(declarations.similarity)
    scale = _Method(declarations.scale)
    most_similar = _Method(declarations.most_similar)
    nearest = _Method(declarations.nearest)
    analogy = _Method(declarations.analogy)
    equivalents = _Method(declarations.equivalents)
    trajectory = _Method(declarations.trajectory)
    timeline = _Method(declarations.timeline)
    drift = _Method(declarations.drift)
    explain_drift = _Method(declarations.explain_drift)
    change_points = _Method(declarations.change_points)
    emerging = _Method(declarations.emerging)
    association = _Method(declarations.association)
    association_tally = _Method(declarations.association_tally)
    positional = _Method(declarations.positional)
    fill = _Method(declarations.fill)
    examples = _Method(declarations.examples)
    save_period = _Method(declarations.save_period)
    drop_period = _Method(declarations.drop_period)

    def ingest(self, source: Any = None, **options: Unpack[IngestOptions]) -> "Summary":
        """Add documents from paths, an iterable of mappings, a pandas, polars or Arrow table, or a query.

        Each keyword is the flag of `vecstore ingest` of the same name.
        """
        from vecstore.jobs.ingest import ingest

        return ingest(self.database, self.name, source, options)

    def retract(self, ids: Iterable[object] | None = None, *, period: str | None = None) -> "Summary":
        """Subtract documents, by id or by period. They stay out until an ingest with `restore`."""
        from vecstore.jobs.retract import retract

        return retract(self.database, self.name, ids, period)

    def rebuild(self, **choices: Unpack[Choices]) -> "Summary":
        """Relearn the seeds from the stored documents, and change any settings given, atomically."""
        from vecstore.jobs.rebuild import rebuild

        return rebuild(self.database, self.name, choices)

    def verify(self) -> "list[Difference]":
        """The stored rows that differ from what the stored documents give. Empty when all is well."""
        from vecstore.jobs.verify import verify

        return verify(self.database, self.name)

    def drop(self) -> None:
        """Delete the corpus and its documents."""
        from vecstore.jobs.drop import drop

        drop(self.database, self.name)
