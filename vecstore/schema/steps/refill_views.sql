-- Fill the materialized views that held rows. Users' own functions may need the caller's search path.
DO $refill_views$
DECLARE
    saved record;
BEGIN
    FOR saved IN
        SELECT * FROM jsonb_to_recordset(current_setting('vecstore_upgrade.views')::jsonb)
            AS saved (name text, role text, populated boolean)
        WHERE populated
    LOOP
        RAISE NOTICE 'Refreshing materialized view %', saved.name;
        BEGIN
            PERFORM set_config('role', saved.role, true),
                    set_config('search_path', current_setting('vecstore_upgrade.search_path'), true);
            EXECUTE 'REFRESH MATERIALIZED VIEW ' || saved.name;
            SET LOCAL search_path = pg_catalog, pg_temp;
        EXCEPTION WHEN OTHERS THEN
            RAISE 'this upgrade cannot refresh materialized view %: %', saved.name, SQLERRM
                USING ERRCODE = 'VS006', HINT = format(
                    'Nothing was changed. To leave it empty, first run: REFRESH MATERIALIZED VIEW %s WITH NO DATA;',
                    saved.name);
        END;
    END LOOP;
END
$refill_views$
