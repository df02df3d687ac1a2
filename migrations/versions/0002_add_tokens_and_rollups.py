"""Format 2: token arrays, seeds as rows, fields, groups, rollups, and a column for each former sentinel.

Every stored number keeps its value. Token arrays need the tokenizer, so `jobs/upgrade.py` fills them in.
"""

from alembic import op

revision = "0002_add_tokens_and_rollups"
down_revision = "0001_create_tables"

CORPORA = [
    # The last `topic_dim` of a vector's `dim` components are its topic section.
    # `columns` are those that the first ingest named, which later ones need not name again.
    # A corpus that `replaces` another is the stand-in of a rebuild on a cluster, and is not listed.
    """
    ALTER TABLE vecstore._corpora
        ADD topic_dim integer NOT NULL DEFAULT 0,
        ADD topic_window integer NOT NULL DEFAULT 0,
        ADD columns jsonb NOT NULL DEFAULT '{}',
        ADD replaces integer
    """,
    # Which column gave the facets was not recorded, but an input without any should not pass unnoticed.
    """
    UPDATE vecstore._corpora SET columns = jsonb_build_object('facet', 'facet')
    WHERE id IN (SELECT corpus_id FROM vecstore._parts GROUP BY corpus_id HAVING min(facet) > '')
    """,
    """
    CREATE TABLE vecstore._groups (
        corpus_id integer REFERENCES vecstore._corpora ON DELETE CASCADE,
        name text COLLATE "C",
        facets text[] NOT NULL,
        PRIMARY KEY (corpus_id, name)
    )
    """,
]

SEEDS = [
    "DO $$ BEGIN RAISE NOTICE 'Storing seeds as rows.'; END $$",
    # `code` is the code point that stands for the term in token arrays. `seeds` holds one seed for each
    # slot, and then the topic seed. A hash index takes terms of any length.
    """
    CREATE TABLE vecstore._seed_vectors (
        corpus_id integer NOT NULL,
        code integer NOT NULL,
        term text COLLATE "C" NOT NULL,
        seeds halfvec NOT NULL,
        PRIMARY KEY (corpus_id, code)
    ) WITH (toast_tuple_target = 8160)
    """,
    "CREATE INDEX _seed_vectors_by_term ON vecstore._seed_vectors USING hash (term)",
    """
    INSERT INTO vecstore._seed_vectors
    SELECT corpus_id, place + 1 + CASE WHEN place + 1 >= 55296 THEN 2048 ELSE 0 END, term,
        ARRAY(SELECT (get_byte(bytes, n) + 128) % 256 - 128 FROM generate_series(0, length(bytes) - 1) AS n)
    FROM (
        SELECT corpus_id, place, term, substr(matrix, (place::integer - 1) * width + 1, width) AS bytes
        FROM (
            SELECT *, length(matrix) / nullif(cardinality(vocabulary), 0) AS width
            FROM vecstore._seeds OFFSET 0
        ) AS stored, unnest(vocabulary) WITH ORDINALITY AS listed(term, place)
        OFFSET 0
    ) AS sliced
    """,
    # Hashed seeds had no vocabulary, which token arrays need.
    r"""
    INSERT INTO vecstore._seed_vectors
    SELECT corpus.id, place + 1, term,
        ARRAY(SELECT get_bit(hash, bit) * 2 - 1 FROM generate_series(0, corpus.dim - 1) AS bit)
    FROM vecstore._corpora AS corpus, LATERAL (
        SELECT term, row_number() OVER (ORDER BY count DESC, term) AS place,
            sha512(convert_to(term, 'UTF8')) || sha512(convert_to(term, 'UTF8') || '\x00') AS hash
        FROM vecstore._vectors
        WHERE part_id = (SELECT id FROM vecstore._parts WHERE corpus_id = corpus.id AND role = 'total')
          AND term <> ''
        ORDER BY place LIMIT 20000
    ) AS frequent
    WHERE corpus.kind = 'hashed'
    """,
    "UPDATE vecstore._corpora SET seed_digest = gen_random_uuid() WHERE kind = 'hashed'",
    # `repeats` is the table of repeated shingles in sums/repeats.py. `names` are mostly proper names.
    """
    ALTER TABLE vecstore._seeds DROP vocabulary, DROP matrix,
        ADD repeats bytea NOT NULL DEFAULT '', ADD names text[] NOT NULL DEFAULT '{}'
    """,
    "ALTER TABLE vecstore._seeds ALTER repeats SET STORAGE EXTERNAL",
    # Frees the dropped values.
    "UPDATE vecstore._seeds SET corpus_id = corpus_id",
]

# Each lookup has just one index that can serve it, so that no plan depends on fresh statistics.
PARTS = [
    "DO $$ BEGIN RAISE NOTICE 'Rearranging the stored sums.'; END $$",
    "DROP INDEX vecstore._parts_in_order, vecstore._parts_by_block, vecstore._one_cell",
    "ALTER TABLE vecstore._parts RENAME role TO kind",
    # `weight` and `vector_sum` add up the part's rows. A total or a rollup sums the cells from `sort_key`
    # to `last_key`, and a rollup stays within one `unit` of time. A presum sums the deltas in `members`.
    """
    ALTER TABLE vecstore._parts DROP CONSTRAINT _parts_role_check,
        ADD last_key text COLLATE "C", ADD unit text, ADD weight bigint, ADD vector_sum bigint[],
        ADD members bigint[]
    """,
    """
    UPDATE vecstore._parts AS part SET (weight, vector_sum) = (stored.weight, ARRAY(
        SELECT rounded::bigint + coalesce(rest::bigint, 0)
        FROM unnest(coalesce(wide, narrow::vector)::real[], residue::real[]) AS component(rounded, rest)))
    FROM vecstore._vectors AS stored WHERE stored.part_id = part.id AND stored.term = ''
    """,
    """
    DELETE FROM vecstore._vectors
    WHERE term = '' AND part_id = ANY (ARRAY(SELECT unnest(ARRAY[id, -id]) FROM vecstore._parts))
    """,
    """
    UPDATE vecstore._parts AS part SET (epoch, starts, sort_key, last_key) = (
        summed.first_epoch, summed.starts, summed.first_key, summed.last_key)
    FROM (
        SELECT corpus_id, block, (array_agg(epoch ORDER BY sort_key))[1] AS first_epoch,
            min(starts) AS starts, min(sort_key) AS first_key, max(sort_key) AS last_key
        FROM vecstore._parts WHERE kind = 'cell' GROUP BY corpus_id, ROLLUP (block)
    ) AS summed
    JOIN vecstore._corpora AS corpus ON corpus.id = summed.corpus_id AND corpus.kind <> 'word2vec'
    WHERE part.corpus_id = summed.corpus_id AND part.kind IN ('block', 'total')
      AND coalesce(part.block, '') = coalesce(summed.block, '')
    """,
    """
    UPDATE vecstore._parts AS part SET
        kind = CASE part.kind WHEN 'increment' THEN 'delta' WHEN 'block' THEN 'rollup' ELSE part.kind END,
        last_key = coalesce(last_key, sort_key),
        unit = CASE WHEN part.kind <> 'block' THEN NULL
            WHEN corpus.epoch IN ('label', 'decade', 'year') THEN 'epoch'
            WHEN corpus.epoch = 'minute' THEN 'day' WHEN corpus.epoch = 'hour' THEN 'month' ELSE 'year' END
    FROM vecstore._corpora AS corpus WHERE corpus.id = part.corpus_id
    """,
    "ALTER TABLE vecstore._parts DROP block",
    "ALTER TABLE vecstore._parts ADD CHECK (kind IN ('delta', 'presum', 'cell', 'rollup', 'total', 'saved'))",
    "CREATE INDEX _parts_in_order ON vecstore._parts (kind, corpus_id, sort_key) WHERE sort_key IS NOT NULL",
    "CREATE UNIQUE INDEX _one_cell ON vecstore._parts (epoch, facet, corpus_id) WHERE kind = 'cell'",
    "CREATE UNIQUE INDEX _one_total ON vecstore._parts (corpus_id) WHERE kind = 'total'",
]

SERIES = [
    # The steps of a period, numbered from 1, and the step in which each part lies. `tokens`, `weights` and
    # `topics` add up all that comes before each step, and have one more element for the end.
    # `typical[i]` is the typical term's drift across the cuts that have from `marks[i]` tokens before them.
    """
    CREATE TYPE vecstore._series AS (
        names text[], parts bigint[], places integer[], tokens float8[], weights float8[], topics vector[],
        by_facet boolean, marks float8[], typical float8[])
    """,
]

VECTORS = [
    # Imported vectors come with no count.
    "ALTER TABLE vecstore._vectors ADD counted boolean NOT NULL DEFAULT true",
    "UPDATE vecstore._vectors SET counted = false WHERE count IS NULL",
    # An order vector lay under its part's negated id, and becomes the last section of the term's own row.
    """
    WITH ordered AS (
        DELETE FROM vecstore._vectors WHERE part_id < 0 RETURNING *
    )
    UPDATE vecstore._vectors AS own SET (narrow, wide, residue) = (
        own.narrow || ordered.narrow,
        CASE WHEN own.narrow || ordered.narrow IS NULL
            THEN coalesce(own.wide, own.narrow::vector) || coalesce(ordered.wide, ordered.narrow::vector) END,
        CASE WHEN coalesce(own.residue, ordered.residue) IS NOT NULL THEN
            coalesce(own.residue, coalesce(own.wide - own.wide, (own.narrow - own.narrow)::vector))
            || coalesce(ordered.residue, array_fill(0, ARRAY[300])::vector) END)
    FROM ordered WHERE own.part_id = -ordered.part_id AND own.term = ordered.term
    """,
]

SAVED_PERIODS = [
    """
    CREATE TYPE vecstore._key_range AS RANGE (
        subtype = text, collation = "C", multirange_type_name = vecstore._key_ranges)
    """,
    # The cells whose sort key is among `keys`. Either list of facets is NULL where it sets no limit.
    "CREATE TYPE vecstore._selection AS (keys vecstore._key_ranges, facets text[], excluded_facets text[])",
    "ALTER TABLE vecstore._saved_periods RENAME selection TO old_selection",
    "ALTER TABLE vecstore._saved_periods ADD selection vecstore._selection",
    # A range of dates ended at its last minute, and now ends before the next.
    r"""
    UPDATE vecstore._saved_periods AS saved SET selection = (
        SELECT ROW(
            range_agg(keys) FILTER (WHERE side = 'plus')
                - coalesce(range_agg(keys) FILTER (WHERE side = 'minus'), '{}'),
            (SELECT array_agg(facet) FROM jsonb_array_elements_text(old_selection -> 'facets') AS facet),
            NULL)::vecstore._selection
        FROM unnest('{plus,minus}'::text[]) AS side, jsonb_array_elements(old_selection -> side) AS ends,
        LATERAL (SELECT CASE
            WHEN corpus.epoch = 'label' OR (ends ->> 1) COLLATE "C" >= '9999-12-31 23:59'
            THEN vecstore._key_range(ends ->> 0, ends ->> 1, '[]')
            ELSE vecstore._key_range(
                ends ->> 0, to_char((ends ->> 1)::timestamp + '1 minute', 'YYYY-MM-DD HH24:MI'))
        END AS keys) AS converted)
    FROM vecstore._corpora AS corpus WHERE corpus.id = saved.corpus_id
    """,
    "ALTER TABLE vecstore._saved_periods DROP old_selection, ALTER selection SET NOT NULL",
]

DOCUMENTS = [
    "DO $$ BEGIN RAISE NOTICE 'Indexing the documents.'; END $$",
    "DROP INDEX vecstore._documents_by_cell",
    # `codes` and `own_terms` are the token array: see storage/token_arrays.py. `moment` is `in_utc` where
    # the date came with an offset, and otherwise in the corpus's time zone.
    """
    ALTER TABLE vecstore._documents DROP CONSTRAINT _documents_pkey,
        ADD in_utc boolean NOT NULL DEFAULT false, ADD fields jsonb,
        ADD codes text COLLATE "C", ADD own_terms text COLLATE "C"
    """,
    "ALTER TABLE vecstore._documents ALTER codes SET STORAGE EXTERNAL",
    "UPDATE vecstore._documents SET (precision, in_utc) = (6, true) WHERE precision = 7",
    "ALTER TABLE vecstore._documents ADD PRIMARY KEY (id, corpus_id)",
    "CREATE INDEX _documents_by_cell ON vecstore._documents (corpus_id, epoch, facet)"
    " WHERE epoch IS NOT NULL",
    "CREATE INDEX _documents_without_codes ON vecstore._documents (corpus_id)"
    " WHERE codes IS NULL AND text IS NOT NULL",
]

# What the functions on single uses hand each other. sql/storage/30_uses.sql explains the fields.
USES = [
    """
    CREATE TYPE vecstore._document_match AS (
        document text, digest uuid, epoch text, facet text, fields jsonb, uses integer, needles text[])
    """,
    """
    CREATE TYPE vecstore._use AS (
        document text, digest uuid, epoch text, facet text, fields jsonb, "position" integer, length integer,
        weight float8, before text, after text, own jsonb, vector vector)
    """,
]


def upgrade() -> None:
    for statement in CORPORA + SEEDS + PARTS + SERIES + VECTORS + SAVED_PERIODS + DOCUMENTS + USES:
        op.execute(statement)
