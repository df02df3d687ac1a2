-- Writers share a corpus's lock; whatever changes its seeds takes it alone.

-- Returns the corpus as it stands under the lock: no row if it was dropped meanwhile,
-- or if `mode` is 'try' and the lock is not free.
CREATE OR REPLACE FUNCTION vecstore._lock_corpus(corpus_id integer, mode text)
RETURNS SETOF vecstore._corpora
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    lock_class constant integer := 1986356067;
    -- An older snapshot could miss documents that were committed before the lock was granted.
    sees_all constant boolean := current_setting('transaction_isolation') = 'read committed';
BEGIN
    IF mode = 'shared' THEN
        PERFORM pg_advisory_xact_lock_shared(lock_class, corpus_id);
    ELSIF mode = 'try' THEN
        IF NOT sees_all THEN
            RETURN;
        ELSIF NOT pg_try_advisory_xact_lock(lock_class, corpus_id) THEN
            RETURN;
        END IF;
    ELSIF sees_all THEN
        PERFORM pg_advisory_xact_lock(lock_class, corpus_id);
    ELSE
        RAISE 'a corpus cannot be rebuilt or dropped in a % transaction', current_setting('transaction_isolation')
            USING ERRCODE = 'VS004', HINT = 'Use READ COMMITTED, or let vecstore open the transaction.';
    END IF;
    -- FOR SHARE makes a transaction with an older snapshot fail, rather than write with stale seeds.
    RETURN QUERY SELECT * FROM vecstore._corpora WHERE id = corpus_id FOR SHARE;
END $$;

-- Whoever holds the total's row may change cells, rollups and saved periods. Returns its id, or NULL if
-- it is taken. A job waits for other jobs, which are brief, and never for an application's open transaction.
CREATE OR REPLACE FUNCTION vecstore._try_lock_total(corpus_id integer, wait_for_jobs boolean)
RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    IF wait_for_jobs THEN
        PERFORM pg_advisory_xact_lock(1986356068, corpus_id);
    END IF;
    RETURN (
        SELECT part.id FROM vecstore._parts AS part
        WHERE part.corpus_id = _try_lock_total.corpus_id AND part.kind = 'total' FOR UPDATE SKIP LOCKED);
EXCEPTION WHEN serialization_failure THEN
    RETURN NULL;
END $$;

-- Waits for the total's row. It leaves the jobs' own lock alone, so that none waits for this transaction.
CREATE OR REPLACE FUNCTION vecstore._lock_total(corpus vecstore._corpora)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM vecstore._lock_corpus(corpus.id, 'shared');
    -- An update, so that a transaction whose snapshot lacks what follows cannot compact.
    UPDATE vecstore._parts SET documents = documents WHERE corpus_id = corpus.id AND kind = 'total';
    IF NOT FOUND THEN
        -- A first compaction has put another row in its place.
        UPDATE vecstore._parts SET documents = documents WHERE corpus_id = corpus.id AND kind = 'total';
    END IF;
END $$;
