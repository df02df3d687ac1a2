-- The names that users give to periods and to groups of facets.

CREATE OR REPLACE FUNCTION vecstore._saved_period(
    corpus vecstore._corpora, name text, OUT period text, OUT selection vecstore._selection)
LANGUAGE sql STABLE AS $$
    SELECT saved.period, saved.selection FROM vecstore._saved_periods AS saved
    WHERE saved.corpus_id = (corpus).id AND saved.name = _saved_period.name
$$;

-- Returns whether there was one. The caller holds the total's lock.
CREATE OR REPLACE FUNCTION vecstore._delete_saved_period(corpus vecstore._corpora, name text)
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM vecstore._delete_parts(ARRAY[saved.part_id]) FROM vecstore._saved_periods AS saved
    WHERE saved.corpus_id = corpus.id AND saved.name = _delete_saved_period.name;
    RETURN FOUND;
END $$;

-- The caller holds the total's lock.
CREATE OR REPLACE FUNCTION vecstore._store_saved_period(
    corpus vecstore._corpora, name text, period text, selection vecstore._selection)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    part bigint;
BEGIN
    PERFORM vecstore._delete_saved_period(corpus, name);
    INSERT INTO vecstore._parts (corpus_id, kind) VALUES (corpus.id, 'saved') RETURNING id INTO part;
    INSERT INTO vecstore._saved_periods (corpus_id, name, period, selection, part_id)
    VALUES (corpus.id, name, period, selection, part);
    PERFORM vecstore._add_parts(part, ARRAY(SELECT id FROM vecstore._cover(corpus, selection)));
END $$;

-- Without `facets`, it deletes the group. Returns whether there was one before.
CREATE OR REPLACE FUNCTION vecstore._store_group(corpus vecstore._corpora, name text, facets text[])
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    existed boolean;
BEGIN
    DELETE FROM vecstore._groups AS stored WHERE stored.corpus_id = corpus.id AND stored.name = _store_group.name;
    existed := FOUND;
    INSERT INTO vecstore._groups SELECT corpus.id, name, facets WHERE facets IS NOT NULL
    ON CONFLICT ON CONSTRAINT _groups_pkey DO UPDATE SET facets = excluded.facets;
    RETURN existed;
END $$;

-- The labels and facets, of those given, that would give a second meaning to a name. Those that the corpus
-- has already are let through.
CREATE OR REPLACE FUNCTION vecstore._taken_names(corpus_id integer, labels text[], facets text[])
RETURNS TABLE (of_facet boolean, name text)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT false, label FROM unnest(labels) AS label
    WHERE CASE WHEN lower(label) = 'all' OR vecstore._fold_case(label) IN (
            SELECT vecstore._fold_case(name) FROM vecstore._saved_periods AS saved
            WHERE saved.corpus_id = _taken_names.corpus_id)
        THEN NOT EXISTS (
            SELECT FROM vecstore._cells AS cell
            WHERE cell.corpus_id = _taken_names.corpus_id AND cell.sort_key = vecstore._label_key(label)) END
    UNION ALL
    SELECT true, facet FROM unnest(facets) AS facet
    WHERE vecstore._fold_case(facet) IN (
        SELECT vecstore._fold_case(name) FROM vecstore._groups AS stored WHERE stored.corpus_id = _taken_names.corpus_id)
$$;
