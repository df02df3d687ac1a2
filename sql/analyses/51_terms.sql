-- From a word as typed to a stored term, or to the reason why there is none.

-- The parts that list every term of a corpus.
CREATE OR REPLACE FUNCTION vecstore._vocabulary_parts(corpus vecstore._corpora)
RETURNS bigint[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT id FROM vecstore._corpus_parts WHERE corpus_id = (corpus).id)
$$;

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
    wanted text := vecstore._term(corpus, word);
    skip constant text := 'missing => ''skip'' (--missing skip) passes over such words.';
    numbers constant text := 'A term holds a letter; numbers are not kept.';
    vocabulary bigint[] := vecstore._vocabulary_parts(corpus);
    used text[];
    near text;
BEGIN
    IF wanted IS NULL THEN
        RAISE '% holds no word', quote_nullable(word) USING ERRCODE = 'VS003',
            HINT = CASE WHEN word ~ '[0-9]' THEN numbers ELSE skip END;
    ELSIF vecstore._is_stop_word(corpus, wanted) THEN
        RAISE '"%" is a stop word of corpus "%", so it has no vector', wanted, corpus.name
            USING ERRCODE = 'VS003', HINT = '`vecstore rebuild --stop-words none` keeps every word.';
    ELSIF EXISTS (SELECT FROM vecstore._term_sums(corpus, parts, ARRAY[wanted])) THEN
        RAISE '"%" has a zero vector in period "%": its uses there have no context', wanted, period
            USING ERRCODE = 'VS003', HINT = 'Try a longer period. ' || skip;
    ELSIF EXISTS (SELECT FROM vecstore._term_sums(corpus, vocabulary, ARRAY[wanted])) THEN
        used := ARRAY(
            SELECT steps.name FROM vecstore._steps(corpus, 'all', NULL) AS steps,
                vecstore._term_sums(corpus, steps.parts, ARRAY[wanted]) ORDER BY steps.place);
        RAISE '"%" is absent from period "%"', wanted, period USING ERRCODE = 'VS003',
            HINT = format('It is used first in %s and last in %s. %s', used[1], used[cardinality(used)], skip);
    END IF;
    near := vecstore._near_spellings(corpus, wanted);
    RAISE '"%" was never seen in corpus "%"%', wanted, corpus.name, coalesce('; near spellings: ' || nullif(near, ''), '')
        USING ERRCODE = 'VS003', HINT = CASE
            WHEN wanted ~ '\s' THEN 'A term is one word, unless the corpus was made with --phrases; embed() sums several.'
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
    terms text[] := vecstore._terms(corpus, words);
    present text[] := ARRAY(SELECT term FROM vecstore._term_sums(corpus, parts, terms));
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
    terms text[] := ARRAY[vecstore._term(corpus, word)];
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
