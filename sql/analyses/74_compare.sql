-- Whether two groups use a word differently: a regression of its uses' vectors on the group, within strata,
-- with errors clustered by the field's value. docs/senses.md gives the method.

-- The chance that a standard normal exceeds z, to three digits (Börjesson and Sundberg 1979).
CREATE OR REPLACE FUNCTION vecstore._normal_tail(z float8)
RETURNS float8
LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT CASE WHEN z < 0 THEN 1 - tail ELSE tail END
    FROM (SELECT exp(-least(z ^ 2, 1000) / 2) / sqrt(2 * pi())
        / (0.661 * abs(z) + 0.339 * sqrt(z ^ 2 + 5.51)) AS tail) AS one_side
$$;

-- One group's documents, each with its mean use. Its clusters are its values of the field or, if it lists just
-- one, its documents. Many are pooled into 60, which keeps the test quick. Copies of a context count once.
CREATE OR REPLACE FUNCTION vecstore._observations(
    corpus vecstore._corpora, matches vecstore._document_match[], field text, by_value boolean)
RETURNS TABLE (epoch text, facet text, fields jsonb, cluster bigint, weight float8, mean vector)
LANGUAGE sql STABLE AS $$
    SELECT epoch, facet, fields, dense_rank() OVER (ORDER BY CASE WHEN by_value
            THEN vecstore._fold_case(vecstore._field_value(field, epoch, facet, fields))
            ELSE digest::text COLLATE "C" END) % 60,
        sqrt(count(*)::float8), avg(vecstore._topic(corpus, vector))
    FROM (
        SELECT DISTINCT ON (before COLLATE "C", after COLLATE "C") * FROM vecstore._drawn_vectors(corpus, matches, 2000)
        ORDER BY before COLLATE "C", after COLLATE "C", digest, document, "position"
    ) AS use
    GROUP BY document, digest, epoch, facet, fields
$$;

-- `strata` maps each epoch to its stratum, unless `control` names a field.
CREATE OR REPLACE FUNCTION vecstore._group_difference(
    corpus vecstore._corpora, matches_a vecstore._document_match[], matches_b vecstore._document_match[],
    field text, several_a boolean, several_b boolean, control text, strata jsonb, usual vector)
RETURNS TABLE (drift float8, margin float8, p_value float8)
LANGUAGE sql STABLE AS $$
    WITH observed AS (
        SELECT 0 AS in_b, * FROM vecstore._observations(corpus, matches_a, field, several_a)
        UNION ALL
        SELECT 1, * FROM vecstore._observations(corpus, matches_b, field, several_b)
    ), cell AS (
        SELECT in_b, cluster, coalesce(strata ->> epoch, vecstore._field_value(control, epoch, facet, fields)) AS stratum,
            count(*) AS documents, sum(weight) AS weight, sum(vecstore._scale(mean, weight)) AS total
        FROM observed GROUP BY 1, 2, 3
    ), centred AS MATERIALIZED (
        -- Both the group and the vector, less their means in the stratum. One with a single group tells nothing.
        SELECT * FROM (
            SELECT in_b, cluster, documents, weight, total, 1 - weight / sum(weight) OVER alike AS freedom,
                in_b - sum(in_b * weight) OVER alike / sum(weight) OVER alike AS lean,
                total - vecstore._scale(sum(total) OVER alike, weight / sum(weight) OVER alike) AS residual,
                min(in_b) OVER alike < max(in_b) OVER alike AS has_both
            FROM cell WINDOW alike AS (PARTITION BY stratum)
        ) AS demeaned WHERE has_both
    ), fit AS MATERIALIZED (
        SELECT sum(weight * lean ^ 2) AS information,
            vecstore._scale(sum(vecstore._scale(residual, lean)), 1 / sum(weight * lean ^ 2)) AS effect,
            vecstore._scale(sum(total), 1 / sum(weight)) - usual AS mean
        FROM centred
        HAVING least(sum(documents) FILTER (WHERE in_b = 0), sum(documents) FILTER (WHERE in_b = 1)) >= 8
    ), pull AS MATERIALIZED (
        -- Each cluster's pull on the effect: if there is none, and around the one that was fitted.
        SELECT row_number() OVER () AS number, sum(vecstore._scale(residual, lean / information / sqrt(freedom))) AS if_none,
            sum(vecstore._scale(
                residual - vecstore._scale(effect, weight * lean), lean / information / sqrt(freedom))) AS around
        FROM centred, fit GROUP BY in_b, cluster
    ), pairs AS (
        SELECT 2 * sum(inner_product(one.if_none, other.if_none) ^ 2) AS variance_if_none,
            2 * sum(inner_product(one.around, other.around) ^ 2) AS variance
        FROM pull AS one JOIN pull AS other ON one.number <> other.number
    ), noise AS (
        -- The groups' means take up some of the clusters' own variance, which the last factor gives back.
        SELECT sum(inner_product(around, effect) ^ 2) AS along_effect, count(*) AS clusters,
            sum(inner_product(if_none, if_none)) * count(*) / nullif(count(*) - 2, 0) AS if_none,
            sum(inner_product(around, around)) * count(*) / nullif(count(*) - 2, 0) AS noise
        FROM pull, fit
    )
    SELECT (distance - noise) / size,
        (2 + 6::float8 / clusters) * sqrt(greatest(4 * along_effect - variance, variance)) / size,
        -- Without an effect, distance / if_none has a mean of 1, and its cube root is nearly normal.
        vecstore._normal_tail((cbrt(distance / nullif(if_none, 0)) - 1 + spread) / sqrt(spread))
    FROM fit, pairs, noise,
        LATERAL (SELECT inner_product(effect, effect) AS distance,
            nullif(variance_if_none / nullif(if_none, 0) ^ 2 / 9, 0) AS spread) AS test,
        LATERAL (SELECT greatest(2 * inner_product(mean, mean) + distance / 2 - noise, 0)
            + (corpus).typical_size * vecstore._weight_unit(corpus) ^ 2 AS size) AS scale
$$;

CREATE OR REPLACE FUNCTION vecstore.compare(
    words text[], field text, group_a text[], group_b text[], period text DEFAULT 'all', control text DEFAULT 'epoch',
    corpus text DEFAULT NULL, missing text DEFAULT 'error')
RETURNS TABLE (
    term text, drift double precision, low double precision, high double precision,
    p_value double precision, q_value double precision, count_a bigint, count_b bigint)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    chosen vecstore._corpora := vecstore._corpus(corpus);
    values_a text[];
    values_b text[];
    strata jsonb;
    usual vector;
BEGIN
    PERFORM vecstore._require_uses(chosen, 'compare');
    PERFORM vecstore._check_arguments(missing, NULL, 1);
    field := vecstore._field(chosen, field);
    values_a := vecstore._group_values(chosen, field, group_a);
    values_b := vecstore._group_values(chosen, field, group_b);
    IF values_a && values_b THEN
        RAISE 'both groups hold "%"', (SELECT min(value) FROM unnest(values_a) AS value WHERE value = ANY (values_b))
            USING ERRCODE = 'VS005', HINT = 'Compare groups that share no document.';
    ELSIF coalesce(cardinality(words), 0) = 0 THEN
        RAISE 'there are no words to compare' USING ERRCODE = 'VS005', HINT = 'Pass at least one.';
    END IF;
    IF control ~* '^ *([0-9]+ *)?(decade|year|quarter|month|week|day|hour|minute)s? *$'
        AND control <> ALL (vecstore._field_names(chosen)) THEN
        SELECT jsonb_object_agg(cell.epoch, steps.name) INTO strata
        FROM vecstore._steps(chosen, period, control) AS steps, vecstore._cells_in(chosen, steps.parts) AS cell;
    ELSE
        control := CASE WHEN lower(control) IS DISTINCT FROM 'none'
            THEN vecstore._field(chosen, coalesce(control, 'epoch')) END;
    END IF;
    IF control = field THEN
        RAISE 'the groups differ in %, so that cannot be the control', field
            USING ERRCODE = 'VS005', HINT = 'Pass another field, a step such as decade, or ''none''.';
    END IF;
    usual := vecstore._topic(chosen, vecstore._mean_use(chosen, vecstore._period_parts(chosen, period)));
    RETURN QUERY
    WITH asked AS (
        SELECT vecstore._asked_term(chosen, word) AS term, min(word) AS word FROM unnest(words) AS word GROUP BY 1
    ), compared AS MATERIALIZED (
        SELECT term, count_a, count_b, difference.* FROM asked, LATERAL (
            SELECT array_agg(match) FILTER (WHERE value = ANY (values_a)) AS matches_a,
                array_agg(match) FILTER (WHERE value = ANY (values_b)) AS matches_b,
                coalesce(sum((match).uses) FILTER (WHERE value = ANY (values_a)), 0) AS count_a,
                coalesce(sum((match).uses) FILTER (WHERE value = ANY (values_b)), 0) AS count_b
            FROM (SELECT unnest(vecstore._word_documents(chosen, word, period, missing, 'compare')) AS match) AS listed,
                vecstore._fold_case(vecstore._field_value(field, (match).epoch, (match).facet, (match).fields)) AS value
            HAVING count(*) > 0
        ) AS grouped
        LEFT JOIN LATERAL vecstore._group_difference(chosen, matches_a, matches_b, field,
            cardinality(values_a) > 1, cardinality(values_b) > 1, control, strata, usual) AS difference ON true
    )
    SELECT term, drift, drift - reach, drift + reach, p_value, q_value, count_a, count_b
    FROM compared LEFT JOIN vecstore._q_values(ARRAY(SELECT p_value FROM compared)) USING (p_value),
        -- The scatter around a fit to very few clusters is too small. What the test allows must stay inside.
        LATERAL (SELECT CASE WHEN p_value >= 0.05 THEN greatest(margin, abs(drift)) ELSE margin END AS reach) AS widened
    ORDER BY drift - reach DESC NULLS LAST, term COLLATE "C";
END $$;
COMMENT ON FUNCTION vecstore.compare IS
'Whether two groups of documents use each word differently, surely different first. A group is some values of `field` (a field, or ''facet''), or saved groups. Only documents with the same `control` are compared: the epoch, a step such as decade, another field, or ''none''. `drift` is on the scale of `drift()`, with its 95% interval. Errors are clustered by the field''s value where a group has several, and otherwise by document. The statistics are NULL with under eight documents a side. Needs the right to read text.';
