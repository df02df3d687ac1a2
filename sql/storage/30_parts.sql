-- Which parts hold a selection. A part is a set of documents with one row of sums for each of their terms;
-- docs/architecture.md describes its kinds.
--
-- Here and elsewhere, OFFSET 0 keeps a subquery whole. That fixes the order of a join, whatever the
-- statistics say, or makes Postgres work out a costly value once.

-- Cells, and the deltas that are yet to be added to them.
CREATE OR REPLACE VIEW vecstore._cells AS
SELECT id, corpus_id, kind, epoch, facet, starts, sort_key, documents, tokens
FROM vecstore._parts WHERE kind IN ('cell', 'delta') AND sort_key IS NOT NULL;

-- The parts that add up to each whole corpus, and so list all its terms.
CREATE OR REPLACE VIEW vecstore._corpus_parts AS
SELECT id, corpus_id, documents, tokens FROM vecstore._parts WHERE kind = 'total'
UNION ALL
SELECT id, corpus_id, documents, tokens FROM vecstore._cells WHERE kind = 'delta';

-- The parts of some kinds that lie wholly inside a selection.
CREATE OR REPLACE FUNCTION vecstore._selected(corpus_id integer, selection vecstore._selection, kinds text[])
RETURNS TABLE (
    id bigint, kind text, unit text, epoch text, facet text, starts timestamp, sort_key text, last_key text,
    documents bigint, tokens bigint)
LANGUAGE sql STABLE AS $$
    SELECT part.*
    FROM unnest((selection).keys) AS keys, LATERAL (
        SELECT id, kind, unit, epoch, facet, starts, sort_key, last_key, documents, tokens
        FROM vecstore._parts AS part
        WHERE part.kind = ANY (kinds) AND part.corpus_id = _selected.corpus_id
          AND part.sort_key BETWEEN lower(keys) AND upper(keys) AND keys @> sort_key AND keys @> last_key
        OFFSET 0
    ) AS part
    WHERE ((selection).facets IS NULL OR facet IN (SELECT unnest((selection).facets)))
      AND ((selection).excluded_facets IS NULL OR facet NOT IN (SELECT unnest((selection).excluded_facets)))
$$;

CREATE OR REPLACE FUNCTION vecstore._of_keys(keys vecstore._key_ranges)
RETURNS vecstore._selection
LANGUAGE sql IMMUTABLE AS $$ SELECT ROW(keys, NULL, NULL)::vecstore._selection $$;

-- The fewest rollups and cells that add up to the cells of a selection. Given the size of a step, as
-- _parse_step returns it or with the unit 'epoch', no rollup reaches over two steps.
CREATE OR REPLACE FUNCTION vecstore._cover(
    corpus vecstore._corpora, selection vecstore._selection,
    step_unit text DEFAULT NULL, multiple integer DEFAULT NULL, months integer DEFAULT NULL)
RETURNS TABLE (id bigint, epoch text, starts timestamp, sort_key text, documents bigint, tokens bigint)
LANGUAGE sql STABLE AS $$
    WITH usable AS (
        -- Rollups nest, so one that ends no later than an earlier one lies inside it.
        SELECT *, max(last_key COLLATE "C") OVER (
            ORDER BY sort_key COLLATE "C", last_key COLLATE "C" DESC, id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS covered_to
        FROM vecstore._selected((corpus).id, selection, '{rollup}')
        WHERE (selection).facets IS NULL AND (selection).excluded_facets IS NULL AND CASE
            WHEN step_unit IS NULL OR sort_key = last_key THEN true
            WHEN step_unit = 'epoch' THEN false
            ELSE vecstore._step_name((corpus).epoch, starts, step_unit, multiple, months)
                = vecstore._step_name((corpus).epoch, last_key::timestamp, step_unit, multiple, months)
        END
    ), widest AS (
        SELECT * FROM usable WHERE (covered_to >= last_key) IS NOT TRUE
    ), rest AS MATERIALIZED (
        SELECT ROW(
            (selection).keys - coalesce(range_agg(vecstore._key_range(sort_key, last_key, '[]')), '{}'),
            (selection).facets, (selection).excluded_facets)::vecstore._selection AS uncovered
        FROM widest
    )
    SELECT id, epoch, starts, sort_key, documents, tokens FROM widest
    UNION ALL
    SELECT id, epoch, starts, sort_key, documents, tokens
    FROM rest, vecstore._selected((corpus).id, uncovered, '{cell}')
$$;

-- The one part that sums all the cells of a selection, if there is one: the total or a saved period.
CREATE OR REPLACE FUNCTION vecstore._ready_sum(corpus vecstore._corpora, selection vecstore._selection)
RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        (SELECT id FROM vecstore._parts
         WHERE corpus_id = corpus.id AND kind = 'total' AND selection.facets IS NULL
           AND selection.excluded_facets IS NULL
           AND CASE WHEN last_key > '' THEN selection.keys @> vecstore._key_range(sort_key, last_key, '[]') END),
        (SELECT min(saved.part_id) FROM vecstore._saved_periods AS saved
         WHERE saved.corpus_id = corpus.id AND saved.selection = _ready_sum.selection));
END $$;

-- The documents and tokens of some parts.
CREATE OR REPLACE FUNCTION vecstore._size(parts bigint[], OUT documents bigint, OUT tokens bigint)
LANGUAGE sql STABLE AS $$
    SELECT sum(documents)::bigint, sum(tokens)::bigint FROM vecstore._parts WHERE id = ANY (parts)
$$;
