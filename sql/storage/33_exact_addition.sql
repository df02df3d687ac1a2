-- Adds parts to a part without ever losing a unit.
--
-- float32 holds integers up to 2^24. Sums that stay below that are left to pgvector, and stored in half
-- precision where that is exact. The rest are made in bigint, and stored as the nearest float32 and a
-- residue, which depend on the sum alone.

CREATE OR REPLACE FUNCTION vecstore._integer_sum(addends vector[])
RETURNS bigint[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT sum(component::bigint)::bigint
        FROM unnest(addends) AS addend, unnest(addend::real[]) WITH ORDINALITY AS components(component, place)
        GROUP BY place ORDER BY place)
$$;

-- `residue` is NULL if there is none.
CREATE OR REPLACE FUNCTION vecstore._wide_and_residue(components bigint[], OUT wide vector, OUT residue vector)
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT components::real[]::vector, CASE WHEN components <> components::real[]::bigint[]
        THEN ARRAY(SELECT (component - component::real::bigint)::real FROM unnest(components) AS component)::vector END
$$;

-- The sum of the sources' rows, each with the row that `target` has for its term, if any.
CREATE OR REPLACE FUNCTION vecstore._added_rows(target bigint, sources bigint[])
RETURNS TABLE (
    term text, count bigint, weight bigint, weight_squares bigint, squares bigint, common boolean,
    narrow halfvec, wide vector, residue vector)
LANGUAGE sql STABLE AS $$
    WITH added AS (
        SELECT term, sum(count)::bigint AS count, sum(weight)::bigint AS weight,
            sum(weight_squares)::bigint AS weight_squares, sum(squares)::bigint AS squares,
            sum(stored) AS stored, sum(vector_norm(stored)) AS bound
        FROM (SELECT * FROM vecstore._rows WHERE part_id = ANY (sources) OFFSET 0) AS source
        GROUP BY term
    ), summed AS (
        SELECT added.term, added.count + coalesce(kept.count, 0) AS count,
            added.weight + coalesce(kept.weight, 0) AS weight,
            added.weight_squares + coalesce(kept.weight_squares, 0) AS weight_squares,
            added.squares + coalesce(kept.squares, 0) AS squares,
            coalesce(added.stored + kept.stored, added.stored) AS stored,
            -- No component on the way was longer than the addends' lengths together.
            CASE WHEN added.bound + coalesce(vector_norm(kept.stored), 0) >= 16000000 THEN (
                SELECT ARRAY[wide, residue] FROM vecstore._wide_and_residue(vecstore._integer_sum(ARRAY(
                    SELECT unnest(ARRAY[addend.stored, addend.residue]) FROM vecstore._rows AS addend
                    WHERE addend.part_id = ANY (sources || target) AND addend.term = added.term))))
            END AS large
        FROM added LEFT JOIN LATERAL (
            SELECT * FROM vecstore._rows WHERE target IS NOT NULL AND part_id = target AND term = added.term OFFSET 0
        ) AS kept ON true
        OFFSET 0
    ), rounded AS (
        -- 65504 is the largest number in half precision.
        SELECT *, CASE WHEN large IS NULL AND vector_norm(stored) < 65504 THEN stored::halfvec END AS half
        FROM summed OFFSET 0
    ), checked AS (
        SELECT *, coalesce(half::vector = stored, false) AS fits FROM rounded OFFSET 0
    )
    SELECT term, count, weight, weight_squares, squares, count >= vecstore._common_count(),
        CASE WHEN fits THEN half END, CASE WHEN NOT fits THEN coalesce(large[1], stored) END, large[2]
    FROM checked
$$;

-- Adds the sources' documents, tokens and sums over all terms to the target's, and widens its range of keys.
CREATE OR REPLACE FUNCTION vecstore._add_sizes(target bigint, sources bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH addend AS MATERIALIZED (SELECT * FROM vecstore._parts WHERE id = ANY (sources || target))
    UPDATE vecstore._parts SET
        (documents, tokens, weight, starts, sort_key, last_key) = (
            SELECT sum(documents), sum(tokens), sum(weight), min(starts), min(nullif(sort_key, '')), max(last_key)
            FROM addend),
        epoch = (SELECT epoch FROM addend ORDER BY nullif(sort_key, '') LIMIT 1),
        vector_sum = (
            SELECT array_agg(total ORDER BY place) FROM (
                SELECT place, sum(component) AS total
                FROM addend, unnest(vector_sum) WITH ORDINALITY AS components(component, place) GROUP BY place
            ) AS totals)
    WHERE id = target;
END $$;

CREATE OR REPLACE FUNCTION vecstore._add_parts(target bigint, sources bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    emptied text[];
BEGIN
    IF (vecstore._size(sources || target)).documents = 0 THEN
        -- Sums are exact, so no document means no row.
        DELETE FROM vecstore._vectors WHERE part_id = target;
    ELSIF (SELECT documents = 0 FROM vecstore._parts WHERE id = target) THEN
        INSERT INTO vecstore._vectors
            (part_id, term, count, weight, weight_squares, squares, common, narrow, wide, residue)
        SELECT target, * FROM vecstore._added_rows(NULL, sources) WHERE count <> 0
        -- Common rows lie together, so that queries read few pages.
        ORDER BY common DESC, term COLLATE "C";
    ELSE
        WITH written AS (
            INSERT INTO vecstore._vectors
                (part_id, term, count, weight, weight_squares, squares, common, narrow, wide, residue)
            SELECT target, * FROM vecstore._added_rows(target, sources) ORDER BY common DESC, term COLLATE "C"
            ON CONFLICT (part_id, term) DO UPDATE SET
                (count, weight, weight_squares, squares, common, narrow, wide, residue) = (
                    excluded.count, excluded.weight, excluded.weight_squares, excluded.squares, excluded.common,
                    excluded.narrow, excluded.wide, excluded.residue)
            RETURNING term, count
        )
        SELECT array_agg(term) INTO emptied FROM written WHERE count = 0;
        DELETE FROM vecstore._vectors WHERE emptied IS NOT NULL AND part_id = target AND term = ANY (emptied);
    END IF;
    PERFORM vecstore._add_sizes(target, sources);
END $$;

CREATE OR REPLACE FUNCTION vecstore._delete_parts(parts bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM vecstore._vectors WHERE part_id = ANY (parts);
    DELETE FROM vecstore._parts WHERE id = ANY (parts);
END $$;
