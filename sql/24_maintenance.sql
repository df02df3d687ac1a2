-- What retract, rebuild and verify need from the database.

-- Empties a corpus's sums for a rebuild. Saved periods stay, and fill again as increments are folded.
CREATE OR REPLACE FUNCTION vecstore._clear_sums(corpus_id integer)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    parts bigint[] := ARRAY(SELECT part.id FROM vecstore._parts AS part WHERE part.corpus_id = _clear_sums.corpus_id);
BEGIN
    DELETE FROM vecstore._vectors WHERE part_id = ANY (parts || vecstore._negated(parts));
    DELETE FROM vecstore._parts WHERE id = ANY (parts) AND role NOT IN ('total', 'saved');
    UPDATE vecstore._parts SET documents = 0, tokens = 0 WHERE id = ANY (parts);
END $$;

-- After a change of epoch: a saved period that now cuts one is an error.
CREATE OR REPLACE FUNCTION vecstore._reread_saved_periods(corpus text)
RETURNS void
LANGUAGE sql SET search_path FROM CURRENT AS $$
    UPDATE vecstore._saved_periods AS saved
    SET selection = saved.selection
        || vecstore._parse_ranges(known, saved.name || ' = ' || saved.period, split_part(saved.period, '@', 1))
    FROM vecstore._corpora AS known WHERE known.id = saved.corpus_id AND known.name = corpus
$$;

-- The epochs and facets of a period, for a retraction.
CREATE OR REPLACE FUNCTION vecstore._period_cells(corpus text, period text)
RETURNS TABLE (epoch text, facet text)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    selection jsonb := (vecstore._parse_period(chosen, period)).selection;
BEGIN
    PERFORM vecstore._period_parts(chosen, period);
    RETURN QUERY
    SELECT part.epoch, part.facet FROM vecstore._selected(chosen.id, selection, '{cell,increment}') AS part
    GROUP BY part.sort_key, part.epoch, part.facet ORDER BY part.sort_key, part.facet;
END $$;

-- A part's rows in binary, many to a chunk, for verify. A residue comes as a row of its own, and a
-- wrong `common` flag spoils the count.
CREATE OR REPLACE FUNCTION vecstore._part_in_chunks(part bigint)
RETURNS TABLE (terms text, sums bytea, vectors bytea)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN QUERY
    SELECT string_agg(term, ' ') COLLATE "default", string_agg(numbers, ''), string_agg(vector_send(addend), '')
    FROM (
        SELECT term, addend, (row_number() OVER ()) / 5000 AS chunk, numbers
        FROM vecstore._rows, LATERAL (VALUES
            (vector, int8send(count * CASE WHEN common = (count >= 5 AND term <> '') THEN 1 ELSE 0 END)
                || int8send(weight) || int8send(weight_squares) || int8send(squares)),
            (residue, decode(repeat('00', 32), 'hex'))) AS addends(addend, numbers)
        WHERE part_id = part AND addend IS NOT NULL
    ) AS numbered
    GROUP BY chunk;
END $$;
