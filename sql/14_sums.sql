-- The one way to read vectors.
--
-- Each part has a row with an empty term, which sums all its other rows.
-- A part's order vectors are stored under its negated id.

CREATE OR REPLACE VIEW vecstore._rows AS
SELECT part_id, term, common, count, weight, weight_squares, squares,
    coalesce(wide, narrow::vector) AS vector, residue
FROM vecstore._vectors;

-- The sums of some terms over some parts.
CREATE OR REPLACE FUNCTION vecstore._term_sums(parts bigint[], terms text[])
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector)
LANGUAGE sql STABLE AS $$
    SELECT term, sum(count::float8)::bigint, sum(weight::float8), sum(weight_squares::float8),
        sum(squares::float8), sum(vector)
    FROM vecstore._rows
    WHERE part_id = ANY (parts) AND term = ANY (terms)
    GROUP BY term HAVING coalesce(sum(count::float8), 1) > 0
$$;

-- The sums of every term used `min_count` times or more. One branch runs: a single part needs no
-- adding up, and its rare rows are never touched. Imported vectors have no count, and always pass.
CREATE OR REPLACE FUNCTION vecstore._sums(parts bigint[], min_count integer)
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector)
LANGUAGE sql STABLE AS $$
    SELECT term, count, weight::float8, weight_squares::float8, squares::float8, vector
    FROM vecstore._rows
    WHERE cardinality(parts) = 1 AND min_count >= 5
      AND part_id = parts[1] AND common AND (count < min_count) IS NOT TRUE
    UNION ALL
    SELECT term, count, weight::float8, weight_squares::float8, squares::float8, vector
    FROM vecstore._rows
    WHERE cardinality(parts) = 1 AND min_count < 5
      AND part_id = parts[1] AND term <> '' AND (count < min_count) IS NOT TRUE
    UNION ALL
    SELECT term, sum(count::float8)::bigint, sum(weight::float8), sum(weight_squares::float8),
        sum(squares::float8), sum(vector)
    FROM vecstore._rows
    WHERE cardinality(parts) > 1 AND part_id = ANY (parts) AND term <> ''
    GROUP BY term HAVING sum(count::float8) >= greatest(min_count, 1)
$$;

CREATE OR REPLACE FUNCTION vecstore._scale(direction vector, factor float8)
RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT direction * array_fill(factor::real, ARRAY[vector_dims(direction)])::vector
$$;

-- pgvector gives NaN for a zero vector.
CREATE OR REPLACE FUNCTION vecstore._cosine(a vector, b vector)
RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT nullif(1 - (a <=> b), 'NaN')
$$;

-- The terms closest to a vector, found exactly. NaN sorts last, and is dropped after the limit.
CREATE OR REPLACE FUNCTION vecstore._closest(
    parts bigint[], query vector, topn integer, min_count integer, excluded text[])
RETURNS TABLE (rank integer, term text, similarity float8, count bigint)
LANGUAGE sql STABLE AS $$
    SELECT (row_number() OVER (ORDER BY distance, term COLLATE "C"))::integer, term, 1 - distance, count
    FROM (
        SELECT sums.term, sums.count, sums.vector <=> query AS distance
        FROM vecstore._sums(parts, min_count) AS sums
        WHERE sums.term <> ALL (excluded)
        ORDER BY distance, sums.term COLLATE "C" LIMIT topn
    ) AS best
    WHERE distance <> 'NaN'
$$;
