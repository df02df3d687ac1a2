-- The twin of vecstore/sums/window.py, for uses that are chosen when a question is asked.

-- Not STRICT, which would keep it from being inlined. A NULL factor gives a zero vector.
CREATE OR REPLACE FUNCTION vecstore._scale(direction vector, factor float8)
RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT direction * array_fill(coalesce(factor, 0)::real, ARRAY[coalesce(vector_dims(direction), 1)])::vector
$$;

-- The same uses, each with the vector that it adds to its term's sum before any damping.
CREATE OR REPLACE FUNCTION vecstore._with_vectors(corpus vecstore._corpora, uses vecstore._use[])
RETURNS SETOF vecstore._use
LANGUAGE plpgsql STABLE ROWS 5000 AS $$
DECLARE
    slots constant smallint[] := (vecstore._seed_lists(corpus)).slot_of_offset;
    role_window constant integer := corpus."window";
    topic_window constant integer := corpus.topic_window;
    role_dim constant integer := corpus.dim - corpus.topic_dim;
    nothing constant vector := array_fill(0, ARRAY[role_dim]);
    no_topic constant vector := array_fill(0, ARRAY[greatest(corpus.topic_dim, 1)]);
    -- Single precision has no fractions at this size, so adding it and taking it away rounds.
    rounder constant vector := array_fill(1.5 * 2 ^ 23, ARRAY[greatest(corpus.topic_dim, 1)]);
BEGIN
    RETURN QUERY
    WITH use AS MATERIALIZED (
        -- The terms beyond the role's window add only to the topic.
        SELECT ordinality AS place, left(before, role_window) AS before, left(after, role_window) AS after, own,
            substr(left(before, topic_window), role_window + 1) || substr(left(after, topic_window), role_window + 1) AS beyond
        FROM unnest(uses) WITH ORDINALITY
    ), near_seed AS MATERIALIZED (
        SELECT seed.* FROM (
            SELECT ARRAY(
                SELECT DISTINCT coalesce(own ->> symbol, symbol)
                FROM (SELECT own, string_to_table(before || after, NULL) AS symbol FROM use) AS around) OFFSET 0
        ) AS listed(symbols), vecstore._symbol_seeds(corpus, symbols) AS seed
    ), far_seed AS MATERIALIZED (
        SELECT symbol, topic
        FROM (SELECT ARRAY(SELECT DISTINCT string_to_table(beyond, NULL) FROM use) OFFSET 0) AS listed(symbols),
            vecstore._symbol_seeds(corpus, symbols)
    ), near AS MATERIALIZED (
        SELECT place, sum(subvector(roles, slots[role_window + 1 + shift] * stride + 1, role_dim)) AS role, sum(topic) AS topic
        FROM (SELECT place, context.* FROM use, vecstore._context(before, after, own) AS context OFFSET 0) AS around
        JOIN near_seed USING (symbol) GROUP BY place
    ), far AS MATERIALIZED (
        SELECT place, sum(topic) AS topic
        FROM (SELECT place, string_to_table(beyond, NULL) AS symbol FROM use OFFSET 0) AS around
        JOIN far_seed USING (symbol) GROUP BY place
    )
    SELECT document, digest, epoch, facet, fields, "position", length, weight, before, after, own, CASE
        WHEN corpus.topic_dim = 0 THEN role
        ELSE role || (vecstore._scale(topic, 32 / sqrt(inner_product(topic, topic) + 2000)) + rounder - rounder) END
    FROM (
        SELECT listed.*, coalesce(near.role, nothing) AS role,
            coalesce(near.topic + near.topic, no_topic) + coalesce(far.topic, no_topic) AS topic
        FROM unnest(uses) WITH ORDINALITY AS listed
        LEFT JOIN near ON near.place = ordinality LEFT JOIN far ON far.place = ordinality OFFSET 0
    ) AS summed
    ORDER BY ordinality;
END $$;

-- `sample` uses of some documents, with their vectors.
CREATE OR REPLACE FUNCTION vecstore._drawn_vectors(
    corpus vecstore._corpora, matches vecstore._document_match[], sample integer)
RETURNS SETOF vecstore._use
LANGUAGE sql STABLE AS $$
    SELECT made.* FROM (
        -- They are made some at a time, to bound memory.
        SELECT array_agg(use) AS uses
        FROM (SELECT use, (row_number() OVER () - 1) / 20000 AS chunk
            FROM vecstore._draw(corpus, matches, sample) AS use) AS drawn
        GROUP BY chunk ORDER BY chunk
    ) AS chunks, vecstore._with_vectors(corpus, uses) AS made
$$;

-- The stated cost makes the planner give each call to a process of its own.
CREATE OR REPLACE FUNCTION vecstore._share_of_vectors(
    corpus vecstore._corpora, matches vecstore._document_match[], share integer, shares integer)
RETURNS SETOF vecstore._use
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000000 ROWS 5000 AS $$
BEGIN
    matches := ARRAY(SELECT match FROM unnest(matches) AS match WHERE abs(uuid_hash(match.digest) % shares) = share);
    RETURN QUERY SELECT * FROM vecstore._drawn_vectors(corpus, matches, NULL);
END $$;

-- All the uses of some documents, with their vectors, in no order.
CREATE OR REPLACE FUNCTION vecstore._all_vectors(corpus vecstore._corpora, matches vecstore._document_match[])
RETURNS SETOF vecstore._use
LANGUAGE plpgsql STABLE ROWS 5000 AS $$
BEGIN
    IF (SELECT sum(uses) >= 2000 FROM unnest(matches)) THEN
        RETURN QUERY
        SELECT * FROM vecstore._share_of_vectors(corpus, matches, 0, 3)
        UNION ALL SELECT * FROM vecstore._share_of_vectors(corpus, matches, 1, 3)
        UNION ALL SELECT * FROM vecstore._share_of_vectors(corpus, matches, 2, 3);
    ELSE
        RETURN QUERY SELECT * FROM vecstore._drawn_vectors(corpus, matches, NULL);
    END IF;
END $$;

-- What the stored sums would be if the uses of a phrase were those of one term. Uses with the very same
-- context share one use's weight in the topic section, as repeated text does at ingest.
CREATE OR REPLACE FUNCTION vecstore._phrase_sums(corpus vecstore._corpora, pattern text, parts bigint[])
RETURNS TABLE (count bigint, weight float8, weight_squares float8, squares float8, stored vector)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
#variable_conflict use_column
DECLARE
    damped constant boolean := corpus.kind = 'learned';
    role_dim constant integer := corpus.dim - corpus.topic_dim;
    unit constant float8 := vecstore._weight_unit(corpus);
BEGIN
    RETURN QUERY
    WITH use AS (
        SELECT document, ("position" - 1) / corpus.split AS passage, vector, CASE WHEN corpus.topic_dim > 0
            THEN 1::float8 / count(*) OVER (PARTITION BY before COLLATE "C", after COLLATE "C") ELSE 1 END AS share
        FROM vecstore._all_vectors(corpus, ARRAY(SELECT vecstore._matching_documents(corpus, pattern, parts)))
    ), by_document AS (
        SELECT count(*) AS uses, sum(share) AS shares, sum(subvector(vector, 1, role_dim)) AS role,
            sum(vecstore._scale(vecstore._topic(corpus, vector), share)) AS measured
        -- The order makes the rounding repeatable.
        FROM use GROUP BY document, passage ORDER BY document COLLATE "C", passage
    ), damping AS (
        SELECT uses, shares * factor AS weight, vecstore._scale(measured, factor) AS measured,
            CASE WHEN corpus.topic_dim > 0 THEN vecstore._scale(role, 1 / sqrt(uses)) END AS role
        FROM by_document, LATERAL (SELECT CASE WHEN damped THEN 1 / sqrt(greatest(shares, 1)) ELSE 1 END AS factor) AS root
        OFFSET 0
    )
    SELECT sum(uses)::bigint, unit * sum(weight), unit ^ 2 * sum(weight * greatest(weight, 1)),
        sum(inner_product(measured, measured) / least(weight, 1)), coalesce(sum(role) || sum(measured), sum(measured))
    FROM damping HAVING count(*) > 0;
END $$;

-- A pattern of single terms adds up their stored sums. A phrase's are made from its uses.
CREATE OR REPLACE FUNCTION vecstore._pattern_sums(corpus vecstore._corpora, parts bigint[], terms text[])
RETURNS TABLE (term text, count bigint, weight float8, weight_squares float8, squares float8, stored vector)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
#variable_conflict use_column
DECLARE
    asked record;
BEGIN
    FOR asked IN SELECT * FROM vecstore._patterns(corpus, terms) LOOP
        IF asked.has_phrase THEN
            RETURN QUERY SELECT asked.pattern, * FROM vecstore._phrase_sums(corpus, asked.pattern, parts);
        ELSE
            RETURN QUERY
            SELECT asked.pattern, sum(count)::bigint, sum(weight::float8), sum(weight_squares::float8),
                sum(squares::float8), sum(stored)
            FROM vecstore._rows WHERE part_id = ANY (parts) AND term = ANY (asked.runs) HAVING sum(count) > 0;
        END IF;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION vecstore._pattern_counts(corpus vecstore._corpora, parts bigint[], terms text[])
RETURNS TABLE (term text, count bigint)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT * FROM (
        SELECT pattern, CASE WHEN has_phrase THEN (SELECT sum(uses) FROM vecstore._matching_documents(corpus, pattern, parts))
            ELSE (SELECT sum(count)::bigint FROM vecstore._vectors
                WHERE part_id = ANY (parts) AND term = ANY (runs)) END AS uses
        FROM vecstore._patterns(corpus, terms) OFFSET 0
    ) AS counted WHERE uses > 0;
END $$;
