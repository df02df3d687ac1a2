-- Apply sql/, first dropping whatever it no longer holds or cannot replace in place.
DO $apply_definitions$
DECLARE
    objects_query constant text := current_setting('vecstore_upgrade.objects');
    installed constant text[] := (SELECT objects FROM vecstore._definitions);
    existing oid[];
    wanted jsonb;
    object record;
BEGIN
    -- A rehearsal, rolled back, lets Postgres itself say which objects sql/ defines, and their shapes.
    BEGIN
        FOR object IN EXECUTE format('SELECT * FROM (%s) o ORDER BY kind, identity', objects_query) LOOP
            existing := existing || object.oid;
            CONTINUE WHEN object.identity <> ALL (installed);
            EXECUTE format('ALTER %s %s RENAME TO %I', object.kind, object.identity, '_old_' || object.oid);
        END LOOP;
        EXECUTE current_setting('vecstore_upgrade.definitions');
        EXECUTE format('SELECT jsonb_object_agg(identity, shape) FROM (%s) o WHERE oid <> ALL ($1)', objects_query)
            INTO wanted USING coalesce(existing, '{}');
        RAISE SQLSTATE 'VSUND';
    EXCEPTION WHEN SQLSTATE 'VSUND' THEN
        NULL;
    END;

    FOR object IN EXECUTE format($query$
        WITH RECURSIVE ours AS MATERIALIZED (
            SELECT * FROM (%s) o WHERE identity = ANY ($1)
        ), uses AS MATERIALIZED (
            -- A view depends through its rule, and is depended on through its row type too.
            SELECT DISTINCT ours.identity AS used, dependent.catalog, dependent.oid
            FROM pg_depend d
            LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid AND r.rulename = '_RETURN'
            LEFT JOIN pg_type t ON d.refclassid = 'pg_type'::regclass AND t.oid = d.refobjid
            JOIN ours ON ours.oid = coalesce(t.typrelid, d.refobjid)
                     AND ours.catalog = CASE WHEN t.oid IS NULL THEN d.refclassid ELSE 'pg_class'::regclass END,
            LATERAL (SELECT CASE WHEN r.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass END,
                            coalesce(r.ev_class, d.objid)) dependent (catalog, oid)
            WHERE d.deptype IN ('n', 'a') AND (dependent.catalog, dependent.oid) <> (ours.catalog, ours.oid)
        ), outdated (kind, identity, depth) AS (
            SELECT kind, identity, 0 FROM ours WHERE starts_with($2 ->> identity, shape) IS NOT TRUE
            UNION
            SELECT ours.kind, ours.identity, depth + 1
            FROM outdated JOIN uses ON uses.used = outdated.identity JOIN ours USING (catalog, oid)
            WHERE depth < cardinality($1)
        )
        SELECT kind, identity,
               (SELECT string_agg(pg_describe_object(catalog, oid, 0), ', ' ORDER BY oid)
                FROM uses WHERE used = identity AND (catalog, oid) NOT IN (SELECT catalog, oid FROM ours)) AS blockers
        FROM outdated GROUP BY kind, identity ORDER BY max(depth) DESC, identity
    $query$, objects_query) USING installed, wanted LOOP
        IF object.blockers IS NOT NULL THEN
            RAISE 'this upgrade must drop % %, which is needed by %', lower(object.kind), object.identity, object.blockers
                USING ERRCODE = 'VS006',
                      HINT = 'Nothing was changed. Drop what needs it, upgrade, then create that again.';
        END IF;
        EXECUTE format('DROP %s %s', object.kind, object.identity);
    END LOOP;

    EXECUTE current_setting('vecstore_upgrade.definitions');
    UPDATE vecstore._definitions
    SET hash = current_setting('vecstore_upgrade.hash'),
        release = current_setting('vecstore_upgrade.release')::integer[],
        objects = ARRAY(SELECT jsonb_object_keys(wanted) ORDER BY 1);
END
$apply_definitions$
