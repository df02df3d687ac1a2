-- From a period to the fewest stored parts that add up to it.

CREATE OR REPLACE FUNCTION vecstore._period_parts(corpus vecstore._corpora, period text)
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    selection vecstore._selection := (vecstore._parse_period(corpus, period)).selection;
    ready bigint := vecstore._ready_sum(corpus, selection);
    parts bigint[] := ARRAY(SELECT id FROM vecstore._selected(corpus.id, selection, '{delta}'));
BEGIN
    parts := parts || CASE WHEN ready IS NULL
        THEN ARRAY(SELECT id FROM vecstore._cover(corpus, selection)) ELSE ARRAY[ready] END;
    IF parts = '{}' OR (vecstore._size(parts)).documents = 0 THEN
        PERFORM vecstore._refuse_period(corpus, period, 'holds no document');
    ELSIF cardinality(parts) > 1 THEN
        PERFORM vecstore._require_sums(corpus, format('period "%s" spans several epochs, which', period));
    END IF;
    RETURN parts;
END $$;

-- The steps of a period that hold documents, in order.
CREATE OR REPLACE FUNCTION vecstore._steps(corpus vecstore._corpora, period text, step text)
RETURNS TABLE (place integer, name text, parts bigint[], tokens bigint)
LANGUAGE plpgsql STABLE ROWS 100 AS $$
#variable_conflict use_column
DECLARE
    selection vecstore._selection := (vecstore._parse_period(corpus, period)).selection;
    size record := vecstore._parse_step(corpus, step);
BEGIN
    RETURN QUERY
    WITH part AS (
        SELECT * FROM vecstore._cover(corpus, selection, coalesce(size.unit, 'epoch'), size.multiple, size.months)
        UNION ALL
        SELECT id, epoch, starts, sort_key, documents, tokens FROM vecstore._selected(corpus.id, selection, '{delta}')
    )
    SELECT (row_number() OVER (ORDER BY min(sort_key COLLATE "C")))::integer,
        CASE WHEN size.unit IS NULL THEN epoch
            ELSE vecstore._step_name(corpus.epoch, starts, size.unit, size.multiple, size.months) END,
        array_agg(id ORDER BY id), sum(tokens)::bigint
    FROM part GROUP BY 2 HAVING coalesce(sum(documents), 1) > 0 ORDER BY 1;
    IF NOT FOUND THEN
        PERFORM vecstore._refuse_period(corpus, period, 'holds no document');
    END IF;
END $$;

-- The cells of a period that hold documents, each with its parts: itself and its deltas.
CREATE OR REPLACE FUNCTION vecstore._period_cells(corpus vecstore._corpora, period text)
RETURNS TABLE (epoch text, facet text, sort_key text, parts bigint[])
LANGUAGE plpgsql STABLE ROWS 100 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    selection vecstore._selection := (vecstore._parse_period(corpus, period)).selection;
BEGIN
    RETURN QUERY
    SELECT epoch, facet, sort_key, array_agg(id) FROM vecstore._selected(corpus.id, selection, '{cell,delta}')
    GROUP BY sort_key, epoch, facet HAVING coalesce(sum(documents), 1) > 0;
END $$;

CREATE OR REPLACE FUNCTION vecstore._refuse_overlap(corpus vecstore._corpora, before text, after text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    one vecstore._selection := (vecstore._parse_period(corpus, before)).selection;
    other vecstore._selection := (vecstore._parse_period(corpus, after)).selection;
    shared text;
BEGIN
    one.keys := one.keys * other.keys;
    other.keys := one.keys;
    SELECT min(epoch) INTO shared FROM (
        SELECT id, epoch FROM vecstore._selected(corpus.id, one, '{cell,delta}')
        INTERSECT
        SELECT id, epoch FROM vecstore._selected(corpus.id, other, '{cell,delta}')
    ) AS both_sides;
    IF shared IS NOT NULL THEN
        RAISE 'periods "%" and "%" overlap, for example in %', before, after, shared
            USING ERRCODE = 'VS001', HINT = 'Compare periods that share no document.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION vecstore._period_documents(corpus_name text, period text)
RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (vecstore._size(vecstore._period_parts(vecstore._corpus(corpus_name), period))).documents;
END $$;
