-- Periods that have a name, and are kept summed.

CREATE OR REPLACE FUNCTION vecstore._is_plain_name(name text)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(name COLLATE "und-x-icu" ~ '^[[:alnum:]_]([[:alnum:]_ -]{0,98}[[:alnum:]_])?$', false)
$$;

-- A selection of dates as a period that will always mean the same.
CREATE OR REPLACE FUNCTION vecstore._spelled(corpus vecstore._corpora, selection vecstore._selection)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT concat(
        string_agg(CASE WHEN first IS NULL AND last IS NULL THEN 'all' WHEN first = last THEN first
            ELSE concat(first, '..', last) END, ',' ORDER BY keys),
        '@' || array_to_string((selection).facets, ','), '@!' || array_to_string((selection).excluded_facets, ',!'))
    FROM unnest((selection).keys) AS keys, LATERAL (
        SELECT vecstore._epoch_name((corpus).epoch, nullif(lower(keys), '')::timestamp) AS first,
            vecstore._epoch_name((corpus).epoch, nullif(upper(keys), U&'\+10FFFF')::timestamp
                - vecstore._unit_length((corpus).epoch)) AS last
    ) AS ends
$$;

CREATE OR REPLACE FUNCTION vecstore.save_period(name text, period text, corpus text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    wanted record;
    reads_as_period boolean;
BEGIN
    PERFORM vecstore._require_sums(chosen, 'a saved period');
    PERFORM vecstore._lock_total(chosen);
    chosen := vecstore._corpus(chosen.name);
    PERFORM vecstore._period_parts(chosen, period);
    wanted := vecstore._parse_period(chosen, period);
    reads_as_period := lower(name) = 'all' OR vecstore._span(name, 'year') IS NOT NULL OR CASE
        WHEN chosen.epoch = 'label' THEN vecstore._known_label(chosen, name) IS NOT NULL
        -- 1900-1945 may name those very years.
        WHEN (vecstore._range_ends(chosen, name))[1] <> name
            THEN vecstore._of_keys(vecstore._parse_range(chosen, name, name)) <> wanted.selection
        ELSE vecstore._recent_span(chosen, name, name) IS NOT NULL
    END;
    IF reads_as_period OR NOT vecstore._is_plain_name(name) THEN
        RAISE 'a saved period cannot be named %', quote_nullable(name) USING ERRCODE = 'VS005',
            HINT = 'Use up to 100 letters, digits, spaces, _ or - that do not read as a period themselves.';
    END IF;
    PERFORM vecstore._store_saved_period(chosen, name, coalesce(
        (vecstore._saved_period(chosen, btrim(period))).period,
        CASE WHEN wanted.is_fixed OR chosen.epoch = 'label'
            THEN btrim(period) ELSE vecstore._spelled(chosen, wanted.selection) END
    ), wanted.selection);
END $$;
COMMENT ON FUNCTION vecstore.save_period IS
'Names a period and keeps its space summed, current after every ingest and retraction. Saving under an existing name replaces it. Saved names, groups and `last` in the period keep the meaning that they have now.';

CREATE OR REPLACE FUNCTION vecstore.drop_period(name text, corpus text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    PERFORM vecstore._require_sums(chosen, 'a saved period');
    PERFORM vecstore._lock_total(chosen);
    IF NOT vecstore._delete_saved_period(chosen, name) THEN
        RAISE 'corpus "%" has no saved period "%"', chosen.name, name
            USING ERRCODE = 'VS001', HINT = 'See vecstore.saved_periods.';
    END IF;
END $$;
COMMENT ON FUNCTION vecstore.drop_period IS 'Forgets a saved period. Its documents stay.';
