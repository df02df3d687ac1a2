-- One term followed through time. A step in which it is absent still has a row.

-- Some terms' sums in each step of a period. A step that has none of them is one row of NULLs.
CREATE OR REPLACE FUNCTION vecstore._step_sums(corpus vecstore._corpora, period text, step text, terms text[])
RETURNS TABLE (
    place integer, name text, tokens bigint, parts bigint[],
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT steps.place, steps.name, steps.tokens, steps.parts, sums.*
    FROM vecstore._steps(corpus, period, step) AS steps
    LEFT JOIN LATERAL (
        SELECT * FROM vecstore._term_sums(corpus, steps.parts, terms) WHERE cardinality(terms) <= 500
        UNION ALL
        -- Reading a step whole is quicker than looking up many terms.
        SELECT * FROM vecstore._sums(corpus, steps.parts, 1)
        WHERE cardinality(terms) > 500 AND (term IN (SELECT unnest(terms))) IS TRUE
    ) AS sums ON true
$$;

-- The terms for some words that a series can follow.
CREATE OR REPLACE FUNCTION vecstore._series_terms(
    corpus vecstore._corpora, words text[], period text, missing text)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT vecstore._present_terms(corpus, words, period, CASE
        WHEN (corpus).kind = 'word2vec' THEN vecstore._vocabulary_parts(corpus)
        ELSE vecstore._period_parts(corpus, period)
    END, missing)
$$;

CREATE OR REPLACE FUNCTION vecstore.timeline(
    word text, step text DEFAULT NULL, corpus text DEFAULT NULL, missing text DEFAULT 'error',
    within text DEFAULT 'all', background boolean DEFAULT true)
RETURNS TABLE (
    period text, count bigint, per_million double precision, norm double precision, drift double precision,
    p_value double precision, q_value double precision, typical_drift double precision)
LANGUAGE plpgsql STABLE ROWS 100 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    asked text[];
    by_facet boolean;
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    asked := vecstore._series_terms(chosen, ARRAY[word], within, missing);
    by_facet := vecstore._lists_facets(chosen, within);
    RETURN QUERY
    WITH series AS MATERIALIZED (
        SELECT *, lag(vector) OVER (ORDER BY place) AS earlier_vector
        FROM vecstore._step_sums(chosen, within, step, asked) WHERE asked <> '{}'
    ), tested AS MATERIALIZED (
        SELECT late.place, (change.ratio - 1) * change.unit AS drift, typical,
            vecstore._p_value(change.ratio, change.spread, vecstore._bar(typical) / change.unit) AS p_value
        FROM series AS early JOIN series AS late ON late.place = early.place + 1 AND early.count > 0 AND late.count > 0
        LEFT JOIN LATERAL (
            SELECT * FROM vecstore._facet_noise(chosen, early.parts, late.parts, asked) WHERE by_facet OFFSET 0
        ) AS facets ON true,
        LATERAL (
            SELECT vecstore._period_mean(chosen, early.parts) AS early_mean,
                vecstore._period_mean(chosen, late.parts) AS late_mean,
                vecstore._length_ratio(chosen, early.parts, late.parts) AS length_ratio OFFSET 0
        ) AS steps,
        LATERAL (
            SELECT * FROM vecstore._stored_contrast(
                chosen, early.stored, early.count, early.weight, early.weight_squares, early.squares, early_mean,
                late.stored, late.count, late.weight, late.weight_squares, late.squares, late_mean,
                facets.noise, facets.facets_0, facets.facets_1, length_ratio)
            WHERE ratio IS NOT NULL OFFSET 0
        ) AS change,
        LATERAL (
            SELECT CASE WHEN background AND change.ratio IS NOT NULL
                THEN vecstore._typical_drift(chosen, early.parts, late.parts, by_facet) END AS typical OFFSET 0
        ) AS usual
    )
    SELECT name, uses.count, 1e6::float8 * uses.count / nullif(tokens, 0), vector_norm(vector) ^ 2,
        CASE WHEN chosen.kind = 'word2vec' THEN 1 - vecstore._cosine(earlier_vector, vector) ELSE drift END,
        p_value, q_value, typical
    FROM series LEFT JOIN tested USING (place)
    LEFT JOIN vecstore._q_values(ARRAY(SELECT p_value FROM tested)) USING (p_value),
    -- A word2vec epoch leaves out its rare terms, so their count is unknown.
    LATERAL (SELECT coalesce(series.count, CASE WHEN chosen.kind <> 'word2vec' THEN 0 END) AS count) AS uses
    ORDER BY place;
END $$;
COMMENT ON FUNCTION vecstore.timeline IS
'A term''s frequency, squared vector length (`norm`) and drift from the previous step, for each step `within` a period. A step that has documents but no use of the term has a count of 0. `p_value` and `typical_drift` are as in `drift`, and `q_value` allows for the number of steps.';

CREATE OR REPLACE FUNCTION vecstore.equivalents(
    word text, source text, topn integer DEFAULT 3, step text DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', min_count integer DEFAULT 5, within text DEFAULT 'all')
RETURNS TABLE (
    period text, rank integer, term text, similarity double precision, count bigint, confidence double precision)
LANGUAGE plpgsql STABLE ROWS 300 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    RETURN QUERY
    SELECT steps.name, matches.* FROM vecstore._analogy_source(chosen, word, source, min_count, missing) AS own
    CROSS JOIN vecstore._steps(chosen, within, step) AS steps
    LEFT JOIN LATERAL vecstore._counterparts(
        chosen, own.parts, own.query, own.rate, own.rivals, steps.parts, topn, min_count) AS matches ON true
    WHERE own.query IS NOT NULL
    ORDER BY steps.place, matches.rank;
END $$;
COMMENT ON FUNCTION vecstore.equivalents IS
'Who or what fills a term''s role in each step: `analogy` from `source` into every step `within` a period.';
