-- When a term changed. Every cut between two steps is tried, with the earlier uses against the later ones;
-- further breaks are looked for on either side of the first (binary segmentation).

CREATE OR REPLACE FUNCTION vecstore._series_of(corpus vecstore._corpora, period text, step text)
RETURNS vecstore._series
LANGUAGE sql STABLE AS $$
    WITH steps AS MATERIALIZED (
        SELECT place, name, parts, sum(tokens::float8) OVER so_far AS tokens, sum(sums.weight) OVER so_far AS weight,
            sum(vecstore._topic(corpus, sums.vector)) OVER so_far AS topic
        FROM vecstore._steps(corpus, period, step) AS steps, vecstore._sum_of_all_terms(steps.parts) AS sums
        WINDOW so_far AS (ORDER BY place)
    )
    SELECT names, parts, places, tokens, weights, array_prepend(topics[1] - topics[1], topics),
        vecstore._lists_facets(corpus, period), NULL::float8[], NULL::float8[]
    FROM (
        SELECT array_agg(name ORDER BY place) AS names, 0::float8 || array_agg(tokens ORDER BY place) AS tokens,
            0::float8 || array_agg(weight ORDER BY place) AS weights, array_agg(topic ORDER BY place) AS topics
        FROM steps
    ) AS by_step, (
        SELECT array_agg(part) AS parts, array_agg(place) AS places FROM steps, unnest(steps.parts) AS part
    ) AS by_part
$$;

-- The mean use of all terms in the steps from `first` up to, and not including, `last`.
CREATE OR REPLACE FUNCTION vecstore._series_mean(series vecstore._series, first integer, last integer)
RETURNS vector
LANGUAGE sql IMMUTABLE AS $$
    SELECT vecstore._scale((series).topics[last] - (series).topics[first],
        1 / nullif((series).weights[last] - (series).weights[first], 0))
$$;

-- The sum of squares that two groups' own means explain.
CREATE OR REPLACE FUNCTION vecstore._explained(total_0 vector, weight_0 float8, total_1 vector, weight_1 float8)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT (inner_product(total_0, total_0) * weight_1 / nullif(weight_0, 0) - 2 * inner_product(total_0, total_1)
        + inner_product(total_1, total_1) * weight_0 / nullif(weight_1, 0)) / nullif(weight_0 + weight_1, 0)
$$;

-- The cuts of some steps that leave enough uses of a term on each side: before (0) and after (1).
-- `previous` and `place` are the nearest steps on either side that use it, and `jump` is what is
-- explained between those two alone.
CREATE OR REPLACE FUNCTION vecstore._cuts(
    corpus vecstore._corpora, series vecstore._series, term text, first integer, last integer, min_count integer)
RETURNS TABLE (
    previous integer, place integer, jump float8,
    count_0 float8, weight_0 float8, weight_squares_0 float8, squares_0 float8, stored_0 vector,
    count_1 float8, weight_1 float8, weight_squares_1 float8, squares_1 float8, stored_1 vector)
LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        SELECT place AS previous, lead(place) OVER so_far AS place,
            vecstore._explained(topic, weight, lead(topic) OVER so_far, lead(weight) OVER so_far),
            sum(count) OVER so_far AS count_0, sum(weight) OVER so_far AS weight_0,
            sum(weight_squares) OVER so_far AS weight_squares_0, sum(squares) OVER so_far, sum(stored) OVER so_far,
            sum(count) OVER () - sum(count) OVER so_far AS count_1,
            sum(weight) OVER () - sum(weight) OVER so_far AS weight_1,
            sum(weight_squares) OVER () - sum(weight_squares) OVER so_far AS weight_squares_1,
            sum(squares) OVER () - sum(squares) OVER so_far, sum(stored) OVER () - sum(stored) OVER so_far
        FROM (
            SELECT *, vecstore._topic(corpus, stored) AS topic
            FROM vecstore._term_series(corpus, series, term, first, last) OFFSET 0
        ) AS steps
        WINDOW so_far AS (ORDER BY place)
    ) AS cuts
    WHERE least(count_0, count_1) >= min_count AND least(weight_0, weight_1) > 0
      AND weight_0 * weight_0 >= 8 * weight_squares_0 AND weight_1 * weight_1 >= 8 * weight_squares_1
$$;

-- The typical term's drift across up to 16 cuts of a series. They are marked in tokens, and so hold for
-- steps of any size.
CREATE OR REPLACE FUNCTION vecstore._series_background(
    corpus vecstore._corpora, series vecstore._series, OUT marks float8[], OUT typical float8[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    last integer := cardinality(series.tokens);
    terms text[] := vecstore._background_terms(corpus, series.tokens[last] / 2);
BEGIN
    WITH chosen AS MATERIALIZED (
        SELECT cut, vecstore._series_mean(series, 1, cut) AS mean_0, vecstore._series_mean(series, cut, last) AS mean_1
        FROM (SELECT DISTINCT 2 + (last - 3) * number / 15 AS cut FROM generate_series(0, 15) AS number) AS spaced
        WHERE last > 2
    ), measured AS (
        SELECT (series.tokens[cut] + lag(series.tokens[cut]) OVER (ORDER BY cut)) / 2 AS mark, cut,
            vecstore._typical(array_agg((ratio - 1) * unit)) AS drift
        FROM unnest(terms) AS term, LATERAL (
            SELECT cut, contrast.* FROM vecstore._cuts(corpus, series, term, 1, last, 1)
            JOIN chosen ON cut > previous AND cut <= place,
            vecstore._stored_contrast(
                corpus, stored_0, count_0, weight_0, weight_squares_0, squares_0, mean_0,
                stored_1, count_1, weight_1, weight_squares_1, squares_1, mean_1) AS contrast
            OFFSET 0
        ) AS contrasts
        GROUP BY cut
    )
    SELECT array_agg(coalesce(mark, 0) ORDER BY cut), array_agg(drift ORDER BY cut) INTO marks, typical FROM measured;
END $$;

-- The cut of some steps that best explains a term's uses, and the first and last that fit nearly as well.
CREATE OR REPLACE FUNCTION vecstore._best_cut(
    corpus vecstore._corpora, series vecstore._series, term text, first integer, last integer, min_count integer)
RETURNS TABLE (
    place integer, earliest integer, latest integer, drift float8, low float8, p_value float8,
    formula boolean, typical_drift float8)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH cuts AS MATERIALIZED (
        -- `fit` is the variance that a cut explains, in units of noise. Least squares dates a change
        -- better than the contrast's ratio, which favours lopsided cuts.
        SELECT cuts.*, vecstore._explained(topic_0, weight_0, topic_1, weight_1) / noise AS fit, jump / noise AS sharpness
        FROM vecstore._cuts(corpus, series, term, first, last, min_count) AS cuts, LATERAL (
            SELECT vecstore._topic(corpus, stored_0) AS topic_0, vecstore._topic(corpus, stored_1) AS topic_1,
                (squares_0 + squares_1 + 1) / (weight_0 + weight_1) AS noise OFFSET 0
        ) AS once
    ), searched AS MATERIALIZED (
        -- Neighbouring cuts share most of their documents, so they count as fewer tests, by how far
        -- the log odds of a use lying before the cut range.
        SELECT max(fit) AS best_fit,
            least(count(*), 1 + 2 * ln(max(weight_0 / weight_1) / min(weight_0 / weight_1))) AS tests
        FROM cuts
    ), chosen AS (
        -- A slow change fits many cuts about as well. If the term jumps at one of them, by three times the
        -- noise, that is the date. Otherwise a step in its frequency helps to tell.
        SELECT cuts.*, tests, min(previous) OVER () + 1 AS earliest, max(place) OVER () AS latest,
            series.typical[greatest(width_bucket(series.tokens[place], series.marks), 1)] AS typical_drift
        FROM cuts, searched
        WHERE fit >= best_fit - greatest(1, 0.03 * best_fit) OR sharpness >= 3 AND fit >= 0.7 * best_fit
        ORDER BY CASE WHEN sharpness >= 3 THEN sharpness * fit END DESC NULLS LAST,
            4 * fit + (weight_0 + weight_1) / (weight_squares_0 + weight_squares_1) * vecstore._rate_evidence(
                weight_0, series.tokens[place] - series.tokens[first],
                weight_1, series.tokens[last] - series.tokens[place]) DESC, place
        LIMIT 1
    )
    SELECT place, earliest, latest, (ratio - 1) * unit, vecstore._bound(ratio, spread, corpus.noise_dimensions, -1) * unit,
        least(1, tests * vecstore._p_value(ratio, spread, vecstore._bar(typical_drift) / unit)), formula, typical_drift
    FROM chosen LEFT JOIN LATERAL (
        SELECT facets.* FROM (
            SELECT array_agg(id) FILTER (WHERE step < place) AS early, array_agg(id) FILTER (WHERE step >= place) AS late
            FROM unnest(series.parts, series.places) AS part(id, step) WHERE step >= first AND step < last
        ) AS sides, vecstore._facet_noise(corpus, early, late, ARRAY[_best_cut.term]) AS facets
        WHERE series.by_facet OFFSET 0
    ) AS facets ON true, vecstore._stored_contrast(
        corpus, stored_0, count_0, weight_0, weight_squares_0, squares_0, vecstore._series_mean(series, first, place),
        stored_1, count_1, weight_1, weight_squares_1, squares_1, vecstore._series_mean(series, place, last),
        facets.noise, facets_0, facets_1)
    WHERE ratio IS NOT NULL;
END $$;

-- The bounds of the stretches between a term's breaks: 1, the place of each break, and the end.
-- After the `best` cut, the clearest cut of the stretches that are left is a break, while it is clear.
CREATE OR REPLACE FUNCTION vecstore._stretches_between_breaks(
    corpus vecstore._corpora, series vecstore._series, term text, min_count integer, breaks integer, best integer)
RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    bounds integer[] := ARRAY[1, best, cardinality(series.tokens)];
    found_place integer;
BEGIN
    WHILE cardinality(bounds) - 2 < breaks LOOP
        SELECT cut.place INTO found_place FROM generate_series(2, cardinality(bounds)) AS stretch,
            vecstore._best_cut(corpus, series, term, bounds[stretch - 1], bounds[stretch], min_count) AS cut
        WHERE cut.p_value < 0.001 ORDER BY cut.low DESC LIMIT 1;
        EXIT WHEN NOT FOUND;
        bounds := ARRAY(SELECT unnest(bounds || found_place) ORDER BY 1);
    END LOOP;
    RETURN bounds;
END $$;

-- A term's breaks, each dated between its neighbours. A term with no clear break still gets its best cut.
CREATE OR REPLACE FUNCTION vecstore._breaks(
    corpus vecstore._corpora, series vecstore._series, term text, min_count integer, breaks integer)
RETURNS TABLE (
    place integer, earliest integer, latest integer, drift float8, low float8, p_value float8,
    formula boolean, typical_drift float8)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
DECLARE
    bounds integer[] := ARRAY[1, cardinality(series.tokens)];
    first integer := 1;
BEGIN
    SELECT * INTO place, earliest, latest, drift, low, p_value, formula, typical_drift
    FROM vecstore._best_cut(corpus, series, term, 1, bounds[2], min_count);
    IF breaks > 1 AND p_value < 0.001 THEN
        bounds := vecstore._stretches_between_breaks(corpus, series, term, min_count, breaks, place);
    END IF;
    IF cardinality(bounds) <= 3 AND place IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;
    FOR following IN 3..cardinality(bounds) LOOP
        SELECT * INTO place, earliest, latest, drift, low, p_value, formula, typical_drift
        FROM vecstore._best_cut(corpus, series, term, first, bounds[following], min_count);
        -- Between its neighbours, a break may no longer be clear.
        CONTINUE WHEN NOT FOUND OR p_value >= 0.01 AND (first > 1 OR following < cardinality(bounds));
        first := place;
        RETURN NEXT;
    END LOOP;
END $$;

-- A long series in at most a few hundred steps that are each a rollup, or else the series itself.
CREATE OR REPLACE FUNCTION vecstore._coarse_series(corpus vecstore._corpora, period text, fine vecstore._series)
RETURNS vecstore._series
LANGUAGE plpgsql STABLE AS $$
DECLARE
    unit text;
BEGIN
    FOREACH unit IN ARRAY '{hour,day,month,year,decade}'::text[] LOOP
        EXIT WHEN cardinality(fine.names) <= 300 OR corpus.epoch = 'label';
        CONTINUE WHEN vecstore._unit_length(unit) <= vecstore._unit_length(corpus.epoch)
            OR (corpus.epoch, unit) = ('week', 'month');
        IF (SELECT count(*) <= 300 FROM vecstore._steps(corpus, period, unit)) THEN
            RETURN vecstore._series_of(corpus, period, unit);
        END IF;
    END LOOP;
    RETURN fine;
END $$;

CREATE OR REPLACE FUNCTION vecstore.change_points(
    words text[] DEFAULT NULL, step text DEFAULT NULL, min_count integer DEFAULT 20,
    corpus text DEFAULT NULL, missing text DEFAULT 'error', within text DEFAULT 'all', topn integer DEFAULT NULL,
    background boolean DEFAULT true, ordinary boolean DEFAULT false, breaks integer DEFAULT 1)
RETURNS TABLE (
    term text, period text, drift double precision, q_value double precision,
    earliest text, latest text, kind text, typical_drift double precision)
LANGUAGE plpgsql STABLE ROWS 5000 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    all_parts bigint[];
    asked text[];
    fine vecstore._series;
    coarse vecstore._series;
    sifted boolean;
    names text[];
    tokens float8[];
BEGIN
    PERFORM vecstore._require_sums(chosen, 'change_points');
    PERFORM vecstore._check_arguments(missing, topn, min_count);
    IF breaks IS NULL OR breaks < 1 THEN
        RAISE 'breaks cannot be %', coalesce(breaks::text, 'NULL')
            USING ERRCODE = 'VS005', HINT = 'Pass the most dates to give for each term.';
    END IF;
    all_parts := vecstore._period_parts(chosen, within);
    asked := CASE WHEN words IS NULL THEN ARRAY(
        SELECT term FROM vecstore._sums(chosen, all_parts, 2 * min_count)
        WHERE weight > 0 AND weight * weight >= 16 * weight_squares)
        ELSE vecstore._present_terms(chosen, words, within, all_parts, missing) END;
    fine := vecstore._series_of(chosen, within, step);
    coarse := vecstore._coarse_series(chosen, within, fine);
    sifted := words IS NULL AND cardinality(coarse.names) < cardinality(fine.names);
    SELECT fine.names, fine.tokens INTO names, tokens;
    IF background THEN
        SELECT marks, typical, marks, typical INTO coarse.marks, coarse.typical, fine.marks, fine.typical
        FROM vecstore._series_background(chosen, coarse);
    END IF;

    RETURN QUERY
    WITH unchanged AS MATERIALIZED (
        -- A term that shows no change in coarse steps is not looked at in thousands of fine ones.
        SELECT term, least(width_bucket(coarse.tokens[place], tokens), cardinality(names)) AS place,
            width_bucket(coarse.tokens[earliest - 1], tokens) AS earliest,
            width_bucket(coarse.tokens[latest + 1], tokens) - 1 AS latest, drift, low, p_value, formula, typical_drift
        FROM unnest(asked) AS term,
            vecstore._best_cut(chosen, coarse, term, 1, cardinality(coarse.tokens), min_count)
        WHERE sifted AND p_value >= 0.02
    ), dated AS (
        SELECT * FROM unchanged
        UNION ALL
        SELECT * FROM (SELECT unnest(asked) EXCEPT SELECT term FROM unchanged) AS rest(term),
            vecstore._breaks(chosen, fine, term, min_count, breaks)
    ), misprints AS (
        SELECT term, step
        FROM (
            SELECT width_bucket(tokens[place], coarse.tokens) AS step, array_agg(term) AS terms
            FROM dated WHERE p_value < 0.05 GROUP BY step
        ) AS changed, LATERAL (
            SELECT array_agg(id) FILTER (WHERE place < step) AS early, array_agg(id) FILTER (WHERE place >= step) AS late
            FROM unnest(coarse.parts, coarse.places) AS part(id, place)
        ) AS sides, vecstore._misprints(chosen, early, late, terms) AS term
    ), named AS (
        SELECT *, term IN (SELECT * FROM vecstore._proper_names(chosen)) AS is_name,
            (term, width_bucket(tokens[place], coarse.tokens)) IN (SELECT * FROM misprints) AS misprint
        FROM dated FULL JOIN unnest(CASE WHEN words IS NOT NULL THEN asked END) AS listed(term) USING (term) OFFSET 0
    ), marked AS (
        SELECT term, place, earliest, latest, drift, typical_drift, verdict.*
        FROM named, vecstore._verdict(misprint, is_name, formula, named.low, named.p_value) AS verdict
    )
    SELECT term, names[place], drift, q_value, names[earliest], names[latest], kind, typical_drift
    FROM marked LEFT JOIN vecstore._q_values(ARRAY(SELECT p_value FROM marked)) USING (p_value)
    WHERE kind = 'word' OR ordinary IS NOT TRUE
    ORDER BY q_value < 0.05 DESC NULLS LAST, low DESC, term COLLATE "C", place LIMIT topn;
END $$;
COMMENT ON FUNCTION vecstore.change_points IS
'When each term most likely changed, surely changed first. `period` is the first step of the new use, and the steps from `earliest` to `latest` fit nearly as well. A term has up to `breaks` rows, and `drift` compares its uses on either side of each, as far as the next. `q_value` allows for the search over dates and for the number of terms: trust a date only where it is small. `background`, `ordinary`, `kind` and `typical_drift` are as in `drift`. A word that is too rare to judge has NULLs.';
