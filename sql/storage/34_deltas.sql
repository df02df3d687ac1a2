-- A writer stores its sums as new parts, called deltas, so writers never wait for each other.
-- Readers count deltas from the moment they commit.

-- One delta for each element of the arrays, in their order. An epoch is given by its start or by its name.
CREATE OR REPLACE FUNCTION vecstore._open_deltas(
    corpus_id integer, starts timestamp[], epochs text[], facets text[], documents bigint[], tokens bigint[])
RETURNS TABLE (id bigint, epoch text)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    epoch_unit text := (SELECT known.epoch FROM vecstore._corpora AS known WHERE known.id = _open_deltas.corpus_id);
BEGIN
    RETURN QUERY
    WITH opened AS (
        INSERT INTO vecstore._parts (corpus_id, kind, epoch, facet, starts, sort_key, last_key, documents, tokens)
        SELECT _open_deltas.corpus_id, 'delta', coalesce(cell.epoch, vecstore._epoch_name(epoch_unit, cell.starts)),
            cell.facet, dated.starts, keyed.sort_key, keyed.sort_key, cell.documents, cell.tokens
        FROM unnest(_open_deltas.starts, epochs, facets, _open_deltas.documents, _open_deltas.tokens)
            WITH ORDINALITY AS cell(starts, epoch, facet, documents, tokens, place),
        LATERAL (
            SELECT CASE WHEN epoch_unit <> 'label'
                THEN coalesce(cell.starts, lower(vecstore._span(cell.epoch, epoch_unit))) END AS starts
            OFFSET 0
        ) AS dated,
        LATERAL (
            SELECT coalesce(vecstore._date_key(dated.starts), vecstore._label_key(cell.epoch)) AS sort_key OFFSET 0
        ) AS keyed
        ORDER BY cell.place
        RETURNING id, epoch
    )
    SELECT id, epoch COLLATE "default" FROM opened ORDER BY id;
END $$;

-- Records what the rows of each delta add up to: an array, as text, of its weight and then its vector.
CREATE OR REPLACE FUNCTION vecstore._close_deltas(deltas bigint[], totals text[])
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    delta bigint;
    total bigint[];
BEGIN
    FOR delta, total IN SELECT id, written::bigint[] FROM unnest(deltas, totals) AS listed(id, written) LOOP
        UPDATE vecstore._parts SET (weight, vector_sum) = (total[1], total[2:]) WHERE id = delta;
    END LOOP;
END $$;
