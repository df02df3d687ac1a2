-- The transaction may be a caller's, and go on.
DO $finish$
BEGIN
    PERFORM set_config(key, value, true) FROM jsonb_each_text(current_setting('vecstore_upgrade.settings')::jsonb);
    PERFORM set_config('role', current_setting('vecstore_upgrade.role'), true);
    PERFORM set_config('search_path', current_setting('vecstore_upgrade.search_path'), true);
END
$finish$
