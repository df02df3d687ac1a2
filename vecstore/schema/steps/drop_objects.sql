-- Drop the marked views and functions, and all that uses a marked object. Users' views are saved first.
DO $drop_objects$
DECLARE
    schema_owner constant text := current_setting('role');
    caller constant name := current_setting('vecstore_upgrade.caller');
    object record;
    saved jsonb;
BEGIN
    FOR object IN EXECUTE format(
        current_setting('vecstore_upgrade.dependents'), current_setting('vecstore_upgrade.objects')
    ) LOOP
        IF object.blockers IS NOT NULL THEN
            RAISE 'this upgrade must drop %, which is needed by %', object.description, object.blockers
                USING ERRCODE = 'VS006',
                      HINT = 'Nothing was changed. Drop what needs it, upgrade, then create that again.';
        END IF;
        IF object.identity IS NOT NULL THEN
            EXECUTE format('DROP %s %s', object.kind, object.identity);
            CONTINUE;
        END IF;

        EXECUTE current_setting('vecstore_upgrade.describe_view') INTO saved USING object.oid;
        saved := saved || jsonb_build_object('role', CASE
            WHEN pg_has_role(caller, saved ->> 'owner', 'USAGE') THEN current_setting('vecstore_upgrade.role')
            ELSE saved ->> 'owner' END);
        BEGIN
            PERFORM set_config('role', saved ->> 'role', true);
            EXECUTE format('DROP %s %s', saved ->> 'kind', saved ->> 'name');
            PERFORM set_config('role', schema_owner, true);
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE 'this upgrade must recreate %, which belongs to role %', object.description, saved ->> 'owner'
                USING ERRCODE = '42501', HINT = format(
                    'Nothing was changed. Upgrade as an administrator, or have one run: GRANT %I TO %I;',
                    saved ->> 'owner', caller);
        END;
        -- The last to be dropped is the first to be restored.
        PERFORM set_config('vecstore_upgrade.views',
                           (saved || current_setting('vecstore_upgrade.views')::jsonb)::text, true);
    END LOOP;
END
$drop_objects$
