-- A word's senses, and their shares over time or by group.

CREATE OR REPLACE FUNCTION vecstore.senses(
    word text, period text DEFAULT 'all', k integer DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', marks text[] DEFAULT '{**,**}')
RETURNS TABLE (sense integer, share double precision, count bigint, words text[], passage text, vector vector)
LANGUAGE plpgsql STABLE ROWS 3 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    uses vecstore._use[] := vecstore._sense_sample(chosen, vecstore._word_documents(chosen, word, period, missing, 'senses'));
    centres vector[] := vecstore._sense_vectors(chosen, uses, k);
    numbers integer[] := ARRAY(SELECT sense FROM unnest(uses) AS use, vecstore._closest_centre(use.vector, centres));
BEGIN
    RETURN QUERY
    WITH use AS MATERIALIZED (
        SELECT unnest(uses) AS use, unnest(numbers) AS sense
    ), telling AS MATERIALIZED (
        SELECT * FROM vecstore._telling_terms(chosen, word, uses, numbers)
    ), size AS (
        SELECT sense, sum((use).weight) AS uses, sum(sum((use).weight)) OVER (ORDER BY sense) AS so_far,
            sum(sum((use).weight)) OVER () AS total
        FROM use GROUP BY sense
    )
    -- Rounding the running sum makes the counts add up.
    SELECT sense, size.uses / total, (round(so_far) - round(so_far - size.uses))::bigint,
        ARRAY(SELECT term FROM telling WHERE number = size.sense ORDER BY score DESC, term COLLATE "C" LIMIT 6),
        (SELECT passage FROM vecstore._use_passages(chosen, ARRAY(
            SELECT use FROM use WHERE use.sense = size.sense
            ORDER BY (use).vector <=> centres[sense], (use).document COLLATE "C", (use)."position" LIMIT 1), marks)),
        centres[sense]
    FROM size ORDER BY sense;
END $$;
COMMENT ON FUNCTION vecstore.senses IS
'A word''s senses in a period, the most used first, each with its telling context `words` and its most typical `passage`. The data choose their number, up to six, unless `k` gives it. A use belongs to the sense whose `vector` is closest to its own. Past 2,000 uses, `share` and `count` are estimates from a draw of that many. Needs the right to read text.';

-- An end of Wilson's 95% interval for a share of `n` independent cases: `side` is -1 or 1.
CREATE OR REPLACE FUNCTION vecstore._share_bound(share float8, n float8, side integer)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT (share + z ^ 2 / (2 * n) + side * z * sqrt(greatest(share * (1 - share), 0) / n + (z / (2 * n)) ^ 2))
        / (1 + z ^ 2 / n)
    FROM (SELECT 1.96::float8 AS z) AS normal
$$;

-- The documents of each step, or else of each group or value of a field.
CREATE OR REPLACE FUNCTION vecstore._strata(
    corpus vecstore._corpora, matches vecstore._document_match[], period text, step text, by text, groups text[])
RETURNS TABLE (place bigint, name text, members vecstore._document_match[])
LANGUAGE plpgsql STABLE ROWS 100 AS $$
#variable_conflict use_column
DECLARE
    field constant text := CASE WHEN by IS NOT NULL OR groups IS NOT NULL
        THEN vecstore._field(corpus, coalesce(by, 'facet')) END;
BEGIN
    IF field IS NOT NULL AND step IS NOT NULL THEN
        RAISE 'shares are split by step or by group, not by both' USING ERRCODE = 'VS005',
            HINT = 'Leave one out. `within` keeps to a period, or to a group as in all@west.';
    END IF;
    RETURN QUERY
    WITH match AS MATERIALIZED (
        SELECT match, vecstore._field_value(coalesce(field, 'epoch'), (match).epoch, (match).facet, (match).fields) AS value
        FROM (SELECT unnest(matches) AS match) AS listed
    ), stratum AS (
        SELECT steps.place::bigint, steps.name, cell.epoch AS value
        FROM vecstore._steps(corpus, period, step) AS steps,
            LATERAL (SELECT DISTINCT epoch FROM vecstore._cells_in(corpus, steps.parts)) AS cell
        WHERE field IS NULL
        UNION ALL
        SELECT dense_rank() OVER (ORDER BY vecstore._label_key(value)), value, value
        FROM (SELECT DISTINCT value FROM match WHERE value IS NOT NULL) AS used WHERE field IS NOT NULL AND groups IS NULL
        UNION ALL
        SELECT listed.place, listed.name, used.value
        FROM unnest(groups) WITH ORDINALITY AS listed(name, place)
        CROSS JOIN vecstore._group_values(corpus, field, ARRAY[listed.name]) AS wanted
        LEFT JOIN (SELECT DISTINCT value FROM match) AS used ON vecstore._fold_case(used.value) = ANY (wanted)
    )
    SELECT place, name, array_agg(match) FILTER (WHERE (match).uses > 0) FROM stratum LEFT JOIN match USING (value)
    GROUP BY place, name;
END $$;

CREATE OR REPLACE FUNCTION vecstore.sense_shares(
    word text, step text DEFAULT NULL, within text DEFAULT 'all', k integer DEFAULT NULL,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', by text DEFAULT NULL, groups text[] DEFAULT NULL)
RETURNS TABLE (
    period text, sense integer, share double precision, low double precision, high double precision, count bigint)
LANGUAGE plpgsql STABLE ROWS 300 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    matches vecstore._document_match[] := vecstore._word_documents(chosen, word, within, missing, 'sense_shares');
    centres vector[] := vecstore._sense_vectors(chosen, vecstore._sense_sample(chosen, matches), k);
    all_uses constant bigint := (SELECT sum(uses) FROM unnest(matches));
    -- The uses to draw, shared among the steps.
    budget constant integer := 3000;
BEGIN
    RETURN QUERY
    WITH stratum AS MATERIALIZED (
        SELECT *, count(members) OVER () AS strata
        FROM vecstore._strata(chosen, matches, within, step, by, nullif(groups, '{}'))
    ), drawn AS (
        SELECT array_agg(place) AS places, array_agg(use) AS uses
        FROM stratum, vecstore._draw(
            chosen, members, CASE WHEN all_uses > budget THEN greatest(budget / strata, 10)::integer END) AS use
        WHERE members IS NOT NULL
    ), use AS MATERIALIZED (
        SELECT place, document, weight, sense
        FROM drawn, ROWS FROM (unnest(places), vecstore._with_vectors(chosen, uses)) AS use(place),
            vecstore._closest_centre(use.vector, centres)
    ), size AS (
        -- The uses of one document tend to share a sense, so the interval goes by documents.
        SELECT place, sum(weight) AS uses, sum(weight) ^ 2 / sum(weight ^ 2) AS documents
        FROM (SELECT place, sum(weight) AS weight FROM use GROUP BY place, document) AS by_document GROUP BY place
    ), counted AS (
        SELECT place, name, sense, size.uses AS total, documents, coalesce(own.uses, 0) AS uses,
            sum(coalesce(own.uses, 0)) OVER (PARTITION BY place ORDER BY sense) AS so_far
        FROM stratum CROSS JOIN generate_subscripts(centres, 1) AS sense
        LEFT JOIN size USING (place)
        LEFT JOIN (SELECT place, sense, sum(weight) AS uses FROM use GROUP BY place, sense) AS own USING (place, sense)
    )
    SELECT name, sense, share, least(abs(vecstore._share_bound(share, documents, -1)), share),
        greatest(1 - abs(1 - vecstore._share_bound(share, documents, 1)), share),
        (round(so_far) - round(so_far - uses))::bigint
    FROM counted, LATERAL (SELECT CASE WHEN total > 0 THEN least(uses / counted.total, 1) END AS share) AS shares
    ORDER BY place, sense;
END $$;
COMMENT ON FUNCTION vecstore.sense_shares IS
'The share of each of a word''s senses in each step, with its 95% interval. The senses are those of `senses(word, within, k)`. `by` splits by a field or by ''facet'' instead, and `groups` by some of its values or saved groups; `period` then holds the value. Past 3,000 uses, shares and counts are estimates from a draw of about that many. Needs the right to read text.';
