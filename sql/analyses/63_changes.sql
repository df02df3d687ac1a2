-- How far terms moved between two lists of parts, and how far the typical term did: the background.

CREATE OR REPLACE FUNCTION vecstore._lists_facets(corpus vecstore._corpora, period text)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT coalesce(cardinality(((vecstore._parse_period(corpus, period)).selection).facets), 0) > 1
$$;

-- Whether most of a term's uses repeat the very words of others. Only a topic section can tell: there,
-- `weight_squares` counts the distinct uses, in units of 256 squared, and the copies that it missed are `copies`.
CREATE OR REPLACE FUNCTION vecstore._is_formula(
    corpus vecstore._corpora, count float8, weight_squares float8, copies float8)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT (corpus).topic_dim > 0 AND weight_squares / 65536 / copies < count / 4
$$;

-- _contrast on stored sums, with all the copies of a text as one document. It always has a row.
-- `length_ratio` compares the periods' documents. Far shorter ones are taken for extracts, which are not
-- independent: a term's uses are then held to be as bunched as on the other side.
CREATE OR REPLACE FUNCTION vecstore._stored_contrast(
    corpus vecstore._corpora,
    stored_0 vector, count_0 float8, weight_0 float8, weight_squares_0 float8, squares_0 float8, period_mean_0 vector,
    stored_1 vector, count_1 float8, weight_1 float8, weight_squares_1 float8, squares_1 float8, period_mean_1 vector,
    facet_noise float8 DEFAULT NULL, facets_0 float8 DEFAULT NULL, facets_1 float8 DEFAULT NULL,
    length_ratio float8 DEFAULT 1)
RETURNS TABLE (ratio float8, spread float8, unit float8, formula boolean)
LANGUAGE sql IMMUTABLE AS $$
    SELECT ratio, spread, unit, vecstore._is_formula(corpus, count_0, weight_squares_0, copies_0)
        OR vecstore._is_formula(corpus, count_1, weight_squares_1, copies_1)
    FROM (
        SELECT vecstore._copy_factor(corpus, stored_0, weight_squares_0) AS copies_0,
            vecstore._copy_factor(corpus, stored_1, weight_squares_1) AS copies_1,
            count_0 * weight_squares_0 * weight_1 * weight_1
                / nullif(count_1 * weight_squares_1 * weight_0 * weight_0, 0) AS bunching,
            vecstore._topic(corpus, stored_0) AS topic_0, vecstore._topic(corpus, stored_1) AS topic_1,
            period_mean_0 AS mean_0, period_mean_1 AS mean_1
        OFFSET 0
    ) AS once
    CROSS JOIN LATERAL (
        SELECT greatest(copies_0, CASE WHEN length_ratio < 1 / 3.0::float8
                THEN least(1 / nullif(bunching, 0), 1 / length_ratio) END) AS factor_0,
            greatest(copies_1, CASE WHEN length_ratio > 3 THEN least(bunching, length_ratio) END) AS factor_1
    ) AS widened
    LEFT JOIN LATERAL vecstore._contrast(
        topic_0, weight_0, weight_squares_0 * factor_0, squares_0 * factor_0, mean_0,
        topic_1, weight_1, weight_squares_1 * factor_1, squares_1 * factor_1, mean_1,
        (corpus).typical_size, (corpus).noise_dimensions, facet_noise, facets_0, facets_1) ON true
$$;

-- How many times longer the later documents are. Passages are all alike.
CREATE OR REPLACE FUNCTION vecstore._length_ratio(corpus vecstore._corpora, early_parts bigint[], late_parts bigint[])
RETURNS float8
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (early.tokens + 1)::float8 / early.documents * late.documents / (late.tokens + 1)
        FROM vecstore._size(early_parts) AS early, vecstore._size(late_parts) AS late
        WHERE corpus.split IS NULL AND early.documents > 0 AND late.documents > 0);
END $$;

-- A contrast for the terms given, or else for every term used `min_count` times on both sides.
-- `by_facet` needs parts that are cells.
CREATE OR REPLACE FUNCTION vecstore._changes(
    corpus vecstore._corpora, early_parts bigint[], late_parts bigint[], terms text[], min_count integer,
    by_facet boolean)
RETURNS TABLE (
    term text, count_0 bigint, count_1 bigint, similarity float8, ratio float8, spread float8, unit float8,
    formula boolean)
LANGUAGE plpgsql STABLE ROWS 5000 AS $$
#variable_conflict use_column
DECLARE
    early_mean vector := vecstore._period_mean(corpus, early_parts);
    late_mean vector := vecstore._period_mean(corpus, late_parts);
    length_ratio float8 := vecstore._length_ratio(corpus, early_parts, late_parts);
BEGIN
    RETURN QUERY
    SELECT term, early.count, late.count,
        vecstore._cosine(vecstore._meaning(corpus, early.stored), vecstore._meaning(corpus, late.stored)), contrast.*
    FROM vecstore._judged_sums(corpus, early_parts, terms, min_count) AS early
    JOIN vecstore._judged_sums(corpus, late_parts, terms, min_count) AS late USING (term)
    LEFT JOIN (
        SELECT * FROM vecstore._facet_noise(corpus, early_parts, late_parts, terms) WHERE by_facet OFFSET 0
    ) AS facets USING (term)
    CROSS JOIN vecstore._stored_contrast(
        corpus, early.stored, early.count, early.weight, early.weight_squares, early.squares, early_mean,
        late.stored, late.count, late.weight, late.weight_squares, late.squares, late_mean,
        facets.noise, facets.facets_0, facets.facets_1, length_ratio) AS contrast;
END $$;

-- The fixed sample that stands for all terms: 220 ranks of frequency, ever further apart, up to 12,100.
-- Those that are too rare to be in eight documents of a period with so many tokens are not looked up.
CREATE OR REPLACE FUNCTION vecstore._background_terms(corpus vecstore._corpora, tokens float8)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT vecstore._terms_ranked(corpus, ARRAY(
        SELECT rank FROM generate_series(1, 220) AS place, LATERAL (SELECT (place * place + 3) / 4 AS rank) AS ranked
        WHERE rank <= tokens / 40))
$$;

-- The median of the sample's drifts. Fewer than ten tell nothing of the rest.
CREATE OR REPLACE FUNCTION vecstore._typical(drifts float8[])
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN count(drift) >= 10 THEN greatest(percentile_cont(0.5) WITHIN GROUP (ORDER BY drift), 0) END
    FROM unnest(drifts) AS drift
$$;

CREATE OR REPLACE FUNCTION vecstore._typical_drift(
    corpus vecstore._corpora, early_parts bigint[], late_parts bigint[], by_facet boolean)
RETURNS float8
LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms text[] := vecstore._background_terms(
        corpus, least((vecstore._size(early_parts)).tokens, (vecstore._size(late_parts)).tokens));
BEGIN
    RETURN vecstore._typical(ARRAY(
        SELECT (ratio - 1) * unit FROM vecstore._changes(corpus, early_parts, late_parts, terms, 1, by_facet)));
END $$;

-- The drift that a term must surely pass. Stable words scatter around the typical drift, hence the margin,
-- which vanishes with it: where nothing changed, the test is against noise alone.
CREATE OR REPLACE FUNCTION vecstore._bar(typical float8)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(typical + least(typical, 0.05), 0)
$$;

-- A term's kind, and the evidence of change that is left once its kind is known.
CREATE OR REPLACE FUNCTION vecstore._verdict(misprint boolean, is_name boolean, formula boolean, bound float8, p float8)
RETURNS TABLE (kind text, low float8, p_value float8)
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN misprint THEN 'misprint' WHEN is_name THEN 'name' WHEN formula THEN 'formula' ELSE 'word' END,
        CASE WHEN misprint THEN least(bound, 0) ELSE bound END, CASE WHEN misprint THEN 1 ELSE p END
$$;
