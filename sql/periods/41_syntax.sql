-- Reads a period's text into a selection of cells. docs/periods.md gives the syntax.

-- The time that `last 7 days` covers, back from the end of the latest epoch; NULL if the text is no such phrase.
CREATE OR REPLACE FUNCTION vecstore._recent_span(corpus vecstore._corpora, period text, written text)
RETURNS tsrange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    words text[] := regexp_match(
        lower(written), '^last +(?:([1-9][0-9]{0,5}) *)?(decade|year|quarter|month|week|day|hour|minute)s?$');
    ends timestamp;
    length interval := coalesce(words[1]::integer, 1) * vecstore._unit_length(words[2]);
BEGIN
    IF words IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT starts + vecstore._unit_length(corpus.epoch) INTO ends FROM vecstore._cells WHERE corpus_id = corpus.id
    GROUP BY starts HAVING coalesce(sum(documents), 1) > 0 ORDER BY starts DESC LIMIT 1;
    IF NOT FOUND THEN
        PERFORM vecstore._refuse_period(corpus, period, 'holds no document');
    END IF;
    RETURN tsrange(ends - least(length, ends - '0001-01-01'), ends);
END $$;

-- The sort keys of one written epoch, or of a longer stretch of time. Nothing at all stands for every epoch.
CREATE OR REPLACE FUNCTION vecstore._written_keys(corpus vecstore._corpora, period text, written text)
RETURNS vecstore._key_range
LANGUAGE plpgsql STABLE AS $$
DECLARE
    label text;
    span tsrange;
BEGIN
    IF written = '' THEN
        RETURN range_merge(vecstore._all_keys());
    ELSIF corpus.epoch = 'label' THEN
        label := coalesce(vecstore._known_label(corpus, written), vecstore._known_label(corpus, vecstore._unquoted(written)));
        IF label IS NULL THEN
            PERFORM vecstore._refuse_period(corpus, period, format('names "%s", which is no epoch', left(written, 200)));
        END IF;
        RETURN vecstore._key_range(label, label, '[]');
    END IF;
    span := coalesce(vecstore._span(written, corpus.epoch), vecstore._recent_span(corpus, period, written));
    IF span IS NULL THEN
        PERFORM vecstore._refuse_period(
            corpus, period, format('is malformed: "%s" is neither a date nor a saved name', left(written, 200)));
    END IF;
    RETURN vecstore._date_keys(span);
END $$;

-- The two ends of an item, which are the same if it is no range. A hyphen makes a range only between years.
CREATE OR REPLACE FUNCTION vecstore._range_ends(corpus vecstore._corpora, item text)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN strpos(item, '..') > 0 THEN vecstore._split(item, '..')
        WHEN (corpus).epoch = 'label' AND vecstore._known_label(corpus, item) IS NOT NULL THEN ARRAY[item, item]
        WHEN strpos(item, U&'\2013') > 0 THEN vecstore._split(item, U&'\2013')
        WHEN (corpus).epoch <> 'label' AND item ~* '^[0-9]{3,4}s? *- *[0-9]{3,4}s?$' THEN vecstore._split(item, '-')
        ELSE ARRAY[item, item]
    END
$$;

CREATE OR REPLACE FUNCTION vecstore._parse_range(corpus vecstore._corpora, period text, item text)
RETURNS vecstore._key_ranges
LANGUAGE plpgsql STABLE AS $$
DECLARE
    ends text[] := vecstore._range_ends(corpus, item);
    first vecstore._key_range;
    last vecstore._key_range;
    edge text;
BEGIN
    IF lower(item) = 'all' THEN
        RETURN vecstore._all_keys();
    ELSIF cardinality(ends) > 2 OR ends = '{"",""}' OR ends = '{""}' THEN
        PERFORM vecstore._refuse_period(corpus, period, 'is malformed');
    END IF;
    first := vecstore._written_keys(corpus, period, ends[1]);
    last := CASE WHEN ends[2] <> ends[1] THEN vecstore._written_keys(corpus, period, ends[2]) ELSE first END;
    FOREACH edge IN ARRAY ARRAY[lower(first), upper(last)] LOOP
        CONTINUE WHEN corpus.epoch = 'label' OR edge IN ('', U&'\+10FFFF', '0001-01-01 00:00');
        IF date_trunc(corpus.epoch, edge::timestamp) <> edge::timestamp THEN
            PERFORM vecstore._refuse_period(corpus, period, format('cuts an epoch, which lasts one %s', corpus.epoch));
        END IF;
    END LOOP;
    IF last << first THEN
        PERFORM vecstore._refuse_period(corpus, period, 'ends before it starts');
    END IF;
    RETURN multirange(vecstore._key_range(lower(first), upper(last), CASE WHEN upper_inc(last) THEN '[]' ELSE '[)' END));
END $$;

-- What stands before the @ of a period. `is_fixed` is false if a saved name or `last` could make the same
-- text mean something else later.
CREATE OR REPLACE FUNCTION vecstore._parse_epochs(
    corpus vecstore._corpora, period text, written text, OUT selection vecstore._selection, OUT is_fixed boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    items text[] := vecstore._split(written, ',');
    item text;
    keys vecstore._key_ranges;
    saved vecstore._selection;
    included vecstore._key_ranges[];
    excluded vecstore._key_ranges[];
    left_out boolean;
    label text;
BEGIN
    is_fixed := true;
    -- A label may itself hold a comma or dots, or start with an exclamation mark.
    IF corpus.epoch = 'label' AND lower(written) <> 'all' AND vecstore._known_label(corpus, written) IS NOT NULL THEN
        items := ARRAY[written];
    END IF;
    FOREACH item IN ARRAY items LOOP
        left_out := item LIKE '!%' AND vecstore._known_label(corpus, item) IS NULL;
        item := CASE WHEN left_out THEN ltrim(item, '! ') ELSE item END;
        label := CASE WHEN corpus.epoch = 'label' AND item <> 'all' THEN vecstore._known_label(corpus, item) END;
        saved := (vecstore._saved_period(corpus, item)).selection;
        IF saved.keys IS NOT NULL AND label LIKE '%' || chr(1) || item THEN
            RAISE '"%" is both a saved period and an epoch of corpus "%"', item, corpus.name USING ERRCODE = 'VS001',
                HINT = format('Put the epoch in double quotes, or free the name with drop_period(%L).', item);
        ELSIF coalesce(saved.facets, saved.excluded_facets) IS NOT NULL THEN
            IF left_out OR cardinality(items) > 1 THEN
                PERFORM vecstore._refuse_period(corpus, period, format('lists "%s", which has facets of its own', item));
            END IF;
            selection := saved;
        END IF;
        keys := coalesce(saved.keys, CASE WHEN label IS NULL THEN vecstore._parse_range(corpus, period, item)
            ELSE multirange(vecstore._key_range(label, label, '[]')) END);
        is_fixed := is_fixed AND saved.keys IS NULL AND (corpus.epoch = 'label' OR item NOT ILIKE '%last%');
        IF left_out THEN
            excluded := array_append(excluded, keys);
        ELSE
            included := array_append(included, keys);
        END IF;
    END LOOP;
    selection.keys := coalesce((SELECT range_agg(each) FROM unnest(included) AS each), vecstore._all_keys())
        - coalesce((SELECT range_agg(each) FROM unnest(excluded) AS each), '{}');
END $$;

CREATE OR REPLACE FUNCTION vecstore._parse_period(
    corpus vecstore._corpora, period text, OUT selection vecstore._selection, OUT is_fixed boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A label or a facet may itself hold an @.
    sides text[] := CASE WHEN strpos(period, '@') = 0 OR vecstore._known_label(corpus, btrim(period)) IS NOT NULL
        THEN ARRAY[btrim(period, E' \t\r\n')] ELSE vecstore._split(period, '@') END;
    parsed record;
BEGIN
    IF period IS NULL THEN
        PERFORM vecstore._refuse_period(corpus, 'NULL', 'is malformed');
    END IF;
    parsed := vecstore._parse_epochs(corpus, period, sides[1]);
    selection := parsed.selection;
    is_fixed := parsed.is_fixed;
    IF cardinality(sides) > 1 THEN
        IF coalesce(selection.facets, selection.excluded_facets) IS NOT NULL THEN
            PERFORM vecstore._refuse_period(corpus, period, 'adds a facet to a saved period that has one');
        END IF;
        parsed := vecstore._parse_facets(
            corpus, period, btrim(substr(ltrim(substr(ltrim(period), length(sides[1]) + 1)), 2)));
        selection.facets := parsed.facets;
        selection.excluded_facets := parsed.excluded;
    END IF;
END $$;
