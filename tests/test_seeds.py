"""Settings, and when seeds are learned, copied and kept."""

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
@pytest.mark.filterwarnings("ignore:.*outgrown its seeds")
def test_any_tiny_start_grows_into_the_store_of_one_ingest(store, texts, seeds):
    start = [{"id": f"s{n}", "date": 1990, "text": text} for n, text in enumerate(texts)]
    choices = {"seeds": seeds, "dim": 20, "stop_words": "top:2", "order": True}
    assert store.corpus("grown").ingest(start, **choices).added == len(texts)
    store.corpus("grown").ingest(DOCUMENTS[:30])
    store.corpus("whole").ingest(start + DOCUMENTS[:30], **choices)
    grown, whole = (store.corpus(name).similarity("rain", "wind") for name in ("grown", "whole"))
    # Relearned seeds are turned towards the old ones, which leaves the angles as they are.
    assert grown == pytest.approx(whole, abs=0.03)
    store.corpus("grown").rebuild()
    assert reference.stored_rows(store, "grown") == reference.stored_rows(store, "whole") != {}


def test_seeds_are_relearned_at_each_fourfold_growth_and_say_so(store):
    corpus, versions, relearned = store.corpus("c"), [], []
    with pytest.warns(vecstore.VecstoreWarning, match="outgrown its seeds") as warned:
        for size in (10, 30, 50, 150, 250):
            relearned.append(corpus.ingest(DOCUMENTS[:size], dim=8).relearned)
            versions.append(setting(store, "c", "seed_version"))
    assert versions == [1, 1, 2, 2, 3]
    assert relearned == [False, False, True, False, True] and len(warned) == 2
    assert store.sql("SELECT added FROM vecstore.ingests WHERE action = 'relearn' ORDER BY 1") == [
        (50,),
        (250,),
    ]


def test_a_saved_vector_stays_near_its_term_when_seeds_are_relearned(store):
    corpus, words = store.corpus("c"), ["rain", "loan", "river"]
    corpus.ingest(DOCUMENTS[: len(DOCUMENTS) // 5], dim=32)
    saved = [corpus.get_vector(word, "1990") for word in words]
    with pytest.warns(vecstore.VecstoreWarning):
        assert corpus.ingest(DOCUMENTS).relearned
    for word, vector in zip(words, saved, strict=True):
        assert reference.cosine(vector, corpus.get_vector(word, "1990")) > 0.75


def test_text_that_the_seeds_do_not_cover_brings_new_ones_or_the_command(store):
    cyrillic = {letter: letter - ord("a") + ord("а") for letter in range(ord("a"), ord("z") + 1)}
    foreign = [{"date": 2005, "text": each["text"].translate(cyrillic)} for each in DOCUMENTS[:40]]
    store.corpus("free").ingest(DOCUMENTS[:40], dim=8)
    store.corpus("frozen").ingest(DOCUMENTS[:40], dim=8, freeze=True)
    with pytest.warns(vecstore.VecstoreWarning, match="outgrown"):
        assert store.corpus("free").ingest(foreign).relearned
    with pytest.warns(vecstore.VecstoreWarning, match="cover 0% .*\n.*`vecstore rebuild frozen`"):
        assert not store.corpus("frozen").ingest(foreign).relearned


def test_frozen_and_copied_seeds_never_change_by_themselves(store):
    store.corpus("frozen").ingest(DOCUMENTS[:5], freeze=True, dim=8, window=3)
    store.corpus("copy").ingest(DOCUMENTS[:1], seeds="corpus:frozen")
    for name in ("frozen", "copy"):
        store.corpus(name).ingest(DOCUMENTS[:90])
        assert setting(store, name, "seed_version") == 1
    rows = reference.stored_rows(store, "frozen")
    store.corpus("frozen").drop()
    store.corpus("copy").rebuild(timezone="Asia/Tokyo")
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
