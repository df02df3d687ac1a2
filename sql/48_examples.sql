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

-- The `nth` use in a text, marked, with the whole words around it on one line.
CREATE OR REPLACE FUNCTION vecstore._passage(body text, pattern text, nth integer, marks text[])
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    reach constant integer := 100;
    first integer := regexp_instr(body COLLATE "und-x-icu", pattern, 1, nth, 0, '', 1);
    written text;
    leading_text text;
    trailing_text text;
BEGIN
    IF first = 0 THEN
        RETURN NULL;
    END IF;
    written := regexp_substr(substr(body, first, 3000) COLLATE "und-x-icu", pattern, 1, 1, '', 1);
    leading_text := substr(body, first - reach, reach);
    trailing_text := substr(body, first + length(written), reach);
    IF first > reach + 1 THEN
        leading_text := '...' || regexp_replace(leading_text, '^\S*\s', '');
    END IF;
    IF length(trailing_text) = reach THEN
        trailing_text := regexp_replace(trailing_text, '\s\S*$', '') || '...';
    END IF;
    RETURN btrim(regexp_replace(concat(leading_text, marks[1], written, marks[2], trailing_text), '\s+', ' ', 'g'));
END $$;

CREATE OR REPLACE FUNCTION vecstore.examples(
    word text, period text DEFAULT 'all', topn integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', marks text[] DEFAULT '{**,**}')
RETURNS TABLE (document text, date timestamptz, passage text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    selection jsonb := (vecstore._parse_period(chosen, period)).selection;
    wanted text;
    pattern text;
    clue text;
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
    -- A plain search for the longest ASCII stretch rules most documents out before the pattern runs.
    clue := coalesce((
        SELECT lower(run[1]) FROM regexp_matches(wanted COLLATE "C", '[a-zA-Z0-9]+(?!\u0307)', 'g') AS run
        ORDER BY length(run[1]) DESC LIMIT 1), '');
    RETURN QUERY
    WITH cells AS (
        SELECT part.epoch, part.facet, part.sort_key, sum(stored.count) AS uses, count(*) OVER () AS cells,
            ntile(topn) OVER (ORDER BY part.sort_key, part.facet) AS stretch
        FROM vecstore._selected(chosen.id, selection, '{cell,increment}') AS part,
        LATERAL (SELECT count FROM vecstore._vectors WHERE part_id = part.id AND term = wanted OFFSET 0) AS stored
        GROUP BY part.sort_key, part.epoch, part.facet HAVING sum(stored.count) > 0
    ), found AS MATERIALIZED (
        -- The busiest cell of each stretch of time, and its documents in turn with the others'.
        SELECT hit.*, cell.sort_key, row_number() OVER (PARTITION BY cell.stretch ORDER BY hit.id) AS turn
        FROM (SELECT DISTINCT ON (stretch) * FROM cells ORDER BY stretch, uses DESC, sort_key, facet) AS cell,
        LATERAL (
            SELECT id, date, normalize(text, NFC) AS body FROM vecstore.documents AS stored
            WHERE stored.corpus = chosen.name AND stored.epoch = cell.epoch AND stored.facet = cell.facet
              AND CASE WHEN strpos(lower(replace(text, U&'\00AD', '') COLLATE "C"), clue) > 0
                  THEN normalize(text, NFC) COLLATE "und-x-icu" ~ pattern END
            LIMIT least(cell.uses, topn - cell.cells + 1 + greatest(cell.cells - topn, 0))
        ) AS hit
        ORDER BY turn, cell.sort_key LIMIT topn
    ), passages AS (
        -- A document gives a second passage only when there are too few documents.
        SELECT found.id, found.date, found.sort_key, found.turn, nth,
            vecstore._passage(found.body, pattern, nth, marks) AS passage
        FROM found, generate_series(1, least(topn - (SELECT count(*) FROM found) + 1, 100)::integer) AS nth
        OFFSET 0
    )
    SELECT id COLLATE "default", date, passage
    FROM (SELECT * FROM passages WHERE passage IS NOT NULL ORDER BY nth, turn, sort_key, id LIMIT topn) AS kept
    ORDER BY sort_key, date, id, nth;
END $$;
COMMENT ON FUNCTION vecstore.examples IS
'Passages that use a term, spread over the period and its documents, with the term between the two `marks`. Needs the right to read text.';
