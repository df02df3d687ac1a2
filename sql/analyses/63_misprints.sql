-- Tells a change of meaning from a flood of misprints, as when a scan makes "toe" out of "the".

-- Each term with each of its letters in turn left open. Two terms that share a mask differ in that letter alone.
CREATE OR REPLACE FUNCTION vecstore._masks(terms text[])
RETURNS TABLE (term text, mask text)
LANGUAGE sql IMMUTABLE AS $$
    SELECT term, overlay(term COLLATE "C" PLACING ' ' FROM generate_series(1, length(term))) FROM unnest(terms) AS term
$$;

-- Those of `terms` that, on one side only, are used like a far commoner term that differs in one letter.
CREATE OR REPLACE FUNCTION vecstore._misprints(
    corpus vecstore._corpora, early_parts bigint[], late_parts bigint[], terms text[])
RETURNS SETOF text
LANGUAGE plpgsql STABLE ROWS 10 AS $$
DECLARE
    times_commoner constant integer := 50;
    cosine_gain constant float8 := 0.3;
    commonest constant text[] := CASE WHEN terms <> '{}'
        THEN vecstore._terms_ranked(corpus, ARRAY(SELECT generate_series(1, 500))) END;
    suspects text[];
    sources text[];
BEGIN
    SELECT array_agg(suspect), array_agg(source) INTO suspects, sources
    FROM vecstore._masks(terms) AS asked(suspect, mask) JOIN vecstore._masks(commonest) AS known(source, mask) USING (mask)
    -- In Chinese, Japanese and Korean, most short words are one character apart.
    WHERE CASE WHEN suspect <> source THEN suspect !~ '[\u2e80-\U0010ffff]' END;
    RETURN QUERY
    WITH sums AS MATERIALIZED (
        SELECT late, term, count, vector
        FROM (VALUES (false, early_parts), (true, late_parts)) AS sides(late, parts),
            vecstore._term_sums(corpus, parts, suspects || sources)
    )
    SELECT DISTINCT suspect FROM unnest(suspects, sources) AS pairs(suspect, source)
    JOIN sums AS flooded ON flooded.term = suspect
    JOIN sums AS clean ON clean.term = suspect AND clean.late <> flooded.late
    JOIN sums AS common ON common.term = source AND common.late = flooded.late
    WHERE common.count >= times_commoner * flooded.count
      AND vecstore._cosine(flooded.vector, common.vector) >= vecstore._cosine(clean.vector, common.vector) + cosine_gain;
END $$;
