-- Tells a change of meaning from noise. docs/method.md derives these.

-- One side of a comparison: the squared length of a term's mean use, and the variance of that mean.
-- `documents` is the effective number of documents behind it; under eight, there is no row.
CREATE OR REPLACE FUNCTION vecstore._side(
    total vector, weight float8, weight_squares float8, squares float8, typical_size float8)
RETURNS TABLE (length float8, noise float8, documents float8)
LANGUAGE sql IMMUTABLE AS $$
    -- The floor keeps a word that is only ever used in one formula from looking certain.
    SELECT length, greatest((squares - length * weight_squares) / (weight * weight - weight_squares),
        0.5 * typical_size / documents), documents
    FROM (
        SELECT inner_product(total, total) / (weight * weight) AS length, weight * weight / weight_squares AS documents
        WHERE weight * weight >= 8 * weight_squares AND weight > 0 OFFSET 0
    ) AS enough
$$;

-- How far two sides lie apart. `ratio` is about 1 when nothing changed, and the log of its
-- null distribution is logistic with scale `spread`. `unit` turns a ratio into drift.
-- The last arguments come from _facet_noise. A side with one facet keeps its noise by document.
CREATE OR REPLACE FUNCTION vecstore._contrast(
    total_0 vector, weight_0 float8, weight_squares_0 float8, squares_0 float8, period_mean_0 vector,
    total_1 vector, weight_1 float8, weight_squares_1 float8, squares_1 float8, period_mean_1 vector,
    typical_size float8, noise_dimensions float8,
    facet_noise float8 DEFAULT NULL, facets_0 float8 DEFAULT NULL, facets_1 float8 DEFAULT NULL)
RETURNS TABLE (ratio float8, spread float8, unit float8)
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(lengths - 2 * product, 0) / noise, sqrt(0.68 / noise_dimensions * (1 + 6 / units)),
        noise / (greatest(lengths - noise, 0) + typical_size)
    FROM (
        -- Of the two means, each less its period's. Multiplying out is far quicker than scaling vectors.
        SELECT early.length - 2 * inner_product(total_0, period_mean_0) / weight_0
            + inner_product(period_mean_0, period_mean_0)
            + late.length - 2 * inner_product(total_1, period_mean_1) / weight_1 + inner_product(period_mean_1, period_mean_1)
                AS lengths,
            inner_product(total_0, total_1) / (weight_0 * weight_1) + inner_product(period_mean_0, period_mean_1)
            - inner_product(total_0, period_mean_1) / weight_0 - inner_product(total_1, period_mean_0) / weight_1 AS product,
            greatest(early.noise + late.noise, facet_noise
                + CASE WHEN facets_0 IS NULL THEN early.noise ELSE 0 END
                + CASE WHEN facets_1 IS NULL THEN late.noise ELSE 0 END) AS noise,
            least(early.documents, late.documents, facets_0, facets_1) AS units
        FROM vecstore._side(total_0, weight_0, weight_squares_0, squares_0, typical_size) AS early,
            vecstore._side(total_1, weight_1, weight_squares_1, squares_1, typical_size) AS late
        OFFSET 0
    ) AS sides
$$;

-- The chance of this ratio if the true change is `allowed`, in units of noise. The ratio then has a mean
-- of 1 + allowed and, as a noncentral chi-square does, 1 + 2 allowed times the variance.
CREATE OR REPLACE FUNCTION vecstore._p_value(ratio float8, spread float8, allowed float8 DEFAULT 0)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    -- exp() raises an error far outside this range.
    SELECT CASE WHEN ratio IS NOT NULL THEN 1 / (1 + exp(greatest(-100, least(100,
        ln((ratio + 1e-6) / (1 + allowed)) * (1 + allowed) / (spread * sqrt(1 + 2 * allowed)))))) END
$$;

-- Benjamini and Hochberg's q-value for each distinct p-value. NULLs are no tests.
CREATE OR REPLACE FUNCTION vecstore._q_values(p_values float8[])
RETURNS TABLE (p_value float8, q_value float8)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    falling constant float8[] := ARRAY(SELECT unnest(array_remove(p_values, NULL)) ORDER BY 1 DESC);
    tests constant integer := cardinality(falling);
BEGIN
    RETURN QUERY
    SELECT p, min(p * tests / (tests + 1 - place)) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING)
    FROM unnest(falling) WITH ORDINALITY AS ranked(p, place) WHERE p IS DISTINCT FROM falling[place - 1];
END $$;

-- An end of the 95% interval for the true change, in units of noise: `side` is -1 or 1. It solves
-- (ratio - 1 - change)^2 = chance^2 + growth * change, since a real change adds variance of its own.
-- The lower end is above zero just when p < 0.05 against noise alone.
CREATE OR REPLACE FUNCTION vecstore._bound(ratio float8, spread float8, noise_dimensions float8, side integer)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT ratio - 1 + 7.68 / noise_dimensions + side * sqrt(
        (exp(ln(19::float8) * spread) - 1) ^ 2 + (7.68 / noise_dimensions) ^ 2
        + 15.36 / noise_dimensions * greatest(ratio - 1, 0))
$$;

CREATE OR REPLACE FUNCTION vecstore._period_mean(corpus vecstore._corpora, parts bigint[])
RETURNS vector
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT vecstore._scale(vecstore._topic(corpus, sums.vector), 1 / nullif(sums.weight, 0))
        FROM vecstore._sum_of_all_terms(parts) AS sums);
END $$;

-- The sums of the terms given, or else of every term used `min_count` times.
CREATE OR REPLACE FUNCTION vecstore._judged_sums(
    corpus vecstore._corpora, parts bigint[], terms text[], min_count integer)
RETURNS TABLE (term text, count bigint, weight float8, weight_squares float8, squares float8, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT term, count, weight, weight_squares, squares, stored
    FROM vecstore._sums(corpus, parts, min_count) WHERE terms IS NULL
    UNION ALL
    SELECT term, count, weight, weight_squares, squares, stored
    FROM vecstore._term_sums(corpus, parts, terms) WHERE terms IS NOT NULL
$$;

-- The variance of the difference between a term's two means, with facets as the independent units: the sum
-- of each facet's squared pull on that difference. A facet on both sides cancels its own style.
-- `facets_0` and `facets_1` are effective numbers of facets, and NULL where there is one.
CREATE OR REPLACE FUNCTION vecstore._facet_noise(
    corpus vecstore._corpora, early_cells bigint[], late_cells bigint[], terms text[])
RETURNS TABLE (term text, noise float8, facets_0 float8, facets_1 float8)
LANGUAGE sql STABLE AS $$
    WITH by_facet AS (
        SELECT sums.term, grouped.side, grouped.facet, sums.weight, vecstore._topic(corpus, sums.stored) AS topic
        FROM (
            SELECT side, facet, array_agg(id) AS parts
            FROM (VALUES (0, early_cells), (1, late_cells)) AS sides(side, cells),
                LATERAL (SELECT id, facet FROM vecstore._cells WHERE id = ANY (cells) OFFSET 0) AS cell
            GROUP BY side, facet
        ) AS grouped, vecstore._judged_sums(corpus, grouped.parts, terms, 1) AS sums
        WHERE sums.weight > 0
    ), with_totals AS (
        SELECT *, sum(weight) OVER own AS total_weight, sum(topic) OVER own AS total,
            sum(weight) OVER own ^ 2 / sum(weight * weight) OVER own AS facets, count(*) OVER own AS listed
        FROM by_facet WINDOW own AS (PARTITION BY term COLLATE "C", side)
    ), pulls AS (
        SELECT term, max(facets) FILTER (WHERE side = 0) AS facets_0, max(facets) FILTER (WHERE side = 1) AS facets_1,
            sum(vecstore._scale(topic - vecstore._scale(total, weight / total_weight),
                (2 * side - 1) / total_weight / sqrt(1 - 1 / facets))) AS pull
        FROM with_totals WHERE listed > 1 GROUP BY term, facet
    )
    SELECT term, sum(inner_product(pull, pull)), max(facets_0), max(facets_1) FROM pulls GROUP BY term
$$;

CREATE OR REPLACE FUNCTION vecstore._suggest_split(corpus vecstore._corpora)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE WARNING 'hardly any term is used in eight or more documents on both sides, so drift cannot be told from noise'
        USING HINT = format('Compare longer periods or, if documents are few and long, '
            'run `vecstore rebuild %s --split 500`.', corpus.name);
END $$;
