-- Tells a change of meaning from noise. docs/method.md derives these.

-- One side of a comparison: a term's mean use, less the period's, and the variance of that mean.
-- `documents` is the effective number of documents behind it; under eight, there is no row.
CREATE OR REPLACE FUNCTION vecstore._side(
    total vector, weight float8, weight_squares float8, squares float8, period_mean vector)
RETURNS TABLE (mean vector, noise float8, documents float8)
LANGUAGE sql IMMUTABLE AS $$
    SELECT vecstore._scale(total, 1 / weight) - period_mean,
        (squares - (vector_norm(total) / weight) ^ 2 * weight_squares) / (weight * weight - weight_squares),
        weight * weight / weight_squares
    WHERE weight * weight >= 8 * weight_squares AND weight > 0
    OFFSET 0
$$;

-- How far two sides lie apart. `ratio` is about 1 when nothing changed, and the log of its
-- null distribution is logistic with scale `spread`. `unit` turns a ratio into drift.
CREATE OR REPLACE FUNCTION vecstore._contrast(
    total_0 vector, weight_0 float8, weight_squares_0 float8, squares_0 float8, period_mean_0 vector,
    total_1 vector, weight_1 float8, weight_squares_1 float8, squares_1 float8, period_mean_1 vector,
    typical_size float8, noise_dimensions float8)
RETURNS TABLE (ratio float8, spread float8, unit float8, distance float8)
LANGUAGE sql IMMUTABLE AS $$
    SELECT distance / noise, sqrt(0.68 / noise_dimensions * (1 + 6 * scarcity)),
        noise / (greatest(lengths - noise, 0) + typical_size), distance
    FROM (
        SELECT (early.mean <-> late.mean) ^ 2 AS distance,
            inner_product(early.mean, early.mean) + inner_product(late.mean, late.mean) AS lengths,
            -- The floor keeps a word that is only ever used in one formula from looking certain.
            greatest(early.noise, 0.5 * typical_size / early.documents)
                + greatest(late.noise, 0.5 * typical_size / late.documents) AS noise,
            1 / least(early.documents, late.documents) AS scarcity
        FROM vecstore._side(total_0, weight_0, weight_squares_0, squares_0, period_mean_0) AS early,
            vecstore._side(total_1, weight_1, weight_squares_1, squares_1, period_mean_1) AS late
        OFFSET 0
    ) AS sides
$$;

CREATE OR REPLACE FUNCTION vecstore._p_value(ratio float8, spread float8)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT 1 / (1 + power(ratio + 1e-6, 1 / spread))
$$;

-- An end of the 95% interval for the true change, in units of noise: `side` is -1 or 1. It solves
-- (ratio - 1 - change)^2 = chance^2 + growth * change, since a real change adds variance of its own.
-- The lower end is above zero just when p < 0.05.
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
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT * FROM vecstore._sums(corpus, parts, min_count) WHERE terms IS NULL
    UNION ALL
    SELECT * FROM vecstore._term_sums(corpus, parts, terms) WHERE terms IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION vecstore._suggest_split(corpus vecstore._corpora)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE WARNING 'hardly any term is used in eight or more documents on both sides, so drift cannot be told from noise'
        USING HINT = format('Compare longer periods or, if documents are few and long, '
            'run `vecstore rebuild %s --split 500`.', corpus.name);
END $$;
