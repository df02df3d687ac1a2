-- Give each recreated view and function exactly the owner and the grants that it had.
DO $restore_grants$
DECLARE
    command text;
BEGIN
    FOR command IN EXECUTE format($query$
        WITH saved AS (
            SELECT * FROM jsonb_to_recordset(current_setting('vecstore_upgrade.grants')::jsonb) AS saved (
                oid oid, kind text, name name, owner oid,
                column_name name, grantee oid, privilege_type text, is_grantable boolean)
        ), recreated AS (
            SELECT o.*, CASE kind WHEN 'VIEW' THEN 'TABLE ' ELSE 'FUNCTION ' END || identity AS target
            FROM (%s) o
            WHERE identity IN (SELECT unnest(objects) FROM vecstore._definitions)
              AND (kind, name) IN (SELECT kind, name FROM saved WHERE saved.oid <> o.oid)
        ), roles (grantee, role) AS (
            SELECT oid, quote_ident(rolname) FROM pg_roles UNION ALL SELECT 0, 'PUBLIC'
        ), commands (step, command) AS (
            -- Default privileges may have given more than the old object did.
            SELECT 1, format('REVOKE ALL ON %%s FROM %%s', target, role)
            FROM recreated, aclexplode(acl) JOIN roles USING (grantee)
            UNION
            SELECT 2, format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, '(' || quote_ident(column_name) || ')',
                             target, role, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
            FROM recreated JOIN saved USING (kind, name) JOIN roles USING (grantee)
            WHERE column_name IS NULL
               OR column_name IN (SELECT attname FROM pg_attribute WHERE attrelid = recreated.oid)
            UNION
            SELECT 3, format('ALTER %%s %%s OWNER TO %%s', kind, identity, saved.owner::regrole)
            FROM recreated JOIN saved USING (kind, name) WHERE saved.owner <> recreated.owner
        )
        SELECT command FROM commands ORDER BY step, command
    $query$, current_setting('vecstore_upgrade.objects')) LOOP
        EXECUTE command;
    END LOOP;
END
$restore_grants$
