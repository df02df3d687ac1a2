-- Refuse a schema that is too new, and note the revision that this upgrade starts from and whether any work is due.
DO $open_ledger$
DECLARE
    revision text;
    is_current boolean;
BEGIN
    IF to_regclass('vecstore._definitions') IS NULL THEN
        -- One row: the hash of sql/, the release that applied it, and the views and functions that it made.
        CREATE TABLE vecstore._definitions (
            hash text PRIMARY KEY,
            release integer[] NOT NULL,
            objects text[] NOT NULL
        );
        INSERT INTO vecstore._definitions VALUES ('', '{}', '{}');
        CREATE TABLE vecstore._alembic_version (
            version_num varchar(32) CONSTRAINT _alembic_version_pkc PRIMARY KEY
        );
        INSERT INTO vecstore._alembic_version VALUES ('');
        -- A new store has no progress to report.
        SET LOCAL client_min_messages = warning;
    ELSE
        SET LOCAL client_min_messages = notice;
    END IF;
    SELECT nullif(version_num, '') INTO revision FROM vecstore._alembic_version;
    IF revision <> ALL (current_setting('vecstore_upgrade.revisions')::text[])
        OR (SELECT release FROM vecstore._definitions) > current_setting('vecstore_upgrade.release')::integer[]
    THEN
        RAISE 'the database''s vecstore schema is too new for this release of vecstore'
            USING ERRCODE = 'VS006', HINT = 'Install a newer pg-vecstore.';
    END IF;

    EXECUTE format($query$
        SELECT hash = current_setting('vecstore_upgrade.hash')
           AND to_jsonb(ledger) ->> 'pgvector_schema' = extnamespace::regnamespace::text
           AND objects <@ ARRAY(SELECT identity FROM (%s) o)
        FROM vecstore._definitions ledger, pg_extension WHERE extname = 'vector'
    $query$, current_setting('vecstore_upgrade.objects')) INTO is_current;
    is_current := is_current AND revision = current_setting('vecstore_upgrade.head');
    PERFORM set_config('vecstore_upgrade.start', coalesce(revision, ''), true),
            set_config('vecstore_upgrade.due', (is_current IS NOT TRUE)::text, true),
            set_config('vecstore_upgrade.views', '[]', true);
END
$open_ledger$
