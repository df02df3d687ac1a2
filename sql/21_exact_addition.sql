-- Adds parts to a part without ever losing a unit.
--
-- float32 holds integers up to 2^24. Sums that stay below that are left to pgvector; the rest are made
-- in bigint, and stored as the nearest float32 and a residue, which depend on the sum alone.

CREATE OR REPLACE FUNCTION vecstore._surely_exact(norms float8)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT norms < 16000000 $$;

-- Returns the rounded sum and the residue, which is NULL if there is none.
CREATE OR REPLACE FUNCTION vecstore._integer_sum(addends vector[])
RETURNS vector[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[array_agg(total::real ORDER BY place)::vector,
        CASE WHEN bool_or(total <> total::real::bigint)
            THEN array_agg((total - total::real::bigint)::real ORDER BY place)::vector END]
    FROM (
        SELECT place, sum(component::bigint)::bigint AS total
        FROM unnest(addends) AS addend, unnest(addend::real[]) WITH ORDINALITY AS components(component, place)
        GROUP BY place
    ) AS totals
$$;

CREATE OR REPLACE FUNCTION vecstore._add_rows(target bigint, sources bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    emptied text[];
BEGIN
    WITH summed AS (
        SELECT term, sum(count)::bigint AS count, sum(weight)::bigint AS weight,
            sum(weight_squares)::bigint AS weight_squares, sum(squares)::bigint AS squares,
            sum(vector) AS vector, vecstore._surely_exact(sum(vector_norm(vector))) AS is_exact
        FROM (SELECT * FROM vecstore._rows WHERE part_id = ANY (sources) OFFSET 0) AS source
        GROUP BY term
    ), written AS (
        INSERT INTO vecstore._vectors AS kept
            (part_id, term, count, weight, weight_squares, squares, common, wide, residue)
        SELECT target, term, count, weight, weight_squares, squares, count >= 5 AND term <> '',
            coalesce(large[1], vector), large[2]
        FROM (
            SELECT *, CASE WHEN NOT is_exact THEN vecstore._integer_sum(ARRAY(
                SELECT unnest(ARRAY[source.vector, source.residue]) FROM vecstore._rows AS source
                WHERE source.part_id = ANY (sources) AND source.term = summed.term)) END AS large
            FROM summed OFFSET 0
        ) AS exact
        -- Common rows lie together, so that queries read few pages.
        ORDER BY count < 5, term
        ON CONFLICT (part_id, term) DO UPDATE SET
            count = kept.count + excluded.count,
            weight = kept.weight + excluded.weight,
            weight_squares = kept.weight_squares + excluded.weight_squares,
            squares = kept.squares + excluded.squares,
            common = kept.count + excluded.count >= 5 AND kept.term <> '',
            narrow = NULL,
            -- A narrow vector's components are at most 2048.
            wide = CASE WHEN vecstore._surely_exact(coalesce(vector_norm(kept.wide), 2048) + vector_norm(excluded.wide))
                THEN coalesce(kept.wide, kept.narrow::vector) + excluded.wide
                ELSE (vecstore._integer_sum(ARRAY[kept.narrow::vector, kept.wide, kept.residue, excluded.wide, excluded.residue]))[1] END,
            residue = CASE WHEN vecstore._surely_exact(coalesce(vector_norm(kept.wide), 2048) + vector_norm(excluded.wide))
                THEN NULL
                ELSE (vecstore._integer_sum(ARRAY[kept.narrow::vector, kept.wide, kept.residue, excluded.wide, excluded.residue]))[2] END
        RETURNING kept.term, kept.count
    )
    SELECT array_agg(term) INTO emptied FROM written WHERE count = 0;
    IF emptied IS NOT NULL THEN
        DELETE FROM vecstore._vectors WHERE part_id = target AND term = ANY (emptied);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION vecstore._negated(parts bigint[])
RETURNS bigint[]
LANGUAGE sql IMMUTABLE AS $$ SELECT ARRAY(SELECT -id FROM unnest(parts) AS id) $$;

CREATE OR REPLACE FUNCTION vecstore._add_parts(corpus vecstore._corpora, target bigint, sources bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM vecstore._add_rows(target, sources);
    IF corpus."order" THEN
        PERFORM vecstore._add_rows(-target, vecstore._negated(sources));
    END IF;
    UPDATE vecstore._parts AS part
    SET (documents, tokens) = (
        SELECT part.documents + coalesce(sum(source.documents), 0), part.tokens + coalesce(sum(source.tokens), 0)
        FROM vecstore._parts AS source WHERE source.id = ANY (sources))
    WHERE part.id = target;
END $$;

CREATE OR REPLACE FUNCTION vecstore._delete_parts(parts bigint[])
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    with_order bigint[] := parts || vecstore._negated(parts);
BEGIN
    DELETE FROM vecstore._vectors WHERE part_id = ANY (with_order);
    DELETE FROM vecstore._parts WHERE id = ANY (parts);
END $$;
