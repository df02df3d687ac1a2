-- What must be dropped before the marked objects can change, each before whatever it uses.
WITH RECURSIVE ours AS MATERIALIZED (
    SELECT catalog::oid, oid, kind, identity FROM (%s) o
    WHERE identity IN (SELECT unnest(objects) FROM vecstore._definitions)
), theirs AS MATERIALIZED (
    SELECT tableoid AS catalog, oid FROM pg_class
    WHERE relkind IN ('v', 'm') AND relpersistence <> 't' AND (tableoid, oid) NOT IN (SELECT catalog, oid FROM ours)
), attached (catalog, oid, view) AS MATERIALIZED (
    -- These are dropped and restored with their view.
    SELECT tableoid, oid, ev_class FROM pg_rewrite WHERE rulename = '_RETURN'
    UNION ALL
    SELECT * FROM (
        SELECT tableoid, oid, ev_class AS view FROM pg_rewrite WHERE rulename <> '_RETURN'
        UNION ALL SELECT tableoid, oid, tgrelid FROM pg_trigger
        UNION ALL SELECT tableoid, oid, adrelid FROM pg_attrdef
        UNION ALL SELECT tableoid, oid, stxrelid FROM pg_statistic_ext
        UNION ALL SELECT 'pg_class'::regclass, indexrelid, indrelid FROM pg_index
    ) extra WHERE view IN (SELECT oid FROM theirs)
), uses (used_catalog, used, catalog, oid) AS MATERIALIZED (
    -- To use a row type, or an array of it, is to use its table or view.
    SELECT DISTINCT CASE WHEN row_type.oid IS NULL THEN d.refclassid ELSE row_type.catalog END,
           coalesce(row_type.typrelid, d.refobjid),
           CASE WHEN attached.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass END,
           coalesce(attached.view, d.objid)
    FROM pg_depend d
    LEFT JOIN attached ON (attached.catalog, attached.oid) = (d.classid, d.objid)
    LEFT JOIN (
        SELECT unnest(ARRAY[oid, typarray]) AS oid, 'pg_class'::regclass::oid AS catalog, typrelid
        FROM pg_type WHERE typrelid <> 0
    ) row_type ON d.refclassid = 'pg_type'::regclass AND row_type.oid = d.refobjid
    WHERE d.deptype IN ('n', 'a')
), restorable AS MATERIALIZED (
    SELECT catalog, oid FROM ours UNION ALL TABLE theirs
), changing AS (
    SELECT * FROM jsonb_to_recordset(current_setting('vecstore_upgrade.changing')::jsonb) AS c (catalog oid, oid oid)
), reached (catalog, oid, depth) AS (
    SELECT catalog, oid, 0 FROM changing
    UNION
    SELECT uses.catalog, uses.oid, depth + 1
    FROM reached JOIN uses ON (used_catalog, used) = (reached.catalog, reached.oid)
    WHERE (uses.catalog, uses.oid) IN (TABLE restorable) AND (uses.catalog, uses.oid) <> (used_catalog, used)
      AND depth < (SELECT count(*) FROM restorable)
)
SELECT reached.oid, ours.kind, ours.identity, pg_describe_object(reached.catalog, reached.oid, 0) AS description,
       (SELECT string_agg(pg_describe_object(uses.catalog, uses.oid, 0), ', ' ORDER BY uses.oid)
        FROM uses WHERE (used_catalog, used) = (reached.catalog, reached.oid)
                    AND (uses.catalog, uses.oid) NOT IN (TABLE restorable)) AS blockers
FROM reached JOIN restorable USING (catalog, oid) LEFT JOIN ours USING (catalog, oid)
GROUP BY reached.catalog, reached.oid, ours.kind, ours.identity
ORDER BY max(depth) DESC, reached.oid DESC
