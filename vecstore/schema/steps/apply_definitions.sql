-- Apply sql/, and record that in the ledger.
DO $apply_definitions$
BEGIN
    RAISE NOTICE 'Installing views and functions';
    EXECUTE current_setting('vecstore_upgrade.definitions');
    IF NOT (SELECT to_jsonb(ledger) ? 'pgvector_schema' FROM vecstore._definitions ledger) THEN
        -- Functions have this schema in their search paths, so they must follow when pgvector moves.
        ALTER TABLE vecstore._definitions ADD pgvector_schema text;
    END IF;
    UPDATE vecstore._alembic_version SET version_num = current_setting('vecstore_upgrade.head');
    UPDATE vecstore._definitions
    SET hash = current_setting('vecstore_upgrade.hash'),
        release = current_setting('vecstore_upgrade.release')::integer[],
        objects = ARRAY(SELECT jsonb_object_keys(current_setting('vecstore_upgrade.wanted')::jsonb) ORDER BY 1),
        pgvector_schema = (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector');
END
$apply_definitions$
