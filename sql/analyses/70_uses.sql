-- Single uses of a word, and the words around them.

-- The documents of a period that use a word: none is an error, unless `missing` is 'skip'.
CREATE OR REPLACE FUNCTION vecstore._word_documents(
    corpus vecstore._corpora, word text, period text, missing text, purpose text)
RETURNS vecstore._document_match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts bigint[];
    matches vecstore._document_match[];
BEGIN
    PERFORM vecstore._require_uses(corpus, purpose);
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    parts := vecstore._period_parts(corpus, period);
    matches := ARRAY(
        SELECT match FROM vecstore._matching_documents(corpus, vecstore._asked_term(corpus, word), parts) AS match);
    IF matches = '{}' AND missing = 'error' THEN
        PERFORM vecstore._refuse_word(corpus, word, period, parts);
    END IF;
    RETURN matches;
END $$;

CREATE OR REPLACE FUNCTION vecstore.uses(
    word text, period text DEFAULT 'all', sample integer DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (
    document text, "position" integer, epoch text, facet text, fields jsonb, vector vector, weight double precision)
LANGUAGE plpgsql STABLE ROWS 5000 SET search_path FROM CURRENT AS $$
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    matches vecstore._document_match[];
BEGIN
    IF sample < 0 THEN
        RAISE 'sample cannot be %', sample USING ERRCODE = 'VS005', HINT = 'Pass a number of uses, or NULL for all.';
    END IF;
    matches := vecstore._word_documents(chosen, word, period, missing, 'uses');
    RETURN QUERY
    SELECT use.document, use."position", use.epoch, use.facet, use.fields, use.vector, use.weight
    FROM (
        SELECT * FROM vecstore._all_vectors(chosen, matches) WHERE sample IS NULL
        UNION ALL SELECT * FROM vecstore._drawn_vectors(chosen, matches, sample) WHERE sample IS NOT NULL
    ) AS use;
END $$;
COMMENT ON FUNCTION vecstore.uses IS
'One row for each use of a word, in no order, with the vector of that use alone. `position` counts the document''s tokens from 1. `sample` draws that many uses, always the same ones and spread over documents; `weight` is then the number of uses that a row stands for. Needs the right to read text.';

-- The context terms that set each group of uses apart, from the other groups and from the text at large.
-- `groups[n]` is the group of `uses[n]`. Copies of a context count once, except in `count`.
CREATE OR REPLACE FUNCTION vecstore._telling_terms(
    corpus vecstore._corpora, word text, uses vecstore._use[], groups integer[])
RETURNS TABLE (number integer, term text, score float8, is_sure boolean, count float8, other_count float8)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    vocabulary constant bigint[] := vecstore._vocabulary_parts(corpus);
    tokens constant float8 := (vecstore._size(vocabulary)).tokens;
    own_terms constant text[] := vecstore._own_terms(corpus, ARRAY[word]);
BEGIN
    RETURN QUERY
    WITH context AS MATERIALIZED (
        SELECT number, left((use).before, corpus."window") COLLATE "C" AS before,
            left((use).after, corpus."window") COLLATE "C" AS after, (use).own, sum((use).weight) AS weight
        FROM (SELECT unnest(uses) AS use, unnest(groups) AS number) AS listed GROUP BY 1, 2, 3, 4
    ), size AS (
        SELECT number, count(*)::float8 AS contexts, sum(length(before || after))::float8 AS slots,
            sum(count(*)) OVER () - count(*) AS other_contexts
        FROM context GROUP BY number
    ), seen AS (
        SELECT number, symbol, count(*)::float8 AS times, sum(weight) AS count,
            sum(count(*)) OVER same - count(*) AS other_times, sum(sum(weight)) OVER same - sum(weight) AS other_count
        FROM context, vecstore._context(before, after, own)
        GROUP BY number, symbol WINDOW same AS (PARTITION BY symbol COLLATE "C")
    ), named AS MATERIALIZED (
        SELECT *, vecstore._symbol_term(corpus, symbol) AS term FROM seen WHERE times > 1
    ), expected AS (
        SELECT named.*, contexts, other_contexts, frequency,
            greatest(slots * frequency, other_times * contexts / nullif(other_contexts, 0)) AS chance
        FROM named JOIN size USING (number),
            LATERAL (SELECT sums.count / tokens AS frequency
                FROM vecstore._term_counts(corpus, vocabulary, ARRAY[term]) AS sums) AS usual
        WHERE term <> ALL (own_terms)
    )
    -- Its share of the contexts, less chance, times the doublings over what was expected. The commonest words count less.
    SELECT number, term,
        (times - sqrt(times)) / contexts * ln((times + 1) / (chance + 1)) / ln(2::float8) * 0.001 / (0.001 + frequency),
        times - chance > 2.5 * sqrt(times + chance * coalesce(contexts / nullif(other_contexts, 0), 0)), count, other_count
    FROM expected WHERE times > chance;
END $$;

CREATE OR REPLACE FUNCTION vecstore.drivers(
    word text, before text, after text, topn integer DEFAULT 10, corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (term text, side text, score double precision, count_before bigint, count_after bigint)
LANGUAGE plpgsql STABLE ROWS 20 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    sample constant integer := 3000;
    early vecstore._use[] := ARRAY(
        SELECT use FROM vecstore._draw(
            chosen, vecstore._word_documents(chosen, word, before, missing, 'drivers'), sample) AS use);
    late vecstore._use[] := ARRAY(
        SELECT use FROM vecstore._draw(
            chosen, vecstore._word_documents(chosen, word, after, missing, 'drivers'), sample) AS use);
BEGIN
    PERFORM vecstore._check_arguments(missing, topn, 1);
    PERFORM vecstore._refuse_overlap(chosen, before, after);
    IF early = '{}' OR late = '{}' THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT term, (ARRAY['before', 'after'])[number], score,
        round((ARRAY[count, other_count])[number])::bigint, round((ARRAY[other_count, count])[number])::bigint
    FROM (
        SELECT *, row_number() OVER (PARTITION BY number ORDER BY score DESC, term COLLATE "C") AS rank,
            max(score) OVER (PARTITION BY number) AS best
        FROM vecstore._telling_terms(chosen, word, early || late,
            array_fill(1, ARRAY[cardinality(early)]) || array_fill(2, ARRAY[cardinality(late)]))
        WHERE is_sure
    ) AS ranked
    -- A lower score accounts for next to nothing: mostly it is that of "of" or "the".
    WHERE score >= least(0.02, best / 10) AND (rank > topn) IS NOT TRUE ORDER BY number, rank;
END $$;
COMMENT ON FUNCTION vecstore.drivers IS
'The context words behind a change: for each `side`, the `topn` that stand near the word far more often in that period than in the other. The counts say how often each stood within the corpus''s window of it. Past 3,000 uses in a period they are estimates, from a draw of that many. Needs the right to read text.';
