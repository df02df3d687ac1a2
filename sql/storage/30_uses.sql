-- Single uses, found in the token arrays. vecstore/storage/token_arrays.py describes those: one character,
-- its *symbol*, for each token. A *needle* is the symbols of a run of terms.

CREATE OR REPLACE FUNCTION vecstore._first_own_code()
RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT 131072 $$;

CREATE OR REPLACE FUNCTION vecstore._require_uses(corpus vecstore._corpora, purpose text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF corpus.kind = 'word2vec' THEN
        RAISE '% needs single uses, but corpus "%" holds word2vec vectors and no documents', purpose, corpus.name
            USING ERRCODE = 'VS004', HINT = 'Ask a corpus made by ingest, such as the one that it was trained on.';
    ELSIF NOT has_column_privilege('vecstore._documents', 'codes', 'SELECT') THEN
        RAISE '% needs single uses, which reveal the text, and this role may not read that', purpose
            USING ERRCODE = '42501', HINT = 'Have the schema''s owner run `vecstore db grant ROLE --text`.';
    END IF;
    IF EXISTS (SELECT FROM vecstore._documents WHERE corpus_id = corpus.id AND codes IS NULL AND text IS NOT NULL) THEN
        RAISE '% needs token arrays, which an upgrade by script did not make for corpus "%"', purpose, corpus.name
            USING ERRCODE = 'VS006', HINT = 'Run `vecstore db upgrade`.';
    END IF;
END $$;

-- NULL if a term is neither in the vocabulary nor among a document's own.
CREATE OR REPLACE FUNCTION vecstore._needle(corpus vecstore._corpora, run text, own_terms text)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN count(code) = count(*) THEN string_agg(chr(code), '' ORDER BY place) END
    FROM (
        SELECT place, coalesce(
            vecstore._first_own_code() - 1 + array_position(string_to_array(own_terms, ' '), token),
            -- The sum keeps the planner from the index that starts with the corpus.
            (SELECT code FROM vecstore._seed_vectors WHERE term = token AND corpus_id + 0 = (corpus).id)) AS code
        FROM string_to_table(run, ' ') WITH ORDINALITY AS tokens(token, place) OFFSET 0
    ) AS coded
$$;

CREATE OR REPLACE FUNCTION vecstore._like_anywhere(plain text)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT '%' || regexp_replace(plain, '[%_\\]', '\\\&', 'g') || '%' $$;

-- The cells and deltas that some parts sum.
CREATE OR REPLACE FUNCTION vecstore._cells_in(corpus vecstore._corpora, parts bigint[])
RETURNS TABLE (id bigint, epoch text, facet text)
LANGUAGE sql STABLE AS $$
    SELECT id, epoch, facet FROM vecstore._parts WHERE id = ANY (parts) AND kind IN ('cell', 'delta')
    UNION ALL
    SELECT cell.id, cell.epoch, cell.facet
    FROM vecstore._parts AS part, vecstore._selected((corpus).id, coalesce(
        (SELECT selection FROM vecstore._saved_periods WHERE part_id = part.id),
        vecstore._of_keys(multirange(vecstore._key_range(part.sort_key, part.last_key, '[]')))), '{cell}') AS cell
    WHERE part.id = ANY (parts) AND part.kind NOT IN ('cell', 'delta') AND part.documents > 0
$$;

CREATE OR REPLACE FUNCTION vecstore._require_search(corpus vecstore._corpora, pattern text)
RETURNS void
LANGUAGE sql STABLE AS $$ SELECT vecstore._require_uses(corpus, format('finding "%s"', left(pattern, 200))) $$;

-- One of some `shares` of a search, which a LIMIT can cut short. The stored sums say which cells have the
-- terms, and only those are searched.
CREATE OR REPLACE FUNCTION vecstore._search(
    corpus vecstore._corpora, runs text[], parts bigint[], share integer, shares integer)
RETURNS SETOF vecstore._document_match
LANGUAGE sql STABLE AS $$
    WITH run AS MATERIALIZED (
        SELECT run, string_to_array(run, ' ') AS tokens, vecstore._needle(corpus, run, NULL) AS needle, (
            SELECT max(token) FROM string_to_table(run, ' ') AS token WHERE vecstore._needle(corpus, token, NULL) IS NULL
        ) AS own_term
        FROM unnest(runs) AS run
    ), cell AS (
        SELECT epoch, facet, array_agg(stored.term COLLATE "default") AS held
        FROM vecstore._cells_in(corpus, parts) AS part,
            LATERAL (
                SELECT term FROM vecstore._vectors
                WHERE part_id = part.id AND term = ANY (ARRAY(SELECT unnest(tokens) FROM run)) OFFSET 0
            ) AS stored
        WHERE abs(hashtext(epoch || facet) % shares) = share
        GROUP BY epoch, facet
    ), search AS MATERIALIZED (
        SELECT epoch, facet, wanted.* FROM cell, LATERAL (
            SELECT array_remove(array_agg(needle), NULL) AS needles,
                array_remove(array_agg(vecstore._like_anywhere(needle)), NULL) AS in_codes,
                array_agg(run) FILTER (WHERE needle IS NULL) AS own_runs,
                array_agg(own_term) FILTER (WHERE needle IS NULL) AS own_terms
            FROM run WHERE tokens <@ held HAVING count(*) > 0
        ) AS wanted
    )
    SELECT id COLLATE "default", digest, search.epoch, search.facet, fields, counted.uses::integer, found.needles
    FROM search, LATERAL (
        -- Joining the codes to nothing fetches them once for all the needles.
        SELECT id, digest, fields, codes || '' AS codes, search.needles || CASE WHEN search.own_runs IS NOT NULL THEN ARRAY(
            SELECT vecstore._needle(corpus, own.run, stored.own_terms)
            FROM unnest(search.own_runs, search.own_terms) AS own(run, term)
            WHERE strpos(stored.own_terms, own.term) > 0) END AS needles
        FROM vecstore._documents AS stored
        WHERE corpus_id = (corpus).id AND stored.epoch = search.epoch AND stored.facet = search.facet
          -- A quick look rules out most short documents. For a long one it would cost as much as counting.
          AND (octet_length(codes) > 2000 OR codes LIKE ANY (in_codes)
              OR string_to_array(stored.own_terms, ' ') && search.own_terms)
        OFFSET 0
    ) AS found, LATERAL (
        SELECT sum((octet_length(codes) - octet_length(replace(codes, needle, ''))) / octet_length(needle)) AS uses
        FROM unnest(found.needles) AS needle
    ) AS counted
    WHERE counted.uses > 0
$$;

-- The stated cost makes the planner give each call to a process of its own.
CREATE OR REPLACE FUNCTION vecstore._search_share(
    corpus vecstore._corpora, runs text[], parts bigint[], share integer, shares integer)
RETURNS SETOF vecstore._document_match
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000000 ROWS 5000 AS $$
BEGIN
    RETURN QUERY SELECT * FROM vecstore._search(corpus, runs, parts, share, shares);
END $$;

-- The documents of some parts that use a term or a pattern, with their number of uses, in no order.
CREATE OR REPLACE FUNCTION vecstore._matching_documents(corpus vecstore._corpora, pattern text, parts bigint[])
RETURNS SETOF vecstore._document_match
LANGUAGE plpgsql STABLE ROWS 5000 AS $$
DECLARE
    runs text[] := vecstore._matching_runs(corpus, pattern);
BEGIN
    PERFORM vecstore._require_search(corpus, pattern);
    IF (vecstore._size(parts)).tokens < 8000000 THEN
        RETURN QUERY SELECT * FROM vecstore._search_share(corpus, runs, parts, 0, 1);
    ELSE
        RETURN QUERY
        SELECT * FROM vecstore._search_share(corpus, runs, parts, 0, 3)
        UNION ALL SELECT * FROM vecstore._search_share(corpus, runs, parts, 1, 3)
        UNION ALL SELECT * FROM vecstore._search_share(corpus, runs, parts, 2, 3);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION vecstore._byte_range(low integer, high integer)
RETURNS bytea
LANGUAGE sql IMMUTABLE AS $$ SELECT decode(string_agg(to_hex(byte), ''), 'hex') FROM generate_series(low, high) AS byte $$;

-- `wanted` of a document's uses, always the same ones. `before` and `after` are the symbols within reach of
-- a window, nearest first, and `own` maps those of the document's own terms to a space and their spelling.
CREATE OR REPLACE FUNCTION vecstore._uses_in(
    corpus vecstore._corpora, match vecstore._document_match, wanted bigint, reach integer)
RETURNS TABLE ("position" integer, length integer, before text, after text, own jsonb)
LANGUAGE sql STABLE AS $$
    SELECT "position"::integer, length, before, after, CASE WHEN (before || after) ~ '[\U00020000-\U0010FFFF]' THEN (
        SELECT jsonb_object_agg(symbol, ' ' || own_terms[ascii(symbol) - vecstore._first_own_code() + 1])
        FROM string_to_table(before || after, NULL) AS symbol WHERE ascii(symbol) >= vecstore._first_own_code()) END
    FROM (
        -- Cutting text takes time in proportion to the place, so windows are cut from bytes. Gaps pad both ends.
        SELECT *, convert_to(concat(repeat(chr(1), 4 * reach), codes, chr(1), chr(1)), 'UTF8') AS bytes
        FROM (
            SELECT codes || '' AS codes, string_to_array(own_terms, ' ') AS own_terms
            FROM vecstore._documents WHERE id = (match).document AND corpus_id = (corpus).id OFFSET 0
        ) AS fetched OFFSET 0
    ) AS stored, (
        -- A few of a word's many uses come from one stretch of them, which spares going through the rest.
        SELECT stretches, abs(uuid_hash((match).digest) % stretches) AS stretch FROM (
            SELECT CASE WHEN cardinality((match).needles) = 1
                THEN greatest(floor((match).uses / wanted::float8 ^ 3), 1) ELSE 1 END::bigint AS stretches) AS counted
    ) AS chosen, LATERAL (
        SELECT hit.*, length(needle), octet_length(needle) AS size
        FROM unnest((match).needles) AS needle, LATERAL (
            SELECT sum(length(piece) + length(needle)) OVER so_far - length(needle) + 1 AS "position",
                (sum(octet_length(piece) + octet_length(needle)) OVER so_far)::integer AS ends
            FROM (SELECT string_to_array(codes, needle) AS pieces WHERE needle > '' OFFSET 0) AS cut, LATERAL (
                SELECT (stretch * (cardinality(pieces) - 1) / stretches)::integer AS skipped,
                    ((stretch + 1) * (cardinality(pieces) - 1) / stretches)::integer AS last
            ) AS bounds, LATERAL (
                SELECT unnest(array_to_string(pieces[:skipped + 1], needle) || pieces[skipped + 2:last]) AS piece
                WHERE last > skipped
            ) AS listed
            WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)
        ) AS hit
        ORDER BY hashint8extended("position", uuid_hash((match).digest)) LIMIT wanted
    ) AS hit, LATERAL (
        -- A symbol takes up to four bytes. One that a cut has split is dropped.
        SELECT left(split_part(reverse(convert_from(
                ltrim(substr(bytes, ends - size + 1, 4 * reach), vecstore._byte_range(128, 191)),
                'UTF8')), chr(1), 1), reach) AS before,
            left(split_part(convert_from(rtrim(rtrim(substr(bytes, 4 * reach + ends + 1, 4 * reach + 4),
                vecstore._byte_range(128, 191)), vecstore._byte_range(192, 247)), 'UTF8'), chr(1), 1), reach) AS after
        OFFSET 0
    ) AS around
$$;

-- `sample` uses of some documents, or all if it is NULL. Documents take turns, in the order of their digests,
-- so a draw is repeatable and spread out. A use's `weight` is the number of uses that it stands for.
CREATE OR REPLACE FUNCTION vecstore._draw(corpus vecstore._corpora, matches vecstore._document_match[], sample integer)
RETURNS SETOF vecstore._use
LANGUAGE plpgsql STABLE ROWS 5000 AS $$
DECLARE
    reach constant integer := greatest(corpus."window", corpus.topic_window, 5);
    total constant bigint := (SELECT sum(uses) FROM unnest(matches));
BEGIN
    RETURN QUERY
    WITH first AS MATERIALIZED (
        SELECT match, row_number() OVER (ORDER BY (match).digest, (match).document COLLATE "C") AS place
        FROM (
            SELECT * FROM (SELECT unnest(matches) AS match) AS listed
            ORDER BY (match).digest, (match).document COLLATE "C" LIMIT sample
        ) AS earliest
    ), quota AS (
        SELECT place, count(*) AS wanted FROM (
            SELECT place FROM first, generate_series(1, least((match).uses, sample - cardinality(matches) + 1)) AS turn
            WHERE sample < total AND sample > cardinality(matches) ORDER BY turn, place LIMIT sample
        ) AS turns GROUP BY place
    ), drawn AS MATERIALIZED (
        SELECT match, place, coalesce(wanted, CASE WHEN sample < total THEN 1 ELSE (match).uses END) AS wanted,
            total::float8 / sum((match).uses) OVER () AS scale
        FROM first LEFT JOIN quota USING (place) ORDER BY place
    )
    SELECT (match).document, (match).digest, (match).epoch, (match).facet, (match).fields, found."position", found.length,
        scale * (match).uses / wanted, before COLLATE "default", after COLLATE "default", own, NULL::vector
    FROM drawn, vecstore._uses_in(corpus, match, wanted, reach) AS found;
END $$;

-- The terms around a use, as symbols that mean the same in every document.
CREATE OR REPLACE FUNCTION vecstore._context(before text, after text, own jsonb)
RETURNS TABLE (shift integer, symbol text)
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN place <= earlier THEN -place ELSE place - earlier END, coalesce(own ->> symbol, symbol)
    FROM (
        SELECT earlier, string_to_table(before || after, NULL) AS symbol, generate_series(1, length(before || after)) AS place
        FROM (SELECT length(before) AS earlier OFFSET 0) AS counted
    ) AS symbols
$$;

-- The terms of some of a document's tokens, from the `first`. A gap is an empty term.
CREATE OR REPLACE FUNCTION vecstore._tokens(corpus vecstore._corpora, document text, first integer, length integer)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT coalesce(own[ascii(symbol) - vecstore._first_own_code() + 1], vecstore._symbol_term(corpus, symbol), '')
        FROM string_to_table(symbols, NULL) AS symbol)
    FROM (
        SELECT substr(codes, first, length) AS symbols, string_to_array(own_terms, ' ') AS own
        FROM vecstore._documents WHERE id = document AND corpus_id = (corpus).id OFFSET 0
    ) AS stored
$$;

-- Some uses in their documents' texts, each between two marks. A text is gone through once for all its uses.
CREATE OR REPLACE FUNCTION vecstore._use_passages(corpus vecstore._corpora, uses vecstore._use[], marks text[])
RETURNS TABLE (document text, "position" integer, passage text)
LANGUAGE sql STABLE AS $$
    SELECT document, positions[array_position(ordinals, ordinal)], passage
    FROM (
        SELECT document, terms, array_agg("position") AS positions, array_agg(CASE
            WHEN vecstore._hides_in_terms(corpus, terms[1])
            THEN vecstore._ordinal(corpus, vecstore._tokens(corpus, document, 1, "position" - 1), terms[1])
            ELSE (
                SELECT "position" - length(replace(left(codes, "position"), substr(codes, "position", 1), ''))
                FROM vecstore._documents WHERE id = document AND corpus_id = (corpus).id) END) AS ordinals
        FROM unnest(uses), vecstore._tokens(corpus, document, "position", length) AS terms
        GROUP BY document, terms
    ) AS wanted, vecstore._passages(corpus,
        (SELECT text FROM vecstore._documents WHERE id = document AND corpus_id = (corpus).id), terms, ordinals, marks)
$$;
