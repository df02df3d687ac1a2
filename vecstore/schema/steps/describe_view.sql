-- All that is needed to create again the user's view or materialized view whose oid is $1.
WITH view AS (
    SELECT c.*, c.oid::regclass::text AS name,
           CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END AS kind
    FROM pg_class c WHERE oid = $1
), columns AS (
    SELECT * FROM pg_attribute WHERE attrelid = $1 AND attnum > 0
), attached (catalog, oid, commands) AS (
    SELECT c.tableoid, c.oid, ARRAY[
        pg_get_indexdef(c.oid),
        'ALTER INDEX ' || c.oid::regclass || ' SET TABLESPACE ' || quote_ident(spcname),
        CASE WHEN indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', indrelid::regclass, relname) END]
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid LEFT JOIN pg_tablespace t ON t.oid = reltablespace
    WHERE indrelid = $1
    UNION ALL
    SELECT tableoid, oid, ARRAY[pg_get_triggerdef(oid)] FROM pg_trigger WHERE tgrelid = $1
    UNION ALL
    SELECT tableoid, oid, ARRAY[pg_get_ruledef(oid)] FROM pg_rewrite WHERE ev_class = $1 AND rulename <> '_RETURN'
    UNION ALL
    SELECT tableoid, oid, ARRAY[
        pg_get_statisticsobjdef(oid),
        format('ALTER STATISTICS %s.%I OWNER TO %s', stxnamespace::regnamespace, stxname, stxowner::regrole)]
    FROM pg_statistic_ext WHERE stxrelid = $1
), commands (step, command) AS (
    SELECT place, command FROM attached, unnest(commands) WITH ORDINALITY AS listed (command, place)
    UNION ALL
    SELECT 1, format('ALTER VIEW %s ALTER %I SET DEFAULT %s', adrelid::regclass, attname, pg_get_expr(adbin, adrelid))
    FROM pg_attrdef JOIN columns ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL
    SELECT 4, format('COMMENT ON %s %s IS %L',
                     CASE WHEN objsubid > 0 THEN 'column' ELSE replace(type, ' object', '') END, identity, description)
    FROM pg_description, pg_identify_object(classoid, objoid, objsubid)
    WHERE (classoid, objoid) IN (SELECT catalog, oid FROM attached UNION ALL SELECT 'pg_class'::regclass, $1)
    UNION ALL
    SELECT 5, format('GRANT %s %s ON %s TO %s %s', privilege_type, '(' || quote_ident(attname) || ')', name,
                     CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                     CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM view,
         LATERAL (SELECT NULL::name, coalesce(relacl, acldefault('r', relowner))
                  UNION ALL SELECT attname, attacl FROM columns) held (attname, acl),
         aclexplode(acl)
)
SELECT jsonb_build_object(
    'kind', kind,
    'name', name,
    'owner', pg_get_userbyid(relowner),
    'populated', relkind = 'm' AND relispopulated,
    'definition', concat(
        'CREATE ', kind, ' ', name,
        ' (', (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM columns), ')',
        (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = relam),
        (SELECT ' WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
         FROM pg_options_to_table(reloptions)),
        (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace),
        ' AS ', rtrim(pg_get_viewdef(oid), ';'), CASE relkind WHEN 'm' THEN ' WITH NO DATA' END),
    'commands', ARRAY(SELECT command FROM commands WHERE command IS NOT NULL ORDER BY step))
FROM view
