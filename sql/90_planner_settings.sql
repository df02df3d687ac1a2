-- Every entry point plans the same way, whatever the server's settings and however stale its statistics:
-- by index, and once for each session. Memory is left to the operator's work_mem. Memoizing would hash whole
-- token arrays, which never repeat.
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
            'ALTER FUNCTION %s SET jit = off SET enable_seqscan = off SET enable_memoize = off '
            'SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan', entry_point);
    END LOOP;
END $$;
