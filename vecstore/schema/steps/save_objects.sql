-- Note who may do what, and what each function returns, before any view or function is dropped.
DO $save_objects$
BEGIN
    EXECUTE format($query$
        SELECT set_config('vecstore_upgrade.grants', coalesce(jsonb_agg(saved), '[]')::text, true)
        FROM (
            SELECT o.oid, o.kind, o.name, o.owner, held.column_name, g.grantee, g.privilege_type, g.is_grantable
            FROM (%s) o,
                 LATERAL (SELECT NULL::name, o.acl
                          UNION ALL
                          SELECT attname, attacl FROM pg_attribute WHERE o.kind = 'VIEW' AND attrelid = o.oid
                 ) held (column_name, acl),
                 aclexplode(held.acl) g
            WHERE o.identity IN (SELECT unnest(objects) FROM vecstore._definitions)
        ) saved
    $query$, current_setting('vecstore_upgrade.objects'));
    EXECUTE format($query$
        SELECT set_config('vecstore_upgrade.outputs', coalesce(jsonb_object_agg(name, outputs), '{}')::text, true)
        FROM (%s) o WHERE outputs IS NOT NULL
    $query$, current_setting('vecstore_upgrade.objects'));
END
$save_objects$
