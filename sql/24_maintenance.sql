-- What retract and rebuild need from the database.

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
