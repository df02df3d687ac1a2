-- What changed between two periods.

CREATE OR REPLACE FUNCTION vecstore.drift(
    before text, after text, words text[] DEFAULT NULL, min_count integer DEFAULT 20,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', topn integer DEFAULT NULL)
RETURNS TABLE (
    term text, drift double precision, low double precision, high double precision,
    p_value double precision, q_value double precision, similarity double precision,
    count_before bigint, count_after bigint)
LANGUAGE plpgsql STABLE ROWS 5000 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    early_parts bigint[] := vecstore._period_parts(chosen, before);
    late_parts bigint[] := vecstore._period_parts(chosen, after);
    early_mean vector := vecstore._period_mean(chosen, early_parts);
    late_mean vector := vecstore._period_mean(chosen, late_parts);
    asked text[];
    returned integer := 0;
    measured integer := 0;
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    PERFORM vecstore._refuse_overlap(chosen, before, after);
    IF words IS NOT NULL THEN
        PERFORM vecstore._present_terms(chosen, words, before, early_parts, missing);
        asked := vecstore._present_terms(chosen, words, after, late_parts, missing);
    END IF;
    FOR term, drift, low, high, p_value, q_value, similarity, count_before, count_after IN
        WITH compared AS (
            SELECT term, early.count AS count_before, late.count AS count_after,
                vecstore._cosine(early.vector, late.vector) AS similarity,
                (contrast.ratio - 1) * contrast.unit AS drift,
                vecstore._bound(contrast.ratio, contrast.spread, chosen.noise_dimensions, -1) * contrast.unit AS low,
                vecstore._bound(contrast.ratio, contrast.spread, chosen.noise_dimensions, 1) * contrast.unit AS high,
                vecstore._p_value(contrast.ratio, contrast.spread) AS p_value
            FROM vecstore._judged_sums(chosen, early_parts, asked, min_count) AS early
            JOIN vecstore._judged_sums(chosen, late_parts, asked, min_count) AS late USING (term)
            LEFT JOIN LATERAL vecstore._contrast(
                vecstore._topic(chosen, early.stored), early.weight, early.weight_squares, early.squares, early_mean,
                vecstore._topic(chosen, late.stored), late.weight, late.weight_squares, late.squares, late_mean,
                chosen.typical_size, chosen.noise_dimensions) AS contrast ON true
            OFFSET 0
        ), adjusted AS (
            SELECT *, p_value * count(p_value) OVER () / row_number() OVER (ORDER BY p_value) AS step_up
            FROM compared
        )
        SELECT term, CASE WHEN chosen.kind = 'word2vec' THEN 1 - similarity ELSE drift END AS change,
            low, high, p_value,
            min(step_up) OVER (ORDER BY p_value DESC), similarity, count_before, count_after
        FROM adjusted
        ORDER BY low DESC NULLS LAST, change DESC NULLS LAST, term COLLATE "C" LIMIT topn
    LOOP
        returned := returned + 1;
        measured := measured + (drift IS NOT NULL)::integer;
        RETURN NEXT;
    END LOOP;
    IF measured < 0.05 * returned THEN
        PERFORM vecstore._suggest_split(chosen);
    END IF;
END $$;
COMMENT ON FUNCTION vecstore.drift IS
'How much each term changed between two periods, surely changed first. `drift` is corrected for noise, `low` to `high` is its 95% interval, `q_value` allows for the number of terms tested, and `similarity` is the plain cosine. The statistics are NULL for a term in fewer than about eight documents a side. On a word2vec corpus, `drift` is one minus the cosine.';

CREATE OR REPLACE FUNCTION vecstore.emerging(
    before text, after text, topn integer DEFAULT 20, corpus text DEFAULT NULL, min_count integer DEFAULT 5)
RETURNS TABLE (term text, count_before bigint, count_after bigint, score double precision, replaces text)
LANGUAGE plpgsql STABLE ROWS 20 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    early_parts bigint[] := vecstore._period_parts(chosen, before);
    late_parts bigint[] := vecstore._period_parts(chosen, after);
    growth float8 := ((vecstore._size(late_parts)).tokens + 1)::float8 / ((vecstore._size(early_parts)).tokens + 1);
BEGIN
    PERFORM vecstore._require_sums(chosen, 'emerging');
    PERFORM vecstore._check_arguments('error', topn, min_count);
    PERFORM vecstore._refuse_overlap(chosen, before, after);
    RETURN QUERY
    WITH early AS MATERIALIZED (
        SELECT term, count, vector FROM vecstore._sums(chosen, early_parts, 1)
    ), established AS MATERIALIZED (
        SELECT term, vector FROM early WHERE count >= min_count AND vector_norm(vector) > 0
    ), scored AS (
        -- The late side's error goes by documents, so that one long burst is no arrival.
        SELECT term, coalesce(early.count, 0) AS count_before, late.count AS count_after,
            (ln((late.count + 0.5::float8) / (coalesce(early.count, 0) + 0.5::float8) / growth)
                - 1.96 * sqrt(late.weight_squares / late.weight ^ 2 + 1 / (coalesce(early.count, 0) + 0.5::float8))
            ) / ln(2::float8) AS score
        FROM vecstore._sums(chosen, late_parts, min_count) AS late LEFT JOIN early USING (term)
    ), arrivals AS (
        SELECT * FROM scored WHERE score > 0 ORDER BY score DESC, term COLLATE "C" LIMIT topn
    )
    SELECT arrivals.*, (
        SELECT older.term FROM established AS older
        WHERE older.term <> arrivals.term AND vector_norm(newcomer.vector) > 0
        ORDER BY older.vector <=> newcomer.vector, older.term COLLATE "C" LIMIT 1)
    FROM arrivals, vecstore._term_sums(chosen, late_parts, ARRAY[arrivals.term]) AS newcomer
    ORDER BY score DESC, arrivals.term COLLATE "C";
END $$;
COMMENT ON FUNCTION vecstore.emerging IS
'Terms that arrive between two periods. `score` is a 95% lower bound on the doublings of the term''s frequency, and `replaces` is the closest other term of the earlier period.';
