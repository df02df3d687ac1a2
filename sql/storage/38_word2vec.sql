-- What train and import need from the database.

-- The epochs of a corpus trained from `source`, each with the source's epochs that it covers.
-- A step of several units is no size of epoch, so those epochs are labels, such as 1990..1994.
CREATE OR REPLACE FUNCTION vecstore._training_epochs(source text, step text)
RETURNS TABLE (unit text, name text, starts timestamp, documents bigint, tokens bigint, members text[])
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(source);
    size record := vecstore._parse_step(chosen, step);
    new_unit text := CASE WHEN size.multiple > 1 THEN 'label' ELSE coalesce(size.unit, chosen.epoch) END;
BEGIN
    RETURN QUERY
    SELECT new_unit, name COLLATE "default", CASE WHEN new_unit <> 'label' THEN lower(vecstore._span(name, new_unit)) END,
        sum(documents)::bigint, sum(tokens)::bigint, array_agg(epoch) COLLATE "default"
    FROM (
        SELECT epoch, sort_key, documents, tokens, CASE WHEN size.unit IS NULL THEN epoch
            ELSE vecstore._step_name(chosen.epoch, starts, size.unit, size.multiple, size.months) END AS name
        FROM vecstore.epochs WHERE corpus = chosen.name
    ) AS named
    GROUP BY name ORDER BY min(sort_key);
END $$;

-- Makes each delta a cell, lists their terms in the total, and records the settings that only the vectors tell.
CREATE OR REPLACE FUNCTION vecstore._finish_word2vec(corpus_id integer)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    cells bigint[] := ARRAY(SELECT id FROM vecstore._cells AS cell WHERE cell.corpus_id = _finish_word2vec.corpus_id);
    total bigint;
BEGIN
    UPDATE vecstore._parts SET kind = 'cell' WHERE id = ANY (cells);
    UPDATE vecstore._parts AS part
    SET (documents, tokens) = (SELECT sum(documents), sum(tokens) FROM vecstore._parts WHERE id = ANY (cells))
    WHERE part.corpus_id = _finish_word2vec.corpus_id AND kind = 'total' RETURNING id INTO total;

    INSERT INTO vecstore._vectors (part_id, term, count, counted, common)
    SELECT total, term, sum(count), bool_or(counted), coalesce(sum(count) >= vecstore._common_count(), true)
    FROM vecstore._vectors WHERE part_id = ANY (cells) GROUP BY term;

    UPDATE vecstore._corpora SET
        dim = (SELECT vector_dims(wide) FROM vecstore._vectors WHERE part_id = cells[1] LIMIT 1),
        phrases = phrases OR EXISTS (SELECT FROM vecstore._vectors WHERE part_id = total AND term LIKE '%_\__%')
    WHERE id = corpus_id;
END $$;
