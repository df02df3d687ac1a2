-- Compaction adds the deltas to their cells and to every part that sums those cells, and then deletes them.
-- It changes the speed of queries, and no answer.

-- The stretches of time around an epoch that may each have a rollup, from the shortest up.
CREATE OR REPLACE FUNCTION vecstore._rollup_spans(epoch_unit text, starts timestamp, sort_key text)
RETURNS TABLE (level bigint, unit text, keys vecstore._key_range)
LANGUAGE sql STABLE AS $$
    SELECT 0, 'epoch', vecstore._key_range(sort_key, sort_key, '[]')
    UNION ALL
    SELECT level, unit, vecstore._date_keys(vecstore._years(
        epoch_unit, date_trunc(unit, starts + CASE epoch_unit WHEN 'week' THEN interval '3 days' ELSE '0' END),
        vecstore._unit_length(unit)))
    FROM unnest('{hour,day,month,year,decade}'::text[]) WITH ORDINALITY AS levels(unit, level)
    WHERE CASE epoch_unit
        WHEN 'label' THEN false
        WHEN 'week' THEN unit IN ('year', 'decade')
        ELSE vecstore._unit_length(unit) > vecstore._unit_length(epoch_unit)
    END
$$;

-- The stretches that hold some of `parts`, each with those parts and with its rollup, if it has one.
CREATE OR REPLACE FUNCTION vecstore._spans_of(corpus vecstore._corpora, parts bigint[])
RETURNS TABLE (level bigint, unit text, keys vecstore._key_ranges, members bigint[], rollup bigint)
LANGUAGE sql STABLE AS $$
    SELECT spans.*, (
        SELECT id FROM vecstore._selected((corpus).id, vecstore._of_keys(keys), '{rollup}') AS part
        WHERE part.unit = spans.unit)
    FROM (
        SELECT span.level, span.unit, multirange(span.keys) AS keys, array_agg(part.id)
        FROM vecstore._parts AS part, vecstore._rollup_spans((corpus).epoch, part.starts, part.sort_key) AS span
        WHERE part.id = ANY (parts)
        GROUP BY span.level, span.unit, span.keys
    ) AS spans
$$;

-- Gives a rollup to each stretch around some cells that would take more than four parts to add up.
CREATE OR REPLACE FUNCTION vecstore._make_rollups(corpus vecstore._corpora, cells bigint[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    span record;
    sources bigint[];
    made bigint;
BEGIN
    FOR span IN SELECT * FROM vecstore._spans_of(corpus, cells) WHERE rollup IS NULL ORDER BY level, keys LOOP
        sources := ARRAY(SELECT id FROM vecstore._cover(corpus, vecstore._of_keys(span.keys)));
        CONTINUE WHEN cardinality(sources) <= 4;
        INSERT INTO vecstore._parts (corpus_id, kind, unit) VALUES (corpus.id, 'rollup', span.unit)
        RETURNING id INTO made;
        PERFORM vecstore._add_parts(made, sources);
    END LOOP;
END $$;

-- Moves deltas into their cells, and returns the cells. The first for a new cell becomes that cell, at no cost.
CREATE OR REPLACE FUNCTION vecstore._move_to_cells(corpus vecstore._corpora, deltas bigint[])
RETURNS SETOF bigint
LANGUAGE plpgsql AS $$
DECLARE
    route record;
BEGIN
    FOR route IN
        SELECT array_agg(part.id ORDER BY part.documents > 0 DESC, part.tokens DESC, part.id) AS sources, (
            SELECT cell.id FROM vecstore._parts AS cell
            WHERE cell.kind = 'cell' AND cell.corpus_id = corpus.id
              AND cell.epoch = part.epoch AND cell.facet = part.facet) AS cell
        FROM vecstore._parts AS part WHERE part.id = ANY (deltas)
        GROUP BY part.epoch, part.facet
    LOOP
        IF route.cell IS NULL THEN
            route.cell := route.sources[1];
            route.sources := route.sources[2:];
            UPDATE vecstore._parts SET kind = 'cell' WHERE id = route.cell;
        END IF;
        IF route.sources <> '{}' THEN
            PERFORM vecstore._add_parts(route.cell, route.sources);
            PERFORM vecstore._delete_parts(route.sources);
        END IF;
        RETURN NEXT route.cell;
    END LOOP;
END $$;

-- Compacts the deltas that are committed, and the caller's own. The caller holds the corpus's lock.
-- If another transaction is compacting, it does nothing: the next write makes up for it.
-- Only one runs for each corpus, so it may take more memory than a query.
CREATE OR REPLACE FUNCTION vecstore._compact(corpus_id integer, wait_for_jobs boolean)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET work_mem = '128MB' AS $$
DECLARE
    total bigint := vecstore._try_lock_total(corpus_id, wait_for_jobs);
    everything constant vecstore._selection := vecstore._of_keys(vecstore._all_keys());
    corpus vecstore._corpora;
    deltas bigint[];
    changed bigint[];
    cells bigint[];
BEGIN
    -- Others commit deltas meanwhile, so this list is read once.
    deltas := ARRAY(SELECT id FROM vecstore._selected(corpus_id, everything, '{delta}'));
    IF total IS NULL OR deltas = '{}' THEN
        RETURN;
    END IF;
    SELECT * INTO corpus FROM vecstore._corpora WHERE id = corpus_id;

    PERFORM vecstore._add_parts(saved.part_id, ARRAY(
        SELECT id FROM vecstore._selected(corpus.id, saved.selection, '{delta}') INTERSECT SELECT unnest(deltas)))
    FROM vecstore._saved_periods AS saved WHERE saved.corpus_id = corpus.id;
    SELECT array_agg(rollup) INTO changed
    FROM (
        SELECT rollup, vecstore._add_parts(rollup, members)
        FROM vecstore._spans_of(corpus, deltas) WHERE rollup IS NOT NULL
    ) AS added;
    IF (vecstore._size(ARRAY[total])).documents > 0 THEN
        PERFORM vecstore._add_parts(total, deltas);
    END IF;
    cells := ARRAY(SELECT vecstore._move_to_cells(corpus, deltas));
    PERFORM vecstore._delete_parts(ARRAY(
        SELECT id FROM vecstore._parts WHERE id = ANY (changed || cells) AND documents = 0));

    PERFORM vecstore._make_rollups(corpus, cells);
    -- A first total comes last, since the rollups have far fewer rows than the deltas had.
    IF (vecstore._size(ARRAY[total])).documents = 0 THEN
        PERFORM vecstore._add_parts(total, ARRAY(SELECT id FROM vecstore._cover(corpus, everything)));
    END IF;
END $$;
