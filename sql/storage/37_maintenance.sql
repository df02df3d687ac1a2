-- What rebuild, drop, verify and an upgrade need from the database.

-- Empties a corpus of its sums and documents. Tombstones stay, and so do saved periods, which fill again.
CREATE OR REPLACE FUNCTION vecstore._clear(corpus_id integer)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    parts bigint[] := ARRAY(SELECT part.id FROM vecstore._parts AS part WHERE part.corpus_id = _clear.corpus_id);
BEGIN
    DELETE FROM vecstore._vectors WHERE part_id = ANY (parts);
    DELETE FROM vecstore._parts WHERE id = ANY (parts) AND kind NOT IN ('total', 'saved');
    UPDATE vecstore._parts SET (documents, tokens, weight, vector_sum, epoch, starts, sort_key, last_key)
        = (0, 0, NULL, NULL, NULL, NULL, NULL, NULL)
    WHERE id = ANY (parts);
    DELETE FROM vecstore._documents AS document WHERE document.corpus_id = _clear.corpus_id AND epoch IS NOT NULL;
END $$;

-- Moves the documents and sums of a stand-in to the corpus that it replaces, which has been cleared.
CREATE OR REPLACE FUNCTION vecstore._take_over(corpus_id integer, stand_in integer)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET work_mem FROM CURRENT AS $$
BEGIN
    PERFORM vecstore._use_maintenance_memory();
    DELETE FROM vecstore._parts AS part WHERE part.corpus_id = _take_over.corpus_id AND kind = 'total';
    UPDATE vecstore._parts AS part SET corpus_id = _take_over.corpus_id WHERE part.corpus_id = stand_in;
    UPDATE vecstore._documents AS document SET corpus_id = _take_over.corpus_id
    WHERE document.corpus_id = stand_in AND epoch IS NOT NULL;
    PERFORM vecstore._add_parts(saved.part_id, ARRAY(SELECT id FROM vecstore._cover(corpus, saved.selection)))
    FROM vecstore._corpora AS corpus JOIN vecstore._saved_periods AS saved ON saved.corpus_id = corpus.id
    WHERE corpus.id = _take_over.corpus_id;
END $$;

-- After a change of epoch: a saved period that now cuts one is an error.
CREATE OR REPLACE FUNCTION vecstore._reread_saved_periods(corpus_id integer)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE vecstore._saved_periods AS saved
    SET selection.keys = ((vecstore._parse_epochs(
        known, saved.name || ' = ' || saved.period, split_part(saved.period, '@', 1))).selection).keys
    FROM vecstore._corpora AS known WHERE known.id = saved.corpus_id AND known.id = _reread_saved_periods.corpus_id;
END $$;

CREATE OR REPLACE FUNCTION vecstore._set_token_arrays(corpus_id integer, ids text[], codes text[], own_terms text[])
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_hashjoin = off SET enable_material = off AS $$
BEGIN
    UPDATE vecstore._documents AS document SET (codes, own_terms) = (given.codes, nullif(given.own_terms, ''))
    FROM unnest(ids, _set_token_arrays.codes, _set_token_arrays.own_terms) AS given(id, codes, own_terms)
    WHERE document.id = given.id AND document.corpus_id = _set_token_arrays.corpus_id;
END $$;

-- Makes whichever rollups a corpus lacks.
CREATE OR REPLACE FUNCTION vecstore._complete_rollups(corpus_name text)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET work_mem FROM CURRENT AS $$
DECLARE
    corpus vecstore._corpora := vecstore._corpus(corpus_name);
BEGIN
    PERFORM vecstore._lock_total(corpus);
    PERFORM vecstore._use_maintenance_memory();
    PERFORM vecstore._make_rollups(corpus, ARRAY(
        SELECT id FROM vecstore._cells WHERE corpus_id = corpus.id AND kind = 'cell'));
END $$;

-- Every part of a corpus, named for users, and the cells that it should sum if it is no cell or delta itself.
-- `reaches_all` says whether its range of keys holds those cells, and for a rollup no others.
CREATE OR REPLACE FUNCTION vecstore._listed_parts(corpus_name text)
RETURNS TABLE (id bigint, place text, size bigint[], members bigint[], reaches_all boolean)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    corpus vecstore._corpora := vecstore._corpus(corpus_name);
BEGIN
    RETURN QUERY
    SELECT part.id, CASE part.kind
            WHEN 'total' THEN 'total space'
            WHEN 'saved' THEN 'saved period ' || saved.name
            WHEN 'rollup' THEN format('rollup of the %s of %s', part.unit, part.epoch)
            ELSE part.epoch || coalesce('@' || nullif(part.facet, ''), '')
        END COLLATE "default",
        ARRAY[part.documents, part.tokens, part.weight] || part.vector_sum, summed.members,
        part.kind = 'saved' OR (summed.first_key < part.sort_key OR summed.last_key > part.last_key
            OR NOT span.keys @> part.last_key) IS NOT TRUE
    FROM vecstore._parts AS part
    LEFT JOIN vecstore._saved_periods AS saved ON saved.part_id = part.id
    LEFT JOIN LATERAL vecstore._rollup_spans(corpus.epoch, part.starts, part.sort_key) AS span ON span.unit = part.unit
    LEFT JOIN LATERAL (
        SELECT array_agg(id) AS members, min(sort_key COLLATE "C") AS first_key, max(sort_key COLLATE "C") AS last_key
        FROM vecstore._selected(corpus.id, coalesce(saved.selection, vecstore._of_keys(CASE part.kind
            WHEN 'total' THEN vecstore._all_keys() WHEN 'rollup' THEN multirange(span.keys) END)), '{cell}')
    ) AS summed ON true
    WHERE part.corpus_id = corpus.id AND part.kind <> 'presum';
END $$;

-- A part's rows in binary, many to a chunk. A residue comes as a row of its own, and a wrong flag spoils
-- the count.
CREATE OR REPLACE FUNCTION vecstore._part_in_chunks(part bigint)
RETURNS TABLE (terms text, sums bytea, vectors bytea)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN QUERY
    SELECT string_agg(term, ' ') COLLATE "default", string_agg(numbers, ''), string_agg(vector_send(addend), '')
    FROM (
        SELECT term, addend, (row_number() OVER ()) / 5000 AS chunk, numbers
        FROM vecstore._rows, LATERAL (VALUES
            (stored, int8send(count * (counted AND common = (count >= vecstore._common_count()))::integer)
                || int8send(weight) || int8send(weight_squares) || int8send(squares)),
            (residue, decode(repeat('00', 32), 'hex'))) AS addends(addend, numbers)
        WHERE part_id = part AND addend IS NOT NULL
    ) AS numbered
    GROUP BY chunk;
END $$;
