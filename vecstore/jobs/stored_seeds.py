"""A corpus's seeds in the database."""

from dataclasses import replace
from threading import Lock

import numpy as np

from vecstore.db.database import Connection, query
from vecstore.errors import TransientError
from vecstore.jobs.corpora import StoredCorpus
from vecstore.seeds.seed_set import SeedSet

# Keyed by content, so that an entry is right whatever is rolled back, and in whichever database.
_recent: dict[str, SeedSet] = {}
_recent_lock = Lock()
_RECENT_LIMIT = 4


def load_seeds(connection: Connection, corpus: StoredCorpus) -> SeedSet:
    if seeds := _recent.get(corpus.seed_digest):
        return seeds
    rows = query(
        connection,
        "SELECT array_to_string(seeds.stop_words, ' '), array_to_string(seeds.phrases, chr(10)),"
        " array_to_string(vocabulary, ' '), slot_of_offset, matrix, typical_size, noise_dimensions"
        " FROM vecstore._seeds AS seeds JOIN vecstore._corpora ON id = corpus_id"
        " WHERE id = %s AND seed_digest = %s",
        [corpus.id, corpus.seed_digest],
    )
    if not rows:
        raise TransientError(f'the seeds of corpus "{corpus.name}" changed meanwhile', "Try again.")
    [(stop_words, phrases, vocabulary, slots, matrix, typical_size, noise_dimensions)] = rows
    seeds = SeedSet(
        stop_words.split(),
        phrases.splitlines(),
        vocabulary.split(),
        np.array(slots, np.int8),
        np.frombuffer(matrix, np.int8).reshape(-1, max(slots) + 1, corpus.settings.dim),
        typical_size,
        noise_dimensions,
    )
    _remember(corpus.seed_digest, seeds)
    return seeds


def store_seeds(
    connection: Connection, corpus: StoredCorpus, seeds: SeedSet, learned_tokens: int
) -> StoredCorpus:
    query(connection, "DELETE FROM vecstore._seeds WHERE corpus_id = %s", [corpus.id])
    # No term holds white space.
    query(
        connection,
        "INSERT INTO vecstore._seeds VALUES"
        " (%s, string_to_array(%s, ' '), string_to_array(%s, chr(10)), string_to_array(%s, ' '), %s, %b)",
        [
            corpus.id,
            " ".join(seeds.stop_words),
            "\n".join(seeds.phrases),
            " ".join(seeds.vocabulary),
            seeds.slot_of_offset.tolist(),
            seeds.matrix.tobytes(),
        ],
    )
    query(
        connection,
        "UPDATE vecstore._corpora"
        " SET (seed_digest, learned_tokens, typical_size, noise_dimensions) = (%s, %s, %s, %s) WHERE id = %s",
        [seeds.digest, learned_tokens, seeds.typical_size, seeds.noise_dimensions, corpus.id],
    )
    _remember(seeds.digest, seeds)
    return replace(corpus, seed_digest=seeds.digest, learned_tokens=learned_tokens)


def _remember(digest: str, seeds: SeedSet) -> None:
    with _recent_lock:
        _recent[digest] = seeds
        if len(_recent) > _RECENT_LIMIT:
            del _recent[next(iter(_recent))]
