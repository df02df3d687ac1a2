-- Reads the labels, facets and groups in a period, and refuses a period.

CREATE OR REPLACE FUNCTION vecstore._refuse_period(corpus vecstore._corpora, period text, cause text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    epochs text[] := ARRAY(
        SELECT cell.epoch FROM vecstore._cells AS cell WHERE cell.corpus_id = corpus.id
        GROUP BY cell.sort_key, cell.epoch HAVING coalesce(sum(cell.documents), 1) > 0
        ORDER BY cell.sort_key);
BEGIN
    RAISE 'period "%" %; corpus "%" has %', left(period, 200), cause, corpus.name, CASE
        WHEN cardinality(epochs) = 0 THEN 'no documents yet'
        WHEN cardinality(epochs) <= 12 THEN 'the epochs ' || array_to_string(epochs, ', ')
        ELSE format('%s epochs from %s to %s', cardinality(epochs), epochs[1], epochs[cardinality(epochs)])
    END USING ERRCODE = 'VS001', HINT = 'See vecstore.epochs. A period looks like 1990, 1990..1995, 1990s, '
        '2020-03.., last 7 days, 2000..2009,!2006, all@FACET or a saved name.';
END $$;

-- The pieces between the separators that stand outside double quotes, trimmed.
CREATE OR REPLACE FUNCTION vecstore._split(written text, separator text)
RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    pieces text[] := '{}';
    piece text;
    unfinished text;
BEGIN
    FOREACH piece IN ARRAY coalesce(nullif(string_to_array(written, separator), '{}'), '{""}') LOOP
        unfinished := concat(unfinished || separator, piece);
        CONTINUE WHEN (length(unfinished) - length(replace(unfinished, '"', ''))) % 2 = 1 AND length(unfinished) < 10000;
        pieces := pieces || btrim(unfinished, E' \t\r\n');
        unfinished := NULL;
    END LOOP;
    -- A quote that is never closed is an ordinary character.
    RETURN CASE WHEN unfinished IS NULL THEN pieces ELSE pieces || ARRAY(
        SELECT btrim(rest) FROM string_to_table(unfinished, separator) AS rest) END;
END $$;

CREATE OR REPLACE FUNCTION vecstore._unquoted(written text)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN written LIKE '"_%"' THEN replace(substr(written, 2, length(written) - 2), '""', '"') END
$$;

-- The sort key of a label: of the exact spelling, else of the only one in another letter case. Or NULL.
CREATE OR REPLACE FUNCTION vecstore._known_label(corpus vecstore._corpora, written text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- The keys of all spellings agree up to the character 1.
    stem text := CASE WHEN corpus.epoch = 'label' AND length(written) <= 1000
        THEN split_part(vecstore._label_key(written), chr(1), 1) END;
BEGIN
    RETURN (
        SELECT coalesce(min(sort_key) FILTER (WHERE epoch = written),
            CASE WHEN min(sort_key) = max(sort_key) THEN min(sort_key) END)
        FROM vecstore._cells
        WHERE corpus_id = corpus.id AND sort_key > stem AND sort_key < stem || chr(2)
          AND vecstore._fold_case(epoch) = vecstore._fold_case(written));
END $$;

-- For each way to write a facet or a group, its facets. A name in another letter case is under its lower
-- case after a line break, unless several share that. A JSON object is searched in logarithmic time.
CREATE OR REPLACE FUNCTION vecstore._facet_spellings(corpus vecstore._corpora)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    WITH known AS (
        SELECT facet AS name, jsonb_build_array(facet) AS facets
        FROM vecstore._cells WHERE corpus_id = (corpus).id GROUP BY facet
        UNION ALL
        SELECT name, to_jsonb(facets) FROM vecstore.groups AS saved WHERE saved.corpus = (_facet_spellings.corpus).name
    )
    SELECT jsonb_object_agg(name, facets) FROM (
        SELECT name, facets FROM known
        UNION ALL
        SELECT E'\n' || vecstore._fold_case(name), jsonb_agg(facets) -> 0 FROM known
        GROUP BY vecstore._fold_case(name) HAVING count(*) = 1
    ) AS spellings
$$;

CREATE OR REPLACE FUNCTION vecstore._facets_named(spellings jsonb, written text)
RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(spellings -> written, spellings -> (E'\n' || vecstore._fold_case(written)),
        spellings -> vecstore._unquoted(written))
$$;

-- `asked` says where the names were written, for an error.
CREATE OR REPLACE FUNCTION vecstore._refuse_facet(corpus vecstore._corpora, asked text, written text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    known text[] := ARRAY(SELECT facet FROM vecstore.facets WHERE facets.corpus = (_refuse_facet.corpus).name ORDER BY 1);
BEGIN
    RAISE '% names an unknown facet, "%"; corpus "%" has %', asked, left(written, 200), corpus.name, CASE
        WHEN cardinality(known) = 0 THEN 'no facets'
        ELSE 'the facets ' || array_to_string(known[:20], ', ') || CASE WHEN known[21] > '' THEN ', ...' ELSE '' END
    END USING ERRCODE = 'VS001',
        HINT = 'See vecstore.facets and vecstore.groups. Facets come from `ingest --facet COLUMN`.';
END $$;

-- What follows the @ of a period. `facets` is NULL if it only leaves some out, and otherwise `excluded` is.
CREATE OR REPLACE FUNCTION vecstore._parse_facets(
    corpus vecstore._corpora, period text, written text, OUT facets text[], OUT excluded text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    spellings jsonb := vecstore._facet_spellings(corpus);
    -- A facet may itself hold a comma, or start with an exclamation mark.
    items text[] := CASE WHEN vecstore._facets_named(spellings, written) IS NULL
        THEN vecstore._split(written, ',') ELSE ARRAY[written] END;
    unknown text;
BEGIN
    SELECT array_agg(DISTINCT facet) FILTER (WHERE NOT left_out), array_agg(DISTINCT facet) FILTER (WHERE left_out),
        min(item) FILTER (WHERE facet IS NULL)
    INTO facets, excluded, unknown
    FROM unnest(items) AS item,
    LATERAL (SELECT item LIKE '!%' AND NOT spellings ? item AS left_out) AS marked
    LEFT JOIN LATERAL jsonb_array_elements_text(vecstore._facets_named(
        spellings, CASE WHEN left_out THEN ltrim(substr(item, 2)) ELSE item END)) AS facet ON true;
    IF unknown IS NOT NULL THEN
        PERFORM vecstore._refuse_facet(corpus, format('period "%s"', left(period, 200)), unknown);
    ELSIF facets IS NOT NULL AND excluded IS NOT NULL THEN
        facets := ARRAY(SELECT unnest(facets) EXCEPT SELECT unnest(excluded) ORDER BY 1);
        excluded := NULL;
    END IF;
END $$;
