-- Sets of facets that have a name.

CREATE OR REPLACE FUNCTION vecstore.save_group(name text, facets text[], corpus text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    spellings jsonb := vecstore._facet_spellings(chosen);
    members text[];
    unknown text[];
BEGIN
    IF NOT vecstore._is_plain_name(name) OR EXISTS (
        SELECT FROM vecstore._cells
        WHERE corpus_id = chosen.id AND vecstore._fold_case(facet) = vecstore._fold_case(name)
    ) THEN
        RAISE 'a group cannot be named %', quote_nullable(name) USING ERRCODE = 'VS005',
            HINT = 'Use up to 100 letters, digits, spaces, _ or - that are not the name of a facet.';
    ELSIF coalesce(cardinality(facets), 0) = 0 THEN
        RAISE 'group "%" has no facets', name USING ERRCODE = 'VS005', HINT = 'Pass at least one.';
    END IF;
    SELECT array_agg(DISTINCT coalesce(facet, btrim(written))), array_agg(btrim(written)) FILTER (WHERE facet IS NULL)
    INTO members, unknown
    FROM unnest(facets) AS written
    LEFT JOIN LATERAL jsonb_array_elements_text(vecstore._facets_named(spellings, btrim(written))) AS facet ON true;
    -- What is no facet may be the value of a field.
    unknown := vecstore._unknown_values(chosen, NULL, coalesce(unknown, '{}'));
    IF unknown <> '{}' THEN
        PERFORM vecstore._refuse_facet(chosen, format('group "%s"', name), coalesce(unknown[1], 'NULL'));
    END IF;
    PERFORM vecstore._store_group(chosen, name, members);
END $$;
COMMENT ON FUNCTION vecstore.save_group IS
'Names a set of facets, for periods such as `1960s@west`; or of a field''s values, for `compare` and `sense_shares`. A group among `facets` stands for its members. Saving under an existing name replaces it.';

CREATE OR REPLACE FUNCTION vecstore.drop_group(name text, corpus text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    IF NOT vecstore._store_group(chosen, name, NULL) THEN
        RAISE 'corpus "%" has no group "%"', chosen.name, name USING ERRCODE = 'VS001', HINT = 'See vecstore.groups.';
    END IF;
END $$;
COMMENT ON FUNCTION vecstore.drop_group IS 'Forgets a group. Its facets stay.';
