-- Spaces, vectors and their arithmetic.

CREATE OR REPLACE FUNCTION vecstore.space(
    period text DEFAULT 'all', min_count integer DEFAULT 5, corpus text DEFAULT NULL)
RETURNS TABLE (term text, count bigint, vector vector)
LANGUAGE plpgsql STABLE ROWS 20000 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    parts bigint[] := vecstore._period_parts(chosen, period);
BEGIN
    PERFORM vecstore._check_arguments('error', NULL, min_count);
    RETURN QUERY SELECT sums.term, sums.count, sums.vector FROM vecstore._sums(chosen, parts, min_count) AS sums;
END $$;
COMMENT ON FUNCTION vecstore.space IS 'The summed vectors of a period, unnormalised and in no order.';

CREATE OR REPLACE FUNCTION vecstore.get_vector(
    word text, period text DEFAULT 'all', corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS vector
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    RETURN vecstore._word_vector(chosen, word, period, vecstore._period_parts(chosen, period), missing);
END $$;
COMMENT ON FUNCTION vecstore.get_vector IS 'One term''s summed vector in a period.';

CREATE OR REPLACE FUNCTION vecstore.embed(
    words text[], period text DEFAULT 'all', corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS vector
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    IF coalesce(cardinality(words), 0) = 0 AND missing = 'error' THEN
        RAISE 'there are no words to embed' USING ERRCODE = 'VS005', HINT = 'Pass at least one.';
    END IF;
    RETURN vecstore._unit_sum(chosen, words, period, vecstore._period_parts(chosen, period), missing);
END $$;
COMMENT ON FUNCTION vecstore.embed IS 'A concept or a passage as one vector: the sum of its terms'' unit vectors.';

CREATE OR REPLACE FUNCTION vecstore.similarity(
    a text, b text, period text DEFAULT 'all', corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS double precision
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    parts bigint[] := vecstore._period_parts(chosen, period);
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    RETURN vecstore._cosine(
        vecstore._word_vector(chosen, a, period, parts, missing),
        vecstore._word_vector(chosen, b, period, parts, missing));
END $$;
COMMENT ON FUNCTION vecstore.similarity IS 'The cosine between two terms in a period.';

CREATE OR REPLACE FUNCTION vecstore.scale(vector vector, factor double precision, corpus text DEFAULT NULL)
RETURNS vector
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    IF factor IN ('NaN', 'Infinity', '-Infinity') THEN
        RAISE 'a vector cannot be scaled by %', factor USING ERRCODE = 'VS005', HINT = 'Pass a finite number.';
    END IF;
    RETURN CASE WHEN factor IS NOT NULL THEN vecstore._scale(scale.vector, factor) END;
END $$;
COMMENT ON FUNCTION vecstore.scale IS 'A vector times a number, for weighted sums. The corpus plays no part.';
