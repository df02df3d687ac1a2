-- Terms that arrive or leave between two periods.

-- The log likelihood ratio of two counts having their own rates, against one rate for both.
CREATE OR REPLACE FUNCTION vecstore._rate_evidence(count_0 float8, tokens_0 float8, count_1 float8, tokens_1 float8)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT count_0 * ln((count_0 + 1e-9) / tokens_0) + count_1 * ln((count_1 + 1e-9) / tokens_1)
        - (count_0 + count_1) * ln((count_0 + count_1 + 1e-9) / (tokens_0 + tokens_1))
$$;

CREATE OR REPLACE FUNCTION vecstore.emerging(
    before text, after text, topn integer DEFAULT 20, corpus text DEFAULT NULL, min_count integer DEFAULT 5,
    direction text DEFAULT 'rising', words text[] DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (term text, count_before bigint, count_after bigint, score double precision, replaces text)
LANGUAGE plpgsql STABLE ROWS 20 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    early_parts bigint[] := vecstore._period_parts(chosen, before);
    late_parts bigint[] := vecstore._period_parts(chosen, after);
    early_tokens float8 := (vecstore._size(early_parts)).tokens + 1;
    late_tokens float8 := (vecstore._size(late_parts)).tokens + 1;
    growth float8 := late_tokens / early_tokens;
    asked text[];
BEGIN
    PERFORM vecstore._require_sums(chosen, 'emerging');
    PERFORM vecstore._check_arguments(CASE missing WHEN 'keep' THEN 'skip' ELSE missing END, topn, min_count);
    IF direction IS NULL OR direction NOT IN ('rising', 'falling', 'both') THEN
        RAISE 'direction cannot be %', quote_nullable(direction)
            USING ERRCODE = 'VS005', HINT = 'Pass ''rising'', ''falling'' or ''both''.';
    END IF;
    PERFORM vecstore._refuse_overlap(chosen, before, after);
    asked := vecstore._watched_terms(chosen, words, missing);
    RETURN QUERY
    WITH sides(is_late, parts) AS (
        VALUES (false, early_parts), (true, late_parts)
    ), every_term AS MATERIALIZED (
        -- For a watch list, this is added up only if a word rises, to find what it replaces.
        SELECT term, is_late, count, weight,
            weight_squares * vecstore._copy_factor(chosen, stored, weight_squares) AS weight_squares,
            CASE WHEN count >= min_count THEN vector END AS vector
        FROM sides, vecstore._sums(chosen, parts, 1)
    ), used AS MATERIALIZED (
        SELECT term, is_late, count, weight, weight_squares FROM every_term WHERE asked IS NULL
        UNION ALL
        SELECT term, is_late, count, weight, weight_squares * vecstore._copy_factor(chosen, stored, weight_squares)
        FROM sides, vecstore._term_sums(chosen, parts, asked) WHERE asked IS NOT NULL
    ), paired AS (
        SELECT term, coalesce(early.count, 0) AS count_before, coalesce(late.count, 0) AS count_after,
            coalesce(early.weight, 0) AS weight_0, coalesce(early.weight_squares, 0) AS weight_squares_0,
            coalesce(late.weight, 0) AS weight_1, coalesce(late.weight_squares, 0) AS weight_squares_1
        FROM (SELECT * FROM used WHERE NOT is_late) AS early FULL JOIN (SELECT * FROM used WHERE is_late) AS late USING (term)
    ), measured AS (
        -- Errors go by documents, so that one long burst is no arrival. `burst` is a usual document's weight.
        SELECT term, count_before, count_after, log_ratio,
            CASE WHEN log_ratio > 0 THEN weight_1 ^ 2 / nullif(weight_squares_1, 0)
                ELSE weight_0 ^ 2 / nullif(weight_squares_0, 0) END AS documents,
            CASE WHEN log_ratio > 0 THEN count_before ELSE count_after END + 0.5::float8 AS rarer,
            vecstore._rate_evidence(weight_0 / burst, early_tokens, weight_1 / burst, late_tokens) AS evidence
        FROM paired, LATERAL (
            SELECT ln((count_after + 0.5::float8) / (count_before + 0.5::float8) / growth) AS log_ratio,
                (weight_squares_0 + weight_squares_1) / nullif(weight_0 + weight_1, 0) AS burst) AS pooled
        WHERE asked IS NOT NULL OR greatest(count_before, count_after) >= min_count
    ), scored AS (
        -- By Chernoff's bound, less than one of all the terms is `sure` by chance.
        SELECT *, sign(log_ratio) * greatest(abs(log_ratio) - 1.96 * sqrt(1 / documents + 1 / rarer), 0) / ln(2::float8)
                AS score,
            documents >= 3 AND evidence > ln(greatest(count(*) OVER (), 20)::float8) AS sure
        FROM measured
    ), listed AS MATERIALIZED (
        SELECT term, coalesce(count_before, 0) AS count_before, coalesce(count_after, 0) AS count_after,
            CASE WHEN sure AND score <> 0 THEN score WHEN count_before IS NOT NULL THEN 0 END AS score
        FROM scored FULL JOIN (SELECT unnest(asked) WHERE missing <> 'skip') AS named(term) USING (term)
        WHERE asked IS NOT NULL OR sure AND (score > 0 AND direction <> 'falling' AND count_after >= min_count
            OR score < 0 AND direction <> 'rising' AND count_before >= min_count)
        ORDER BY abs(CASE WHEN sure THEN score END) DESC NULLS LAST, term COLLATE "C"
        LIMIT CASE WHEN asked IS NULL THEN topn END
    ), early AS MATERIALIZED (
        SELECT term, count, vector FROM every_term WHERE NOT is_late AND vector_norm(vector) > 0
    ), late AS MATERIALIZED (
        SELECT term, vector FROM every_term WHERE is_late AND vector_norm(vector) > 0
    )
    SELECT listed.*, (
        SELECT older.term
        FROM vecstore._term_sums(chosen, late_parts, ARRAY[listed.term]) AS newcomer, LATERAL (
            SELECT *, early.vector <=> newcomer.vector AS distance FROM early WHERE early.term <> listed.term
            ORDER BY distance, early.term COLLATE "C" LIMIT 1
        ) AS older
        WHERE listed.score > 0 AND distance <= 0.4
          AND 2 * coalesce((SELECT count FROM vecstore._term_sums(chosen, late_parts, ARRAY[older.term])), 0)
              <= growth * older.count
          AND NOT EXISTS (SELECT FROM late WHERE late.term <> older.term AND late.vector <=> older.vector < distance - 0.02))
    FROM listed ORDER BY abs(score) DESC NULLS LAST, term COLLATE "C";
END $$;
COMMENT ON FUNCTION vecstore.emerging IS
'Terms whose frequency is `rising` or `falling` between two periods (or `both`), by more than chance gives among all the terms, and in three or more documents. `score` is a 95% lower bound on the doublings of the frequency, and is negative for halvings. `replaces` is an earlier term whose frequency halved, where it and a rising term are each other''s closest match, and is otherwise NULL. Each of `words` has a row, with a score of 0 where no change is sure, and NULL where neither period uses it; `missing` is as in `drift`.';
