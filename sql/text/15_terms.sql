-- From a word as typed to the term that it stands for.

CREATE OR REPLACE FUNCTION vecstore._reads_by_rules(corpus vecstore._corpora)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT (corpus).tokenizer = 'words' AND (corpus).tokenizer_version > 1
$$;

-- The twin of `normalise` in vecstore/text/first_version.py.
CREATE OR REPLACE FUNCTION vecstore._first_version_term(word text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    term text COLLATE "und-x-icu" := word;
BEGIN
    IF term ~ '^[A-Za-z0-9]+$' THEN
        RETURN lower(word COLLATE "C");
    END IF;
    term := regexp_replace(term, format('^[%1$s]+|[%1$s]+$', vecstore._separators()), '', 'g');
    term := lower(normalize(translate(term, U&'\2019\02BC\2010\2011\00AD', '''''--'), NFC));
    RETURN normalize(regexp_replace(term, '''s(?=$|[\s_])', '', 'g'), NFC);
END $$;

-- NULL if there is no word. Several words keep spaces between them, unless the corpus joins phrases.
CREATE OR REPLACE FUNCTION vecstore._term(corpus vecstore._corpora, word text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    term text COLLATE "und-x-icu" := word;
BEGIN
    IF term ~ '^[a-z][a-z0-9]*$' THEN
        RETURN word;
    END IF;
    term := regexp_replace(term, '^\s+|\s+$', '', 'g');
    IF vecstore._reads_by_rules(corpus) THEN
        -- A handle may end a phrase.
        term := normalize(CASE WHEN corpus.phrases THEN replace(term, '_@', ' @') ELSE term END, NFC);
        term := array_to_string(
            ARRAY(SELECT found.word FROM vecstore._words(corpus, vecstore._without_markup(term)) AS found), ' ');
    ELSIF corpus.tokenizer = 'words' THEN
        term := vecstore._first_version_term(term);
    END IF;
    IF corpus.phrases THEN
        term := regexp_replace(term, '\s+', '_', 'g');
    END IF;
    RETURN nullif(normalize(term, NFC), '');
END $$;

CREATE OR REPLACE FUNCTION vecstore._terms(corpus vecstore._corpora, words text[])
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT vecstore._term(corpus, word) FROM unnest(words) AS word)
$$;
