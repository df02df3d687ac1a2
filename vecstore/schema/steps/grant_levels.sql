-- Give each role what the list in access.py allows its level, and let it read nothing else of the store.
DO $grant_levels$
DECLARE
    access constant jsonb := current_setting('vecstore_upgrade.access');
    owner constant regrole := (SELECT relowner FROM pg_class WHERE oid = 'vecstore._definitions'::regclass);
    holder record;
    relation record;
BEGIN
    FOR holder IN
        SELECT quote_ident(key) AS role, value AS level
        FROM jsonb_each_text(current_setting('vecstore_upgrade.levels')::jsonb)
    LOOP
        -- Default privileges would cover tables that are on no list.
        EXECUTE format('ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA vecstore REVOKE ALL ON TABLES FROM %s',
                       owner, holder.role);
        FOR relation IN
            SELECT c.oid::regclass AS name, bool_and(allowed) AS whole,
                   string_agg(quote_ident(attname), ', ') FILTER (WHERE allowed) AS columns,
                   relkind <> 'v' AND relname NOT IN ('_definitions', '_alembic_version') AS writable
            FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped,
                 coalesce(access -> holder.level -> relname ?| ARRAY[attname::text, '*'], false) AS allowed
            WHERE relnamespace = 'vecstore'::regnamespace
              AND (relkind IN ('r', 'p') AND starts_with(relname, '_')
                   OR 'vecstore.' || quote_ident(relname) IN (SELECT unnest(objects) FROM vecstore._definitions))
            GROUP BY c.oid
        LOOP
            EXECUTE format('REVOKE SELECT ON %s FROM %s', relation.name, holder.role);
            CONTINUE WHEN relation.columns IS NULL;
            EXECUTE format(
                'GRANT SELECT %s %s ON %s TO %s',
                CASE WHEN NOT relation.whole THEN '(' || relation.columns || ')' END,
                CASE WHEN holder.level = 'write' AND relation.writable THEN ', INSERT, UPDATE, DELETE' END,
                relation.name, holder.role);
        END LOOP;
        EXECUTE format('GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA vecstore TO %s', holder.role);
        IF holder.level = 'write' THEN
            EXECUTE format('GRANT USAGE ON ALL SEQUENCES IN SCHEMA vecstore TO %s', holder.role);
        END IF;
    END LOOP;
END
$grant_levels$
