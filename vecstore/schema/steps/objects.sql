-- Every view and function in the schema. CREATE OR REPLACE can change one only by appending to its shape.
-- `outputs` names the columns that a function returns.
SELECT 'pg_class'::regclass AS catalog, c.oid, 'VIEW' AS kind, c.relname AS name,
       c.oid::regclass::text AS identity,
       (SELECT string_agg(format('%I %s %s,', a.attname, format_type(a.atttypid, a.atttypmod), a.attcollation),
                          '' ORDER BY a.attnum)
        FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0) AS shape,
       NULL::text[] AS outputs, c.relowner AS owner, coalesce(c.relacl, acldefault('r', c.relowner)) AS acl
FROM pg_class c
WHERE c.relnamespace = 'vecstore'::regnamespace AND c.relkind = 'v'
UNION ALL
SELECT 'pg_proc'::regclass, p.oid, 'FUNCTION', p.proname, p.oid::regprocedure::text,
       format('(%s) %s;%s', pg_get_function_identity_arguments(p.oid), pg_get_function_result(p.oid),
              repeat(' default', p.pronargdefaults)),
       coalesce((SELECT array_agg(name ORDER BY place)
                 FROM unnest(p.proargnames, p.proargmodes) WITH ORDINALITY AS argument (name, mode, place)
                 WHERE mode IN ('o', 'b', 't')),
                (SELECT array_agg(a.attname::text ORDER BY a.attnum)
                 FROM pg_type t JOIN pg_attribute a ON a.attrelid = t.typrelid
                 WHERE t.oid = p.prorettype AND a.attnum > 0 AND NOT a.attisdropped)),
       p.proowner, coalesce(p.proacl, acldefault('f', p.proowner))
FROM pg_proc p
WHERE p.pronamespace = 'vecstore'::regnamespace AND p.prokind = 'f'
