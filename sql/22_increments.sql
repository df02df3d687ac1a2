-- A writer stores its sums as new parts, called increments, so writers never wait for each other.
-- Readers count increments from the moment they commit. Folding moves them into their cells
-- (one for each epoch and facet) and into the summaries, and changes no answer.

-- One increment for each element of the arrays, in their order. `starts` is NULL for labels.
CREATE OR REPLACE FUNCTION vecstore._open_increments(
    corpus_id integer, starts timestamp[], labels text[], facets text[], documents bigint[], tokens bigint[])
RETURNS TABLE (id bigint, epoch text)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    unit text := (SELECT known.epoch FROM vecstore._corpora AS known WHERE known.id = _open_increments.corpus_id);
BEGIN
    RETURN QUERY
    WITH opened AS (
        INSERT INTO vecstore._parts (corpus_id, role, epoch, facet, starts, sort_key, block, documents, tokens)
        SELECT _open_increments.corpus_id, 'increment', named.epoch, cell.facet, cell.starts,
            coalesce(vecstore._date_key(cell.starts), vecstore._label_key(cell.label)),
            vecstore._block_name(unit, cell.starts, named.epoch), cell.documents, cell.tokens
        FROM unnest(_open_increments.starts, labels, facets, _open_increments.documents, _open_increments.tokens)
            WITH ORDINALITY AS cell(starts, label, facet, documents, tokens, place),
        LATERAL (SELECT coalesce(cell.label, vecstore._epoch_name(unit, cell.starts)) AS epoch) AS named
        ORDER BY cell.place
        RETURNING id, epoch
    )
    SELECT id, epoch COLLATE "default" FROM opened ORDER BY id;
END $$;

-- The cells that each summary sums.
CREATE OR REPLACE FUNCTION vecstore._summary_members(corpus_id integer)
RETURNS TABLE (summary bigint, members bigint[])
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    WITH member AS (
        SELECT id, block FROM vecstore._parts AS part
        WHERE part.corpus_id = _summary_members.corpus_id AND part.role = 'cell'
    )
    SELECT part.id, ARRAY(SELECT id FROM member WHERE part.role = 'total' OR member.block = part.block)
    FROM vecstore._parts AS part
    WHERE part.corpus_id = _summary_members.corpus_id AND part.role IN ('total', 'block')
    UNION ALL
    SELECT saved.part_id, ARRAY(SELECT id FROM vecstore._selected(saved.corpus_id, saved.selection, '{cell}'))
    FROM vecstore._saved_periods AS saved WHERE saved.corpus_id = _summary_members.corpus_id
$$;

-- Moves increments into their cells. The first for a new cell becomes that cell, at no cost.
CREATE OR REPLACE FUNCTION vecstore._settle_cells(corpus vecstore._corpora, increments bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    route record;
BEGIN
    UPDATE vecstore._parts SET role = 'cell' WHERE id = ANY (ARRAY(
        SELECT DISTINCT ON (part.epoch, part.facet) part.id FROM vecstore._parts AS part
        WHERE part.id = ANY (increments) AND NOT EXISTS (
            SELECT FROM vecstore._parts AS cell
            WHERE cell.corpus_id = corpus.id AND cell.role = 'cell'
              AND cell.epoch = part.epoch AND cell.facet = part.facet OFFSET 0)
        ORDER BY part.epoch, part.facet, part.tokens DESC, part.id));
    FOR route IN
        SELECT array_agg(part.id) AS sources, (
            SELECT cell.id FROM vecstore._parts AS cell
            WHERE cell.corpus_id = corpus.id AND cell.role = 'cell'
              AND cell.epoch = part.epoch AND cell.facet = part.facet) AS cell
        FROM vecstore._parts AS part WHERE part.id = ANY (increments) AND part.role = 'increment'
        GROUP BY part.epoch, part.facet
    LOOP
        PERFORM vecstore._add_parts(corpus, route.cell, route.sources);
        PERFORM vecstore._delete_parts(route.sources
            || ARRAY(SELECT id FROM vecstore._parts WHERE id = route.cell AND documents = 0));
    END LOOP;
END $$;

-- Keeps a block's summary current, and starts one when the block has grown to need it. Returns parts
-- that add up to the increments: the new summary, if it holds nothing else, is quicker to add up.
CREATE OR REPLACE FUNCTION vecstore._add_to_block(corpus vecstore._corpora, name text, increments bigint[])
RETURNS bigint[]
LANGUAGE plpgsql AS $$
DECLARE
    summary bigint := (
        SELECT id FROM vecstore._parts WHERE corpus_id = corpus.id AND block = name AND role = 'block');
    cells bigint[];
BEGIN
    IF summary IS NOT NULL THEN
        PERFORM vecstore._add_parts(corpus, summary, increments);
        RETURN increments;
    END IF;
    cells := ARRAY(SELECT id FROM vecstore._parts WHERE corpus_id = corpus.id AND block = name AND role = 'cell');
    IF (SELECT count(DISTINCT (epoch, facet)) FROM vecstore._parts WHERE id = ANY (cells || increments))
        <= vecstore._block_threshold() THEN
        RETURN increments;
    END IF;
    INSERT INTO vecstore._parts (corpus_id, role, block) VALUES (corpus.id, 'block', name) RETURNING id INTO summary;
    PERFORM vecstore._add_parts(corpus, summary, cells || increments);
    RETURN CASE WHEN cells = '{}' THEN ARRAY[summary] ELSE increments END;
END $$;

-- The part into which a writer may copy the sum of some increments, just before it folds them: the total
-- itself, while that is empty. NULL if the fold cannot be had, or if any of them is no increment now.
CREATE OR REPLACE FUNCTION vecstore._open_presum(corpus_id integer, wait_for_jobs boolean, increments bigint[])
RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    presum bigint := vecstore._try_lock_total(corpus_id, wait_for_jobs);
    size record;
BEGIN
    SELECT count(*) AS parts, sum(documents) AS documents, sum(tokens) AS tokens INTO size
    FROM vecstore._parts WHERE id = ANY (increments) AND role = 'increment';
    IF presum IS NULL OR size.parts = 0 OR size.parts < cardinality(increments) THEN
        RETURN NULL;
    END IF;
    UPDATE vecstore._parts SET documents = size.documents, tokens = size.tokens WHERE id = presum AND documents = 0;
    IF NOT FOUND THEN
        INSERT INTO vecstore._parts (corpus_id, role, documents, tokens)
        VALUES (_open_presum.corpus_id, 'presum', size.documents, size.tokens) RETURNING id INTO presum;
    END IF;
    RETURN presum;
END $$;

-- Folds the increments that are committed, and the caller's own. The caller holds the corpus's lock.
-- If another transaction is folding, it does nothing and returns false: the next write catches up.
CREATE OR REPLACE FUNCTION vecstore._fold(
    corpus_id integer, wait_for_jobs boolean, presum bigint DEFAULT NULL, presummed bigint[] DEFAULT NULL)
RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    total bigint := vecstore._try_lock_total(corpus_id, wait_for_jobs);
    corpus vecstore._corpora;
    increments bigint[];
    by_block bigint[];
BEGIN
    -- Others commit increments meanwhile, so this list is read once.
    increments := ARRAY(
        SELECT part.id FROM vecstore._parts AS part
        WHERE part.corpus_id = _fold.corpus_id AND part.role = 'increment');
    IF total IS NULL OR increments = '{}' THEN
        RETURN total IS NOT NULL;
    END IF;
    SELECT * INTO corpus FROM vecstore._corpora WHERE id = corpus_id;

    PERFORM vecstore._add_parts(corpus, saved.part_id, ARRAY(
        SELECT id FROM vecstore._selected(corpus.id, saved.selection, '{increment}') WHERE id = ANY (increments)))
    FROM vecstore._saved_periods AS saved WHERE saved.corpus_id = corpus.id;

    by_block := ARRAY(
        SELECT unnest(vecstore._add_to_block(corpus, block, array_agg(id)))
        FROM vecstore._parts WHERE id = ANY (increments) GROUP BY block);
    IF presum IS NULL THEN
        PERFORM vecstore._add_parts(corpus, total, by_block);
    ELSE
        PERFORM vecstore._add_parts(corpus, total, ARRAY(
            SELECT unnest(increments || presum) EXCEPT SELECT unnest(presummed || total)));
        PERFORM vecstore._delete_parts(array_remove(ARRAY[presum], total));
    END IF;
    PERFORM vecstore._settle_cells(corpus, increments);
    PERFORM vecstore._delete_parts(ARRAY(
        SELECT part.id FROM vecstore._parts AS part
        WHERE part.corpus_id = corpus.id AND part.role = 'block' AND part.documents = 0));
    RETURN true;
END $$;
