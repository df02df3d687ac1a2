-- Refuse a schema that is too new, and note the revision that this upgrade starts from.
DO $open_ledger$
DECLARE
    revision text;
BEGIN
    IF to_regclass('vecstore._definitions') IS NULL THEN
        -- One row: the hash of sql/, the release that applied it, and the views and functions that it made.
        CREATE TABLE vecstore._definitions (
            hash text PRIMARY KEY,
            release integer[] NOT NULL,
            objects text[] NOT NULL
        );
        INSERT INTO vecstore._definitions VALUES ('', '{}', '{}');
    END IF;
    IF to_regclass('vecstore._alembic_version') IS NOT NULL THEN
        SELECT version_num INTO revision FROM vecstore._alembic_version;
    END IF;
    IF revision <> ALL (current_setting('vecstore_upgrade.revisions')::text[])
        OR (SELECT release FROM vecstore._definitions) > current_setting('vecstore_upgrade.release')::integer[]
    THEN
        RAISE 'the database''s vecstore schema is too new for this release of vecstore'
            USING ERRCODE = 'VS006', HINT = 'Install a newer pg-vecstore.';
    END IF;
    PERFORM set_config('vecstore_upgrade.start', coalesce(revision, ''), true);
END
$open_ledger$
