-- Lock every table. Queries queue behind a waiting lock, so wait briefly, let them pass, and try again.
DO $take_locks$
DECLARE
    deadline constant timestamptz := clock_timestamp() + current_setting('vecstore_upgrade.patience')::interval;
    -- The ledger comes first, as it does in every job's transaction.
    tables constant regclass[] := ARRAY(
        SELECT oid FROM pg_class
        WHERE relnamespace = 'vecstore'::regnamespace AND relkind IN ('r', 'p') AND starts_with(relname, '_')
        ORDER BY relname <> '_definitions', oid);
    milliseconds integer := 100;
    holders text;
    reported text;
BEGIN
    LOOP
        PERFORM set_config('lock_timeout', milliseconds::text, true);
        BEGIN
            EXECUTE format('LOCK TABLE %s', array_to_string(tables, ', '));
            EXIT;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            SELECT 'process ' || string_agg(DISTINCT pid::text, ', ') INTO holders
            FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE relation = ANY (tables) AND datname = current_database() AND granted AND pid <> pg_backend_pid();
        END;
        IF clock_timestamp() > deadline THEN
            RAISE 'the store is in use by %', coalesce(holders, 'other transactions') USING ERRCODE = '55P03',
                HINT = 'Nothing was changed. Let jobs and open transactions end, then upgrade again.';
        END IF;
        IF holders <> coalesce(reported, '') THEN
            RAISE NOTICE 'Waiting for % to end its transaction', holders;
            reported := holders;
        END IF;
        PERFORM pg_sleep(milliseconds / 1000.0);
        -- Autovacuum gives way only to a wait of over a second.
        milliseconds := least(2 * milliseconds, 1600);
    END LOOP;
    -- Users' views remain to be locked.
    PERFORM set_config('lock_timeout', current_setting('vecstore_upgrade.patience'), true);
END
$take_locks$
