-- Which fields, and which of their values, a corpus's documents have.

-- Those that its ingests named, and those of one document in each of its first cells.
CREATE OR REPLACE FUNCTION vecstore._field_names(corpus vecstore._corpora)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT jsonb_array_elements_text((corpus).columns -> 'field')
        UNION
        SELECT jsonb_object_keys(fields)
        FROM (SELECT epoch, facet FROM vecstore._cells WHERE corpus_id = (corpus).id LIMIT 500) AS cell, LATERAL (
            SELECT fields FROM vecstore._documents
            WHERE corpus_id = (corpus).id AND epoch = cell.epoch AND facet = cell.facet LIMIT 1
        ) AS first
        ORDER BY 1)
$$;

-- Those of some values that no document has in a field, or in any if `field` is NULL. Letter case does not matter.
-- The search ends when all are found.
CREATE OR REPLACE FUNCTION vecstore._unknown_values(corpus vecstore._corpora, field text, wanted text[])
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    cell record;
BEGIN
    FOR cell IN
        SELECT epoch, array_agg(facet) AS facets FROM vecstore._cells WHERE corpus_id = corpus.id
        GROUP BY epoch ORDER BY sum(documents)
    LOOP
        EXIT WHEN wanted = '{}';
        wanted := ARRAY(
            SELECT value FROM unnest(wanted) AS value WHERE (vecstore._fold_case(value) IN (
                SELECT vecstore._fold_case(held) FROM (
                    SELECT unnest(cell.facets) WHERE field = 'facet'
                    UNION SELECT cell.epoch WHERE field = 'epoch'
                    UNION SELECT stored.value FROM vecstore._documents, jsonb_each_text(fields) AS stored
                    WHERE coalesce(field, '') NOT IN ('facet', 'epoch') AND corpus_id = corpus.id AND epoch = cell.epoch
                      AND key = coalesce(field, key)
                ) AS present(held))) IS NOT TRUE);
    END LOOP;
    RETURN wanted;
END $$;
