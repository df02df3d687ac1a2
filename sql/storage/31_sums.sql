-- The one way to read vectors.
--
-- A stored vector has up to three sections: role, topic and word order. The first two are the term's
-- vector as users see it. With a topic section, it ends in a sketch of 16 components: see sums/window.py.

CREATE OR REPLACE VIEW vecstore._rows AS
SELECT part_id, term, common, counted, count, weight, weight_squares, squares,
    coalesce(wide, narrow::vector) AS stored, residue
FROM vecstore._vectors;

-- Rows with this many uses are `common`. They have an index of their own, so the usual query skips the rest.
CREATE OR REPLACE FUNCTION vecstore._common_count()
RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 5 $$;

CREATE OR REPLACE FUNCTION vecstore._meaning(corpus vecstore._corpora, stored vector)
RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT subvector(stored, 1, (corpus).dim) $$;

-- The section on which change is measured. A corpus with no topic section uses the whole vector.
CREATE OR REPLACE FUNCTION vecstore._topic(corpus vecstore._corpora, stored vector)
RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT subvector(stored, (corpus).dim - coalesce(nullif((corpus).topic_dim, 0), (corpus).dim) + 1,
        coalesce(nullif((corpus).topic_dim, 0), (corpus).dim))
$$;

CREATE OR REPLACE FUNCTION vecstore._word_order(corpus vecstore._corpora, stored vector)
RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT subvector(stored, (corpus).dim + 1, 300) $$;

-- By how much the sums of squares would grow if all the copies of a text were one document. The sketch
-- estimates that to within a third, so a factor that chance could give is taken as 1.
CREATE OR REPLACE FUNCTION vecstore._copy_factor(corpus vecstore._corpora, stored vector, weight_squares float8)
RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN vector_dims(stored) = (corpus).dim + 300 * (corpus)."order"::integer + 16 AND weight_squares > 0
        THEN coalesce(nullif(greatest(
            16 * vector_norm(subvector(stored, vector_dims(stored) - 15, 16)) ^ 2 / weight_squares, 2), 2), 1)
        ELSE 1 END
$$;

-- The sums of some terms or patterns over some parts. `stored` has all sections.
CREATE OR REPLACE FUNCTION vecstore._term_sums(corpus vecstore._corpora, parts bigint[], terms text[])
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT term, sum(count::float8)::bigint, sum(weight::float8), sum(weight_squares::float8),
        sum(squares::float8), vecstore._meaning(corpus, sum(stored)), sum(stored)
    FROM vecstore._rows
    WHERE part_id = ANY (parts) AND term = ANY (terms)
    GROUP BY term HAVING sum(count::float8) > 0 OR NOT bool_and(counted)
    UNION ALL
    SELECT term COLLATE "C", count, weight, weight_squares, squares, vecstore._meaning(corpus, stored), stored
    FROM vecstore._pattern_sums(corpus, parts, terms) WHERE vecstore._may_hold_pattern(terms)
$$;

-- The uses of those terms that some parts have. It makes no vector.
CREATE OR REPLACE FUNCTION vecstore._term_counts(corpus vecstore._corpora, parts bigint[], terms text[])
RETURNS TABLE (term text, count bigint)
LANGUAGE sql STABLE AS $$
    SELECT term, sum(count::float8)::bigint FROM vecstore._vectors WHERE part_id = ANY (parts) AND term = ANY (terms)
    GROUP BY term HAVING sum(count::float8) > 0 OR NOT bool_and(counted)
    UNION ALL
    SELECT term COLLATE "C", count FROM vecstore._pattern_counts(corpus, parts, terms) WHERE vecstore._may_hold_pattern(terms)
$$;

-- Those of some terms or patterns that some parts have. A phrase is sought only as far as its first use.
CREATE OR REPLACE FUNCTION vecstore._used_terms(corpus vecstore._corpora, parts bigint[], terms text[])
RETURNS SETOF text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    asked record;
BEGIN
    FOR asked IN SELECT * FROM vecstore._patterns(corpus, terms) WHERE has_phrase AND vecstore._may_hold_pattern(terms) LOOP
        PERFORM vecstore._require_search(corpus, asked.pattern);
        terms := array_remove(terms, asked.pattern);
        RETURN QUERY SELECT asked.pattern FROM vecstore._search(corpus, asked.runs, parts, 0, 1) LIMIT 1;
    END LOOP;
    RETURN QUERY SELECT term COLLATE "default" FROM vecstore._term_counts(corpus, parts, terms);
END $$;

-- One term's sums in each step that uses it, from `first` up to, and not including, `last`.
CREATE OR REPLACE FUNCTION vecstore._term_series(
    corpus vecstore._corpora, series vecstore._series, term text, first integer, last integer)
RETURNS TABLE (place integer, count float8, weight float8, weight_squares float8, squares float8, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT place, sum(count::float8), sum(weight::float8), sum(weight_squares::float8), sum(squares::float8), sum(stored)
    FROM (SELECT unnest((series).parts) AS id, unnest((series).places) AS place) AS part,
        LATERAL (SELECT * FROM vecstore._rows WHERE part_id = part.id AND term = _term_series.term OFFSET 0) AS own
    WHERE place >= first AND place < last
    GROUP BY place HAVING sum(count::float8) > 0
    UNION ALL
    SELECT place, count::float8, weight, weight_squares, squares, stored
    FROM (
        SELECT place, array_agg(id) AS parts
        FROM (SELECT unnest((series).parts) AS id, unnest((series).places) AS place) AS part
        WHERE vecstore._may_hold_pattern(ARRAY[term]) AND place >= first AND place < last GROUP BY place
    ) AS step, vecstore._pattern_sums(corpus, parts, ARRAY[_term_series.term])
$$;

-- The uses of every term in some parts. It reads no vector.
CREATE OR REPLACE FUNCTION vecstore._counts(parts bigint[])
RETURNS TABLE (term text, count bigint)
LANGUAGE sql STABLE AS $$
    SELECT term, sum(count::float8)::bigint FROM vecstore._vectors WHERE part_id = ANY (parts)
    GROUP BY term HAVING sum(count::float8) > 0 OR NOT bool_and(counted)
$$;

-- The sums of the terms from `first` up to, and not including, `last`.
CREATE OR REPLACE FUNCTION vecstore._sums_between(parts bigint[], min_count integer, first text, last text)
RETURNS TABLE (term text, count bigint, weight float8, weight_squares float8, squares float8, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT term, sum(count::float8)::bigint, sum(weight::float8), sum(weight_squares::float8),
        sum(squares::float8), sum(stored)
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
    RETURN ARRAY[''] || cuts || ARRAY[repeat(U&'\+10FFFF', 501)];
END $$;

-- The stated cost makes the planner give each call to a process of its own.
CREATE OR REPLACE FUNCTION vecstore._stretch_sums(parts bigint[], min_count integer, first text, last text)
RETURNS TABLE (term text, count bigint, weight float8, weight_squares float8, squares float8, stored vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000000 SET enable_sort = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM vecstore._sums_between(parts, min_count, first, last);
END $$;

CREATE OR REPLACE FUNCTION vecstore._added_up(parts bigint[], min_count integer)
RETURNS TABLE (term text, count bigint, weight float8, weight_squares float8, squares float8, stored vector)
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
-- adding up, and its rare rows are never touched.
CREATE OR REPLACE FUNCTION vecstore._sums(corpus vecstore._corpora, parts bigint[], min_count integer)
RETURNS TABLE (
    term text, count bigint, weight float8, weight_squares float8, squares float8, vector vector, stored vector)
LANGUAGE sql STABLE AS $$
    SELECT term, count, weight, weight_squares, squares, vecstore._meaning(corpus, stored), stored
    FROM (
        SELECT term, count, weight::float8, weight_squares::float8, squares::float8, stored
        FROM vecstore._rows
        WHERE cardinality(parts) = 1 AND min_count >= vecstore._common_count()
          AND part_id = parts[1] AND common AND (count >= min_count OR NOT counted)
        UNION ALL
        SELECT term, count, weight::float8, weight_squares::float8, squares::float8, stored
        FROM vecstore._rows
        WHERE cardinality(parts) = 1 AND min_count < vecstore._common_count()
          AND part_id = parts[1] AND (count >= min_count OR NOT counted)
        UNION ALL
        SELECT term COLLATE "C", count, weight, weight_squares, squares, stored
        FROM vecstore._added_up(parts, min_count) WHERE cardinality(parts) > 1
    ) AS sums
$$;

-- The sum over all terms of some parts. Divided by its weight, it is a period's mean use.
CREATE OR REPLACE FUNCTION vecstore._sum_of_all_terms(parts bigint[], OUT weight float8, OUT vector vector)
LANGUAGE sql STABLE AS $$
    SELECT sum(weight::float8), sum(vector_sum::real[]::vector) FROM vecstore._parts WHERE id = ANY (parts)
$$;

-- The weight of a term's only use in a document.
CREATE OR REPLACE FUNCTION vecstore._weight_unit(corpus vecstore._corpora)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE (corpus).kind WHEN 'learned' THEN 256 ELSE 1 END $$;

-- The mean vector of any use in some parts.
CREATE OR REPLACE FUNCTION vecstore._mean_use(corpus vecstore._corpora, parts bigint[])
RETURNS vector
LANGUAGE sql STABLE AS $$
    SELECT vecstore._scale(vector, vecstore._weight_unit(corpus) / nullif(weight, 0)) FROM vecstore._sum_of_all_terms(parts)
$$;

-- How many times noisier a whole vector is than its measured section. The rarest terms are mostly noise.
CREATE OR REPLACE FUNCTION vecstore._whole_noise_factor(corpus vecstore._corpora)
RETURNS float8
LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(vector_norm(vecstore._meaning(corpus, stored)) ^ 2)
        / nullif(sum(vector_norm(vecstore._topic(corpus, stored)) ^ 2), 0),
        CASE WHEN (corpus).topic_dim > 0 THEN 15 ELSE 1 END)
    FROM (SELECT unnest(vecstore._vocabulary_parts(corpus)) AS id) AS part, LATERAL (
        SELECT stored FROM vecstore._rows WHERE (corpus).topic_dim > 0 AND part_id = part.id AND count BETWEEN 1 AND 2
        ORDER BY term LIMIT 200
    ) AS rarest
$$;

-- pgvector gives NaN for a zero vector.
CREATE OR REPLACE FUNCTION vecstore._cosine(a vector, b vector)
RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT nullif(1 - (a <=> b), 'NaN')
$$;
