"""What each level of access may read. A table, view or column that is not listed is closed to all."""

from typing import Literal

Level = Literal["read", "text", "write"]

# Only a view may be listed whole, and only if it shows nothing of a document's content.
WHOLE_VIEW = "*"

READABLE = {
    "_alembic_version": "version_num",
    "_corpora": "id name kind epoch timezone tokenizer tokenizer_version seeds dim window stop_words order"
    " phrases split frozen seed_version seed_digest learned_tokens typical_size noise_dimensions created"
    " topic_dim topic_window columns replaces",
    "_definitions": "hash release objects pgvector_schema",
    "_documents": "corpus_id tokens moment precision in_utc digest id epoch facet",
    "_groups": "corpus_id name facets",
    "_ingests": "id corpus action source status started finished added skipped replaced retracted rejected"
    " tokens covered_tokens",
    "_parts": "id corpus_id kind epoch facet starts sort_key last_key unit documents tokens"
    " weight vector_sum members",
    "_saved_periods": "corpus_id name period selection part_id",
    "_seeds": "corpus_id stop_words phrases slot_of_offset names",
    "_seed_vectors": "corpus_id code term seeds",
    "_vectors": "part_id count weight weight_squares squares common counted term narrow wide residue",
    "_listed_corpora": WHOLE_VIEW,
    "_cells": WHOLE_VIEW,
    "_corpus_parts": WHOLE_VIEW,
    "_rows": WHOLE_VIEW,
    "corpora": WHOLE_VIEW,
    "documents": "corpus id date epoch facet tokens",
    "epochs": WHOLE_VIEW,
    "facets": WHOLE_VIEW,
    "groups": WHOLE_VIEW,
    "ingests": WHOLE_VIEW,
    "saved_periods": WHOLE_VIEW,
    "term_vectors": WHOLE_VIEW,
    "terms": WHOLE_VIEW,
}

# These hold, reveal or may quote a document's content, and need the level `text` or `write`.
TEXT = {
    "_documents": "text codes own_terms fields",
    "_ingests": "error",
    "_seeds": "repeats",
    "documents": "text fields",
}


def columns_by_level() -> dict[Level, dict[str, list[str]]]:
    read = {name: columns.split() for name, columns in READABLE.items()}
    text = read | {name: read.get(name, []) + columns.split() for name, columns in TEXT.items()}
    return {"read": read, "text": text, "write": text}
