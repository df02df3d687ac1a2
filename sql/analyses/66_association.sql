-- How close words stand to others in each step, with intervals. docs/senses.md explains those.

-- A list's terms. Those that the period lacks are reported, and the list must keep at least one.
CREATE OR REPLACE FUNCTION vecstore._listed_terms(
    corpus vecstore._corpora, list text, words text[], period text, missing text)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    present text[] := vecstore._series_terms(corpus, words, period, 'skip');
    lacking text := array_to_string(ARRAY(
        SELECT word FROM unnest(words) AS word WHERE (vecstore._asked_term(corpus, word) = ANY (present)) IS NOT TRUE), ', ');
BEGIN
    IF coalesce(cardinality(words), 0) = 0 THEN
        RAISE '% is empty', list USING ERRCODE = 'VS005', HINT = 'Pass at least one word.';
    ELSIF missing = 'skip' THEN
        RETURN present;
    ELSIF present = '{}' AND cardinality(words) = 1 THEN
        PERFORM vecstore._series_terms(corpus, words, period, 'error');
    ELSIF present = '{}' THEN
        RAISE 'corpus "%" has no member of % in period "%": %', corpus.name, list, period, lacking
            USING ERRCODE = 'VS003', HINT = 'See vecstore.terms. Stop words have no vectors.';
    ELSIF lacking <> '' THEN
        RAISE WARNING 'left out of %, having no vector in period "%": %', list, period, lacking;
    END IF;
    RETURN present;
END $$;

-- Some terms' vectors in each step of a period, for each of some facets or groups. `noise` is the share of
-- a vector's squared length that comes of which documents happened to be written. Word2vec cannot tell it.
CREATE OR REPLACE FUNCTION vecstore._noisy_series(
    corpus vecstore._corpora, period text, step text, groups text[], terms text[])
RETURNS TABLE (
    number bigint, group_name text, place integer, name text, term text, count bigint, vector vector, noise float8)
LANGUAGE plpgsql STABLE ROWS 1000 AS $$
#variable_conflict use_column
DECLARE
    whole constant float8 := vecstore._whole_noise_factor(corpus);
    most constant float8 := 0.9;
BEGIN
    RETURN QUERY
    SELECT number, group_name, place, name, term, count, vector, CASE
        WHEN corpus.kind = 'word2vec' OR vector_norm(vector) = 0 THEN NULL
        WHEN weight * weight < 2 * weight_squares OR weight = 0 THEN most
        ELSE least(most, greatest(0, whole * greatest(1, count * (corpus.topic_dim > 0)::integer * 65536 / weight_squares)
            * (squares * weight ^ 2 - vector_norm(vecstore._topic(corpus, stored)) ^ 2 * weight_squares)
            / (weight ^ 2 - weight_squares) / vector_norm(vector) ^ 2)) END
    FROM vecstore._grouped(period, groups), vecstore._step_sums(corpus, group_period, step, terms);
END $$;

-- Two vectors' cosine; what it would be without the noise that lowers it; and the error that each one's noise adds.
CREATE OR REPLACE FUNCTION vecstore._noisy_cosine(
    corpus vecstore._corpora, one vector, noise float8, other vector, other_noise float8)
RETURNS TABLE (cosine float8, corrected float8, error float8, other_error float8)
LANGUAGE sql IMMUTABLE AS $$
    SELECT cosine, CASE WHEN noise + other_noise >= 0
            THEN greatest(-1, least(1, cosine / sqrt((1 - noise) * (1 - other_noise)))) END,
        sqrt(noise / (1 - noise) * spread), sqrt(other_noise / (1 - other_noise) * spread)
    FROM (
        SELECT cosine, (1 - cosine ^ 2) / (corpus).noise_dimensions AS spread
        FROM (SELECT vecstore._cosine(one, other) AS cosine OFFSET 0) AS plain WHERE cosine IS NOT NULL
    ) AS measured
$$;

-- An end of the 95% interval, which reaches from the plain figure past the corrected one: `side` is -1 or 1.
CREATE OR REPLACE FUNCTION vecstore._cosine_bound(
    plain float8, corrected float8, variance float8, side integer, furthest float8 DEFAULT 2)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN variance IS NOT NULL AND plain IS NOT NULL
        THEN side * least(furthest, greatest(side * plain, side * corrected + 1.96 * sqrt(variance))) END
$$;

CREATE OR REPLACE FUNCTION vecstore.similarities(
    word text, others text[], step text DEFAULT NULL, within text DEFAULT 'all',
    corpus text DEFAULT NULL, missing text DEFAULT 'error', groups text[] DEFAULT NULL)
RETURNS TABLE (
    period text, term text, similarity double precision, low double precision, high double precision,
    count_word bigint, count_term bigint, group_name text)
LANGUAGE plpgsql STABLE ROWS 100 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    no_uses constant bigint := CASE WHEN chosen.kind <> 'word2vec' THEN 0 END;
    asked text;
    compared text[];
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    asked := (vecstore._series_terms(chosen, ARRAY[word], within, missing))[1];
    compared := vecstore._listed_terms(chosen, 'others', others, within, missing);
    RETURN QUERY
    WITH series AS MATERIALIZED (
        SELECT * FROM vecstore._noisy_series(chosen, within, step, groups, asked || compared) WHERE asked IS NOT NULL
    )
    SELECT steps.name, named.term, cosine,
        vecstore._cosine_bound(cosine, corrected, error ^ 2 + other_error ^ 2, -1, 1),
        vecstore._cosine_bound(cosine, corrected, error ^ 2 + other_error ^ 2, 1, 1),
        coalesce(one.count, no_uses), coalesce(other.count, no_uses), steps.group_name
    FROM (SELECT DISTINCT number, group_name, place, name FROM series) AS steps
    CROSS JOIN unnest(compared) AS named(term)
    LEFT JOIN (SELECT * FROM series WHERE term = asked) AS one USING (number, place)
    LEFT JOIN series AS other ON (other.number, other.place, other.term) = (steps.number, steps.place, named.term)
    LEFT JOIN LATERAL vecstore._noisy_cosine(chosen, one.vector, one.noise, other.vector, other.noise) ON true
    ORDER BY steps.number, steps.place, named.term COLLATE "C";
END $$;
COMMENT ON FUNCTION vecstore.similarities IS
'`similarity` over time: the cosine of a word with each of some `others`, in each step. `low` to `high` is a 95% interval for the cosine that endless text of that step would give; few uses lower a cosine, so it reaches further up. `groups` lists facets or saved groups, and gives a series for each.';

-- PL/pgSQL cannot have an argument and a result column of one name, hence this inner function.
CREATE OR REPLACE FUNCTION vecstore._leanings(
    words text[], group_a text[], group_b text[], period text, step text,
    corpus text, missing text, measure text, min_count integer, groups text[])
RETURNS TABLE (
    number bigint, group_name text, place integer, name text, term text,
    similarity_a float8, similarity_b float8, corrected float8, variance float8)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    asked text[];
    members_a text[];
    members_b text[];
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, min_count);
    IF measure IS NULL OR measure NOT IN ('max', 'mean') THEN
        RAISE 'measure cannot be %', quote_nullable(measure) USING ERRCODE = 'VS005', HINT = 'Pass ''max'' or ''mean''.';
    END IF;
    asked := vecstore._listed_terms(chosen, 'words', words, period, missing);
    members_a := vecstore._listed_terms(chosen, 'group_a', group_a, period, missing);
    members_b := vecstore._listed_terms(chosen, 'group_b', group_b, period, missing);
    RETURN QUERY
    WITH series AS MATERIALIZED (
        SELECT *, (count < min_count) IS NOT TRUE AS counts
        FROM vecstore._noisy_series(chosen, period, step, groups, asked || members_a || members_b)
    ), side AS MATERIALIZED (
        SELECT number, place, sign, array_agg(vector ORDER BY term) AS vectors, array_agg(noise ORDER BY term) AS noises
        FROM series
        JOIN (SELECT 1, unnest(members_a) UNION ALL SELECT -1, unnest(members_b)) AS listed(sign, term) USING (term)
        WHERE counts GROUP BY number, place, sign
    ), measured AS (
        SELECT number, place, word.term, max(cosine) FILTER (WHERE sign = 1) AS a, max(cosine) FILTER (WHERE sign = -1) AS b,
            sum(sign * corrected) AS corrected, sum(variance) AS variance
        FROM series AS word JOIN side USING (number, place), LATERAL (
            -- The word's own noise is the same for every member, and the members' noise averages out.
            SELECT avg(cosine) AS cosine, avg(corrected) AS corrected,
                avg(error) ^ 2 + avg(other_error ^ 2) / count(*) AS variance
            FROM (
                SELECT pair.* FROM (SELECT unnest(vectors) AS vector, unnest(noises) AS noise) AS member,
                    vecstore._noisy_cosine(chosen, word.vector, word.noise, member.vector, member.noise) AS pair
                ORDER BY cosine DESC LIMIT CASE measure WHEN 'max' THEN 1 END
            ) AS pairs
        ) AS closeness
        WHERE word.counts AND word.term = ANY (asked) GROUP BY number, place, word.term
    )
    SELECT number, group_name, place, name, term, measured.a, measured.b, corrected,
        CASE WHEN a - b IS NOT NULL THEN variance END
    FROM (SELECT DISTINCT number, group_name, place, name FROM series) AS steps
    CROSS JOIN unnest(asked) AS named(term)
    LEFT JOIN measured USING (number, place, term);
END $$;

CREATE OR REPLACE FUNCTION vecstore.association(
    words text[], group_a text[], group_b text[], period text DEFAULT 'all', step text DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', measure text DEFAULT 'max', min_count integer DEFAULT 1,
    groups text[] DEFAULT NULL)
RETURNS TABLE (
    period text, term text, similarity_a double precision, similarity_b double precision, leaning double precision,
    low double precision, high double precision, group_name text)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT name, term, similarity_a, similarity_b, similarity_a - similarity_b,
        vecstore._cosine_bound(similarity_a - similarity_b, corrected, variance, -1),
        vecstore._cosine_bound(similarity_a - similarity_b, corrected, variance, 1), group_name
    FROM vecstore._leanings(words, group_a, group_b, association.period, step, corpus, missing, measure, min_count, groups)
    ORDER BY number, place, term COLLATE "C"
$$;
COMMENT ON FUNCTION vecstore.association IS
'In each step, each word''s largest similarity to a member of each of two lists (the mean, with `measure` mean). `leaning` is positive towards `group_a`, and `low` to `high` is its 95% interval: one that holds 0 may be noise. `groups` lists facets or saved groups, and gives a series for each. Words and members that the period lacks are left out with a warning.';

CREATE OR REPLACE FUNCTION vecstore.association_tally(
    words text[], group_a text[], group_b text[], period text DEFAULT 'all', step text DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', measure text DEFAULT 'max', min_count integer DEFAULT 1,
    groups text[] DEFAULT NULL)
RETURNS TABLE (
    leans_to text, term text, steps_a bigint, steps_b bigint, leaning double precision,
    low double precision, high double precision, group_name text)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT CASE WHEN steps_a > steps_b THEN 'a' WHEN steps_b > steps_a THEN 'b' END, term, steps_a, steps_b, leaning,
        vecstore._cosine_bound(leaning, corrected, variance, -1), vecstore._cosine_bound(leaning, corrected, variance, 1),
        group_name
    FROM (
        SELECT number, group_name, term, count(*) FILTER (WHERE similarity_a > similarity_b) AS steps_a,
            count(*) FILTER (WHERE similarity_a < similarity_b) AS steps_b, avg(similarity_a - similarity_b) AS leaning,
            avg(corrected) FILTER (WHERE variance IS NOT NULL) AS corrected,
            avg(variance) / nullif(count(variance), 0) AS variance
        FROM vecstore._leanings(
            words, group_a, group_b, association_tally.period, step, corpus, missing, measure, min_count, groups)
        GROUP BY number, group_name, term
    ) AS tally
    ORDER BY number, 1, abs(steps_a - steps_b) DESC, term COLLATE "C"
$$;
COMMENT ON FUNCTION vecstore.association_tally IS
'Each list''s words over a period. Every step of `association` gives a word to the closer list; `leans_to` is the one that won more steps. `leaning` is the mean, and `low` to `high` its 95% interval: one that holds 0 may be noise.';
