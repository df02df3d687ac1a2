-- Word order. A term's order vector sums the hashed seeds of the terms at offsets -2..2, each rotated by
-- its offset. A hashed seed is the first 300 bits of the term's SHA-512, as +1 and -1.

-- For each byte of a hash and each value of that byte, its share of the dot product with `components`.
CREATE OR REPLACE FUNCTION vecstore._byte_products(components float8[])
RETURNS float8[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(product ORDER BY byte, value)
    FROM (
        SELECT place / 8 AS byte, value, sum(components[place + 1] * ((value >> (place % 8) & 1) * 2 - 1)) AS product
        FROM generate_series(0, 299) AS place, generate_series(0, 255) AS value
        GROUP BY 1, 2
    ) AS products
$$;

CREATE OR REPLACE FUNCTION vecstore.positional(
    word text, shift integer DEFAULT 1, period text DEFAULT 'all', topn integer DEFAULT 10,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', min_count integer DEFAULT 5)
RETURNS TABLE (rank integer, term text, score double precision)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    parts bigint[];
    asked text[];
    sums record;
    products float8[];
BEGIN
    PERFORM vecstore._require_sums(chosen, 'positional');
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    IF NOT chosen."order" THEN
        RAISE 'corpus "%" keeps no word order', chosen.name USING ERRCODE = 'VS004',
            HINT = format('Add it with `vecstore rebuild %s --order`.', chosen.name);
    ELSIF shift IS NULL OR shift NOT BETWEEN -2 AND 2 THEN
        RAISE 'shift cannot be %', coalesce(shift::text, 'NULL') USING ERRCODE = 'VS005', HINT = 'Pass -2 to 2.';
    END IF;
    parts := vecstore._period_parts(chosen, period);
    asked := vecstore._present_terms(chosen, ARRAY[word], period, parts, missing);
    IF vecstore._is_pattern(chosen, asked[1]) THEN
        -- A pattern has no order vector, but its uses can be counted.
        RETURN QUERY
        SELECT (row_number() OVER (ORDER BY share DESC, term COLLATE "C"))::integer, term, share
        FROM (
            SELECT term, sum(weight) / min(all_uses) AS share
            FROM (
                SELECT *, sum(weight) OVER () AS all_uses
                FROM vecstore._draw(chosen, vecstore._word_documents(chosen, word, period, missing, 'positional'), 5000)
            ) AS use, vecstore._context(before, after, use.own) AS context, vecstore._symbol_term(chosen, symbol) AS term
            WHERE context.shift = positional.shift GROUP BY term
        ) AS counted
        WHERE (SELECT count FROM vecstore._term_counts(chosen, parts, ARRAY[term])) >= min_count
        ORDER BY 1 LIMIT topn;
        RETURN;
    END IF;
    SELECT count, vecstore._word_order(chosen, stored)::real[] AS components, sha512(convert_to(term, 'UTF8')) AS hash
    INTO sums FROM vecstore._term_sums(chosen, parts, asked);
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- Rotating the sum back spares rotating every seed. The term's own seed, at offset 0, is the
    -- largest source of crosstalk and is known exactly, so it is taken out.
    products := vecstore._byte_products(ARRAY(
        SELECT sums.components[rotated + 1]::float8
            - CASE shift WHEN 0 THEN 0 ELSE sums.count * (get_bit(sums.hash, rotated) * 2 - 1) END
        FROM generate_series(0, 299) AS place, LATERAL (SELECT (place + shift + 300) % 300 AS rotated) AS moved
        ORDER BY place));
    RETURN QUERY
    SELECT (row_number() OVER (ORDER BY share DESC, term COLLATE "C"))::integer, term, share
    FROM (
        -- A term cannot stand there more often than it occurs at all.
        SELECT term, least(count, (
            SELECT sum(products[byte * 256 + get_byte(hash, byte) + 1]) / 300 FROM generate_series(0, 37) AS byte
        )) / sums.count AS share
        FROM (
            SELECT term, count, sha512(convert_to(term, 'UTF8')) AS hash
            FROM vecstore._sums(chosen, parts, min_count) OFFSET 0
        ) AS candidates
        ORDER BY share DESC, term COLLATE "C" LIMIT topn
    ) AS best;
END $$;
COMMENT ON FUNCTION vecstore.positional IS
'The likely terms at offset `shift` (-2 to 2) from a term. `score` estimates the share of the term''s uses that have them there. Needs a corpus made with --order.';

CREATE OR REPLACE FUNCTION vecstore.fill(
    pattern text, period text DEFAULT 'all', topn integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', min_count integer DEFAULT 5)
RETURNS TABLE (slot integer, rank integer, term text, score double precision)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    pieces text[] := regexp_split_to_array(btrim(pattern), '\s+');
    gaps integer[] := array_positions(pieces, '?');
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    IF coalesce(gaps, '{}') = '{}' OR EXISTS (
        SELECT FROM unnest(gaps) AS gap WHERE '?' = ALL (pieces[gap - 2:gap + 2])) THEN
        RAISE 'cannot fill pattern %', quote_nullable(pattern) USING ERRCODE = 'VS005',
            HINT = 'Write words and question marks, as in "? trade ?", with each ? at most two places from a word.';
    END IF;
    RETURN QUERY
    SELECT gap, (row_number() OVER (PARTITION BY gap ORDER BY best.score DESC, best.term COLLATE "C"))::integer, best.*
    FROM unnest(gaps) AS gap, LATERAL (
        SELECT likely.term, avg(likely.score) AS score
        FROM unnest(pieces) WITH ORDINALITY AS known(word, place),
            vecstore.positional(known.word, gap - known.place::integer, period, NULL, corpus, missing, min_count) AS likely
        WHERE known.word <> '?' AND abs(gap - known.place) <= 2
        GROUP BY likely.term ORDER BY 2 DESC, likely.term COLLATE "C" LIMIT topn
    ) AS best
    ORDER BY 1, 2;
END $$;
COMMENT ON FUNCTION vecstore.fill IS
'The likely terms for each `?` in a pattern such as `? trade ?`: the mean of `positional` over the words in reach. `slot` is the place in the pattern.';
