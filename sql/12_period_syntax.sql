-- Reads a period's text into a selection:
--   {"plus": [[first key, last key], ...], "minus": [...], "facets": [...]}

CREATE OR REPLACE FUNCTION vecstore._refuse_period(corpus vecstore._corpora, period text, cause text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    epochs text[] := ARRAY(
        SELECT part.epoch FROM vecstore._parts AS part
        WHERE part.corpus_id = corpus.id AND part.role IN ('cell', 'increment')
        GROUP BY part.sort_key, part.epoch HAVING coalesce(sum(part.documents), 1) > 0
        ORDER BY part.sort_key);
BEGIN
    RAISE 'period "%" %; corpus "%" has %', period, cause, corpus.name, CASE
        WHEN cardinality(epochs) = 0 THEN 'no documents yet'
        WHEN cardinality(epochs) <= 12 THEN 'the epochs ' || array_to_string(epochs, ', ')
        ELSE format('%s epochs from %s to %s', cardinality(epochs), epochs[1], epochs[cardinality(epochs)])
    END USING ERRCODE = 'VS001', HINT = 'See vecstore.epochs. A period looks like 1990, 1990..1995, 1990s, '
        '2020-03.., 2000..2009,!2006, all@FACET or a saved name.';
END $$;

-- The time that one written epoch covers, or NULL if the text is none.
CREATE OR REPLACE FUNCTION vecstore._span(written text, iso_years boolean)
RETURNS tsrange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    field integer[];
    starts timestamp;
    years integer;
BEGIN
    written := upper(written);
    IF written ~ '^([0-9]{3,4}|[0-9]{2,3}0S)$' THEN
        years := CASE WHEN written LIKE '%S' THEN 10 ELSE 1 END;
        starts := make_date(rtrim(written, 'S')::integer, 1, 1);
        IF iso_years THEN
            RETURN tsrange(date_trunc('week', starts + interval '3 days'),
                           date_trunc('week', starts + make_interval(years => years, days => 3)));
        END IF;
        RETURN tsrange(starts, starts + make_interval(years => years));
    ELSIF written ~ '^[0-9]{4}-?Q[1-4]$' THEN
        starts := make_date(left(written, 4)::integer, right(written, 1)::integer * 3 - 2, 1);
        RETURN tsrange(starts, starts + interval '3 months');
    ELSIF written ~ '^[0-9]{4}-?W[0-9]{1,2}$' THEN
        field := regexp_match(written, '^([0-9]{4})-?W([0-9]+)$');
        starts := date_trunc('week', make_date(field[1], 1, 4)::timestamp) + make_interval(weeks => field[2] - 1);
        RETURN CASE WHEN extract(isoyear FROM starts) = field[1] THEN tsrange(starts, starts + interval '1 week') END;
    END IF;
    field := regexp_match(written, '^([0-9]{4})-([0-9]{1,2})(?:-([0-9]{1,2})(?:[T ]([01]?[0-9]|2[0-3])(?::([0-9]{2}))?)?)?$');
    starts := make_timestamp(field[1], field[2], coalesce(field[3], 1), coalesce(field[4], 0), coalesce(field[5], 0), 0);
    RETURN CASE WHEN field IS NOT NULL THEN tsrange(starts, starts + CASE
        WHEN field[3] IS NULL THEN interval '1 month'
        WHEN field[4] IS NULL THEN interval '1 day'
        WHEN field[5] IS NULL THEN interval '1 hour'
        ELSE interval '1 minute'
    END) END;
EXCEPTION WHEN datetime_field_overflow THEN
    RETURN NULL;
END $$;

-- The corpus's own spelling of a facet or a label: the exact one, else the only one in another letter case.
CREATE OR REPLACE FUNCTION vecstore._known_name(corpus vecstore._corpora, of_facet boolean, written text)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN bool_or(name = written) THEN written WHEN count(*) = 1 THEN min(name) END
    FROM (
        SELECT DISTINCT CASE WHEN of_facet THEN part.facet ELSE part.epoch END AS name
        FROM vecstore._parts AS part
        WHERE part.corpus_id = (corpus).id AND part.role IN ('cell', 'increment')
    ) AS names
    WHERE lower(name COLLATE "und-x-icu") = lower(written COLLATE "und-x-icu")
$$;

-- The sort key at one end of a range. An open end reaches past every epoch.
CREATE OR REPLACE FUNCTION vecstore._range_end(
    corpus vecstore._corpora, period text, written text, is_last boolean)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    label text;
    span tsrange;
    edge timestamp;
BEGIN
    IF written = '' THEN
        RETURN CASE WHEN is_last THEN U&'\+10FFFF' ELSE '' END;
    ELSIF corpus.epoch = 'label' THEN
        label := vecstore._known_name(corpus, false, written);
        IF label IS NULL THEN
            PERFORM vecstore._refuse_period(corpus, period, format('names "%s", which is no epoch', written));
        END IF;
        RETURN vecstore._label_key(label);
    END IF;
    span := vecstore._span(written, corpus.epoch = 'week');
    edge := CASE WHEN is_last THEN upper(span) ELSE lower(span) END;
    IF span IS NULL THEN
        PERFORM vecstore._refuse_period(
            corpus, period, format('is malformed: "%s" is neither a date nor a saved name', written));
    ELSIF date_trunc(corpus.epoch, edge) <> edge THEN
        PERFORM vecstore._refuse_period(corpus, period, format('cuts an epoch, which lasts one %s', corpus.epoch));
    END IF;
    RETURN vecstore._date_key(CASE WHEN is_last THEN edge - interval '1 minute' ELSE edge END);
END $$;

CREATE OR REPLACE FUNCTION vecstore._parse_facets(corpus vecstore._corpora, period text, written text)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    facets text[] := ARRAY[vecstore._known_name(corpus, true, btrim(written))];
    known text[];
BEGIN
    IF facets[1] IS NULL AND written LIKE '%,%' THEN
        facets := ARRAY(
            SELECT vecstore._known_name(corpus, true, btrim(facet)) FROM string_to_table(written, ',') AS facet);
    END IF;
    IF array_position(facets, NULL) IS NULL THEN
        RETURN facets;
    END IF;
    known := ARRAY(
        SELECT DISTINCT part.facet FROM vecstore._parts AS part
        WHERE part.corpus_id = corpus.id AND part.facet <> '' ORDER BY 1);
    RAISE 'period "%" names an unknown facet; corpus "%" has %', period, corpus.name, CASE
        WHEN cardinality(known) = 0 THEN 'no facets'
        ELSE 'the facets ' || array_to_string(known[:20], ', ') || CASE WHEN known[21] > '' THEN ', ...' ELSE '' END
    END USING ERRCODE = 'VS001', HINT = 'See vecstore.facets. Facets come from `ingest --facet COLUMN`.';
END $$;

CREATE OR REPLACE FUNCTION vecstore._parse_ranges(corpus vecstore._corpora, period text, written text)
RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    everything constant jsonb := jsonb_build_array(jsonb_build_array('', U&'\+10FFFF'));
    plus jsonb := '[]';
    minus jsonb := '[]';
    item text;
    ends text[];
    first text;
    last text;
    excluded boolean;
BEGIN
    -- A label may itself hold a comma or dots.
    IF corpus.epoch = 'label' AND vecstore._known_name(corpus, false, written) IS NOT NULL THEN
        first := vecstore._range_end(corpus, period, written, false);
        RETURN jsonb_build_object('plus', jsonb_build_array(ARRAY[first, first]), 'minus', minus);
    END IF;
    FOREACH item IN ARRAY regexp_split_to_array(written, '\s*,\s*') LOOP
        excluded := item LIKE '!%';
        item := ltrim(item, '! ');
        ends := CASE WHEN lower(item) = 'all' THEN '{"",""}' ELSE regexp_split_to_array(item, '\s*\.\.\s*') END;
        IF item IN ('', '..') OR cardinality(ends) > 2 THEN
            PERFORM vecstore._refuse_period(corpus, period, 'is malformed');
        END IF;
        first := vecstore._range_end(corpus, period, ends[1], false);
        last := vecstore._range_end(corpus, period, ends[cardinality(ends)], true);
        IF first > last COLLATE "C" THEN
            PERFORM vecstore._refuse_period(corpus, period, 'ends before it starts');
        ELSIF excluded THEN
            minus := minus || jsonb_build_array(ARRAY[first, last]);
        ELSE
            plus := plus || jsonb_build_array(ARRAY[first, last]);
        END IF;
    END LOOP;
    RETURN jsonb_build_object('plus', CASE WHEN plus = '[]' THEN everything ELSE plus END, 'minus', minus);
END $$;

-- `summary` is the part that holds the period already summed, if there is one.
-- `spelled` is the period with any saved name written out.
CREATE OR REPLACE FUNCTION vecstore._parse_period(
    corpus vecstore._corpora, period text, OUT selection jsonb, OUT summary bigint, OUT spelled text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    epochs text := btrim(split_part(period, '@', 1));
    facets text := substring(period FROM '@(.*)$');
BEGIN
    IF period IS NULL THEN
        PERFORM vecstore._refuse_period(corpus, 'NULL', 'is malformed');
    END IF;
    SELECT saved.selection, saved.part_id, saved.period INTO selection, summary, spelled
    FROM vecstore._saved_periods AS saved WHERE saved.corpus_id = corpus.id AND saved.name = epochs;
    IF NOT FOUND THEN
        spelled := epochs;
        selection := vecstore._parse_ranges(corpus, period, epochs);
    END IF;
    IF lower(epochs) = 'all' AND corpus.kind <> 'word2vec' THEN
        SELECT part.id INTO summary FROM vecstore._parts AS part
        WHERE part.corpus_id = corpus.id AND part.role = 'total';
    END IF;
    IF facets IS NOT NULL THEN
        IF selection ? 'facets' THEN
            PERFORM vecstore._refuse_period(corpus, period, 'adds a facet to a saved period that has one');
        END IF;
        selection := selection || jsonb_build_object('facets', vecstore._parse_facets(corpus, period, facets));
        spelled := spelled || '@' || facets;
        summary := NULL;
    END IF;
END $$;
