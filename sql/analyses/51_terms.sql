-- From a word as typed to a stored term, or to the reason why there is none.

-- A word's term; or, for a pattern, the same pattern with a term for each of its words.
CREATE OR REPLACE FUNCTION vecstore._asked_term(corpus vecstore._corpora, word text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    term constant text := vecstore._term(corpus, word);
BEGIN
    IF word !~ '[\s*|]' THEN
        RETURN term;
    ELSIF (corpus.tokenizer = 'whitespace' OR word !~ '[*|]') AND vecstore._is_stored_term(corpus, term) THEN
        RETURN term;
    ELSIF length(word) > 20000 THEN
        RAISE 'a pattern cannot be longer than 20,000 characters'
            USING ERRCODE = 'VS005', HINT = 'embed() takes a list of words.';
    END IF;
    RETURN (
        SELECT string_agg((
            -- A * anywhere but at the end stays as it is, and so matches nothing.
            SELECT string_agg(CASE WHEN rtrim(piece, '*') LIKE '%*%' THEN piece
                ELSE vecstore._term(corpus, rtrim(piece, '*')) || CASE WHEN piece LIKE '%*' THEN '*' ELSE '' END
            END, ' ' ORDER BY place)
            FROM regexp_split_to_table(alternative COLLATE "und-x-icu", '\s+') WITH ORDINALITY AS pieces(piece, place)
        ), '|' ORDER BY number)
        FROM string_to_table(word, '|') WITH ORDINALITY AS alternatives(alternative, number));
END $$;

CREATE OR REPLACE FUNCTION vecstore._asked_terms(corpus vecstore._corpora, words text[])
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT vecstore._asked_term(corpus, word) FROM unnest(words) AS word)
$$;

-- The stored terms that some words are made of, or that their patterns match.
CREATE OR REPLACE FUNCTION vecstore._own_terms(corpus vecstore._corpora, words text[])
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT string_to_table(run, ' ')
        FROM unnest(words) AS word, unnest(vecstore._matching_runs(corpus, vecstore._asked_term(corpus, word))) AS run);
END $$;

CREATE OR REPLACE FUNCTION vecstore._regex_literal(plain text)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_replace(plain, '[][(){}.*+?^$|\\]', '\\\&', 'g')
$$;

-- The most used terms that are one slip of the keyboard away.
CREATE OR REPLACE FUNCTION vecstore._near_spellings(corpus vecstore._corpora, wanted text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts bigint[] := vecstore._vocabulary_parts(corpus);
    slips text;
BEGIN
    SELECT '^(?:' || string_agg(
        vecstore._regex_literal(left(wanted, place - 1)) || '(?:.?'
        || vecstore._regex_literal(substr(wanted, place + 1)) || '|.'
        || vecstore._regex_literal(substr(wanted, place)) || '|'
        || vecstore._regex_literal(reverse(substr(wanted, place, 2)) || substr(wanted, place + 2)) || ')', '|') || ')$'
    INTO slips FROM generate_series(1, length(wanted) + 1) AS place WHERE length(wanted) <= 40;
    RETURN array_to_string(ARRAY(
        SELECT term FROM vecstore._counts(parts)
        WHERE abs(length(term) - length(wanted)) <= 1 AND term COLLATE "C" ~* slips
        ORDER BY count DESC, term COLLATE "C" LIMIT 5), ', ');
END $$;

CREATE OR REPLACE FUNCTION vecstore._refuse_word(
    corpus vecstore._corpora, word text, period text, parts bigint[])
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted text := vecstore._asked_term(corpus, word);
    skip constant text := 'missing => ''skip'' (--missing skip) passes over such words.';
    numbers constant text := 'A term holds a letter; numbers are not kept.';
    vocabulary bigint[] := vecstore._vocabulary_parts(corpus);
    used text[];
    near text;
BEGIN
    IF wanted IS NULL THEN
        RAISE '% holds no word', quote_nullable(word) USING ERRCODE = 'VS003',
            HINT = CASE WHEN word ~ '[0-9]' THEN numbers ELSE skip END;
    ELSIF corpus.kind = 'word2vec' AND vecstore._is_pattern(corpus, wanted) THEN
        PERFORM vecstore._require_sums(corpus, format('the pattern "%s"', wanted));
    ELSIF vecstore._is_stop_word(corpus, wanted) THEN
        RAISE '"%" is a stop word of corpus "%", so it has no vector', wanted, corpus.name
            USING ERRCODE = 'VS003', HINT = '`vecstore rebuild --stop-words none` keeps every word.';
    ELSIF EXISTS (SELECT FROM vecstore._term_counts(corpus, parts, ARRAY[wanted])) THEN
        RAISE '"%" has a zero vector in period "%": its uses there have no context', wanted, period
            USING ERRCODE = 'VS003', HINT = 'Try a longer period. ' || skip;
    ELSIF EXISTS (SELECT FROM vecstore._term_counts(corpus, vocabulary, ARRAY[wanted])) THEN
        used := ARRAY(
            SELECT steps.name FROM vecstore._steps(corpus, 'all', NULL) AS steps,
                vecstore._term_counts(corpus, steps.parts, ARRAY[wanted]) ORDER BY steps.place);
        RAISE '"%" is absent from period "%"', wanted, period USING ERRCODE = 'VS003',
            HINT = format('It is used first in %s and last in %s. %s', used[1], used[cardinality(used)], skip);
    END IF;
    near := vecstore._near_spellings(corpus, wanted);
    RAISE '"%" was never seen in corpus "%"%', wanted, corpus.name, coalesce('; near spellings: ' || nullif(near, ''), '')
        USING ERRCODE = 'VS003', HINT = CASE
            WHEN wanted ~ '\*[^ |]' THEN 'A * can only end a word, as in terror*.'
            WHEN wanted ~ ' ' THEN 'The words of a phrase must stand side by side. Write a|b for either word.'
            WHEN wanted ~ '^[0-9.,-]+$' AND corpus.tokenizer = 'words' THEN numbers
            ELSE 'See vecstore.terms. ' || skip
        END;
END $$;

-- The terms for some words, less those that the parts lack: an error, unless `missing` is 'skip'.
CREATE OR REPLACE FUNCTION vecstore._present_terms(
    corpus vecstore._corpora, words text[], period text, parts bigint[], missing text)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms text[] := vecstore._asked_terms(corpus, words);
    present text[] := ARRAY(SELECT vecstore._used_terms(corpus, parts, terms));
BEGIN
    PERFORM vecstore._refuse_word(corpus, asked.word, period, parts)
    FROM unnest(words, terms) AS asked(word, term)
    WHERE missing = 'error' AND NOT EXISTS (SELECT FROM unnest(present) AS found(term) WHERE found.term = asked.term);
    RETURN present;
END $$;

-- A word's sum, which has a direction; or NULL, if `missing` is 'skip'.
CREATE OR REPLACE FUNCTION vecstore._word_vector(
    corpus vecstore._corpora, word text, period text, parts bigint[], missing text)
RETURNS vector
LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms text[] := ARRAY[vecstore._asked_term(corpus, word)];
    total vector := (SELECT sums.vector FROM vecstore._term_sums(corpus, parts, terms) AS sums);
BEGIN
    IF vector_norm(total) > 0 THEN
        RETURN total;
    ELSIF missing = 'error' THEN
        PERFORM vecstore._refuse_word(corpus, word, period, parts);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION vecstore._unit_sum(
    corpus vecstore._corpora, words text[], period text, parts bigint[], missing text)
RETURNS vector
LANGUAGE sql STABLE AS $$
    SELECT sum(l2_normalize(vecstore._word_vector(corpus, word, period, parts, missing))) FROM unnest(words) AS word
$$;
