-- Periods that are kept summed.

CREATE OR REPLACE FUNCTION vecstore._lock_summaries(corpus vecstore._corpora)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM vecstore._require_sums(corpus, 'a saved period');
    PERFORM vecstore._lock_corpus(corpus.id, 'shared');
    PERFORM vecstore._try_lock_total(corpus.id, wait_for_jobs => true);
    -- An update, so that a transaction whose snapshot lacks this change cannot fold.
    UPDATE vecstore._parts SET documents = documents WHERE corpus_id = corpus.id AND role = 'total';
END $$;

CREATE OR REPLACE FUNCTION vecstore.save_period(name text, period text, corpus text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    wanted record;
    summary bigint;
BEGIN
    PERFORM vecstore._lock_summaries(chosen);
    chosen := vecstore._corpus(chosen.name);
    IF name IS NULL OR name COLLATE "und-x-icu" !~ '^[[:alnum:]_]([[:alnum:]_ -]{0,98}[[:alnum:]_])?$'
        OR lower(name) = 'all' OR vecstore._span(name, false) IS NOT NULL
        OR vecstore._known_name(chosen, false, name) IS NOT NULL THEN
        RAISE 'a saved period cannot be named %', quote_nullable(name) USING ERRCODE = 'VS005',
            HINT = 'Use up to 100 letters, digits, spaces, _ or - that do not read as a period themselves.';
    END IF;
    PERFORM vecstore._period_parts(chosen, period);
    wanted := vecstore._parse_period(chosen, period);

    PERFORM vecstore._delete_parts(ARRAY(
        SELECT saved.part_id FROM vecstore._saved_periods AS saved
        WHERE saved.corpus_id = chosen.id AND saved.name = save_period.name));
    INSERT INTO vecstore._parts (corpus_id, role) VALUES (chosen.id, 'saved') RETURNING id INTO summary;
    INSERT INTO vecstore._saved_periods VALUES (chosen.id, name, wanted.spelled, wanted.selection, summary);
    PERFORM vecstore._add_parts(
        chosen, summary, ARRAY(SELECT id FROM vecstore._selected(chosen.id, wanted.selection, '{cell}')));
END $$;
COMMENT ON FUNCTION vecstore.save_period IS
'Names a period and keeps its space summed, current after every ingest and retraction. Saving under an existing name replaces it.';

CREATE OR REPLACE FUNCTION vecstore.drop_period(name text, corpus text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    summary bigint;
BEGIN
    PERFORM vecstore._lock_summaries(chosen);
    SELECT saved.part_id INTO summary FROM vecstore._saved_periods AS saved
    WHERE saved.corpus_id = chosen.id AND saved.name = drop_period.name;
    IF NOT FOUND THEN
        RAISE 'corpus "%" has no saved period "%"', chosen.name, name
            USING ERRCODE = 'VS001', HINT = 'See vecstore.saved_periods.';
    END IF;
    PERFORM vecstore._delete_parts(ARRAY[summary]);
END $$;
COMMENT ON FUNCTION vecstore.drop_period IS 'Forgets a saved period. Its documents stay.';
