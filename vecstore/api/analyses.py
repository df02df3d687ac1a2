"""Every public SQL function as a method. A test holds these to the database's catalogue.

The CLI's commands are made from them, and `python -m docs.generate` writes their async and ORM forms.
"""

from vecstore.api import results
from vecstore.api.calls import Handle
from vecstore.api.results import Vector
from vecstore.api.rows import Rows
from vecstore.api.signatures import Query, Words, function_of


class Analyses(Handle):
    def space(
        self, period: str = "all", min_count: int = 5, corpus: str | None = None
    ) -> Rows[results.SpaceRow]:
        """The summed vectors of a period."""
        return self._call(Analyses.space, locals())

    def get_vector(
        self, word: str, period: str = "all", corpus: str | None = None, missing: str = "error"
    ) -> Vector | None:
        """One term's summed vector."""
        return self._call(Analyses.get_vector, locals())

    def embed(
        self, words: Words, period: str = "all", corpus: str | None = None, missing: str = "error"
    ) -> Vector | None:
        """The sum of some terms' unit vectors."""
        return self._call(Analyses.embed, locals())

    def similarity(
        self, a: str, b: str, period: str = "all", corpus: str | None = None, missing: str = "error"
    ) -> float | None:
        """The cosine between two terms."""
        return self._call(Analyses.similarity, locals())

    def similarities(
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
        return self._call(Analyses.similarities, locals())

    def scale(self, vector: Query, factor: float, corpus: str | None = None) -> Vector:
        """A vector times a number."""
        return self._call(Analyses.scale, locals())

    def most_similar(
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
        return self._call(Analyses.most_similar, locals())

    def neighbours(
        self,
        words: Words,
        period: str = "all",
        topn: int | None = 10,
        min_count: int = 5,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.WordNeighbour]:
        """The exact neighbours of many words, in one pass."""
        return self._call(Analyses.neighbours, locals())

    def nearest(
        self,
        query: Query,
        period: str = "all",
        topn: int | None = 10,
        min_count: int = 5,
        corpus: str | None = None,
    ) -> Rows[results.Neighbour]:
        """The exact neighbours of any vector."""
        return self._call(Analyses.nearest, locals())

    def analogy(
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
        return self._call(Analyses.analogy, locals())

    def equivalents(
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
        return self._call(Analyses.equivalents, locals())

    def trajectory(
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
        return self._call(Analyses.trajectory, locals())

    def timeline(
        self,
        word: str,
        step: str | None = None,
        corpus: str | None = None,
        missing: str = "error",
        within: str = "all",
        background: bool = True,
    ) -> Rows[results.TimelineStep]:
        """A term's frequency, norm and drift in each step."""
        return self._call(Analyses.timeline, locals())

    def drift(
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
        return self._call(Analyses.drift, locals())

    def explain_drift(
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
        return self._call(Analyses.explain_drift, locals())

    def change_points(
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
        return self._call(Analyses.change_points, locals())

    def emerging(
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
        return self._call(Analyses.emerging, locals())

    def association(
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
        return self._call(Analyses.association, locals())

    def association_tally(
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
        return self._call(Analyses.association_tally, locals())

    def positional(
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
        return self._call(Analyses.positional, locals())

    def fill(
        self,
        pattern: str,
        period: str = "all",
        topn: int | None = 5,
        corpus: str | None = None,
        missing: str = "error",
        min_count: int = 5,
    ) -> Rows[results.Filling]:
        """The likely terms for each ? in a pattern such as "? trade ?"."""
        return self._call(Analyses.fill, locals())

    def uses(
        self,
        word: str,
        period: str = "all",
        sample: int | None = None,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.Use]:
        """Each use of a word, with its own vector."""
        return self._call(Analyses.uses, locals())

    def senses(
        self,
        word: str,
        period: str = "all",
        k: int | None = None,
        corpus: str | None = None,
        missing: str = "error",
        marks: Words = ("**", "**"),
    ) -> Rows[results.Sense]:
        """A word's senses, each with its telling words and a typical passage."""
        return self._call(Analyses.senses, locals())

    def sense_shares(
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
        return self._call(Analyses.sense_shares, locals())

    def drivers(
        self,
        word: str,
        before: str,
        after: str,
        topn: int | None = 10,
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.Driver]:
        """The context words behind a change."""
        return self._call(Analyses.drivers, locals())

    def compare(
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
        return self._call(Analyses.compare, locals())

    def examples(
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
        return self._call(Analyses.examples, locals())

    def save_period(self, name: str, period: str, corpus: str | None = None) -> None:
        """Name a period and keep its space ready."""
        return self._call(Analyses.save_period, locals())

    def drop_period(self, name: str, corpus: str | None = None) -> None:
        """Forget a saved period."""
        return self._call(Analyses.drop_period, locals())

    def save_group(self, name: str, facets: Words, corpus: str | None = None) -> None:
        """Name a set of facets, for periods such as 1960s@west."""
        return self._call(Analyses.save_group, locals())

    def drop_group(self, name: str, corpus: str | None = None) -> None:
        """Forget a group."""
        return self._call(Analyses.drop_group, locals())

    def sizes(
        self, step: str | None = None, within: str = "all", corpus: str | None = None
    ) -> Rows[results.StepSize]:
        """The documents and tokens in each step."""
        return self._call(Analyses.sizes, locals())

    def fields(self, corpus: str | None = None) -> Rows[results.Field]:
        """The columns that were kept with the documents."""
        return self._call(Analyses.fields, locals())

    def frequency(
        self,
        word: str,
        step: str | None = None,
        within: str = "all",
        corpus: str | None = None,
        missing: str = "error",
    ) -> Rows[results.StepFrequency]:
        """A word's uses in each step."""
        return self._call(Analyses.frequency, locals())

    def near_spellings(self, word: str, corpus: str | None = None) -> Rows[results.Spelling]:
        """The terms that a mistyped word may have meant."""
        return self._call(Analyses.near_spellings, locals())

    def to_term(self, word: str, corpus: str | None = None) -> str | None:
        """The term that a word stands for."""
        return self._call(Analyses.to_term, locals())

    def corpus_name(self, corpus: str | None = None) -> str:
        """The corpus that a call means."""
        return self._call(Analyses.corpus_name, locals())


FUNCTIONS = {name: function_of(method) for name, method in vars(Analyses).items() if not name.startswith("_")}
