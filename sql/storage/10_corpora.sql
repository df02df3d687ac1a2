-- Which corpus a call means.
--
-- Functions with a SET clause are the entry points. The others rely on their caller's search_path,
-- which lets Postgres inline them.

CREATE OR REPLACE VIEW vecstore._listed_corpora AS SELECT * FROM vecstore._corpora WHERE replaces IS NULL;

CREATE OR REPLACE FUNCTION vecstore._corpus(wanted text)
RETURNS vecstore._corpora
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    corpus vecstore._corpora;
    names text;
BEGIN
    wanted := coalesce(wanted, nullif(current_setting('vecstore.corpus', true), ''));
    IF wanted IS NOT NULL THEN
        SELECT * INTO corpus FROM vecstore._corpora AS known WHERE known.name = wanted;
    ELSIF (SELECT count(*) FROM vecstore._listed_corpora) = 1 THEN
        SELECT * INTO corpus FROM vecstore._listed_corpora;
    END IF;
    IF corpus.id IS NOT NULL THEN
        RETURN corpus;
    END IF;

    SELECT string_agg(name, ', ' ORDER BY name) INTO names FROM vecstore._listed_corpora;
    IF names IS NULL THEN
        RAISE 'no corpus %: this database has none yet', coalesce('"' || wanted || '"', 'to use')
            USING ERRCODE = 'VS002', HINT = 'Make one with `vecstore ingest NAME FILE`, or try `vecstore demo`.';
    ELSIF wanted IS NOT NULL THEN
        RAISE 'no corpus "%"; this database has: %', wanted, names
            USING ERRCODE = 'VS002', HINT = 'See vecstore.corpora.';
    END IF;
    RAISE 'name a corpus; this database has: %', names USING ERRCODE = 'VS002',
        HINT = 'Pass corpus => ''NAME'' (--corpus on the command line), or SET vecstore.corpus = ''NAME''.';
END $$;

CREATE OR REPLACE FUNCTION vecstore._require_sums(corpus vecstore._corpora, purpose text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF corpus.kind = 'word2vec' THEN
        RAISE '% needs sums, and the word2vec vectors of corpus "%" cannot be added up', purpose, corpus.name
            USING ERRCODE = 'VS004', HINT = 'Ask about one epoch at a time, or use a corpus made by ingest.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION vecstore._is_stop_word(corpus vecstore._corpora, term text)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM vecstore._seeds WHERE corpus_id = (corpus).id AND term = ANY (stop_words))
$$;
