-- Find the views and functions that sql/ no longer holds, or cannot replace in place.
DO $mark_outdated$
DECLARE
    objects_query constant text := current_setting('vecstore_upgrade.objects');
    installed constant text[] := (SELECT objects FROM vecstore._definitions);
    existing oid[];
    wanted jsonb;
    object record;
BEGIN
    -- A rehearsal, rolled back, lets Postgres itself say which objects sql/ defines, and their shapes.
    BEGIN
        SET LOCAL client_min_messages = warning;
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

    PERFORM set_config('vecstore_upgrade.wanted', wanted::text, true);
    EXECUTE format($query$
        SELECT set_config('vecstore_upgrade.changing', coalesce(jsonb_agg(changing), '[]')::text, true)
        FROM (
            SELECT catalog::oid, oid FROM (%s) o
            WHERE identity = ANY ($1) AND starts_with($2 ->> identity, shape) IS NOT TRUE
        ) changing
    $query$, objects_query) USING installed, wanted;
END
$mark_outdated$
