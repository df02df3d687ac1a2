-- The public face of the private tables.

CREATE OR REPLACE VIEW vecstore.corpora AS
SELECT corpus.name, corpus.kind, corpus.epoch, corpus.timezone, corpus.tokenizer, corpus.tokenizer_version,
    corpus.seeds, corpus.dim, corpus."window", corpus.stop_words, corpus."order", corpus.phrases, corpus.split,
    corpus.frozen, corpus.seed_version, corpus.learned_tokens, size.documents, size.tokens, corpus.created,
    corpus.topic_dim, corpus.topic_window
FROM vecstore._listed_corpora AS corpus,
LATERAL (
    SELECT sum(part.documents)::bigint AS documents, sum(part.tokens)::bigint AS tokens
    FROM vecstore._corpus_parts AS part WHERE part.corpus_id = corpus.id
) AS size;
COMMENT ON VIEW vecstore.corpora IS
'One row for each corpus: its settings and size. `seed_version` rises whenever the seeds are relearned, and `learned_tokens` was the size of the corpus then.';

CREATE OR REPLACE VIEW vecstore.epochs AS
SELECT corpus.name AS corpus, epoch.epoch, epoch.sort_key, epoch.starts, epoch.documents, epoch.tokens, (
    SELECT count(*) FROM (
        SELECT FROM vecstore._vectors WHERE part_id = ANY (epoch.parts)
        GROUP BY term HAVING sum(count) > 0 OR NOT bool_and(counted)
    ) AS used) AS terms
FROM vecstore._listed_corpora AS corpus
JOIN (
    SELECT corpus_id, epoch, sort_key, starts, array_agg(id) AS parts,
        sum(documents)::bigint AS documents, sum(tokens)::bigint AS tokens
    FROM vecstore._cells
    GROUP BY corpus_id, epoch, sort_key, starts HAVING coalesce(sum(documents), 1) > 0
) AS epoch ON epoch.corpus_id = corpus.id;
COMMENT ON VIEW vecstore.epochs IS
'One row for each epoch that holds documents. Order by `sort_key`. `starts` is in the corpus''s time zone, `tokens` includes stop words, and `terms` counts distinct terms.';

CREATE OR REPLACE VIEW vecstore.facets AS
SELECT corpus.name AS corpus, part.facet, sum(part.documents)::bigint AS documents, sum(part.tokens)::bigint AS tokens
FROM vecstore._listed_corpora AS corpus
JOIN vecstore._cells AS part ON part.corpus_id = corpus.id AND part.facet <> ''
GROUP BY corpus.name, part.facet HAVING sum(part.documents) > 0;
COMMENT ON VIEW vecstore.facets IS 'One row for each facet that holds documents.';

CREATE OR REPLACE VIEW vecstore.terms AS
SELECT corpus.name AS corpus, stored.term, sum(stored.count)::bigint AS count
FROM vecstore._listed_corpora AS corpus
JOIN vecstore._corpus_parts AS part ON part.corpus_id = corpus.id
JOIN vecstore._vectors AS stored ON stored.part_id = part.id
GROUP BY corpus.name, stored.term HAVING sum(stored.count) > 0 OR NOT bool_and(stored.counted);
COMMENT ON VIEW vecstore.terms IS 'One row for each term of each corpus, with its number of uses.';

CREATE OR REPLACE VIEW vecstore.term_vectors AS
WITH part AS NOT MATERIALIZED (
    SELECT part.id, corpus.name AS corpus, corpus.dim, part.epoch, part.facet,
        (part.corpus_id, part.epoch, part.facet) IN (
            SELECT corpus_id, epoch, facet FROM vecstore._cells WHERE kind = 'delta') AS has_deltas
    FROM vecstore._listed_corpora AS corpus
    JOIN vecstore._cells AS part ON part.corpus_id = corpus.id
)
SELECT part.corpus, part.epoch, part.facet, stored.term, stored.count, subvector(stored.stored, 1, part.dim) AS vector
FROM part JOIN vecstore._rows AS stored ON stored.part_id = part.id
WHERE NOT part.has_deltas
UNION ALL
SELECT part.corpus, part.epoch, part.facet, stored.term, sum(stored.count)::bigint,
    sum(subvector(stored.stored, 1, part.dim))
FROM part, LATERAL (SELECT * FROM vecstore._rows WHERE part_id = part.id OFFSET 0) AS stored
WHERE part.has_deltas
GROUP BY part.corpus, part.epoch, part.facet, stored.term HAVING sum(stored.count) > 0;
COMMENT ON VIEW vecstore.term_vectors IS
'One row for each term, epoch and facet: its uses and its summed vector. `facet` is empty where there is none.';

-- Without the colon, Postgres would take a name such as CET for a fixed offset.
CREATE OR REPLACE FUNCTION vecstore._date(moment timestamp, in_utc boolean, zone text)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT moment AT TIME ZONE CASE WHEN in_utc OR zone = 'UTC' THEN 'UTC' ELSE ':' || zone END
$$;

CREATE OR REPLACE FUNCTION vecstore._document_date(corpus vecstore._corpora, document text)
RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT vecstore._date(moment, in_utc, (corpus).timezone)
    FROM vecstore._documents WHERE id = document AND corpus_id = (corpus).id
$$;

CREATE OR REPLACE VIEW vecstore.documents AS
SELECT corpus.name AS corpus, document.id, vecstore._date(document.moment, document.in_utc, corpus.timezone) AS date,
    document.epoch, document.facet, document.tokens, document.text, document.fields
FROM vecstore._listed_corpora AS corpus
JOIN vecstore._documents AS document ON document.corpus_id = corpus.id AND document.epoch IS NOT NULL;
COMMENT ON VIEW vecstore.documents IS
'One row for each stored document. `date` is NULL where epochs are labels. `fields` holds the columns named by `--field`. Reading `text` or `fields` needs `vecstore db grant --text`.';

CREATE OR REPLACE VIEW vecstore.saved_periods AS
SELECT corpus.name AS corpus, saved.name, saved.period
FROM vecstore._listed_corpora AS corpus JOIN vecstore._saved_periods AS saved ON saved.corpus_id = corpus.id;
COMMENT ON VIEW vecstore.saved_periods IS 'One row for each period named by `save_period`.';

CREATE OR REPLACE VIEW vecstore.groups AS
SELECT corpus.name AS corpus, stored.name, stored.facets
FROM vecstore._listed_corpora AS corpus JOIN vecstore._groups AS stored ON stored.corpus_id = corpus.id;
COMMENT ON VIEW vecstore.groups IS 'One row for each group of facets named by `save_group`.';

CREATE OR REPLACE VIEW vecstore.ingests AS
SELECT id, corpus, action, source, status, started, finished, added, skipped, replaced, retracted, rejected, tokens,
    covered_tokens::float8 / nullif(tokens, 0) AS coverage,
    -- An error may quote a record.
    CASE WHEN has_column_privilege('vecstore._documents', 'text', 'SELECT') THEN error END AS error
FROM vecstore._ingests;
COMMENT ON VIEW vecstore.ingests IS
'One row for each run of ingest, retract or rebuild, and for each relearning of seeds. `status` is done, failed, interrupted or unfinished (running, or killed). Counts are of committed work. `coverage` is the share of the run''s tokens that have a seed of their own.';
