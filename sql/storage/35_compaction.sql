-- Compaction adds the deltas to their cells and to every part that sums those cells, and then deletes them.
-- It changes the speed of queries, and no answer.

-- Only one compaction runs for each corpus, so it may take what the operator allows for maintenance.
-- The caller has a clause `SET work_mem`, which undoes this when it returns.
CREATE OR REPLACE FUNCTION vecstore._use_maintenance_memory()
RETURNS text
LANGUAGE sql AS $$ SELECT set_config('work_mem', current_setting('maintenance_work_mem'), true) $$;

-- The stretches of time around an epoch that may each have a rollup, from the shortest up.
CREATE OR REPLACE FUNCTION vecstore._rollup_spans(epoch_unit text, starts timestamp, sort_key text)
RETURNS TABLE (level bigint, unit text, keys vecstore._key_range)
LANGUAGE sql STABLE AS $$
    SELECT 0, 'epoch', vecstore._key_range(sort_key, sort_key, '[]')
    UNION ALL
    SELECT level, unit, vecstore._date_keys(vecstore._years(epoch_unit, CASE unit
        WHEN 'half decade' THEN date_trunc('year', moment) - extract(year FROM moment)::integer % 5 * interval '1 year'
        ELSE date_trunc(unit, moment) END, length))
    FROM unnest('{hour,day,month,year,half decade,decade}'::text[],
            '{1 hour,1 day,1 month,1 year,5 years,10 years}'::interval[]) WITH ORDINALITY AS levels(unit, length, level),
        (SELECT starts + CASE epoch_unit WHEN 'week' THEN interval '3 days' ELSE '0' END AS moment) AS within
    WHERE CASE epoch_unit
        WHEN 'label' THEN false
        WHEN 'week' THEN length >= '1 year'
        ELSE length > vecstore._unit_length(epoch_unit)
    END
$$;

-- A stretch gets a rollup once it would take this many parts to add up. Much text makes even two slow, and
-- only then is half a decade worth its disk.
CREATE OR REPLACE FUNCTION vecstore._parts_for_rollup(unit text, tokens bigint)
RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN tokens >= 10000000 THEN 2 WHEN unit <> 'half decade' THEN 5 END $$;

-- For a writer that makes presums: on each level, a name for the stretch of each of its cells.
CREATE OR REPLACE FUNCTION vecstore._spans_by_level(epoch_unit text, starts timestamp[], labels text[])
RETURNS TABLE (unit text, spans text[], fewest_parts integer)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT unit, array_agg(lower(keys) ORDER BY place), vecstore._parts_for_rollup(unit, 0)
    FROM unnest(starts, labels) WITH ORDINALITY AS cell(start, label, place),
        vecstore._rollup_spans(epoch_unit, start, coalesce(vecstore._date_key(start), label))
    WHERE vecstore._parts_for_rollup(unit, 0) IS NOT NULL GROUP BY level, unit ORDER BY level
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

-- Gives a rollup to each stretch around some cells that would take many parts to add up.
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
        CONTINUE WHEN (
            cardinality(sources) >= vecstore._parts_for_rollup(span.unit, (vecstore._size(sources)).tokens)) IS NOT TRUE;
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

-- The fewest parts that add up to some deltas: the largest of the presums that lie among them, and the rest.
CREATE OR REPLACE FUNCTION vecstore._shortened(deltas bigint[], presums bigint[])
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    presum record;
    parts bigint[] := '{}';
BEGIN
    FOR presum IN
        SELECT id, members FROM vecstore._parts
        WHERE id = ANY (presums) AND kind = 'presum' AND cardinality(members) <= cardinality(deltas)
            AND members[1] = ANY (deltas)
        ORDER BY cardinality(members) DESC, id DESC
    LOOP
        CONTINUE WHEN presum.members[1] <> ALL (deltas)
            OR EXISTS (SELECT unnest(presum.members) EXCEPT SELECT unnest(deltas));
        parts := parts || presum.id;
        deltas := ARRAY(SELECT unnest(deltas) EXCEPT SELECT unnest(presum.members));
    END LOOP;
    RETURN parts || deltas;
END $$;

-- Adds deltas to a total or a rollup, which is NULL if it is yet to be made from them alone. A presum that was
-- meant for it then becomes it, at no cost. Returns it, or NULL if there is still none.
CREATE OR REPLACE FUNCTION vecstore._add_deltas(target bigint, deltas bigint[], presums bigint[], span_unit text)
RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    sources bigint[] := vecstore._shortened(deltas, presums);
BEGIN
    IF target IS NULL THEN
        target := (SELECT id FROM vecstore._parts
            WHERE id = sources[1] AND kind = 'presum' AND unit IS NOT DISTINCT FROM span_unit);
        IF target IS NULL THEN
            RETURN NULL;
        ELSIF span_unit IS NULL THEN
            DELETE FROM vecstore._parts
            WHERE kind = 'total' AND corpus_id = (SELECT corpus_id FROM vecstore._parts WHERE id = target);
        END IF;
        UPDATE vecstore._parts SET (kind, members) = (CASE WHEN span_unit IS NULL THEN 'total' ELSE 'rollup' END, NULL)
        WHERE id = target;
        sources := sources[2:];
    END IF;
    IF sources <> '{}' THEN
        PERFORM vecstore._add_parts(target, sources);
    END IF;
    RETURN target;
END $$;

-- Compacts the deltas that are committed, and the caller's own. The caller holds the corpus's lock.
-- If another transaction is compacting, it does nothing: the next write makes up for it.
CREATE OR REPLACE FUNCTION vecstore._compact(corpus_id integer, wait_for_jobs boolean)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET work_mem FROM CURRENT AS $$
DECLARE
    total bigint := vecstore._try_lock_total(corpus_id, wait_for_jobs);
    everything constant vecstore._selection := vecstore._of_keys(vecstore._all_keys());
    corpus vecstore._corpora;
    deltas bigint[];
    presums bigint[];
    span record;
    changed bigint[];
    cells bigint[];
BEGIN
    -- Others commit more meanwhile, so these lists are read once.
    SELECT array_agg(id) FILTER (WHERE kind = 'delta'), array_agg(id) FILTER (WHERE kind = 'presum') INTO deltas, presums
    FROM vecstore._parts AS part
    WHERE kind IN ('delta', 'presum') AND part.corpus_id = _compact.corpus_id AND sort_key IS NOT NULL;
    IF total IS NULL OR deltas IS NULL THEN
        RETURN;
    END IF;
    PERFORM vecstore._use_maintenance_memory();
    SELECT * INTO corpus FROM vecstore._corpora WHERE id = corpus_id;
    PERFORM vecstore._add_sizes(id, members) FROM vecstore._parts WHERE id = ANY (presums);

    PERFORM vecstore._add_parts(saved.part_id, vecstore._shortened(ARRAY(
        SELECT id FROM vecstore._selected(corpus.id, saved.selection, '{delta}') INTERSECT SELECT unnest(deltas)), presums))
    FROM vecstore._saved_periods AS saved WHERE saved.corpus_id = corpus.id;
    -- From the top down, since a presum that becomes a rollup no longer stands for its deltas.
    total := coalesce(vecstore._add_deltas(
        CASE WHEN (vecstore._size(ARRAY[total])).documents > 0 THEN total END, deltas, presums, NULL), total);
    PERFORM vecstore._delete_parts(
        ARRAY(SELECT id FROM vecstore._parts WHERE id = ANY (presums) AND kind = 'presum' AND unit IS NULL));
    FOR span IN SELECT * FROM vecstore._spans_of(corpus, deltas) ORDER BY level DESC, keys LOOP
        IF span.rollup IS NOT NULL OR (cardinality(span.members) > 1 AND presums IS NOT NULL
            AND NOT EXISTS (SELECT FROM vecstore._selected(corpus.id, vecstore._of_keys(span.keys), '{cell}'))) THEN
            changed := changed || vecstore._add_deltas(span.rollup, span.members, presums, span.unit);
        END IF;
    END LOOP;
    cells := ARRAY(SELECT vecstore._move_to_cells(corpus, deltas));
    PERFORM vecstore._delete_parts(ARRAY(
        SELECT id FROM vecstore._parts WHERE id = ANY (changed || cells || presums) AND (documents = 0 OR kind = 'presum')
          AND kind <> 'total'));

    PERFORM vecstore._make_rollups(corpus, cells);
    -- A first total comes last, since the rollups have far fewer rows than the deltas had.
    IF (vecstore._size(ARRAY[total])).documents = 0 THEN
        PERFORM vecstore._add_parts(total, ARRAY(SELECT id FROM vecstore._cover(corpus, everything)));
    END IF;
END $$;
