-- A term's neighbours, step by step.

-- The method of Delpech's paper: the term's `pool` neighbours in the whole period are ranked in each step,
-- by their vectors of that step against the term's overall vector.
CREATE OR REPLACE FUNCTION vecstore._pool_trajectory(
    corpus vecstore._corpora, word text, topn integer, pool integer, step text, min_count integer, within text)
RETURNS TABLE (period text, rank integer, term text, similarity float8, count bigint)
LANGUAGE plpgsql STABLE ROWS 500 AS $$
#variable_conflict use_column
DECLARE
    query constant vector := vecstore.get_vector(word, within, corpus.name, 'skip');
    neighbours constant text[] := ARRAY(
        SELECT term FROM vecstore.most_similar(word, within, pool, min_count, corpus.name, 'skip'));
    asked constant text[] := ARRAY[vecstore._asked_term(corpus, word)];
BEGIN
    RETURN QUERY
    SELECT own.name, best.* FROM vecstore._step_sums(corpus, within, step, asked) AS own
    LEFT JOIN LATERAL (
        SELECT (row_number() OVER (ORDER BY closeness DESC, term COLLATE "C"))::integer AS rank, term, closeness, count
        FROM (
            SELECT term, count, vecstore._cosine(vector, query) AS closeness
            FROM vecstore._term_sums(corpus, own.parts, neighbours) WHERE own.term IS NOT NULL AND count >= min_count
        ) AS candidates
        WHERE closeness IS NOT NULL ORDER BY 1 LIMIT topn
    ) AS best ON true
    ORDER BY own.place, best.rank;
END $$;

CREATE OR REPLACE FUNCTION vecstore.trajectory(
    word text, topn integer DEFAULT 5, pool integer DEFAULT NULL, step text DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', min_count integer DEFAULT 5, within text DEFAULT 'all',
    method text DEFAULT NULL)
RETURNS TABLE (period text, rank integer, term text, similarity double precision, count bigint)
LANGUAGE plpgsql STABLE ROWS 500 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    own_terms text[] := vecstore._own_terms(chosen, ARRAY[word]);
    asked text[];
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    method := coalesce(lower(method), CASE WHEN pool IS NULL THEN 'neighbours' ELSE 'delpech' END);
    IF method NOT IN ('neighbours', 'delpech') THEN
        RAISE 'method cannot be %', quote_literal(method)
            USING ERRCODE = 'VS005', HINT = 'Pass ''neighbours'' or ''delpech''.';
    ELSIF pool < 1 OR (pool IS NOT NULL AND method <> 'delpech') THEN
        RAISE 'pool cannot be % with the method %', pool, method
            USING ERRCODE = 'VS005', HINT = 'It is the number of neighbours that the method delpech follows.';
    END IF;
    asked := vecstore._series_terms(chosen, ARRAY[word], within, missing);
    IF asked = '{}' THEN
        RETURN;
    ELSIF method = 'delpech' THEN
        PERFORM vecstore._require_sums(chosen, 'the method delpech');
        RETURN QUERY SELECT * FROM vecstore._pool_trajectory(chosen, word, topn, coalesce(pool, 50), step, min_count, within);
    ELSE
        RETURN QUERY
        SELECT own.name, closest.* FROM vecstore._step_sums(chosen, within, step, asked) AS own
        LEFT JOIN LATERAL (
            SELECT * FROM vecstore._closest(chosen, own.parts, own.vector, topn, min_count, own_terms)
            WHERE vector_norm(own.vector) > 0 OFFSET 0
        ) AS closest ON true
        ORDER BY own.place, closest.rank;
    END IF;
END $$;
COMMENT ON FUNCTION vecstore.trajectory IS
'A term''s neighbours in each step: `most_similar`, step by step. With `method` delpech, or with a `pool`, it takes the term''s `pool` (50) neighbours in the whole period instead and, in each step, ranks their vectors of that step against the term''s overall vector.';
