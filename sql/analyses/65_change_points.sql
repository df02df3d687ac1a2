-- When a term changed: every cut between two steps is tried, with all earlier uses against all later ones.

-- The chance that the best of many cuts looks this good. Neighbouring cuts share most of their
-- documents, so they count as fewer tests, by how far the share of uses before the cut ranges.
CREATE OR REPLACE FUNCTION vecstore._searched_p_value(p_value float8, cuts bigint, log_odds_range float8)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT least(1, p_value * least(cuts, 1 + 2 * log_odds_range))
$$;

-- For each term and each step that uses it: its sums before that step (0) and from it on (1).
CREATE OR REPLACE FUNCTION vecstore._cuts(
    corpus vecstore._corpora, period text, step text, all_parts bigint[], terms text[])
RETURNS TABLE (
    term text, place integer, name text,
    count_0 float8, weight_0 float8, weight_squares_0 float8, squares_0 float8, vector_0 vector,
    count_1 float8, weight_1 float8, weight_squares_1 float8, squares_1 float8, vector_1 vector)
LANGUAGE sql STABLE AS $$
    SELECT early.*, whole.count - early.count, whole.weight - early.weight,
        whole.weight_squares - early.weight_squares, whole.squares - early.squares, vecstore._topic(corpus, whole.stored) - early.vector
    FROM (
        SELECT term, place, name, sum(count::float8) OVER earlier AS count, sum(weight) OVER earlier AS weight,
            sum(weight_squares) OVER earlier AS weight_squares, sum(squares) OVER earlier AS squares,
            sum(vecstore._topic(corpus, stored)) OVER earlier AS vector
        FROM vecstore._step_sums(corpus, period, step, terms)
        WINDOW earlier AS (
            PARTITION BY term COLLATE "C" ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ) AS early
    JOIN vecstore._term_sums(corpus, all_parts, terms) AS whole USING (term)
    WHERE early.count > 0
$$;

CREATE OR REPLACE FUNCTION vecstore.change_points(
    words text[] DEFAULT NULL, step text DEFAULT NULL, min_count integer DEFAULT 20,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', within text DEFAULT 'all', topn integer DEFAULT NULL)
RETURNS TABLE (term text, period text, drift double precision, q_value double precision)
LANGUAGE plpgsql STABLE ROWS 5000 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    all_parts bigint[];
    asked text[];
BEGIN
    PERFORM vecstore._require_sums(chosen, 'change_points');
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    all_parts := vecstore._period_parts(chosen, within);
    asked := CASE WHEN words IS NULL THEN ARRAY(
        SELECT term FROM vecstore._sums(chosen, all_parts, 2 * min_count) WHERE weight * weight >= 16 * weight_squares)
        ELSE vecstore._present_terms(chosen, words, within, all_parts, missing) END;
    RETURN QUERY
    WITH means AS MATERIALIZED (
        SELECT place, name,
            vecstore._scale(sum(topic) OVER earlier, 1 / nullif(sum(weight) OVER earlier, 0)) AS mean_0,
            vecstore._scale(sum(topic) OVER later, 1 / nullif(sum(weight) OVER later, 0)) AS mean_1
        FROM vecstore._steps(chosen, within, step) AS steps, vecstore._sum_of_all_terms(steps.parts) AS sums,
            vecstore._topic(chosen, sums.vector) AS topic
        WINDOW earlier AS (ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
            later AS (ORDER BY place DESC)
    ), tried AS (
        SELECT cuts.term, means.place, means.name, contrast.*, ln(cuts.weight_0 / cuts.weight_1) AS log_odds,
            -- Least squares dates a change better than the ratio, which favours lopsided cuts.
            contrast.distance / (1 / cuts.weight_0 + 1 / cuts.weight_1) AS explained
        FROM vecstore._cuts(chosen, within, step, all_parts, asked) AS cuts
        JOIN means USING (place),
        vecstore._contrast(
            cuts.vector_0, cuts.weight_0, cuts.weight_squares_0, cuts.squares_0, means.mean_0,
            cuts.vector_1, cuts.weight_1, cuts.weight_squares_1, cuts.squares_1, means.mean_1,
            chosen.typical_size, chosen.noise_dimensions) AS contrast
        WHERE least(cuts.count_0, cuts.count_1) >= min_count
    ), best AS (
        SELECT DISTINCT ON (term) term, name, (ratio - 1) * unit AS drift,
            vecstore._bound(ratio, spread, chosen.noise_dimensions, -1) * unit AS low,
            vecstore._searched_p_value(vecstore._p_value(ratio, spread), count(*) OVER own,
                max(log_odds) OVER own - min(log_odds) OVER own) AS p_value
        FROM tried WINDOW own AS (PARTITION BY term)
        ORDER BY term, explained DESC, place
    ), adjusted AS (
        SELECT *, p_value * count(*) OVER () / row_number() OVER (ORDER BY p_value) AS step_up FROM best
    ), judged AS (
        SELECT *, min(step_up) OVER (ORDER BY p_value DESC) AS q_value FROM adjusted
    )
    SELECT term, name, drift, q_value
    FROM judged FULL JOIN unnest(CASE WHEN words IS NOT NULL THEN asked END) AS named(term) USING (term)
    ORDER BY q_value < 0.05 DESC NULLS LAST, low DESC, term COLLATE "C" LIMIT topn;
END $$;
COMMENT ON FUNCTION vecstore.change_points IS
'When each term most likely changed, surely changed first. `period` is the first step of the new use, and `drift` compares all uses before it with all from it on. `q_value` allows for the search over dates and for the number of terms: trust a date only where it is small. A word that is too rare to judge has NULLs.';
