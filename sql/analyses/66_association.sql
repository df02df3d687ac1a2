-- Which of two groups of words a word stands closer to.

-- A list's terms. Those that the period lacks are reported, and the list must keep at least one.
CREATE OR REPLACE FUNCTION vecstore._listed_terms(
    corpus vecstore._corpora, list text, words text[], period text, missing text)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    present text[] := vecstore._series_terms(corpus, words, period, 'skip');
    lacking text := array_to_string(ARRAY(
        SELECT word FROM unnest(words) AS word WHERE (vecstore._term(corpus, word) = ANY (present)) IS NOT TRUE), ', ');
BEGIN
    IF coalesce(cardinality(words), 0) = 0 THEN
        RAISE '% is empty', list USING ERRCODE = 'VS005', HINT = 'Pass at least one word.';
    ELSIF missing = 'skip' THEN
        RETURN present;
    ELSIF present = '{}' AND cardinality(words) = 1 THEN
        PERFORM vecstore._series_terms(corpus, words, period, 'error');
    ELSIF present = '{}' THEN
        RAISE 'corpus "%" has no member of % in period "%": %', corpus.name, list, period, lacking
            USING ERRCODE = 'VS003', HINT = 'See vecstore.terms. Stop words have no vectors.';
    ELSIF lacking <> '' THEN
        RAISE WARNING 'left out of %, having no vector in period "%": %', list, period, lacking;
    END IF;
    RETURN present;
END $$;

-- PL/pgSQL cannot have an argument and a result column of one name, hence this inner function.
CREATE OR REPLACE FUNCTION vecstore._leanings(
    words text[], group_a text[], group_b text[], period text, step text,
    corpus text, missing text, measure text, min_count integer)
RETURNS TABLE (place integer, name text, term text, similarity_a float8, similarity_b float8)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    asked text[];
    members_a text[];
    members_b text[];
BEGIN
    PERFORM vecstore._check_arguments(missing, NULL, min_count);
    IF measure IS NULL OR measure NOT IN ('max', 'mean') THEN
        RAISE 'measure cannot be %', quote_nullable(measure) USING ERRCODE = 'VS005', HINT = 'Pass ''max'' or ''mean''.';
    END IF;
    asked := vecstore._listed_terms(chosen, 'words', words, period, missing);
    members_a := vecstore._listed_terms(chosen, 'group_a', group_a, period, missing);
    members_b := vecstore._listed_terms(chosen, 'group_b', group_b, period, missing);
    RETURN QUERY
    WITH series AS MATERIALIZED (
        SELECT place, name, term, vector, (count < min_count) IS NOT TRUE AS counts
        FROM vecstore._step_sums(chosen, period, step, asked || members_a || members_b)
    ), pairs AS (
        SELECT word.place, word.term, member.in_a, member.in_b, vecstore._cosine(word.vector, member.vector) AS cosine
        FROM series AS word
        JOIN (
            SELECT place, vector, term = ANY (members_a) AS in_a, term = ANY (members_b) AS in_b
            FROM series WHERE counts AND term = ANY (members_a || members_b) OFFSET 0
        ) AS member USING (place)
        WHERE word.counts AND word.term = ANY (asked) OFFSET 0
    ), measured AS (
        SELECT place, term,
            CASE measure WHEN 'max' THEN max(cosine) FILTER (WHERE in_a) ELSE avg(cosine) FILTER (WHERE in_a) END AS a,
            CASE measure WHEN 'max' THEN max(cosine) FILTER (WHERE in_b) ELSE avg(cosine) FILTER (WHERE in_b) END AS b
        FROM pairs GROUP BY place, term
    )
    SELECT place, name, term, measured.a, measured.b
    FROM (SELECT DISTINCT place, name FROM series) AS steps
    CROSS JOIN unnest(asked) AS named(term)
    LEFT JOIN measured USING (place, term);
END $$;

CREATE OR REPLACE FUNCTION vecstore.association(
    words text[], group_a text[], group_b text[], period text DEFAULT 'all', step text DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', measure text DEFAULT 'max', min_count integer DEFAULT 1)
RETURNS TABLE (
    period text, term text, similarity_a double precision, similarity_b double precision, leaning double precision)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT name, term, similarity_a, similarity_b, similarity_a - similarity_b
    FROM vecstore._leanings(words, group_a, group_b, association.period, step, corpus, missing, measure, min_count)
    ORDER BY place, term COLLATE "C"
$$;
COMMENT ON FUNCTION vecstore.association IS
'In each step, each word''s largest similarity to a member of each group (the mean, with `measure` mean). `leaning` is positive towards `group_a`. Words and members that the period lacks are left out with a warning.';

CREATE OR REPLACE FUNCTION vecstore.association_tally(
    words text[], group_a text[], group_b text[], period text DEFAULT 'all', step text DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', measure text DEFAULT 'max', min_count integer DEFAULT 1)
RETURNS TABLE (leans_to text, term text, steps_a bigint, steps_b bigint, leaning double precision)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT CASE WHEN steps_a > steps_b THEN 'a' WHEN steps_b > steps_a THEN 'b' END, *
    FROM (
        SELECT term, count(*) FILTER (WHERE leaning > 0) AS steps_a, count(*) FILTER (WHERE leaning < 0) AS steps_b,
            avg(leaning) AS leaning
        FROM vecstore.association(
            words, group_a, group_b, association_tally.period, step, corpus, missing, measure, min_count)
        GROUP BY term
    ) AS tally
    ORDER BY 1, abs(steps_a - steps_b) DESC, term COLLATE "C"
$$;
COMMENT ON FUNCTION vecstore.association_tally IS
'Each group''s words over a period. Every step of `association` gives a word to the closer group; `leans_to` is the group that won more steps, and `leaning` is the mean.';
