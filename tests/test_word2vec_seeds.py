"""Seeds from a file of pretrained vectors."""

import numpy as np
import pytest

import vecstore

TOPICS, TOPIC_WORDS, DIM = 10, 100, 24
WORDS = [f"t{topic}w{number}" for number in range(TOPIC_WORDS) for topic in range(TOPICS)]


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        yield store


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    """Words of a topic lie close together. The file spells them in capitals."""
    random = np.random.default_rng(0)
    vectors = np.tile(random.standard_normal((TOPICS, DIM)), (TOPIC_WORDS, 1))
    vectors += random.standard_normal(vectors.shape)
    path = tmp_path_factory.mktemp("seeds") / "glove.txt"
    lines = (" ".join([word.upper(), *map(str, row)]) for word, row in zip(WORDS, vectors, strict=True))
    path.write_text("\n".join(lines))
    return path


def documents(count):
    random = np.random.default_rng(1)
    topics = (WORDS[number % TOPICS :: TOPICS] for number in range(count))
    return [{"date": "2000", "text": " ".join(random.choice(words, 6))} for words in topics]


def topic_precision(corpus):
    """Among each term's 10 nearest, the share of its own topic."""
    terms, _, vectors = zip(*corpus.space(min_count=1), strict=True)
    topics = np.array([term[1] for term in terms])
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return (topics[np.argsort(-unit @ unit.T)[:, 1:11]] == topics[:, None]).mean()


def test_pretrained_seeds_beat_those_of_a_tiny_corpus(store, pretrained):
    store.corpus("learned").ingest(documents(40), dim=DIM)
    store.corpus("given").ingest(documents(40), seeds=pretrained)
    given, learned = (1 - topic_precision(store.corpus(name)) for name in ("given", "learned"))
    assert given < min(0.1, learned / 2)


@pytest.mark.parametrize(
    ("first", "dim"), [([], None), (documents(1), 16), ([{"date": "2000", "text": "unknown words"}], 40)]
)
def test_seeds_cover_text_that_comes_later(store, pretrained, first, dim):
    corpus = store.corpus(f"dim {dim}")
    corpus.ingest(first, seeds=pretrained, dim=dim)
    corpus.ingest(documents(80))
    settings = "SELECT dim, frozen, seed_version, seeds FROM vecstore.corpora WHERE name = %s"
    assert store.sql(settings, [corpus.name]) == [(dim or DIM, True, 1, "file:glove.txt")]
    assert topic_precision(corpus) > 0.85
    assert corpus.verify() == []


@pytest.mark.parametrize(
    ("content", "message"), [("a 1 2\nb 1\n", "line 2"), ("a 1 2\n, 3 4\n", "two words")]
)
def test_a_bad_file_is_refused(store, tmp_path, content, message):
    (tmp_path / "bad.txt").write_text(content)
    with pytest.raises(vecstore.InputError, match=message):
        store.corpus("bad").ingest(documents(1), seeds=tmp_path / "bad.txt")
