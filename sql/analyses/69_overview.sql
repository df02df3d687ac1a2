-- What a corpus holds: its size and a word's frequency over time, and the terms that a mistyped word may have meant.

CREATE OR REPLACE FUNCTION vecstore.sizes(step text DEFAULT NULL, within text DEFAULT 'all', corpus text DEFAULT NULL)
RETURNS TABLE (period text, documents bigint, tokens bigint)
LANGUAGE sql STABLE ROWS 100 SET search_path FROM CURRENT AS $$
    SELECT name, (vecstore._size(parts)).documents, tokens
    FROM vecstore._steps(vecstore._corpus(corpus), within, step) ORDER BY place
$$;
COMMENT ON FUNCTION vecstore.sizes IS
'The documents and tokens in each step `within` a period. A step without documents has no row.';

CREATE OR REPLACE FUNCTION vecstore.frequency(
    word text, step text DEFAULT NULL, within text DEFAULT 'all', corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (period text, count bigint, per_million double precision)
LANGUAGE plpgsql STABLE ROWS 100 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    asked text[];
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    asked := vecstore._series_terms(chosen, ARRAY[word], within, missing);
    RETURN QUERY
    SELECT name, uses, 1e6::float8 * uses / nullif(tokens, 0)
    FROM vecstore._steps(chosen, within, step) AS steps
    LEFT JOIN LATERAL vecstore._term_counts(chosen, steps.parts, asked) AS own ON true,
        LATERAL (SELECT CASE WHEN own.term IS NULL THEN 0 ELSE nullif(own.count, 0) END AS uses) AS counted
    WHERE asked <> '{}' ORDER BY place;
END $$;
COMMENT ON FUNCTION vecstore.frequency IS
'A word''s uses in each step, as in `timeline`. It reads no vector, and so is much quicker for a pattern. `count` is 0 where a step lacks the word, and NULL where its vector was imported without a count.';

CREATE OR REPLACE FUNCTION vecstore.near_spellings(word text, corpus text DEFAULT NULL)
RETURNS TABLE (term text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    RETURN QUERY SELECT string_to_table(vecstore._near_spellings(chosen, vecstore._term(chosen, word)), ', ');
END $$;
COMMENT ON FUNCTION vecstore.near_spellings IS
'Up to five terms that are at most one slip of the keyboard away from a word, the most used first.';

CREATE OR REPLACE FUNCTION vecstore.fields(corpus text DEFAULT NULL)
RETURNS TABLE (field text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
BEGIN
    PERFORM vecstore._require_uses(chosen, 'fields');
    RETURN QUERY SELECT unnest(vecstore._field_names(chosen));
END $$;
COMMENT ON FUNCTION vecstore.fields IS
'The names of the columns that `--field` kept with a corpus''s documents. Needs the right to read text.';
