-- How epochs are named, ordered and regrouped into steps.

CREATE OR REPLACE FUNCTION vecstore._epoch_name(unit text, starts timestamp)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT to_char(starts, CASE unit
        WHEN 'decade' THEN 'YYYY"s"'
        WHEN 'year' THEN 'YYYY'
        WHEN 'quarter' THEN 'YYYY-"Q"Q'
        WHEN 'month' THEN 'YYYY-MM'
        WHEN 'week' THEN 'IYYY-"W"IW'
        WHEN 'day' THEN 'YYYY-MM-DD'
        WHEN 'hour' THEN 'YYYY-MM-DD"T"HH24'
        WHEN 'minute' THEN 'YYYY-MM-DD"T"HH24:MI'
    END)
$$;

CREATE OR REPLACE FUNCTION vecstore._unit_length(unit text)
RETURNS interval
LANGUAGE sql STABLE AS $$
    SELECT CASE unit WHEN 'quarter' THEN interval '3 months' ELSE ('1 ' || unit)::interval END
$$;

-- Dates and labels both sort as text, so one kind of range selects either.
CREATE OR REPLACE FUNCTION vecstore._date_key(moment timestamp)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN moment >= '10000-01-01' THEN U&'\+10FFFF' ELSE to_char(moment, 'YYYY-MM-DD HH24:MI') END
$$;

CREATE OR REPLACE FUNCTION vecstore._date_keys(span tsrange)
RETURNS vecstore._key_range
LANGUAGE sql STABLE AS $$
    SELECT vecstore._key_range(vecstore._date_key(lower(span)), vecstore._date_key(upper(span)))
$$;

CREATE OR REPLACE FUNCTION vecstore._all_keys()
RETURNS vecstore._key_ranges
LANGUAGE sql IMMUTABLE AS $$
    SELECT multirange(vecstore._key_range('', U&'\+10FFFF'))
$$;

-- Where epochs are weeks, a year starts with the week of its first Thursday.
CREATE OR REPLACE FUNCTION vecstore._years(epoch_unit text, starts timestamp, length interval)
RETURNS tsrange
LANGUAGE sql STABLE AS $$
    SELECT CASE epoch_unit
        WHEN 'week' THEN tsrange(date_trunc('week', starts + '3 days'), date_trunc('week', starts + length + '3 days'))
        ELSE tsrange(starts, starts + length)
    END
$$;

-- Natural order: a run of digits is led by its length, so that t2 comes before t10.
CREATE OR REPLACE FUNCTION vecstore._label_key(label text)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT string_agg(
        coalesce(to_char(length(piece[1]), 'FM000') || piece[1], lower(piece[2] COLLATE "und-x-icu")),
        '' ORDER BY place) || chr(1) || label
    FROM regexp_matches(label COLLATE "C", '0*([0-9]+)|([^0-9]+)', 'g') WITH ORDINALITY AS found(piece, place)
$$;

-- Reads a step such as 'decade' or '5 years'. `months` is 0 for units of a fixed length.
CREATE OR REPLACE FUNCTION vecstore._parse_step(
    corpus vecstore._corpora, step text, OUT unit text, OUT multiple integer, OUT months integer)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    words text[] := regexp_match(
        lower(btrim(step)), '^([1-9][0-9]{0,3})? *(decade|year|quarter|month|week|day|hour|minute)s?$');
    epoch_length interval;
    step_length interval;
    epoch_months integer;
BEGIN
    IF step IS NULL OR step = corpus.epoch THEN
        RETURN;
    ELSIF corpus.epoch = 'label' THEN
        RAISE 'the epochs of corpus "%" are labels, which no step can regroup', corpus.name
            USING ERRCODE = 'VS001', HINT = 'Leave step out.';
    ELSIF words IS NULL THEN
        RAISE 'cannot read step "%"', step
            USING ERRCODE = 'VS001', HINT = 'Write a step as decade, 5 years, quarter, 2 weeks or 6 hours.';
    END IF;
    unit := words[2];
    multiple := coalesce(words[1]::integer, 1);
    epoch_length := vecstore._unit_length(corpus.epoch);
    step_length := multiple * vecstore._unit_length(unit);
    epoch_months := extract(year FROM epoch_length) * 12 + extract(month FROM epoch_length);
    months := extract(year FROM step_length) * 12 + extract(month FROM step_length);
    IF (CASE
        WHEN epoch_months > 0 THEN months = 0 OR months % epoch_months <> 0
        WHEN months > 0 THEN corpus.epoch = 'week' AND unit NOT IN ('year', 'decade')
        ELSE extract(epoch FROM step_length) % extract(epoch FROM epoch_length) <> 0
    END) THEN
        RAISE 'step "%" would cut the epochs of corpus "%", which last one %', step, corpus.name, corpus.epoch
            USING ERRCODE = 'VS001', HINT = 'Use a whole number of epochs.';
    ELSIF step_length <> epoch_length THEN
        PERFORM vecstore._require_sums(corpus, 'a step of several epochs');
    END IF;
END $$;

-- The step that holds an epoch, named as a period. Steps are aligned to round years, and to Mondays.
CREATE OR REPLACE FUNCTION vecstore._step_name(
    epoch_unit text, starts timestamp, unit text, multiple integer, months integer)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A week belongs to the year of its Thursday.
    inside timestamp := starts + CASE epoch_unit WHEN 'week' THEN interval '3 days' ELSE interval '0' END;
    first timestamp;
BEGIN
    IF months > 0 THEN
        first := date_trunc('month', inside) - interval '1 month'
            * ((date_part('year', inside) * 12 + date_part('month', inside) - 1)::integer % months);
    ELSE
        first := date_bin(multiple * vecstore._unit_length(unit), starts, '0001-01-01');
    END IF;
    IF multiple = 1 THEN
        RETURN vecstore._epoch_name(unit, first);
    END IF;
    RETURN vecstore._epoch_name(unit, first) || '..'
        || vecstore._epoch_name(unit, first + (multiple - 1) * vecstore._unit_length(unit));
END $$;

CREATE OR REPLACE FUNCTION vecstore._fold_case(name text)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT lower(name COLLATE "und-x-icu") COLLATE "C" $$;
