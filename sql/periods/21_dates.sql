-- Reads the dates in a period.

-- The time that one written epoch covers, or NULL if the text is none.
CREATE OR REPLACE FUNCTION vecstore._span(written text, epoch_unit text)
RETURNS tsrange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    field integer[];
    starts timestamp;
BEGIN
    written := upper(written);
    IF written ~ '^([0-9]{3,4}|[0-9]{2,3}0S|0001S)$' THEN
        RETURN vecstore._years(epoch_unit, make_date(rtrim(written, 'S')::integer, 1, 1),
            vecstore._unit_length(CASE WHEN written LIKE '%S' THEN 'decade' ELSE 'year' END));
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
