-- A pattern stands wherever a term can: a phrase (`rule of law`), a prefix (`terror*`) or alternatives
-- (`ussr|soviet union`). Here it is in the form that `_asked_term` gives it.

-- The parts that list every term of a corpus.
CREATE OR REPLACE FUNCTION vecstore._vocabulary_parts(corpus vecstore._corpora)
RETURNS bigint[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT id FROM vecstore._corpus_parts WHERE corpus_id = (corpus).id)
$$;

CREATE OR REPLACE FUNCTION vecstore._is_stored_term(corpus vecstore._corpora, term text)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT FROM vecstore._vectors AS stored
        WHERE part_id = ANY ((SELECT vecstore._vocabulary_parts(corpus))::bigint[]) AND stored.term = _is_stored_term.term)
$$;

CREATE OR REPLACE FUNCTION vecstore._may_hold_pattern(terms text[])
RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT terms IS NOT NULL AND array_to_string(terms, '') ~ '[ |*]' $$;

-- The whitespace tokenizer allows * and | in a term, and a term that is stored wins.
CREATE OR REPLACE FUNCTION vecstore._is_pattern(corpus vecstore._corpora, term text)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN term ~ '[ |]|\*$' THEN NOT vecstore._is_stored_term(corpus, term) ELSE false END
$$;

-- Some words as the text's tokens would be: phrases joined from left to right, and stop words left out.
CREATE OR REPLACE FUNCTION vecstore._windowed(corpus vecstore._corpora, words text[])
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    phrases constant text[] := (vecstore._seed_lists(corpus)).phrases;
    stop_words constant text[] := (vecstore._seed_lists(corpus)).stop_words;
    tokens text[] := '{}';
    token text;
    place integer := 1;
BEGIN
    WHILE place <= cardinality(words) LOOP
        token := words[place];
        IF token || ' ' || words[place + 1] = ANY (phrases) THEN
            place := place + 1;
            token := token || '_' || words[place];
        END IF;
        IF (token = ANY (stop_words)) IS NOT TRUE THEN
            tokens := tokens || token;
        END IF;
        place := place + 1;
    END LOOP;
    RETURN tokens;
END $$;

-- The runs of stored terms that match a term or a pattern, each with spaces between its terms.
-- A run that holds a shorter one is left out, so that no use counts twice.
CREATE OR REPLACE FUNCTION vecstore._matching_runs(corpus vecstore._corpora, pattern text)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    most constant integer := 2000;
    vocabulary bigint[];
    alternative text;
    token text;
    terms text[];
    runs text[];
    matching text[] := '{}';
BEGIN
    IF NOT vecstore._is_pattern(corpus, pattern) THEN
        RETURN ARRAY[pattern];
    END IF;
    vocabulary := vecstore._vocabulary_parts(corpus);
    FOREACH alternative IN ARRAY string_to_array(pattern, '|') LOOP
        runs := '{NULL}';
        FOREACH token IN ARRAY vecstore._windowed(corpus, string_to_array(alternative, ' ')) LOOP
            terms := ARRAY(
                SELECT DISTINCT term FROM vecstore._vectors
                WHERE part_id = ANY (vocabulary)
                  AND term BETWEEN rtrim(token, '*') AND regexp_replace(token, '\*$', U&'\+10FFFF')
                LIMIT most + 1);
            IF cardinality(matching) + cardinality(runs) * cardinality(terms) > most THEN
                RAISE 'pattern "%" matches more than % terms or phrases', left(pattern, 200), most
                    USING ERRCODE = 'VS005', HINT = 'Write more letters before the *.';
            END IF;
            runs := ARRAY(SELECT concat_ws(' ', run, term) FROM unnest(runs) AS run, unnest(terms) AS term);
        END LOOP;
        matching := matching || array_remove(runs, NULL);
    END LOOP;
    RETURN ARRAY(
        SELECT DISTINCT run FROM unnest(matching) AS run
        WHERE strpos(run, ' ') = 0 OR NOT EXISTS (
            SELECT FROM unnest(matching) AS other WHERE other <> run AND strpos(' ' || run || ' ', ' ' || other || ' ') > 0)
        ORDER BY 1);
END $$;

-- The patterns among some terms, each with its runs. A word2vec corpus has no sums to make a pattern's from.
CREATE OR REPLACE FUNCTION vecstore._patterns(corpus vecstore._corpora, terms text[])
RETURNS TABLE (pattern text, runs text[], has_phrase boolean)
LANGUAGE sql STABLE AS $$
    SELECT pattern, runs, array_to_string(runs, '') LIKE '% %'
    FROM (
        SELECT DISTINCT each FROM unnest(terms) AS each
        WHERE (corpus).kind <> 'word2vec' AND vecstore._is_pattern(corpus, each)
    ) AS listed(pattern), vecstore._matching_runs(corpus, pattern) AS runs
$$;
