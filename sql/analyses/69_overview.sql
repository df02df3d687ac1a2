-- What a corpus holds: its size over time, and the terms that a mistyped word may have meant.

CREATE OR REPLACE FUNCTION vecstore.sizes(step text DEFAULT NULL, within text DEFAULT 'all', corpus text DEFAULT NULL)
RETURNS TABLE (period text, documents bigint, tokens bigint)
LANGUAGE sql STABLE ROWS 100 SET search_path FROM CURRENT AS $$
    SELECT name, (vecstore._size(parts)).documents, tokens
    FROM vecstore._steps(vecstore._corpus(corpus), within, step) ORDER BY place
$$;
COMMENT ON FUNCTION vecstore.sizes IS
'The documents and tokens in each step `within` a period. A step without documents has no row.';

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
