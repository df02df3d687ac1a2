-- Exact neighbours, within one period and across two.

CREATE OR REPLACE FUNCTION vecstore.most_similar(
    word text, period text DEFAULT 'all', topn integer DEFAULT 10, min_count integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', plus text[] DEFAULT NULL, minus text[] DEFAULT NULL)
RETURNS TABLE (rank integer, term text, similarity double precision, count bigint)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    parts bigint[] := vecstore._period_parts(chosen, period);
    asked text[] := vecstore._own_terms(chosen, word || plus || minus);
    query vector;
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    query := vecstore._word_vector(chosen, word, period, parts, missing);
    IF cardinality(plus || minus) > 0 THEN
        query := l2_normalize(query);
        query := coalesce(query + vecstore._unit_sum(chosen, plus, period, parts, missing), query);
        query := coalesce(query - vecstore._unit_sum(chosen, minus, period, parts, missing), query);
    END IF;
    RETURN QUERY SELECT * FROM vecstore._closest(chosen, parts, query, topn, min_count, asked) WHERE query IS NOT NULL;
END $$;
COMMENT ON FUNCTION vecstore.most_similar IS
'A term''s exact neighbours in a period, without the term itself or a pattern''s own terms. The unit vectors of the words in `plus` and `minus` are added and subtracted first.';

CREATE OR REPLACE FUNCTION vecstore.neighbours(
    words text[], period text DEFAULT 'all', topn integer DEFAULT 10, min_count integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (word text, rank integer, term text, similarity double precision, count bigint)
LANGUAGE plpgsql STABLE ROWS 1000 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    parts bigint[] := vecstore._period_parts(chosen, period);
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    RETURN QUERY
    WITH space AS MATERIALIZED (
        SELECT term, count, vector FROM vecstore._sums(chosen, parts, min_count) WHERE vector_norm(vector) > 0
    ), asked AS MATERIALIZED (
        SELECT word, min(place) AS place, vecstore._word_vector(chosen, word, period, parts, missing) AS query,
            vecstore._own_terms(chosen, ARRAY[word]) AS own
        FROM unnest(words) WITH ORDINALITY AS listed(word, place) GROUP BY word
    )
    SELECT word, best.* FROM asked, LATERAL (
        SELECT (row_number() OVER (ORDER BY distance, term COLLATE "C"))::integer, term COLLATE "default", 1 - distance, count
        FROM (
            SELECT term, count, vector <=> query AS distance FROM space
            ORDER BY distance, term COLLATE "C" LIMIT topn::bigint + cardinality(own)
        ) AS closest
        WHERE term <> ALL (own) ORDER BY 1 LIMIT topn
    ) AS best
    WHERE query IS NOT NULL ORDER BY place, 2;
END $$;
COMMENT ON FUNCTION vecstore.neighbours IS '`most_similar` for each of many words. The period is added up once for all.';

CREATE OR REPLACE FUNCTION vecstore.nearest(
    query vector, period text DEFAULT 'all', topn integer DEFAULT 10, min_count integer DEFAULT 5,
    corpus text DEFAULT NULL)
RETURNS TABLE (rank integer, term text, similarity double precision, count bigint)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    parts bigint[] := vecstore._period_parts(chosen, period);
BEGIN
    PERFORM vecstore._check_arguments('error', topn, min_count);
    IF vector_dims(query) <> chosen.dim THEN
        RAISE 'the query has % dimensions, and corpus "%" has %', vector_dims(query), chosen.name, chosen.dim
            USING ERRCODE = 'VS005', HINT = 'Take it from get_vector() or embed() on the same corpus.';
    ELSIF vector_norm(query) = 0 THEN
        RAISE 'the query is a zero vector, which has no neighbours'
            USING ERRCODE = 'VS005', HINT = 'Check that its terms do not cancel out.';
    END IF;
    RETURN QUERY SELECT * FROM vecstore._closest(chosen, parts, query, topn, min_count, '{}') WHERE query IS NOT NULL;
END $$;
COMMENT ON FUNCTION vecstore.nearest IS 'The exact neighbours of any vector in a period. A NULL vector has none.';

-- What an analogy needs of a word in its own period: its vector, its share of the tokens, and the vectors
-- of its closest terms, which compete with it for a match. The vector is NULL for a word that is skipped.
CREATE OR REPLACE FUNCTION vecstore._analogy_source(
    corpus vecstore._corpora, word text, period text, min_count integer, missing text,
    OUT parts bigint[], OUT query vector, OUT rate float8, OUT rivals vector[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms text[] := ARRAY[vecstore._asked_term(corpus, word)];
BEGIN
    parts := vecstore._period_parts(corpus, period);
    query := vecstore._word_vector(corpus, word, period, parts, missing);
    IF query IS NOT NULL THEN
        rate := (SELECT count FROM vecstore._term_counts(corpus, parts, terms))::float8
            / nullif((vecstore._size(parts)).tokens, 0);
        terms := ARRAY(SELECT term FROM vecstore._closest(corpus, parts, query, 50, min_count, '{}'));
        rivals := ARRAY(SELECT vector FROM vecstore._term_sums(corpus, parts, terms));
    END IF;
END $$;

-- The terms of some parts that may stand for a word of another period. The 20 closest are ranked again:
-- a counterpart is about as frequent, and no rival is much closer to it.
-- The rest follow by cosine.
CREATE OR REPLACE FUNCTION vecstore._counterparts(
    corpus vecstore._corpora, source_parts bigint[], query vector, rate float8, rivals vector[],
    parts bigint[], topn integer, min_count integer)
RETURNS TABLE (rank integer, term text, similarity float8, count bigint, confidence float8)
LANGUAGE plpgsql STABLE ROWS 10 AS $$
#variable_conflict use_column
DECLARE
    tokens float8 := nullif((vecstore._size(parts)).tokens, 0);
BEGIN
    RETURN QUERY
    WITH closest AS MATERIALIZED (
        SELECT * FROM vecstore._closest(corpus, parts, query, CASE WHEN topn < 20 THEN 20 ELSE topn END, min_count, '{}')
    ), shortlist AS MATERIALIZED (
        SELECT array_agg(term) AS terms FROM closest WHERE rank <= 20
    ), contested AS MATERIALIZED (
        -- A candidate's own vector in the source period is a rival too.
        SELECT term, greatest(
            (SELECT max(vecstore._cosine(rival, there.vector)) FROM unnest(rivals) AS rival),
            vecstore._cosine(here.vector, there.vector)) AS best
        FROM shortlist CROSS JOIN vecstore._term_sums(corpus, parts, terms) AS there
        LEFT JOIN (
            SELECT sums.* FROM shortlist, vecstore._term_sums(corpus, source_parts, terms) AS sums
        ) AS here USING (term)
    ), scored AS (
        -- Imported vectors may have no counts.
        SELECT closest.*, lead, similarity - 0.5 * lead - 0.03 * coalesce(abs(ln(count / tokens / rate)), 0) AS score
        FROM closest LEFT JOIN contested USING (term),
            LATERAL (SELECT CASE WHEN rank <= 20 THEN greatest(best - similarity, 0) END AS lead) AS behind
    )
    SELECT (row_number() OVER (ORDER BY score DESC NULLS LAST, rank))::integer, term, similarity, count,
        -- A sure match is close, mutual, and well ahead of the others.
        coalesce(least(greatest((similarity - 0.4) / 0.4, 0), 1) * exp(-lead / 0.1)
            * exp(score / 0.025) / sum(exp(score / 0.025)) OVER (), 0)
    FROM scored ORDER BY 1 LIMIT topn;
END $$;

CREATE OR REPLACE FUNCTION vecstore.analogy(
    word text, source text, target text, topn integer DEFAULT 10, min_count integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (rank integer, term text, similarity double precision, count bigint, confidence double precision)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    target_parts bigint[] := vecstore._period_parts(chosen, target);
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    RETURN QUERY
    SELECT matches.* FROM vecstore._analogy_source(chosen, word, source, min_count, missing) AS own,
        vecstore._counterparts(chosen, own.parts, own.query, own.rate, own.rivals, target_parts, topn, min_count) AS matches
    WHERE own.query IS NOT NULL ORDER BY matches.rank;
END $$;
COMMENT ON FUNCTION vecstore.analogy IS
'The terms of `target` that best match a term''s vector in `source`: who or what played its role then. The term itself may be one. `similarity` is the plain cosine, and `rank` also favours a term of like frequency for which the word is the closest match in turn. `confidence`, from 0 to 1, is high where the match is close, mutual and well ahead of the next; under 0.2 there may be no counterpart.';

CREATE OR REPLACE FUNCTION vecstore.explain_drift(
    word text, before text, after text, topn integer DEFAULT 10,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', min_count integer DEFAULT 5)
RETURNS TABLE (term text, status text, rank_before integer, rank_after integer)
LANGUAGE plpgsql STABLE ROWS 20 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
BEGIN
    IF vecstore.get_vector(word, before, corpus, missing) IS NULL
        OR vecstore.get_vector(word, after, corpus, missing) IS NULL THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT term, CASE WHEN late.rank IS NULL THEN 'lost' WHEN early.rank IS NULL THEN 'gained' ELSE 'kept' END,
        early.rank, late.rank
    FROM vecstore.most_similar(word, before, topn, min_count, corpus) AS early
    FULL JOIN vecstore.most_similar(word, after, topn, min_count, corpus) AS late USING (term)
    ORDER BY late.rank IS NOT NULL, early.rank IS NULL, coalesce(late.rank, early.rank);
END $$;
COMMENT ON FUNCTION vecstore.explain_drift IS
'The neighbours that a term lost, kept and gained between two periods. A rank is NULL outside the `topn`.';
