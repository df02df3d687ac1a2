"""The maths, slowly and obviously, to hold the fast paths to."""

import hashlib
import math
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import xxhash
from psycopg.rows import dict_row

JOINERS = {"'": "'", "’": "'", "ʼ": "'", "-": "-", "‐": "-", "‑": "-", "\xad": ""}
JOINERS |= {"\u200c": "\u200c", "\u200d": "\u200d"}


def kind(character):
    return "J" if character in JOINERS else unicodedata.category(character)[0]


def tokenize(text):
    runs, run = [], ""
    for character, following in zip(text, text[1:] + " ", strict=False):
        if kind(character) in "LN" or (run and kind(character) == "M"):
            run += character
        elif run and character in JOINERS and kind(following) in "LN":
            run += JOINERS[character]
        else:
            runs.append(run)
            run = ""
    terms = [unicodedata.normalize("NFC", run).lower().removesuffix("'s") for run in [*runs, run]]
    return [unicodedata.normalize("NFC", term) for term in terms if any(kind(each) == "L" for each in term)]


def join_phrases(terms, phrases):
    joined, rest = [], list(terms)
    while rest:
        size = 2 if " ".join(rest[:2]) in phrases else 1
        joined.append("_".join(rest[:size]))
        rest = rest[size:]
    return joined


def hashed_seed(term, dim):
    digest = hashlib.sha512(term.encode()).digest() + hashlib.sha512(term.encode() + b"\0").digest()
    return np.array([1 if digest[bit // 8] >> bit % 8 & 1 else -1 for bit in range(dim)])


def shingle(terms, place):
    first, mixed = max(0, min(place - 2, len(terms) - 5)), 0
    for term in terms[first : first + 5]:
        mixed = (mixed + xxhash.xxh3_64_intdigest(term.encode())) * 0x9E3779B97F4A7C15 % 2**64
    return mixed >> 32


@dataclass
class Sums:
    count: int = 0
    weight: int = 0
    weight_squares: int = 0
    squares: int = 0
    vector: object = 0
    sketch: object = 0

    def __add__(self, other):
        return Sums(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def copies(self):
        factor = 16 * np.sum(np.square(self.sketch)) / max(self.weight_squares, 1)
        return factor if factor > 2 else 1


class Model:
    """What a corpus must hold, given its seeds and some documents with a year for a date."""

    def __init__(self, corpus, documents):
        with corpus.database.connection() as connection:
            # Straight from the tables, so that nothing that ingest left in memory is trusted.
            stored = connection.cursor(row_factory=dict_row).execute(
                "SELECT corpus.*, slot_of_offset, lists.stop_words AS stop_list, repeats,"
                " lists.phrases AS phrase_list"
                " FROM vecstore._corpora AS corpus JOIN vecstore._seeds AS lists ON corpus_id = id"
                " WHERE name = %s",
                [corpus.name],
            )
            self.settings = SimpleNamespace(**stored.fetchone())
            seeds = connection.execute(
                "SELECT term, seeds::real[]::integer[] FROM vecstore._seed_vectors WHERE corpus_id = %s",
                [self.settings.id],
            )
            seeds, self.role_dim = dict(seeds.fetchall()), self.settings.dim - self.settings.topic_dim
        split = (max(self.settings.slot_of_offset) + 1) * self.role_dim
        self.seeds = {term: np.reshape(row[:split], (-1, self.role_dim)) for term, row in seeds.items()}
        self.topics = {term: np.array(row[split:], np.int64) for term, row in seeds.items()}
        self.shares = dict(
            divmod(entry, 256) for entry in np.frombuffer(self.settings.repeats, "<i8").tolist()
        )
        self.rows = defaultdict(Sums)
        self.order = defaultdict(int)
        self.tokens = defaultdict(int)
        for document in documents:
            self._add((str(document["date"]), document.get("facet", "")), document["text"])

    def seed(self, term, offset):
        if term not in self.seeds:
            return hashed_seed(term, self.role_dim)
        return self.seeds[term][self.settings.slot_of_offset[offset + self.settings.window]]

    def terms(self, text):
        terms = join_phrases(tokenize(text), self.settings.phrase_list)
        return [term for term in terms if term not in self.settings.stop_list]

    def role_use(self, terms, place):
        near = range(max(0, place - self.settings.window), min(len(terms), place + self.settings.window + 1))
        contexts = [self.seed(terms[other], other - place) for other in near if other != place]
        return sum(contexts, np.zeros(self.role_dim, np.int64))

    def use_vector(self, terms, place, length=1):
        """Of a run of `length` terms, as if they were one."""
        terms = terms[: place + 1] + terms[place + length :]
        return np.concatenate([self.role_use(terms, place), self.topic_use(terms, place)])

    def _add(self, cell, text):
        self.tokens[cell] += len(tokenize(text))
        terms, uses = self.terms(text), defaultdict(list)
        for place, term in enumerate(terms):
            passage = place // self.settings.split if self.settings.split else 0
            uses[term, passage].append((place, self.role_use(terms, place)))
            for other in range(max(0, place - 2), min(len(terms), place + 3)) if self.settings.order else ():
                self.order[*cell, term] += np.roll(hashed_seed(terms[other], 300), other - place)
        for (term, _), found in uses.items():
            places, vectors = zip(*found, strict=True)
            count, vector, weight = len(vectors), sum(vectors), len(vectors)
            if self.settings.kind == "learned":
                vector = np.rint(vector * (1 / math.sqrt(count))).astype(np.int64)
                weight = round(256 * math.sqrt(count))
            if self.settings.topic_dim:
                self.rows[*cell, term] += self._with_topic(vector, terms, places)
            else:
                self.rows[*cell, term] += Sums(count, weight, weight**2, int(vector @ vector), vector)

    def topic_use(self, terms, place, share=256):
        window, total = self.settings.topic_window, np.zeros(self.settings.topic_dim, np.float32)
        for other in range(max(0, place - window), min(len(terms), place + window + 1)):
            times = 0 if other == place else 2 if abs(other - place) <= self.settings.window else 1
            total += times * self.topics.get(terms[other], 0)
        return np.rint(np.float32(32 * share / 256) / np.sqrt(total @ total + 2000) * total).astype(np.int64)

    def _share(self, terms, place):
        near = range(max(0, place - 2), min(len(terms), place + 3))
        shares = {other: self.shares.get(shingle(terms, other), 256) for other in near}
        return 0 if 0 in shares.values() else shares[place]

    def _with_topic(self, role, terms, places):
        """What the uses of one term in one document add."""
        shares = [self._share(terms, place) for place in places]
        factor = 1 / math.sqrt(max(sum(shares) / 256, 1))
        total = sum(self.topic_use(terms, *use) for use in zip(places, shares, strict=True))
        topic, weight = np.rint(total * factor).astype(np.int64), round(sum(shares) * factor)
        squares = int(topic @ topic * (256 / weight if 0 < weight < 256 else 1))
        _, best = max(zip(shares, (shingle(terms, place) for place in places), strict=True))
        signs = np.array([1 if best >> bit & 1 else -1 for bit in range(16)])
        vector, sketch = np.concatenate([role, topic]), signs * ((weight + 8) // 16)
        return Sums(len(places), weight, weight * max(weight, 256), squares, vector, sketch)

    def space(self, years=None, facet=None, min_count=1):
        space = defaultdict(Sums)
        for (year, row_facet, term), sums in self.rows.items():
            if (years is None or int(year) in years) and facet in (None, row_facet):
                space[term] += sums
        return {term: sums for term, sums in space.items() if sums.count >= min_count}

    def closest(self, query, space, topn, excluded=()):
        scored = [(-cosine(query, sums.vector), term) for term, sums in space.items() if sums.vector.any()]
        return [(term, -score) for score, term in sorted(scored) if term not in excluded][:topn]

    def contrast(self, early, late, early_space, late_space, typical_drift=None):
        """Drift, its interval, the p-value and the squared distance; None if too rare."""
        typical, means, noise, documents = self.settings.typical_size, [], 0, []
        for sums, space in ((early, early_space), (late, late_space)):
            total, copies = sums.vector[-self.settings.topic_dim :], sums.copies()
            n, m, q = sums.weight, sums.weight_squares * copies, sums.squares * copies
            if n * n < 8 * m or not n:
                return None
            whole, length = sum(space.values(), Sums()), int(total @ total)
            means.append(total / n - whole.vector[-len(total) :] / whole.weight)
            documents.append(n * n / m)
            noise += max(length / n**2 - (length - q) / (n**2 - m), 0.5 * typical / documents[-1])
        distance = ((means[0] - means[1]) ** 2).sum()
        ratio = distance / noise
        size = max(means[0] @ means[0] + means[1] @ means[1] - noise, 0) + typical
        spread = math.sqrt(0.68 / self.settings.noise_dimensions * (1 + 6 / min(documents)))
        growth, excess = 15.36 / self.settings.noise_dimensions, max(ratio - 1, 0)
        ends = np.sort(np.roots([1, -2 * excess - growth, excess**2 - (19**spread - 1) ** 2]))
        bar = typical_drift + min(typical_drift, 0.05) if typical_drift else 0
        mean = 1 + bar * size / noise
        p_value = 1 / (1 + (ratio / mean) ** (mean / spread / math.sqrt(2 * mean - 1)))
        return (distance - noise) / size, (ends + ratio - 1 - excess) * noise / size, p_value, distance


def cosine(a, b):
    return float(unit(a) @ unit(b))


def unit(vector):
    return vector / np.linalg.norm(np.asarray(vector, float))


def q_values(p_values):
    """Benjamini and Hochberg's."""
    ranked = sorted(p_values)
    steps = [p * len(ranked) / rank for rank, p in enumerate(ranked, 1)]
    return [min(steps[ranked.index(p) :]) for p in p_values]


def stored_rows(store, name):
    """A corpus's cells with every stored number, residues added back."""
    rows = store.sql(
        "SELECT epoch, facet, term, count, _rows.weight, weight_squares, squares, stored::real[]::float8[],"
        " residue::real[]::float8[] FROM vecstore._rows JOIN vecstore._parts AS part ON part.id = part_id"
        " WHERE kind = 'cell'"
        " AND corpus_id = (SELECT id FROM vecstore._corpora WHERE name = %s)",
        [name],
    )
    return {row[:3]: (*row[3:7], np.add(row[7], row[8] or 0).astype(np.int64).tolist()) for row in rows}


def expected_rows(model):
    def order(key):
        return model.order[key].tolist() if model.settings.order else []

    def stored(key, sums):
        return sums.vector.tolist() + order(key) + (sums.sketch.tolist() if model.settings.topic_dim else [])

    return {
        key: (sums.count, sums.weight, sums.weight_squares, sums.squares, stored(key, sums))
        for key, sums in model.rows.items()
    }
