-- The checks that every analysis shares.

CREATE OR REPLACE FUNCTION vecstore._check_arguments(missing text, topn integer, min_count integer)
RETURNS void
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF missing IS NULL OR missing NOT IN ('error', 'skip') THEN
        RAISE 'missing cannot be %', quote_nullable(missing)
            USING ERRCODE = 'VS005', HINT = 'Pass ''error'' or ''skip''.';
    ELSIF topn < 0 THEN
        RAISE 'topn cannot be %', topn
            USING ERRCODE = 'VS005', HINT = 'Pass a number of rows, or NULL for all.';
    ELSIF min_count IS NULL OR min_count < 0 THEN
        RAISE 'min_count cannot be %', coalesce(min_count::text, 'NULL')
            USING ERRCODE = 'VS005', HINT = 'Pass a number of uses; 1 keeps every term.';
    END IF;
END $$;
