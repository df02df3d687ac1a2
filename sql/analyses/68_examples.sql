-- Passages behind a result. The vectors say which epochs and facets use a term, so only those are searched.

-- Matches a term as the tokenizer would find it, in NFC text. Group 1 is the term as written.
CREATE OR REPLACE FUNCTION vecstore._term_pattern(corpus vecstore._corpora, term text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    letter constant text := format('[^%s]', vecstore._separators());
    apostrophe constant text := '[''\u2019\u02bc]';
    joiner constant text := '[-''\u2010\u2011\u2019\u02bc\u00ad\u200c\u200d]';
    body text;
BEGIN
    IF corpus.tokenizer = 'whitespace' THEN
        body := vecstore._regex_literal(term);
        RETURN format('(?:^|\s)(%s)(?!\S)', CASE WHEN corpus.phrases THEN replace(body, '_', '(?:_|\s+)') ELSE body END);
    END IF;
    SELECT string_agg(CASE symbol
        WHEN '''' THEN apostrophe
        WHEN '-' THEN '[-\u2010\u2011]'
        WHEN '_' THEN format('(?:%ss)?[%s0-9]+', apostrophe, vecstore._separators())
        WHEN 'i' THEN '[iI\u0130]'
        WHEN U&'\0307' THEN '\u0307?'
        ELSE format('(?:%s|%s)', symbol, upper(symbol COLLATE "und-x-icu"))
    END, '\u00ad?' ORDER BY place) INTO body
    FROM string_to_table(term, NULL) WITH ORDINALITY AS symbols(symbol, place);
    RETURN format('(?<!%1$s%2$s?)(%3$s)(?!%1$s)(?!%2$s%1$s(?<!%4$s[sS]))(?!%4$s[sS]%2$s?%1$s)',
        letter, joiner, body, apostrophe);
END $$;

-- A use, marked, with the whole words around it on one line.
CREATE OR REPLACE FUNCTION vecstore._passage(leading_text text, written text, trailing_text text, marks text[])
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT btrim(regexp_replace(concat(
        CASE WHEN length(leading_text) > 100
            THEN '...' || regexp_replace(right(leading_text, 100), '^\S*\s', '') ELSE leading_text END,
        marks[1], written, marks[2],
        CASE WHEN length(trailing_text) > 100
            THEN regexp_replace(left(trailing_text, 100), '\s\S*$', '') || '...' ELSE trailing_text END
    ), '\s+', ' ', 'g'))
$$;

-- The passages of a text's first `wanted` uses. The pattern's time grows with the square of a text's
-- length, so it runs on short pieces, and only on those whose lower case holds the `clue`.
CREATE OR REPLACE FUNCTION vecstore._passages(body text, clue text, pattern text, wanted bigint, marks text[])
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    bytes constant bytea := convert_to(body, 'UTF8');
    done integer := 0;
    ends integer;
    previous text := '';
    piece text COLLATE "und-x-icu" := '';
    following text;
    first integer;
    written text;
    passages text[] := '{}';
BEGIN
    LOOP
        -- A piece ends after a space or, failing that, between two characters.
        ends := least(done + 1000 + position(' '::bytea IN substr(bytes, done + 1001, 3000)), length(bytes));
        WHILE ends < length(bytes) AND get_byte(bytes, ends) & 192 = 128 LOOP
            ends := ends + 1;
        END LOOP;
        following := normalize(convert_from(substr(bytes, done + 1, ends - done), 'UTF8'), NFC);
        done := ends;
        IF strpos(lower(replace(piece, U&'\00AD', '')), clue) > 0 THEN
            FOR nth IN 1..length(piece) LOOP
                first := regexp_instr(piece, pattern, 1, nth, 0, '', 1);
                EXIT WHEN first = 0;
                written := regexp_substr(piece, pattern, 1, nth, '', 1);
                passages := passages || vecstore._passage(
                    previous || left(piece, first - 1), written, substr(piece, first + length(written)) || following, marks);
                IF cardinality(passages) >= wanted THEN
                    RETURN passages;
                END IF;
            END LOOP;
        END IF;
        EXIT WHEN following = '';
        previous := piece;
        piece := following;
    END LOOP;
    RETURN passages;
END $$;

CREATE OR REPLACE FUNCTION vecstore.examples(
    word text, period text DEFAULT 'all', topn integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', marks text[] DEFAULT '{**,**}')
RETURNS TABLE (document text, date timestamptz, passage text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    wanted text;
    pattern text;
    clue text;
    ascii_clue text;
BEGIN
    IF chosen.kind = 'word2vec' THEN
        RAISE 'corpus "%" holds word2vec vectors and no documents', chosen.name
            USING ERRCODE = 'VS004', HINT = 'Ask the corpus that it was trained on.';
    END IF;
    PERFORM vecstore._check_arguments(missing, topn, 1);
    wanted := (vecstore._present_terms(chosen, ARRAY[word], period, vecstore._period_parts(chosen, period), missing))[1];
    IF wanted IS NULL OR topn = 0 THEN
        RETURN;
    END IF;
    topn := coalesce(topn, 2147483647);
    pattern := vecstore._term_pattern(chosen, wanted);
    clue := (
        SELECT lower(run COLLATE "und-x-icu") FROM regexp_split_to_table(wanted, '[-''_]') AS run
        ORDER BY length(run) DESC LIMIT 1);
    -- A plain search for the longest ASCII stretch rules most documents out whole.
    ascii_clue := coalesce((
        SELECT lower(run[1]) FROM regexp_matches(wanted COLLATE "C", '[a-zA-Z0-9]+(?!\u0307)', 'g') AS run
        ORDER BY length(run[1]) DESC LIMIT 1), '');
    RETURN QUERY
    WITH cells AS (
        SELECT part.epoch, part.facet, part.sort_key, sums.count AS uses, count(*) OVER () AS cells,
            ntile(topn) OVER (ORDER BY part.sort_key, part.facet) AS stretch
        FROM vecstore._period_cells(chosen, period) AS part, vecstore._term_sums(chosen, part.parts, ARRAY[wanted]) AS sums
    ), found AS MATERIALIZED (
        -- The busiest cell of each stretch of time, and its documents in turn with the others'.
        SELECT hit.*, cell.sort_key, row_number() OVER (PARTITION BY cell.stretch ORDER BY hit.id) AS turn
        FROM (SELECT DISTINCT ON (stretch) * FROM cells ORDER BY stretch, uses DESC, sort_key, facet) AS cell,
        LATERAL (
            SELECT id, date, text AS body FROM vecstore.documents AS stored
            WHERE stored.corpus = chosen.name AND stored.epoch = cell.epoch AND stored.facet = cell.facet
              AND CASE WHEN strpos(lower(replace(text, U&'\00AD', '') COLLATE "C"), ascii_clue) > 0
                  THEN vecstore._passages(text, clue, pattern, 1, marks) <> '{}' END
            LIMIT least(cell.uses, topn - cell.cells + 1 + greatest(cell.cells - topn, 0))
        ) AS hit
        ORDER BY turn, cell.sort_key LIMIT topn
    ), passages AS (
        -- A document gives a second passage only when there are too few documents.
        SELECT found.id, found.date, found.sort_key, found.turn, nth, passage
        FROM found, unnest(vecstore._passages(found.body, clue, pattern, topn - (SELECT count(*) FROM found) + 1, marks))
            WITH ORDINALITY AS uses(passage, nth)
    )
    SELECT id COLLATE "default", date, passage
    FROM (SELECT * FROM passages ORDER BY nth, turn, sort_key, id LIMIT topn) AS kept
    ORDER BY sort_key, date, id, nth;
END $$;
COMMENT ON FUNCTION vecstore.examples IS
'Passages that use a term, spread over the period and its documents, with the term between the two `marks`. Needs the right to read text.';
