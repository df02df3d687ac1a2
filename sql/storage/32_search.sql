-- Exact search for the terms closest to a vector, which is compared with as many of their first components.

-- A stored row's distance to within 0.0005. For a narrow row, half precision is several times quicker.
CREATE OR REPLACE FUNCTION vecstore._rough_distance(narrow halfvec, wide vector, dim integer, query vector, half halfvec)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(subvector(wide, 1, dim) <=> query, subvector(narrow, 1, dim) <=> half)
$$;

-- The distances of one part's common rows, less most of those that cannot be among the `topn` closest: whatever lies
-- beyond the `topn`th best of a first few.
CREATE OR REPLACE FUNCTION vecstore._candidates(
    part bigint, query vector, topn integer, min_count integer, excluded text[])
RETURNS TABLE (term text, count bigint, distance float8)
LANGUAGE plpgsql STABLE ROWS 1000 AS $$
#variable_conflict use_column
DECLARE
    dim constant integer := vector_dims(query);
    half constant halfvec := l2_normalize(query);
    furthest constant float8 := 0.002 + coalesce((
        SELECT rough FROM (
            SELECT vecstore._rough_distance(narrow, wide, dim, query, half) AS rough FROM vecstore._vectors
            WHERE part_id = part AND common AND (count >= min_count OR NOT counted) AND term <> ALL (excluded)
            LIMIT 100 * topn
        ) AS first_few ORDER BY 1 OFFSET topn - 1 LIMIT 1), 2);
BEGIN
    RETURN QUERY
    SELECT term COLLATE "default", count, distance FROM (
        SELECT term, count, counted, subvector(coalesce(wide, narrow::vector), 1, dim) <=> query AS distance
        FROM vecstore._vectors
        WHERE part_id = part AND common AND vecstore._rough_distance(narrow, wide, dim, query, half) <= furthest
        OFFSET 0
    ) AS sifted
    WHERE (count >= min_count OR NOT counted) AND term <> ALL (excluded);
END $$;

-- As _stretch_sums, but it hands back only the closest terms.
CREATE OR REPLACE FUNCTION vecstore._stretch_closest(
    parts bigint[], query vector, topn integer, min_count integer, excluded text[], first text, last text)
RETURNS TABLE (term text, count bigint, distance float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000000 ROWS 10 SET enable_sort = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT * FROM (
        SELECT term, count, subvector(stored, 1, vector_dims(query)) <=> query AS distance
        FROM vecstore._sums_between(parts, min_count, first, last) OFFSET 0
    ) AS sums
    WHERE term <> ALL (excluded) ORDER BY distance, term COLLATE "C" LIMIT topn;
END $$;

-- Terms and their distances, among them the `topn` closest.
CREATE OR REPLACE FUNCTION vecstore._distances(
    corpus vecstore._corpora, parts bigint[], query vector, topn integer, min_count integer, excluded text[])
RETURNS TABLE (term text, count bigint, distance float8)
LANGUAGE plpgsql STABLE ROWS 100 AS $$
#variable_conflict use_column
DECLARE
    edges text[] := CASE WHEN cardinality(parts) > 1 THEN vecstore._stretches(parts) END;
BEGIN
    IF cardinality(parts) = 1 AND min_count >= vecstore._common_count() AND topn BETWEEN 1 AND 100 THEN
        RETURN QUERY SELECT * FROM vecstore._candidates(parts[1], query, topn, min_count, excluded);
    ELSIF cardinality(parts) = 1 THEN
        RETURN QUERY
        SELECT term, count, vector <=> query FROM vecstore._sums(corpus, parts, min_count)
        WHERE term <> ALL (excluded);
    ELSIF cardinality(edges) = 2 THEN
        RETURN QUERY
        SELECT * FROM vecstore._stretch_closest(parts, query, topn, min_count, excluded, edges[1], edges[2]);
    ELSE
        RETURN QUERY
        SELECT * FROM vecstore._stretch_closest(parts, query, topn, min_count, excluded, edges[1], edges[2])
        UNION ALL SELECT * FROM vecstore._stretch_closest(parts, query, topn, min_count, excluded, edges[2], edges[3])
        UNION ALL SELECT * FROM vecstore._stretch_closest(parts, query, topn, min_count, excluded, edges[3], edges[4]);
    END IF;
END $$;

-- NaN, the distance of a zero vector, is never close.
CREATE OR REPLACE FUNCTION vecstore._closest(
    corpus vecstore._corpora, parts bigint[], query vector, topn integer, min_count integer, excluded text[])
RETURNS TABLE (rank integer, term text, similarity float8, count bigint)
LANGUAGE sql STABLE AS $$
    SELECT (row_number() OVER (ORDER BY distance, term COLLATE "C"))::integer, term, 1 - distance, count
    FROM vecstore._distances(corpus, parts, query, topn, min_count, excluded)
    WHERE distance <> 'NaN' ORDER BY distance, term COLLATE "C" LIMIT topn
$$;
