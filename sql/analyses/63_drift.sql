-- What changed between two periods.

-- A period's parts, which are cells if errors go `by_facet`.
CREATE OR REPLACE FUNCTION vecstore._compared_parts(corpus vecstore._corpora, period text, by_facet boolean)
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    fewest bigint[] := vecstore._period_parts(corpus, period);
BEGIN
    RETURN CASE WHEN by_facet THEN ARRAY(SELECT unnest(parts) FROM vecstore._period_cells(corpus, period)) ELSE fewest END;
END $$;

-- The terms of a watch list, or NULL for none. With 'keep', even one that the corpus has never seen is no error.
CREATE OR REPLACE FUNCTION vecstore._watched_terms(corpus vecstore._corpora, words text[], missing text)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN words IS NULL THEN NULL
        WHEN missing = 'keep' THEN ARRAY(
            SELECT DISTINCT term FROM unnest(vecstore._asked_terms(corpus, words)) AS term WHERE term IS NOT NULL)
        ELSE vecstore._present_terms(corpus, words, 'all', vecstore._vocabulary_parts(corpus), missing) END;
END $$;

CREATE OR REPLACE FUNCTION vecstore.drift(
    before text, after text, words text[] DEFAULT NULL, min_count integer DEFAULT 20,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', topn integer DEFAULT NULL,
    background boolean DEFAULT true, ordinary boolean DEFAULT false)
RETURNS TABLE (
    term text, drift double precision, low double precision, high double precision,
    p_value double precision, q_value double precision, similarity double precision,
    count_before bigint, count_after bigint, kind text, typical_drift double precision)
LANGUAGE plpgsql STABLE ROWS 5000 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    by_facet boolean := vecstore._lists_facets(chosen, before) OR vecstore._lists_facets(chosen, after);
    early_parts bigint[] := vecstore._compared_parts(chosen, before, by_facet);
    late_parts bigint[] := vecstore._compared_parts(chosen, after, by_facet);
    asked text[];
    bar float8;
    returned integer := 0;
    measured integer := 0;
BEGIN
    PERFORM vecstore._check_arguments(CASE missing WHEN 'keep' THEN 'skip' ELSE missing END, topn, min_count);
    PERFORM vecstore._refuse_overlap(chosen, before, after);
    asked := vecstore._watched_terms(chosen, words, missing);
    IF background THEN
        typical_drift := vecstore._typical_drift(chosen, early_parts, late_parts, by_facet);
    END IF;
    bar := vecstore._bar(typical_drift);
    FOR term, drift, low, high, p_value, q_value, similarity, count_before, count_after, kind IN
        WITH compared AS (
            SELECT term, count_0, count_1, similarity, formula,
                CASE WHEN chosen.kind = 'word2vec' THEN 1 - similarity ELSE (ratio - 1) * unit END AS drift,
                vecstore._bound(ratio, spread, chosen.noise_dimensions, -1) * unit AS low,
                vecstore._bound(ratio, spread, chosen.noise_dimensions, 1) * unit AS high,
                vecstore._p_value(ratio, spread, bar / unit) AS p_value
            FROM vecstore._changes(chosen, early_parts, late_parts, asked, min_count, by_facet)
        ), listed AS (
            SELECT term, count_0, count_1, similarity, drift, low, high, p_value, formula FROM compared
            UNION ALL
            SELECT term, coalesce(early.count, 0), coalesce(late.count, 0), NULL, NULL, NULL, NULL, NULL, false
            FROM unnest(asked) AS term
            LEFT JOIN vecstore._term_sums(chosen, early_parts, asked) AS early USING (term)
            LEFT JOIN vecstore._term_sums(chosen, late_parts, asked) AS late USING (term)
            WHERE asked IS NOT NULL AND missing <> 'skip' AND (early.term IS NULL OR late.term IS NULL)
        ), named AS (
            SELECT *, term IN (SELECT * FROM vecstore._proper_names(chosen)) AS is_name,
                term IN (SELECT * FROM vecstore._misprints(
                    chosen, early_parts, late_parts, ARRAY(SELECT term FROM compared WHERE p_value < 0.05))) AS misprint
            FROM listed OFFSET 0
        ), marked AS (
            SELECT term, count_0, count_1, similarity, drift, high, verdict.*
            FROM named, vecstore._verdict(misprint, is_name, formula, named.low, named.p_value) AS verdict
        )
        SELECT term, drift, low, high, p_value, q_value, similarity, count_0, count_1, kind
        FROM marked LEFT JOIN vecstore._q_values(ARRAY(SELECT p_value FROM marked)) USING (p_value)
        WHERE kind = 'word' OR ordinary IS NOT TRUE
        ORDER BY low DESC NULLS LAST, drift DESC NULLS LAST, term COLLATE "C" LIMIT topn
    LOOP
        returned := returned + (similarity IS NOT NULL)::integer;
        measured := measured + (drift IS NOT NULL)::integer;
        RETURN NEXT;
    END LOOP;
    IF measured < 0.05 * returned THEN
        PERFORM vecstore._suggest_split(chosen);
    END IF;
END $$;
COMMENT ON FUNCTION vecstore.drift IS
'How much each term changed between two periods, surely changed first. `drift` is corrected for noise, `low` to `high` is its 95% interval, and `similarity` is the plain cosine. `p_value` tests whether the term moved more than the typical term, whose drift is `typical_drift`; with `background => false`, whether it moved more than chance. `q_value` allows for the number of terms tested. `kind` is word, name, formula or misprint, and `ordinary` keeps the words only. A misprint of a common word shows no change: its `p_value` is 1 and its `low` is zero. Where a period lists several facets, errors are clustered by facet. The statistics are NULL for a term in fewer than about eight distinct documents a side. Each of `words` has a row, with a count of 0 where a period lacks it; `missing => ''keep''` gives one to a word that the corpus has never seen, and `''skip''` leaves out both. On a word2vec corpus, `drift` is one minus the cosine.';
