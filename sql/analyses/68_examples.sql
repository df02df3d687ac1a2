-- Passages behind a result. The vectors say which epochs and facets use a term, so only those are searched.

CREATE OR REPLACE FUNCTION vecstore.examples(
    word text, period text DEFAULT 'all', topn integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', marks text[] DEFAULT '{**,**}')
RETURNS TABLE (document text, date timestamptz, passage text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    wanted text;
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
    clue := vecstore._clue(wanted);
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
              AND CASE WHEN strpos(vecstore._skeleton(vecstore._without_markup(text)) || vecstore._skeleton(text), clue) > 0
                  THEN EXISTS (SELECT FROM vecstore._passages(chosen, text, ARRAY[wanted], '{1}', marks)) END
            LIMIT least(cell.uses, topn - cell.cells + 1 + greatest(cell.cells - topn, 0))
        ) AS hit
        ORDER BY turn, cell.sort_key LIMIT topn
    ), passages AS (
        -- A document gives a second passage only when there are too few documents.
        SELECT found.id, found.date, found.sort_key, found.turn, nth, passage
        FROM found, vecstore._passages(chosen, found.body, ARRAY[wanted], ARRAY(
            SELECT generate_series(1, least(topn - (SELECT count(*) FROM found) + 1, length(found.body))::integer)), marks)
            AS uses(nth, passage)
    )
    SELECT id COLLATE "default", date, passage
    FROM (SELECT * FROM passages ORDER BY nth, turn, sort_key, id LIMIT topn) AS kept
    ORDER BY sort_key, date, id, nth;
END $$;
COMMENT ON FUNCTION vecstore.examples IS
'Passages that use a term, spread over the period and its documents, with the term between the two `marks`. Needs the right to read text.';
