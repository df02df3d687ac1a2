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

-- The twin of vecstore/seeds/hashed.py.
CREATE OR REPLACE FUNCTION vecstore._hashed_seed(term text, dim integer)
RETURNS vector
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT get_bit(hash, bit) * 2 - 1 FROM generate_series(0, dim - 1) AS bit)::vector
    FROM convert_to(term, 'UTF8') AS bytes,
        LATERAL (SELECT sha512(bytes) || sha512(bytes || '\x00') AS hash OFFSET 0) AS hashed
$$;

-- The seeds of some symbols of token arrays. `roles` holds one for each slot, `stride` components apart.
-- A term outside the vocabulary is given as a space and its spelling.
CREATE OR REPLACE FUNCTION vecstore._symbol_seeds(corpus vecstore._corpora, symbols text[])
RETURNS TABLE (symbol text, roles vector, stride integer, topic vector)
LANGUAGE sql STABLE AS $$
    SELECT chr(code), seeds::vector, (corpus).dim - (corpus).topic_dim, CASE WHEN (corpus).topic_dim > 0
        THEN subvector(seeds, vector_dims(seeds) - (corpus).topic_dim + 1, (corpus).topic_dim)::vector END
    FROM vecstore._seed_vectors
    WHERE corpus_id = (corpus).id AND code = ANY (ARRAY(SELECT ascii(each) FROM unnest(symbols) AS each))
    UNION ALL
    SELECT each, vecstore._hashed_seed(substr(each, 2), (corpus).dim - (corpus).topic_dim), 0, NULL
    FROM unnest(symbols) AS each WHERE length(each) > 1
$$;

CREATE OR REPLACE FUNCTION vecstore._symbol_term(corpus vecstore._corpora, symbol text)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN length(symbol) > 1 THEN substr(symbol, 2) ELSE (
        SELECT term FROM vecstore._seed_vectors WHERE corpus_id = (corpus).id AND code = ascii(symbol)) END
$$;

-- What is frozen with the seeds.
CREATE OR REPLACE FUNCTION vecstore._seed_lists(
    corpus vecstore._corpora, OUT stop_words text[], OUT phrases text[], OUT slot_of_offset smallint[])
LANGUAGE sql STABLE AS $$
    SELECT stop_words, phrases, slot_of_offset FROM vecstore._seeds WHERE corpus_id = (corpus).id
$$;
