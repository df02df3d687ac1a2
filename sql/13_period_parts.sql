-- From a period to the fewest stored parts that add up to it.

-- The cells or increments inside a selection.
CREATE OR REPLACE FUNCTION vecstore._selected(corpus_id integer, selection jsonb, roles text[])
RETURNS SETOF vecstore._parts
LANGUAGE sql STABLE AS $$
    SELECT DISTINCT ON (part.id) part.*
    FROM jsonb_array_elements(selection -> 'plus') AS plus,
    LATERAL (
        SELECT * FROM vecstore._parts AS part
        WHERE part.corpus_id = _selected.corpus_id AND part.role = ANY (roles)
          AND part.sort_key BETWEEN plus ->> 0 AND plus ->> 1
        OFFSET 0
    ) AS part
    WHERE (NOT selection ? 'facets' OR selection -> 'facets' ? part.facet)
      AND (selection -> 'minus' = '[]' OR NOT EXISTS (
          SELECT FROM jsonb_array_elements(selection -> 'minus') AS minus
          WHERE part.sort_key BETWEEN minus ->> 0 AND minus ->> 1))
$$;

-- The steps of a period that hold documents, in order. With `whole`, the period is one step.
CREATE OR REPLACE FUNCTION vecstore._steps(
    corpus vecstore._corpora, period text, step text, whole boolean DEFAULT false)
RETURNS TABLE (place integer, name text, parts bigint[], tokens bigint)
LANGUAGE plpgsql STABLE ROWS 100 AS $$
#variable_conflict use_column
DECLARE
    chosen jsonb := (vecstore._parse_period(corpus, period)).selection;
    size record := vecstore._parse_step(corpus, step);
BEGIN
    RETURN QUERY
    WITH epochs AS (
        SELECT CASE
                WHEN whole THEN period
                WHEN size.unit IS NULL THEN epoch
                ELSE vecstore._step_name(corpus.epoch, starts, size.unit, size.multiple, size.months)
            END AS name,
            block, sort_key, array_agg(id) AS ids, array_agg(role) AS roles,
            sum(documents) FILTER (WHERE role = 'cell') AS folded, sum(documents) AS documents, sum(tokens) AS tokens
        FROM vecstore._selected(corpus.id, chosen, '{cell,increment}')
        GROUP BY block, sort_key, epoch, starts
    ), blocks AS (
        SELECT *,
            sum(folded) OVER (PARTITION BY name, block) AS folded_in_block,
            row_number() OVER (PARTITION BY name, block) = 1 AS leads_block,
            sum(documents) OVER (PARTITION BY name) AS documents_in_step,
            sum(tokens) OVER (PARTITION BY name) AS tokens_in_step
        FROM epochs
    ), members AS (
        -- Every cell has documents, so equal numbers mean that the step holds the block's every cell.
        SELECT blocks.name, blocks.sort_key, blocks.tokens_in_step, unnest(CASE
            WHEN summary.id IS NULL THEN blocks.ids
            ELSE ARRAY(SELECT id FROM unnest(blocks.ids, blocks.roles) AS part(id, role) WHERE role = 'increment')
                || CASE WHEN blocks.leads_block THEN ARRAY[summary.id] END
        END) AS id
        FROM blocks
        LEFT JOIN vecstore._parts AS summary ON summary.corpus_id = corpus.id AND summary.role = 'block'
            AND summary.block = blocks.block AND summary.documents = blocks.folded_in_block
        WHERE coalesce(blocks.documents_in_step, 1) > 0
    )
    SELECT (row_number() OVER (ORDER BY min(sort_key)))::integer, name COLLATE "default",
        array_agg(id ORDER BY id), min(tokens_in_step)::bigint
    FROM members GROUP BY name ORDER BY 1;
    IF NOT FOUND THEN
        PERFORM vecstore._refuse_period(corpus, period, 'holds no document');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION vecstore._period_parts(corpus vecstore._corpora, period text)
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted record := vecstore._parse_period(corpus, period);
    found_parts bigint[];
BEGIN
    SELECT array_agg(part.id) INTO found_parts
    FROM (
        SELECT id, documents FROM vecstore._parts WHERE id = wanted.summary
        UNION ALL
        SELECT id, documents FROM vecstore._selected(corpus.id, wanted.selection,
            CASE WHEN wanted.summary IS NULL THEN '{cell,increment}' ELSE '{increment}' END::text[])
    ) AS part
    HAVING coalesce(sum(part.documents), 1) > 0;
    IF found_parts IS NULL THEN
        PERFORM vecstore._refuse_period(corpus, period, 'holds no document');
    ELSIF cardinality(found_parts) > 1 THEN
        PERFORM vecstore._require_sums(corpus, format('period "%s" spans several epochs, which', period));
    END IF;
    IF wanted.summary IS NULL AND cardinality(found_parts) > vecstore._block_threshold() THEN
        SELECT steps.parts INTO found_parts FROM vecstore._steps(corpus, period, NULL, whole => true) AS steps;
    END IF;
    RETURN found_parts;
END $$;

-- A block is kept summed once it has more cells than this.
CREATE OR REPLACE FUNCTION vecstore._block_threshold()
RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT 4 $$;

CREATE OR REPLACE FUNCTION vecstore._refuse_overlap(corpus vecstore._corpora, before text, after text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    one jsonb := (vecstore._parse_period(corpus, before)).selection;
    other jsonb := (vecstore._parse_period(corpus, after)).selection;
    shared text;
BEGIN
    SELECT min(epoch) INTO shared FROM (
        SELECT id, epoch FROM vecstore._selected(corpus.id, one, '{cell,increment}')
        INTERSECT
        SELECT id, epoch FROM vecstore._selected(corpus.id, other, '{cell,increment}')
    ) AS both_sides;
    IF shared IS NOT NULL THEN
        RAISE 'periods "%" and "%" overlap, for example in %', before, after, shared
            USING ERRCODE = 'VS001', HINT = 'Compare periods that share no document.';
    END IF;
END $$;
