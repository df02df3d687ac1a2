-- Groups a word's uses into senses, by k-means on their directions. docs/senses.md gives the method.

-- The number of the unit vector that is closest.
CREATE OR REPLACE FUNCTION vecstore._closest_centre(direction vector, centres vector[])
RETURNS TABLE (sense integer)
LANGUAGE sql IMMUTABLE AS $$
    SELECT place FROM generate_subscripts(centres, 1) AS place ORDER BY direction <#> centres[place], place LIMIT 1
$$;

-- The sums and sizes of the two halves into which some unit vectors fall best, or NULLs if they are all alike.
-- From each of three starts, it first finds the direction in which they differ most, and then runs 2-means.
CREATE OR REPLACE FUNCTION vecstore._halves(units vector[], OUT sums vector[], OUT sizes integer[])
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    total constant vector := (SELECT sum(unit) FROM unnest(units) AS unit);
    mean constant vector := vecstore._scale(total, 1::float8 / nullif(cardinality(units), 0));
    best float8 := 0;
    axis vector;
    cut float8;
    half vector;
    size integer;
BEGIN
    FOR start IN 1..least(3, cardinality(units)) LOOP
        half := units[start];
        size := 1;
        FOR turn IN 1..10 LOOP
            axis := CASE WHEN turn <= 5 THEN vecstore._scale(half, 1::float8 / size) - mean
                ELSE l2_normalize(half) - l2_normalize(total - half) END;
            cut := CASE WHEN turn <= 5 THEN inner_product(axis, mean) ELSE 0 END;
            SELECT sum(unit), count(*) INTO half, size
            FROM (SELECT unnest(units) AS unit) AS listed WHERE inner_product(unit, axis) > cut;
            EXIT WHEN size IN (0, cardinality(units));
        END LOOP;
        IF size < cardinality(units) AND vector_norm(half) + vector_norm(total - half) > best THEN
            best := vector_norm(half) + vector_norm(total - half);
            sums := ARRAY[half, total - half];
            sizes := ARRAY[size, cardinality(units) - size];
        END IF;
    END LOOP;
END $$;

-- Whether halves that are fitted to some uses are two senses in other documents too. `usual` is the mean
-- direction of any use in the corpus, and each half needs `fewest` of the other uses.
CREATE OR REPLACE FUNCTION vecstore._split_holds(fitted vector[], held_out vector[], usual vector, fewest float8)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    WITH halves AS MATERIALIZED (
        SELECT vecstore._scale(sums[1], 1::float8 / sizes[1]) - usual AS first,
            vecstore._scale(sums[2], 1::float8 / sizes[2]) - usual AS second,
            l2_normalize(sums[1]) - l2_normalize(sums[2]) AS axis
        FROM vecstore._halves(fitted) WHERE cardinality(fitted) >= 6
    ), again AS (
        SELECT avg(unit) FILTER (WHERE lean > 0) - usual AS first, avg(unit) FILTER (WHERE lean <= 0) - usual AS second,
            avg((lean > 0)::integer) AS share, var_pop(lean) AS spread,
            avg(lean) FILTER (WHERE lean > 0) - avg(lean) FILTER (WHERE lean <= 0) AS gap
        FROM halves, unnest(held_out) AS unit, inner_product(unit, axis) AS lean
    )
    SELECT coalesce(
        least(share, 1 - share) * cardinality(held_out) >= fewest
        -- Each half turns up again.
        AND least(vecstore._cosine(halves.first, again.first), vecstore._cosine(halves.second, again.second)) > 0.4
        -- The halves of one sense are far more alike than two words are.
        AND likeness < 0.35
        -- They lie further apart than those of a normal distribution that is cut at the same share.
        AND explained > 0.04 + 2 / pi() * (4 * share * (1 - share)) ^ 0.53
        -- The halves of no sense at all are opposites. So are two senses in a corpus of two subjects, but with a gap.
        AND (likeness > -0.4 OR explained > 0.8), false)
    FROM again LEFT JOIN halves ON true, LATERAL (
        -- Products across the two sets of documents are free of each one's noise.
        SELECT (inner_product(halves.first, again.second) + inner_product(halves.second, again.first)) / 2 / sqrt(greatest(
            inner_product(halves.first, again.first) * inner_product(halves.second, again.second), 1e-9)) AS likeness,
            share * (1 - share) * gap ^ 2 / nullif(spread, 0) AS explained
    ) AS compared
$$;

-- The unit vector of each sense, the most used first. Each turn splits the sense that gains most by it.
CREATE OR REPLACE FUNCTION vecstore._sense_vectors(corpus vecstore._corpora, uses vecstore._use[], k integer)
RETURNS vector[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- The topic section is short, which suits neighbours. It tells as much about senses as the role does.
    stretch constant vector := ARRAY(
        SELECT CASE WHEN place > corpus.dim - corpus.topic_dim THEN 3 ELSE 1 END
        FROM generate_series(1, corpus.dim) AS place);
    units vector[];
    held_out boolean[];
    usual vector;
    centres vector[];
    parted record;
BEGIN
    IF k NOT BETWEEN 1 AND 20 THEN
        RAISE 'k cannot be %', k USING ERRCODE = 'VS005', HINT = 'Pass 1 to 20 senses, or NULL to let the data choose.';
    END IF;
    -- Copies count once. The far ends of a long document count as different documents.
    SELECT array_agg(l2_normalize(vector * stretch) ORDER BY digest, document, "position"),
        array_agg(hashtextextended(document, "position" / 5000) % 2 = 0 ORDER BY digest, document, "position"),
        vecstore._scale(vecstore._mean_use(corpus, vecstore._vocabulary_parts(corpus)) * stretch,
            1 / avg(vector_norm(vector * stretch)))
    INTO units, held_out, usual
    FROM (
        SELECT DISTINCT ON (before COLLATE "C", after COLLATE "C") * FROM unnest(uses) WHERE vector_norm(vector) > 0
        ORDER BY before COLLATE "C", after COLLATE "C", digest, document, "position"
    ) AS distinct_uses;
    centres := ARRAY(SELECT coalesce(l2_normalize(sum(unit)), uses[1].vector) FROM unnest(units) AS unit);

    FOR split IN 2..coalesce(k, 6) LOOP
        SELECT sense, sums INTO parted
        FROM (
            SELECT sense, array_agg(unit) AS members
            FROM (SELECT unnest(units) AS unit, unnest(held_out) AS held) AS listed, vecstore._closest_centre(unit, centres)
            GROUP BY sense
            HAVING k IS NOT NULL OR vecstore._split_holds(
                array_agg(unit) FILTER (WHERE NOT held), array_agg(unit) FILTER (WHERE held),
                usual, greatest(3, 0.02 * cardinality(units)))
        ) AS clusters, vecstore._halves(members)
        WHERE sums IS NOT NULL
        ORDER BY vector_norm(sums[1]) + vector_norm(sums[2]) - vector_norm(sums[1] + sums[2]) DESC, sense LIMIT 1;
        EXIT WHEN NOT FOUND;
        centres[parted.sense] := l2_normalize(parted.sums[1]);
        centres := centres || l2_normalize(parted.sums[2]);
        FOR turn IN 1..CASE split WHEN 2 THEN 1 ELSE 3 END LOOP
            centres := ARRAY(
                SELECT l2_normalize(sum(unit)) FROM unnest(units) AS unit, vecstore._closest_centre(unit, centres)
                GROUP BY sense ORDER BY sense);
        END LOOP;
    END LOOP;
    -- Stretched again, a centre can be compared with a use's own vector.
    centres := ARRAY(SELECT l2_normalize(centre * stretch) FROM unnest(centres) AS centre);
    RETURN ARRAY(
        SELECT centres[sense] FROM unnest(uses) AS use, vecstore._closest_centre(use.vector, centres)
        GROUP BY sense ORDER BY sum(weight) DESC, sense);
END $$;

-- The uses that a word's senses are found in.
CREATE OR REPLACE FUNCTION vecstore._sense_sample(corpus vecstore._corpora, matches vecstore._document_match[])
RETURNS vecstore._use[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT use FROM vecstore._drawn_vectors(corpus, matches, 2000) AS use)
$$;
