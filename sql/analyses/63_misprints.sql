-- Tells a change of meaning from a flood of misprints, as when a scan makes "toe" out of "the".

-- A term with each of its letters in turn left open. Two terms that share one differ in that letter alone.
CREATE OR REPLACE FUNCTION vecstore._masks(term text)
RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$
    SELECT overlay(term COLLATE "C" PLACING ' ' FROM place) FROM generate_series(1, length(term)) AS place
$$;

-- Those of `terms` that, on one side only, are used like a far commoner term that differs in one letter.
CREATE OR REPLACE FUNCTION vecstore._misprints(
    corpus vecstore._corpora, early_parts bigint[], late_parts bigint[], terms text[])
RETURNS SETOF text
LANGUAGE plpgsql STABLE ROWS 10 AS $$
DECLARE
    times_commoner constant integer := 50;
    cosine_gain constant float8 := 0.3;
    suspects text[];
    sources text[];
BEGIN
    SELECT array_agg(suspect), array_agg(source) INTO suspects, sources
    FROM (
        -- In Chinese, Japanese and Korean, most short words are one character apart.
        SELECT suspect, vecstore._masks(suspect) AS mask FROM unnest(terms) AS suspect
        WHERE suspect !~ '[\u2e80-\U0010ffff]'
    ) AS asked
    JOIN (
        SELECT source, vecstore._masks(source) AS mask
        FROM unnest(vecstore._terms_ranked(corpus, ARRAY(SELECT generate_series(1, 500)))) AS source
        WHERE cardinality(terms) > 0
    ) AS commonest USING (mask)
    WHERE suspect <> source COLLATE "C";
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
