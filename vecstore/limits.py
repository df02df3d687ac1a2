"""What vecstore refuses past. docs/ingest.md, input.md and word2vec.md list these."""

DOCUMENT_BYTES = 100_000_000
# A term is an index key, and Postgres caps those at about 2,700 bytes.
TERM_BYTES = 2_000
# Ids, facets, epoch labels and corpus names.
NAME_BYTES = 1_000
# The value of one field.
FIELD_BYTES = 100_000
# Levels of objects and arrays in a JSON file.
JSON_DEPTH = 200
# A row must fit in one Postgres page.
DIMENSIONS = 1_024
WINDOW = 50
# The passes, negative samples and threads of `train`.
TRAINING_EFFORT = 1_000
