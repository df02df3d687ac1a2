-- Note each role's level of access. The grants themselves are the record, so it follows a rename or a restore.
DO $save_levels$
BEGIN
    PERFORM set_config('vecstore_upgrade.levels', coalesce(jsonb_object_agg(role, level), '{}')::text, true)
    FROM (
        SELECT pg_get_userbyid(grantee) AS role,
               CASE WHEN rights @> '{DELETE _documents, INSERT _documents, UPDATE _documents}' THEN 'write'
                    WHEN rights && '{SELECT _documents, SELECT _documents.text}' THEN 'text'
                    WHEN rights @> '{SELECT _documents.id}' THEN 'read' END AS level
        FROM (
            SELECT grantee, array_agg(concat(privilege_type, ' ', relname, '.' || attname)) AS rights
            FROM pg_class c,
                 LATERAL (SELECT NULL::name, relacl
                          UNION ALL SELECT attname, attacl FROM pg_attribute WHERE attrelid = c.oid
                 ) held (attname, acl),
                 aclexplode(acl)
            WHERE relnamespace = 'vecstore'::regnamespace AND grantee NOT IN (0, relowner)
            -- No level gives a grant option, so a role that has one was set up by hand.
            GROUP BY grantee HAVING NOT bool_or(is_grantable)
        ) granted
        WHERE rights @> '{SELECT _definitions, SELECT _alembic_version}'
    ) holders
    WHERE level IS NOT NULL;
END
$save_levels$
