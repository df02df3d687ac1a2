"""Create the tables. docs/architecture.md explains how they fit together."""

from alembic import op

revision = "0001_create_tables"
down_revision = None

# The two large tables have no foreign keys: checking them would double the cost of a load.
STATEMENTS = [
    """
    CREATE TABLE vecstore._corpora (
        id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        name text COLLATE "C" NOT NULL UNIQUE,
        kind text NOT NULL CHECK (kind IN ('learned', 'hashed', 'word2vec')),
        epoch text NOT NULL,
        timezone text NOT NULL,
        tokenizer text NOT NULL,
        tokenizer_version integer NOT NULL,
        seeds text NOT NULL,
        dim integer NOT NULL,
        "window" integer,
        stop_words text NOT NULL,
        "order" boolean NOT NULL,
        phrases boolean NOT NULL,
        split integer,
        frozen boolean NOT NULL,
        seed_version integer NOT NULL DEFAULT 1,
        seed_digest text,
        learned_tokens bigint NOT NULL DEFAULT 0,
        typical_size double precision,
        noise_dimensions double precision,
        created timestamptz NOT NULL DEFAULT now()
    )
    """,
    """
    CREATE TABLE vecstore._seeds (
        corpus_id integer PRIMARY KEY REFERENCES vecstore._corpora ON DELETE CASCADE,
        stop_words text[] NOT NULL,
        phrases text[] NOT NULL,
        vocabulary text[] NOT NULL,
        slot_of_offset smallint[] NOT NULL,
        matrix bytea NOT NULL
    )
    """,
    "ALTER TABLE vecstore._seeds ALTER matrix SET STORAGE EXTERNAL",
    """
    CREATE TABLE vecstore._parts (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        corpus_id integer NOT NULL REFERENCES vecstore._corpora ON DELETE CASCADE,
        role text NOT NULL CHECK (role IN ('increment', 'presum', 'cell', 'block', 'total', 'saved')),
        epoch text COLLATE "C",
        facet text COLLATE "C",
        starts timestamp,
        sort_key text COLLATE "C",
        block text COLLATE "C",
        documents bigint DEFAULT 0,
        tokens bigint DEFAULT 0
    )
    """,
    "CREATE INDEX _parts_in_order ON vecstore._parts (corpus_id, role, sort_key)",
    "CREATE INDEX _parts_by_block ON vecstore._parts (corpus_id, block, role)",
    "CREATE UNIQUE INDEX _one_cell ON vecstore._parts (corpus_id, epoch, facet) WHERE role = 'cell'",
    """
    CREATE TABLE vecstore._saved_periods (
        corpus_id integer REFERENCES vecstore._corpora ON DELETE CASCADE,
        name text COLLATE "C",
        period text NOT NULL,
        selection jsonb NOT NULL,
        part_id bigint NOT NULL UNIQUE REFERENCES vecstore._parts ON DELETE CASCADE,
        PRIMARY KEY (corpus_id, name)
    )
    """,
    # A row's vector is `narrow` where half precision holds it exactly, and otherwise `wide`.
    # `residue` is what `wide` lost to rounding past 2^24. `common` stands for count >= 5 in the
    # partial index, so that an update of the count alone can leave both indexes untouched.
    """
    CREATE TABLE vecstore._vectors (
        part_id bigint NOT NULL,
        count bigint,
        weight bigint,
        weight_squares bigint,
        squares bigint,
        common boolean NOT NULL,
        term text COLLATE "C" NOT NULL,
        narrow halfvec,
        wide vector,
        residue vector,
        PRIMARY KEY (part_id, term)
    ) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.02)
    """,
    "ALTER TABLE vecstore._vectors ALTER narrow SET STORAGE PLAIN, ALTER wide SET STORAGE PLAIN",
    "CREATE INDEX _common_vectors ON vecstore._vectors (part_id) WHERE common",
    # A row without text is a tombstone.
    """
    CREATE TABLE vecstore._documents (
        corpus_id integer NOT NULL,
        tokens integer NOT NULL,
        moment timestamp,
        precision smallint,
        digest uuid NOT NULL,
        id text COLLATE "C" NOT NULL,
        epoch text COLLATE "C",
        facet text COLLATE "C",
        text text,
        PRIMARY KEY (corpus_id, id)
    )
    """,
    "CREATE INDEX _documents_by_cell ON vecstore._documents (corpus_id, epoch, facet)",
    """
    DO $$ BEGIN
        ALTER TABLE vecstore._documents ALTER text SET COMPRESSION lz4;
    EXCEPTION WHEN feature_not_supported THEN
        NULL;
    END $$
    """,
    """
    CREATE TABLE vecstore._ingests (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        corpus text COLLATE "C" NOT NULL,
        action text NOT NULL,
        source text,
        status text NOT NULL DEFAULT 'unfinished',
        started timestamptz NOT NULL DEFAULT clock_timestamp(),
        finished timestamptz,
        added bigint NOT NULL DEFAULT 0,
        skipped bigint NOT NULL DEFAULT 0,
        replaced bigint NOT NULL DEFAULT 0,
        retracted bigint NOT NULL DEFAULT 0,
        rejected bigint NOT NULL DEFAULT 0,
        tokens bigint NOT NULL DEFAULT 0,
        covered_tokens bigint NOT NULL DEFAULT 0,
        error text
    )
    """,
    "CREATE INDEX _ingests_by_corpus ON vecstore._ingests (corpus, id)",
]


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
