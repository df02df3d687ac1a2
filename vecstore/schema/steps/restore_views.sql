-- Create users' views again. Materialized ones stay empty until the store is complete.
DO $restore_views$
DECLARE
    schema_owner constant text := current_setting('role');
    saved record;
    command text;
BEGIN
    FOR saved IN
        SELECT * FROM jsonb_to_recordset(current_setting('vecstore_upgrade.views')::jsonb)
            AS saved (kind text, name text, owner text, role text, definition text, commands text[])
    LOOP
        RAISE NOTICE 'Recreating % %', lower(saved.kind), saved.name;
        BEGIN
            PERFORM set_config('role', saved.role, true);
            EXECUTE saved.definition;
            EXECUTE format('ALTER %s %s OWNER TO %I', saved.kind, saved.name, saved.owner);
            -- Default privileges may have given more than the old view did.
            FOR command IN
                SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', saved.name,
                                       CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
                FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
                WHERE oid = saved.name::regclass
            LOOP
                EXECUTE command;
            END LOOP;
            FOREACH command IN ARRAY saved.commands LOOP
                EXECUTE command;
            END LOOP;
        EXCEPTION WHEN OTHERS THEN
            RAISE 'this upgrade cannot recreate % %: %', lower(saved.kind), saved.name, SQLERRM
                USING ERRCODE = 'VS006', HINT = 'Nothing was changed. Drop it, upgrade, then create it again.';
        END;
    END LOOP;
    PERFORM set_config('role', schema_owner, true);
END
$restore_views$
