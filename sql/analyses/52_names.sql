-- What the other functions make of the names that they are given.

CREATE OR REPLACE FUNCTION vecstore.corpus_name(corpus text DEFAULT NULL)
RETURNS text
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (vecstore._corpus(corpus)).name;
END $$;
COMMENT ON FUNCTION vecstore.corpus_name IS
'The corpus that a call means: the one named, else the setting `vecstore.corpus`, else the only one. An error if there is no such corpus.';

CREATE OR REPLACE FUNCTION vecstore.to_term(word text, corpus text DEFAULT NULL)
RETURNS text
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN vecstore._term(vecstore._corpus(corpus), word);
END $$;
COMMENT ON FUNCTION vecstore.to_term IS
'The term that a word stands for, by the rules of the corpus''s tokenizer, whether or not the corpus uses it. NULL if it holds no word.';
