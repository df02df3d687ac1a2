-- A pending revision may change any table.
DO $mark_tables$
BEGIN
    PERFORM set_config('vecstore_upgrade.changing', coalesce(jsonb_agg(changing), '[]')::text, true)
    FROM (
        SELECT tableoid AS catalog, oid FROM pg_class
        WHERE relnamespace = 'vecstore'::regnamespace AND relkind IN ('r', 'p') AND starts_with(relname, '_')
          AND current_setting('vecstore_upgrade.start') <> current_setting('vecstore_upgrade.head')
    ) changing;
END
$mark_tables$
