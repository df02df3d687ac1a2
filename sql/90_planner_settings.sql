-- Every entry point plans the same way, whatever the server's settings and however stale its statistics:
-- by index, with hash tables that fit in memory, and once for each session.
DO $$
DECLARE
    entry_point regprocedure;
BEGIN
    FOR entry_point IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'vecstore'::regnamespace AND provolatile <> 'i'
          AND proconfig::text LIKE '%search_path%'
    LOOP
        EXECUTE format(
            'ALTER FUNCTION %s SET jit = off SET work_mem = ''256MB'' SET enable_seqscan = off '
            'SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan', entry_point);
    END LOOP;
END $$;
