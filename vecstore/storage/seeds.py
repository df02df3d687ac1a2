"""A corpus's seeds in the database."""

from dataclasses import replace
from threading import Lock

import numpy as np

from vecstore.db.database import Connection, query
from vecstore.errors import TransientError
from vecstore.read import arrays
from vecstore.seeds.seed_set import SeedSet
from vecstore.storage.binary_copy import copy_in, fixed, strings
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.token_arrays import vocabulary_codes
from vecstore.storage.vector_formats import narrow_vectors

# Keyed by content, so that an entry is right whatever is rolled back, and in whichever database.
_recent: dict[str, SeedSet] = {}
_recent_lock = Lock()
_RECENT_LIMIT = 4
_CHUNK_ROWS = 5_000
# The seed that each bit pattern of a big-endian half stands for, as this machine reads two bytes.
_SEED_OF_HALF = np.zeros(2**16, np.int8)
_SEED_OF_HALF[np.arange(-128, 128).astype(">f2").view(np.uint16)] = np.arange(-128, 128)


def load_seeds(connection: Connection, corpus: StoredCorpus) -> SeedSet:
    if seeds := _recent.get(corpus.seed_digest):
        return seeds
    rows = query(connection, "SELECT * FROM vecstore._stored_seeds(%s, %s)", [corpus.id, corpus.seed_digest])
    if not rows:
        raise TransientError(f'the seeds of corpus "{corpus.name}" changed meanwhile', "Try again.")
    [(stop_words, phrases, slots, typical_size, noise_dimensions, vocabulary, wire, *rest)] = rows
    topic_dim, topic_window, repeats, names = rest
    shape = (max(slots) + 1, corpus.settings.dim - topic_dim)
    role_width = shape[0] * shape[1]
    # Each halfvec starts with two header words.
    halves = np.frombuffer(wire, np.uint16).reshape(-1, 2 + role_width + topic_dim)[:, 2:]
    seeds = SeedSet(
        _listed(stop_words, " "),
        _listed(phrases, "\n"),
        _listed(vocabulary, " "),
        np.array(slots, np.int8),
        _SEED_OF_HALF[halves[:, :role_width]].reshape(-1, *shape),
        typical_size,
        noise_dimensions,
        _SEED_OF_HALF[halves[:, role_width:]],
        topic_window,
        np.frombuffer(repeats, "<i8").astype(np.int64),
        _listed(names, " "),
    )
    _remember(corpus.seed_digest, seeds)
    return seeds


def store_seeds(
    connection: Connection, corpus: StoredCorpus, seeds: SeedSet, learned_tokens: int
) -> StoredCorpus:
    for table in ("_seeds", "_seed_vectors"):
        query(connection, f"DELETE FROM vecstore.{table} WHERE corpus_id = %s", [corpus.id])
    # No term holds white space.
    query(
        connection,
        "INSERT INTO vecstore._seeds (corpus_id, stop_words, phrases, slot_of_offset, repeats, names)"
        " VALUES (%s, string_to_array(%s, ' '), string_to_array(%s, chr(10)), %s, %s,"
        " string_to_array(%s, ' '))",
        [
            corpus.id,
            " ".join(seeds.stop_words),
            "\n".join(seeds.phrases),
            seeds.slot_of_offset.tolist(),
            seeds.repeats.astype("<i8").tobytes(),
            " ".join(seeds.names),
        ],
    )
    terms, places = strings(arrays.from_strings(seeds.vocabulary)), np.arange(len(seeds.vocabulary))
    chunks = (
        [
            fixed(np.full(len(chunk), corpus.id), ">i4"),
            fixed(vocabulary_codes(chunk), ">i4"),
            terms.take(chunk),
            narrow_vectors(
                np.hstack([*seeds.matrix[chunk].swapaxes(0, 1), seeds.topic[chunk]], dtype=np.int32)
            )[0],
        ]
        for chunk in (places[first : first + _CHUNK_ROWS] for first in places[::_CHUNK_ROWS])
    )
    copy_in(connection, "vecstore._seed_vectors (corpus_id, code, term, seeds)", chunks)
    query(
        connection,
        "UPDATE vecstore._corpora"
        " SET (seed_digest, learned_tokens, typical_size, noise_dimensions, topic_dim, topic_window)"
        " = (%s, %s, %s, %s, %s, %s) WHERE id = %s",
        [
            seeds.digest,
            learned_tokens,
            seeds.typical_size,
            seeds.noise_dimensions,
            seeds.topic_dim,
            seeds.topic_window,
            corpus.id,
        ],
    )
    _remember(seeds.digest, seeds)
    return replace(corpus, seed_digest=seeds.digest, learned_tokens=learned_tokens)


def _listed(joined: str, separator: str) -> list[str]:
    return joined.split(separator) if joined else []


def _remember(digest: str, seeds: SeedSet) -> None:
    with _recent_lock:
        _recent[digest] = seeds
        if len(_recent) > _RECENT_LIMIT:
            del _recent[next(iter(_recent))]
