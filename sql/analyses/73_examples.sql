-- The passages behind a result.

CREATE OR REPLACE FUNCTION vecstore.examples(
    word text, period text DEFAULT 'all', topn integer DEFAULT 5,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', marks text[] DEFAULT '{**,**}',
    against text DEFAULT NULL, sense integer DEFAULT NULL, k integer DEFAULT NULL, within text DEFAULT NULL)
RETURNS TABLE (document text, date timestamptz, passage text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    matches vecstore._document_match[] := vecstore._word_documents(chosen, word, period, missing, 'examples');
    wanted constant integer := sense;
    uses vecstore._use[];
    centres vector[];
    typical vector;
    unlike vector;
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, 1);
    IF wanted IS NULL AND (k IS NOT NULL OR within IS NOT NULL) THEN
        RAISE 'k and within say which senses are meant, so they need a sense' USING ERRCODE = 'VS005',
            HINT = 'Pass sense => N, or leave them out.';
    ELSIF matches = '{}' THEN
        RETURN;
    END IF;
    uses := ARRAY(SELECT use FROM vecstore._drawn_vectors(
        chosen, matches,
        CASE WHEN topn < 1000000 THEN 3 * topn + CASE WHEN wanted IS NULL THEN 500 ELSE 1500 END END) AS use);
    IF wanted IS NOT NULL THEN
        centres := vecstore._sense_vectors(chosen, vecstore._sense_sample(chosen, CASE
            WHEN within <> period THEN vecstore._word_documents(chosen, word, within, 'error', 'examples')
            ELSE matches END), k);
        IF wanted NOT BETWEEN 1 AND cardinality(centres) THEN
            RAISE 'there is no sense %: "%" has %', wanted, word, cardinality(centres)
                USING ERRCODE = 'VS005', HINT = 'See senses(), and pass the same k.';
        END IF;
        uses := ARRAY(
            SELECT use FROM (SELECT unnest(uses) AS use) AS listed, vecstore._closest_centre((use).vector, centres) AS closest
            WHERE closest.sense = wanted);
    END IF;
    typical := coalesce(centres[wanted], (SELECT sum(l2_normalize(vector)) FROM unnest(uses)));
    IF against IS NOT NULL THEN
        unlike := (SELECT sum(l2_normalize(vector))
            FROM vecstore._drawn_vectors(chosen, vecstore._word_documents(chosen, word, against, missing, 'examples'), 500));
    END IF;
    RETURN QUERY
    WITH scored AS (
        SELECT DISTINCT ON ((use).before COLLATE "C", (use).after COLLATE "C", (use).own)
            use, (use).document, (use)."position",
            vecstore._cosine((use).vector, typical) - coalesce(vecstore._cosine((use).vector, unlike), 0) AS score
        FROM (SELECT unnest(uses) AS use) AS listed
        ORDER BY (use).before COLLATE "C", (use).after COLLATE "C", (use).own, (use).document COLLATE "C", (use)."position"
    ), best AS MATERIALIZED (
        -- A second passage of one document, or of one wording, waits for all the first ones.
        SELECT *, greatest(
            row_number() OVER (PARTITION BY document ORDER BY score DESC, "position"),
            row_number() OVER (PARTITION BY left((use).before, 2) COLLATE "C", left((use).after, 2) COLLATE "C"
                ORDER BY score DESC, document COLLATE "C", "position")) AS turn
        FROM scored ORDER BY turn, score DESC NULLS LAST, document COLLATE "C", "position" LIMIT topn
    )
    SELECT document, vecstore._document_date(chosen, document), passage
    FROM best JOIN vecstore._use_passages(chosen, ARRAY(SELECT use FROM best), marks) USING (document, "position")
    ORDER BY turn, score DESC NULLS LAST, document COLLATE "C", "position";
END $$;
COMMENT ON FUNCTION vecstore.examples IS
'Passages that use a word, the most typical of the period first, with no copies and with the word between the two `marks`. With `against`, they are also unlike its uses in that period. With `sense`, they are of that one of `senses(word, within, k)`, where `within` defaults to the period. Needs the right to read text.';
