-- A corpus's seeds, for the jobs that sum with them.

-- No row if `digest` is not that of the current seeds. Lists are joined, and `seeds` are in binary.
CREATE OR REPLACE FUNCTION vecstore._stored_seeds(corpus_id integer, digest text)
RETURNS TABLE (
    stop_words text, phrases text, slot_of_offset smallint[], typical_size float8, noise_dimensions float8,
    vocabulary text, seeds bytea, topic_dim integer, topic_window integer, repeats bytea, names text)
LANGUAGE sql STABLE SET search_path FROM CURRENT SET enable_sort = off AS $$
    SELECT array_to_string(lists.stop_words, ' '), array_to_string(lists.phrases, chr(10)), slot_of_offset,
        typical_size, noise_dimensions, coalesce(terms, ''), coalesce(wire, ''),
        topic_dim, topic_window, repeats, array_to_string(names, ' ')
    FROM vecstore._corpora AS corpus JOIN vecstore._seeds AS lists ON lists.corpus_id = corpus.id, LATERAL (
        SELECT string_agg(term, ' ') AS terms, string_agg(halfvec_send(seeds), '') AS wire
        FROM (SELECT * FROM vecstore._seed_vectors AS own WHERE own.corpus_id = corpus.id ORDER BY code) AS in_order
    ) AS joined
    WHERE corpus.id = _stored_seeds.corpus_id AND seed_digest = digest
$$;

-- The terms at some ranks of frequency in the seeds' sample, where the most used has rank 1.
CREATE OR REPLACE FUNCTION vecstore._terms_ranked(corpus vecstore._corpora, ranks integer[])
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT term FROM vecstore._seed_vectors
        WHERE corpus_id = (corpus).id AND code = ANY (ARRAY(SELECT unnest(ranks) + 1)))
$$;

CREATE OR REPLACE FUNCTION vecstore._proper_names(corpus vecstore._corpora)
RETURNS SETOF text
LANGUAGE sql STABLE AS $$ SELECT unnest(names) FROM vecstore._seeds WHERE corpus_id = (corpus).id $$;
