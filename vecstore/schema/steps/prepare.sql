-- Take the lock, check the server, and act as the schema's owner with a known search path.
DO $prepare$
DECLARE
    timeouts constant text[] := '{statement_timeout, idle_in_transaction_session_timeout, transaction_timeout}';
    -- From Postgres 16, a role's member need not have the right to act as it.
    may_act_as constant text :=
        CASE WHEN pg_catalog.current_setting('server_version_num')::integer < 160000 THEN 'MEMBER' ELSE 'SET' END;
    pgvector record;
    schema_owner name;
BEGIN
    PERFORM pg_catalog.set_config('vecstore_upgrade.search_path', pg_catalog.current_setting('search_path'), true);
    SET LOCAL search_path = pg_catalog, pg_temp;
    PERFORM set_config('vecstore_upgrade.role', current_setting('role'), true),
            set_config('vecstore_upgrade.caller', current_user, true);
    PERFORM set_config('vecstore_upgrade.settings', jsonb_object_agg(name, setting)::text, true)
    FROM pg_settings WHERE name = ANY (timeouts || ARRAY['lock_timeout', 'client_min_messages']);
    PERFORM set_config(name, '0', true) FROM pg_settings WHERE name = ANY (timeouts);
    PERFORM pg_advisory_xact_lock(x'76656373746f7265'::bigint);  -- "vecstore"

    IF current_setting('server_version_num')::integer < 150000 THEN
        RAISE 'vecstore needs Postgres 15 or later, and this is %', current_setting('server_version')
            USING ERRCODE = 'VS004', HINT = 'Upgrade the server.';
    END IF;
    IF current_setting('server_encoding') <> 'UTF8' THEN
        RAISE 'vecstore needs a UTF8 database, and this one is %', current_setting('server_encoding')
            USING ERRCODE = 'VS004', HINT = 'Use one made by CREATE DATABASE ... ENCODING ''UTF8'' TEMPLATE template0.';
    END IF;
    IF to_regcollation('"und-x-icu"') IS NULL THEN
        RAISE 'vecstore needs the collation "und-x-icu", and this server lacks it'
            USING ERRCODE = 'VS004', HINT = 'Use a Postgres that was built with ICU.';
    END IF;

    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'vector') THEN
        IF NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector') THEN
            RAISE 'pgvector is not installed on this server' USING ERRCODE = 'VS004', HINT = format(
                'Have an administrator install pgvector, then run in database %I: CREATE EXTENSION vector;',
                current_database());
        END IF;
        BEGIN
            CREATE EXTENSION vector SCHEMA public;
        EXCEPTION WHEN insufficient_privilege OR invalid_schema_name THEN
            RAISE 'pgvector is not enabled in this database, and role % cannot enable it', current_user
                USING ERRCODE = '42501', HINT = format(
                    'Have an administrator run in database %I: CREATE EXTENSION vector;', current_database());
        END;
    END IF;
    SELECT extversion AS version, extnamespace::regnamespace AS schema INTO pgvector
    FROM pg_extension WHERE extname = 'vector';
    IF string_to_array(substring(pgvector.version FROM '^\d+\.\d+'), '.')::integer[] < ARRAY[0, 7] THEN
        RAISE 'vecstore needs pgvector 0.7 or later, and this database has %', pgvector.version
            USING ERRCODE = 'VS004',
                  HINT = 'Have an administrator install a newer one, then run: ALTER EXTENSION vector UPDATE;';
    END IF;

    IF to_regnamespace('vecstore') IS NULL THEN
        IF NOT has_database_privilege(current_database(), 'CREATE') THEN
            RAISE 'role % may not create the schema vecstore', current_user USING ERRCODE = '42501', HINT = format(
                'Have an administrator run in database %I: CREATE SCHEMA vecstore AUTHORIZATION %I;',
                current_database(), current_user);
        END IF;
        CREATE SCHEMA vecstore;
    END IF;

    -- What an administrator's upgrade adds must belong to the role that owns the rest.
    SELECT pg_get_userbyid(coalesce(c.relowner, n.nspowner)) INTO schema_owner
    FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = '_definitions'
    WHERE n.nspname = 'vecstore'
      AND (c.oid IS NOT NULL OR pg_has_role(n.nspowner, may_act_as) OR NOT has_schema_privilege(n.oid, 'CREATE'));
    IF NOT pg_has_role(schema_owner, may_act_as) THEN
        RAISE 'role % may not upgrade the vecstore schema', current_user USING ERRCODE = '42501', HINT = format(
            'Connect as its owner, %1$I, or have an administrator run: GRANT %1$I TO %2$I%3$s;',
            schema_owner, current_user, CASE may_act_as WHEN 'SET' THEN ' WITH SET TRUE' END);
    ELSIF schema_owner <> current_user THEN
        PERFORM set_config('role', schema_owner, true);
    END IF;

    IF NOT has_schema_privilege(pgvector.schema, 'USAGE') THEN
        RAISE 'role % may not use pgvector''s schema', current_user USING ERRCODE = '42501', HINT = format(
            'Have an administrator run: GRANT USAGE ON SCHEMA %s TO %I;', pgvector.schema, current_user);
    END IF;
    PERFORM set_config('search_path', format('pg_catalog, %s, pg_temp', pgvector.schema), true);
END
$prepare$
