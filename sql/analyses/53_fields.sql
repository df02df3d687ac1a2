-- Splitting documents by their epoch, their facet or one of their fields.

-- The stored name of a field; or 'facet' or 'epoch'. Letter case does not matter.
CREATE OR REPLACE FUNCTION vecstore._field(corpus vecstore._corpora, written text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    fields constant text[] := vecstore._field_names(corpus);
    wanted constant text := vecstore._fold_case(btrim(written));
    field text := (SELECT name FROM unnest(fields) AS name WHERE vecstore._fold_case(name) = wanted
        ORDER BY name <> written LIMIT 1);
BEGIN
    field := coalesce(field, CASE
        WHEN wanted IN ('facet', vecstore._fold_case(corpus.columns ->> 'facet')) THEN 'facet'
        WHEN wanted = 'epoch' THEN 'epoch' END);
    IF field IS NULL THEN
        RAISE 'corpus "%" has no field %; it has %', corpus.name, quote_nullable(left(written, 200)),
            array_to_string('{epoch,facet}' || fields, ', ')
            USING ERRCODE = 'VS005', HINT = 'Fields come from `ingest --field COLUMN`; add --replace for stored documents.';
    END IF;
    RETURN field;
END $$;

CREATE OR REPLACE FUNCTION vecstore._field_value(field text, epoch text, facet text, fields jsonb)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(fields ->> field, CASE field WHEN 'epoch' THEN epoch WHEN 'facet' THEN nullif(facet, '') END)
$$;

-- The values, in lower case, that some names stand for: each is a value of the field, or a saved group.
CREATE OR REPLACE FUNCTION vecstore._group_values(corpus vecstore._corpora, field text, names text[])
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    members constant text[] := ARRAY(
        SELECT DISTINCT member FROM unnest(names) AS written
        LEFT JOIN vecstore.groups AS saved
            ON saved.corpus = (_group_values.corpus).name
                AND vecstore._fold_case(saved.name) = vecstore._fold_case(btrim(written)),
        unnest(coalesce(saved.facets, ARRAY[btrim(written)])) AS member);
    unknown constant text[] := vecstore._unknown_values(corpus, field, members);
BEGIN
    IF members = '{}' THEN
        RAISE 'a group has no members' USING ERRCODE = 'VS005', HINT = 'Pass values of the field, or saved groups.';
    ELSIF unknown <> '{}' THEN
        RAISE 'no document of corpus "%" has the % "%"', corpus.name, field,
            left(array_to_string(unknown, '" or "', 'NULL'), 200)
            USING ERRCODE = 'VS005', HINT = 'See vecstore.documents and vecstore.groups.';
    END IF;
    RETURN ARRAY(SELECT vecstore._fold_case(member) FROM unnest(members) AS member);
END $$;

-- A period once for each of some facets or groups; or, without any, the period itself.
CREATE OR REPLACE FUNCTION vecstore._grouped(period text, groups text[])
RETURNS TABLE (number bigint, group_name text, group_period text)
LANGUAGE sql IMMUTABLE AS $$
    SELECT number, name, period || coalesce('@' || name, '')
    FROM unnest(coalesce(nullif(groups, '{}'), '{NULL}')) WITH ORDINALITY AS listed(name, number)
$$;
