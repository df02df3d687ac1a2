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

-- The sums of the terms from `first` up to, and not including, `last`.
CREATE OR REPLACE FUNCTION vecstore._sums_between(parts bigint[], min_count integer, first text, last text)
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector)
LANGUAGE sql STABLE AS $$
    SELECT term, sum(count::float8)::bigint, sum(weight::float8), sum(weight_squares::float8),
        sum(squares::float8), sum(vector)
    FROM vecstore._rows
    WHERE part_id = ANY (parts) AND term >= first AND term < last
    GROUP BY term HAVING sum(count::float8) >= greatest(min_count, 1)
$$;

-- Where to cut the alphabet, from before the first term to past the last. Its stretches share no work, so
-- the server can sum three side by side; a small sum is left in one.
CREATE OR REPLACE FUNCTION vecstore._stretches(parts bigint[])
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    cuts text[];
BEGIN
    IF (SELECT sum(abs(tokens)) > 200000 FROM vecstore._parts WHERE id = ANY (parts)) THEN
        SELECT percentile_disc('{0.333,0.667}'::float8[]) WITHIN GROUP (ORDER BY term) INTO cuts
        FROM vecstore._vectors WHERE part_id = parts[(cardinality(parts) + 1) / 2] AND common;
    END IF;
    RETURN ARRAY[chr(1)] || cuts || ARRAY[repeat(U&'\+10FFFF', 501)];
END $$;

-- The stated cost makes the planner give each call to a process of its own.
CREATE OR REPLACE FUNCTION vecstore._stretch_sums(parts bigint[], min_count integer, first text, last text)
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000000 SET enable_sort = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM vecstore._sums_between(parts, min_count, first, last);
END $$;

CREATE OR REPLACE FUNCTION vecstore._added_up(parts bigint[], min_count integer)
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector)
LANGUAGE plpgsql STABLE ROWS 20000 AS $$
DECLARE
    edges text[] := vecstore._stretches(parts);
BEGIN
    IF cardinality(edges) = 2 THEN
        RETURN QUERY SELECT * FROM vecstore._stretch_sums(parts, min_count, edges[1], edges[2]);
    ELSE
        RETURN QUERY
        SELECT * FROM vecstore._stretch_sums(parts, min_count, edges[1], edges[2])
        UNION ALL SELECT * FROM vecstore._stretch_sums(parts, min_count, edges[2], edges[3])
        UNION ALL SELECT * FROM vecstore._stretch_sums(parts, min_count, edges[3], edges[4]);
    END IF;
END $$;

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
    SELECT term COLLATE "C", count, weight, weight_squares, squares, vector
    FROM vecstore._added_up(parts, min_count) WHERE cardinality(parts) > 1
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
