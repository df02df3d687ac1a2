"""`Corpus`, with every method awaitable."""

# Written by `python -m docs.generate`, from the methods in vecstore/api/.

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, Unpack

from vecstore.aio.runners import AsyncHandle
from vecstore.api import results
from vecstore.api.corpus import Corpus
from vecstore.api.results import Vector
from vecstore.api.rows import Rows
from vecstore.api.signatures import Query, Words
from vecstore.jobs.options import IngestOptions
from vecstore.settings import Choices

if TYPE_CHECKING:
    from vecstore.jobs.audit import Difference
    from vecstore.jobs.runs import Summary


class AsyncCorpus(AsyncHandle):
    """A handle, which holds no data. It has the methods of `Corpus`, as coroutines."""

    async def space(
        self, period: str = "all", min_count: int = 5, corpus: str | None = None
    ) -> Rows[results.SpaceRow]:
        """The summed vectors of a period."""
        return await self._run(Corpus.space, period, min_count, corpus)

    async def get_vector(
        self, word: str, period: str = "all", corpus: str | None = None, missing: str = "error"
    ) -> Vector | None:
        """One term's summed vector."""
        return await self._run(Corpus.get_vector, word, period, corpus, missing)

    async def embed(
        self, words: Words, period: str = "all", corpus: str | None = None, missing: str = "error"
    ) -> Vector | None:
        """The sum of some terms' unit vectors."""
        return await self._run(Corpus.embed, words, period, corpus, missing)

    async def similarity(
        self, a: str, b: str, period: str = "all", corpus: str | None = None, missing: str = "error"
    ) -> float | None:
        """The cosine between two terms."""
        return await self._run(Corpus.similarity, a, b, period, corpus, missing)

    async def similarities(
        self,
        word: str,
        others: Words,
        step: str | None = None,
        within: str = "all",
        corpus: str | None = None,
        missing: str = "error",
        groups: Words | None = None,
    ) -> Rows[results.StepSimilarity]:
        """In each step, a word's cosine with each of some others, and its interval."""
        return await self._run(Corpus.similarities, word, others, step, within, corpus, missing, groups)

    async def scale(self, vector: Query, factor: float, corpus: str | None = None) -> Vector:
        """A vector times a number."""
        return await self._run(Corpus.scale, vector, factor, corpus)

    async def most_similar(
        self,
        word: str,
        period: str = "all",
        topn: int | None = 10,
        min_count: int = 5,
        corpus: str | None = None,
        missing: str = "error",
        plus: Words | None = None,
        minus: Words | None = None,
    ) -> Rows[results.Neighbour]:
        """A term's exact neighbours."""
        return await self._run(
            Corpus.most_similar, word, period, topn, min_count, corpus, missing, plus, minus
        )

    async def neighbours(
        self,
        words: Words,
        period: str = "all",
        topn: int | None = 10,
        min_count: int = 5,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.WordNeighbour]:
        """The exact neighbours of many words, in one pass."""
        return await self._run(Corpus.neighbours, words, period, topn, min_count, corpus, missing)

    async def nearest(
        self,
        query: Query,
        period: str = "all",
        topn: int | None = 10,
        min_count: int = 5,
        corpus: str | None = None,
    ) -> Rows[results.Neighbour]:
        """The exact neighbours of any vector."""
        return await self._run(Corpus.nearest, query, period, topn, min_count, corpus)

    async def analogy(
        self,
        word: str,
        source: str,
        target: str,
        topn: int | None = 10,
        min_count: int = 5,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.Counterpart]:
        """Who or what played a term's role in another period."""
        return await self._run(Corpus.analogy, word, source, target, topn, min_count, corpus, missing)

    async def equivalents(
        self,
        word: str,
        source: str,
        topn: int | None = 3,
        step: str | None = None,
        corpus: str | None = None,
        missing: str = "error",
        min_count: int = 5,
        within: str = "all",
    ) -> Rows[results.StepCounterpart]:
        """Who or what fills a term's role in each step."""
        return await self._run(
            Corpus.equivalents, word, source, topn, step, corpus, missing, min_count, within
        )

    async def trajectory(
        self,
        word: str,
        topn: int | None = 5,
        pool: int | None = None,
        step: str | None = None,
        corpus: str | None = None,
        missing: str = "error",
        min_count: int = 5,
        within: str = "all",
        method: str | None = None,
    ) -> Rows[results.StepNeighbour]:
        """A term's neighbours in each step."""
        return await self._run(
            Corpus.trajectory, word, topn, pool, step, corpus, missing, min_count, within, method
        )

    async def timeline(
        self,
        word: str,
        step: str | None = None,
        corpus: str | None = None,
        missing: str = "error",
        within: str = "all",
        background: bool = True,
    ) -> Rows[results.TimelineStep]:
        """A term's frequency, norm and drift in each step."""
        return await self._run(Corpus.timeline, word, step, corpus, missing, within, background)

    async def drift(
        self,
        before: str,
        after: str,
        words: Words | None = None,
        min_count: int = 20,
        corpus: str | None = None,
        missing: str = "error",
        topn: int | None = None,
        background: bool = True,
        ordinary: bool = False,
    ) -> Rows[results.Drift]:
        """What changed between two periods, surely changed first."""
        return await self._run(
            Corpus.drift, before, after, words, min_count, corpus, missing, topn, background, ordinary
        )

    async def explain_drift(
        self,
        word: str,
        before: str,
        after: str,
        topn: int | None = 10,
        corpus: str | None = None,
        missing: str = "error",
        min_count: int = 5,
    ) -> Rows[results.NeighbourChange]:
        """The neighbours that a term lost, kept and gained."""
        return await self._run(Corpus.explain_drift, word, before, after, topn, corpus, missing, min_count)

    async def change_points(
        self,
        words: Words | None = None,
        step: str | None = None,
        min_count: int = 20,
        corpus: str | None = None,
        missing: str = "error",
        within: str = "all",
        topn: int | None = None,
        background: bool = True,
        ordinary: bool = False,
        breaks: int = 1,
    ) -> Rows[results.ChangePoint]:
        """When each term most likely changed."""
        return await self._run(
            Corpus.change_points,
            words,
            step,
            min_count,
            corpus,
            missing,
            within,
            topn,
            background,
            ordinary,
            breaks,
        )

    async def emerging(
        self,
        before: str,
        after: str,
        topn: int | None = 20,
        corpus: str | None = None,
        min_count: int = 5,
        direction: str = "rising",
        words: Words | None = None,
        missing: str = "error",
    ) -> Rows[results.Arrival]:
        """Terms that arrive or leave, and what each arrival replaces."""
        return await self._run(
            Corpus.emerging, before, after, topn, corpus, min_count, direction, words, missing
        )

    async def association(
        self,
        words: Words,
        group_a: Words,
        group_b: Words,
        period: str = "all",
        step: str | None = None,
        corpus: str | None = None,
        missing: str = "error",
        measure: str = "max",
        min_count: int = 1,
        groups: Words | None = None,
    ) -> Rows[results.Association]:
        """In each step, how close each word is to each of two groups."""
        return await self._run(
            Corpus.association,
            words,
            group_a,
            group_b,
            period,
            step,
            corpus,
            missing,
            measure,
            min_count,
            groups,
        )

    async def association_tally(
        self,
        words: Words,
        group_a: Words,
        group_b: Words,
        period: str = "all",
        step: str | None = None,
        corpus: str | None = None,
        missing: str = "error",
        measure: str = "max",
        min_count: int = 1,
        groups: Words | None = None,
    ) -> Rows[results.AssociationTally]:
        """Which of two groups each word was closer to in most steps."""
        return await self._run(
            Corpus.association_tally,
            words,
            group_a,
            group_b,
            period,
            step,
            corpus,
            missing,
            measure,
            min_count,
            groups,
        )

    async def positional(
        self,
        word: str,
        shift: int = 1,
        period: str = "all",
        topn: int | None = 10,
        corpus: str | None = None,
        missing: str = "error",
        min_count: int = 5,
    ) -> Rows[results.LikelyTerm]:
        """The likely terms at an offset from a term."""
        return await self._run(Corpus.positional, word, shift, period, topn, corpus, missing, min_count)

    async def fill(
        self,
        pattern: str,
        period: str = "all",
        topn: int | None = 5,
        corpus: str | None = None,
        missing: str = "error",
        min_count: int = 5,
    ) -> Rows[results.Filling]:
        """The likely terms for each ? in a pattern such as "? trade ?"."""
        return await self._run(Corpus.fill, pattern, period, topn, corpus, missing, min_count)

    async def uses(
        self,
        word: str,
        period: str = "all",
        sample: int | None = None,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.Use]:
        """Each use of a word, with its own vector."""
        return await self._run(Corpus.uses, word, period, sample, corpus, missing)

    async def senses(
        self,
        word: str,
        period: str = "all",
        k: int | None = None,
        corpus: str | None = None,
        missing: str = "error",
        marks: Words = ("**", "**"),
    ) -> Rows[results.Sense]:
        """A word's senses, each with its telling words and a typical passage."""
        return await self._run(Corpus.senses, word, period, k, corpus, missing, marks)

    async def sense_shares(
        self,
        word: str,
        step: str | None = None,
        within: str = "all",
        k: int | None = None,
        corpus: str | None = None,
        missing: str = "error",
        by: str | None = None,
        groups: Words | None = None,
    ) -> Rows[results.SenseShare]:
        """Each sense's share of a word's uses, over time or by group."""
        return await self._run(Corpus.sense_shares, word, step, within, k, corpus, missing, by, groups)

    async def drivers(
        self,
        word: str,
        before: str,
        after: str,
        topn: int | None = 10,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.Driver]:
        """The context words behind a change."""
        return await self._run(Corpus.drivers, word, before, after, topn, corpus, missing)

    async def compare(
        self,
        words: Words,
        field: str,
        group_a: Words,
        group_b: Words,
        period: str = "all",
        control: str = "epoch",
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.GroupDifference]:
        """Whether two groups of documents use each word differently."""
        return await self._run(
            Corpus.compare, words, field, group_a, group_b, period, control, corpus, missing
        )

    async def examples(
        self,
        word: str,
        period: str = "all",
        topn: int | None = 5,
        corpus: str | None = None,
        missing: str = "error",
        marks: Words = ("**", "**"),
        against: str | None = None,
        sense: int | None = None,
        k: int | None = None,
        within: str | None = None,
    ) -> Rows[results.Example]:
        """Typical passages of a word in a period, a sense or a contrast."""
        return await self._run(
            Corpus.examples, word, period, topn, corpus, missing, marks, against, sense, k, within
        )

    async def save_period(self, name: str, period: str, corpus: str | None = None) -> None:
        """Name a period and keep its space ready."""
        return await self._run(Corpus.save_period, name, period, corpus)

    async def drop_period(self, name: str, corpus: str | None = None) -> None:
        """Forget a saved period."""
        return await self._run(Corpus.drop_period, name, corpus)

    async def save_group(self, name: str, facets: Words, corpus: str | None = None) -> None:
        """Name a set of facets, for periods such as 1960s@west."""
        return await self._run(Corpus.save_group, name, facets, corpus)

    async def drop_group(self, name: str, corpus: str | None = None) -> None:
        """Forget a group."""
        return await self._run(Corpus.drop_group, name, corpus)

    async def sizes(
        self, step: str | None = None, within: str = "all", corpus: str | None = None
    ) -> Rows[results.StepSize]:
        """The documents and tokens in each step."""
        return await self._run(Corpus.sizes, step, within, corpus)

    async def fields(self, corpus: str | None = None) -> Rows[results.Field]:
        """The columns that were kept with the documents."""
        return await self._run(Corpus.fields, corpus)

    async def frequency(
        self,
        word: str,
        step: str | None = None,
        within: str = "all",
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.StepFrequency]:
        """A word's uses in each step."""
        return await self._run(Corpus.frequency, word, step, within, corpus, missing)

    async def near_spellings(self, word: str, corpus: str | None = None) -> Rows[results.Spelling]:
        """The terms that a mistyped word may have meant."""
        return await self._run(Corpus.near_spellings, word, corpus)

    async def to_term(self, word: str, corpus: str | None = None) -> str | None:
        """The term that a word stands for."""
        return await self._run(Corpus.to_term, word, corpus)

    async def corpus_name(self, corpus: str | None = None) -> str:
        """The corpus that a call means."""
        return await self._run(Corpus.corpus_name, corpus)

    async def ingest(self, source: Any = None, **options: Unpack[IngestOptions]) -> "Summary":
        """Add documents from paths, an iterable of mappings, a pandas, polars or Arrow table, or a query.

        Each keyword is the flag of `vecstore ingest` of the same name.
        """
        return await self._run(Corpus.ingest, source, **options)

    async def retract(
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
        return await self._run(Corpus.retract, ids, period=period, missing=missing, yes=yes, confirm=confirm)

    async def rebuild(self, *, scheduler: str | None = None, **choices: Unpack[Choices]) -> "Summary":
        """Relearn the seeds from the stored documents, and change any settings given, atomically."""
        return await self._run(Corpus.rebuild, scheduler=scheduler, **choices)

    async def verify(self, *, scheduler: str | None = None) -> "list[Difference]":
        """The stored rows that differ from what the stored documents give. Empty when all is well."""
        return await self._run(Corpus.verify, scheduler=scheduler)

    async def drop(self) -> None:
        """Delete the corpus and its documents."""
        return await self._run(Corpus.drop)
