"""Settings, and when seeds are learned, copied and kept."""

import logging

import pytest
import reference
import stories

import vecstore
from vecstore import ArgumentError, InputError

DOCUMENTS = stories.documents()


@pytest.fixture
def store(url):
    with vecstore.connect(url) as store:
        yield store


def setting(store, name, column):
    return store.sql(f'SELECT "{column}" FROM vecstore.corpora WHERE name = %s', [name])[0][0]


def test_learned_seeds_group_topics_and_find_the_successor(store):
    corpus = store.corpus("c")
    corpus.ingest(DOCUMENTS)
    assert {row.term for row in corpus.most_similar("loan", "..1995", 5)} <= set(stories.TOPICS["money"])
    assert corpus.analogy("andrew", "..1995", "1996..", 1)[0].term in {"katrina", *stories.TOPICS["weather"]}


def test_hashed_seeds_have_the_papers_defaults(store):
    store.corpus("c").ingest([], seeds="hashed")
    assert store.sql('SELECT dim, stop_words, "window" FROM vecstore.corpora') == [(300, "top:100", 5)]


@pytest.mark.parametrize("texts", [[], [""], ["one"], ["one two"], ["", "a", "a b", "a b c"], ["1 2 3"]])
@pytest.mark.parametrize("seeds", ["learned", "hashed"])
def test_any_tiny_start_grows_into_the_store_of_one_ingest(store, texts, seeds):
    start = [{"id": f"s{n}", "date": 1990, "text": text} for n, text in enumerate(texts)]
    choices = {"seeds": seeds, "dim": 20, "stop_words": "top:2", "order": True}
    assert store.corpus("grown").ingest(start, **choices).added == len(texts)
    store.corpus("grown").ingest(DOCUMENTS[:30])
    store.corpus("whole").ingest(start + DOCUMENTS[:30], **choices)
    assert reference.stored_rows(store, "grown") == reference.stored_rows(store, "whole") != {}


def test_seeds_are_relearned_at_each_fourfold_growth_and_say_so(store, caplog):
    corpus, versions = store.corpus("c"), []
    with caplog.at_level(logging.INFO, "vecstore"):
        for size in (10, 30, 50, 150, 250):
            corpus.ingest(DOCUMENTS[:size], dim=8)
            versions.append(setting(store, "c", "seed_version"))
    assert versions == [1, 1, 2, 2, 3]
    assert caplog.text.count("relearning") == 2


def test_frozen_and_copied_seeds_never_change_by_themselves(store):
    store.corpus("frozen").ingest(DOCUMENTS[:5], freeze=True, dim=8, window=3)
    store.corpus("copy").ingest(DOCUMENTS[:1], seeds="corpus:frozen")
    for name in ("frozen", "copy"):
        store.corpus(name).ingest(DOCUMENTS[:90])
        assert setting(store, name, "seed_version") == 1
    rows = reference.stored_rows(store, "frozen")
    store.corpus("frozen").drop()
    store.corpus("copy").rebuild(order=True)
    assert reference.stored_rows(store, "copy") == rows
    with pytest.raises(ArgumentError, match="made for dim = 8"):
        store.corpus("copy").rebuild(dim=16)
    store.corpus("copy").rebuild(dim=16, seeds="learned")
    assert store.sql("SELECT dim, frozen FROM vecstore.corpora") == [(16, False)]


def test_creation_flags_may_be_repeated_but_not_changed(store, tmp_path):
    (stop_words := tmp_path / "stop.txt").write_text("\ufeffThe\r\nof, and\r\n\r\n", encoding="utf-8")
    choices = {"dim": 8, "stop_words": stop_words, "split": 100, "timezone": "Asia/Tokyo"}
    corpus = store.corpus("c")
    corpus.ingest(DOCUMENTS[:100], **choices)
    assert corpus.ingest(DOCUMENTS[100:102], **choices).added == 2
    assert corpus.ingest(DOCUMENTS[100:102]).skipped == 2
    for change in (
        {"dim": 16},
        {"seeds": "hashed"},
        {"stop_words": "none"},
        {"order": True},
        {"epoch": "decade"},
    ):
        with pytest.raises(ArgumentError, match="vecstore rebuild c --"):
            corpus.ingest(DOCUMENTS, **change)
    assert setting(store, "c", "documents") == 102
    corpus.rebuild()
    assert store.sql("SELECT term FROM vecstore.terms WHERE term IN ('the', 'of', 'and')") == []


@pytest.mark.parametrize(
    "choice",
    [{"dim": 1025}, {"window": 0}, {"epoch": "era"}, {"timezone": "../x"}, {"seeds": "no"}, {"dims": 3}],
)
def test_a_bad_setting_is_refused_before_anything_is_made(store, choice):
    with pytest.raises(ArgumentError):
        store.corpus("c").ingest(DOCUMENTS, **choice)
    assert store.sql("SELECT name FROM vecstore.corpora") == []


def test_a_rebuild_equals_a_fresh_ingest_or_changes_nothing(store):
    choices = {"epoch": "decade", "tokenizer": "whitespace", "seeds": "hashed", "stop_words": "top:3"}
    store.corpus("fresh").ingest(DOCUMENTS[1:], **choices)
    corpus = store.corpus("rebuilt")
    corpus.ingest(DOCUMENTS, dim=8)
    corpus.retract([DOCUMENTS[0]["id"]])
    before = reference.stored_rows(store, "rebuilt")
    with pytest.raises(InputError, match="does not settle an epoch of one month"):
        corpus.rebuild(epoch="month")
    assert reference.stored_rows(store, "rebuilt") == before
    corpus.rebuild(**choices)
    assert reference.stored_rows(store, "rebuilt") == reference.stored_rows(store, "fresh")
    assert corpus.verify() == []
    assert corpus.ingest(DOCUMENTS).skipped == len(DOCUMENTS)
