"""`import` and `export`."""

import gzip
import struct
from pathlib import Path

import numpy as np
import psycopg
import pyarrow.parquet
import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors

import vecstore
from vecstore.cli.main import main
from vecstore.word2vec import export, exporting, import_vectors

WORDS = ["café", "white_house", "1990", *(f"w{number}" for number in range(37))]
VECTORS = np.random.default_rng(0).standard_normal((40, 6)).astype(np.float32)


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        yield store


@pytest.fixture
def corpus(store, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return store.corpus(request.node.name[:200])


def saved(name, vectors=VECTORS, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(WORDS[: len(vectors)], vectors)
    keyed.save_word2vec_format(name, **options)
    return name


def stored(corpus, period):
    rows = {row.term: row.vector for row in corpus.space(period)}
    return np.array([rows[word] for word in WORDS])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("1990.txt", {}),
        ("1990.bin", {"binary": True}),
        ("1990.bin", {}),
        ("1990.w2v", {"binary": True}),
        ("glove-1990.txt.bz2", {"write_header": False}),
        ("1990.bin.gz", {"binary": True}),
    ],
)
def test_formats(corpus, name, options):
    assert import_vectors(corpus, saved(name, **options)) == [("1990", 40)]
    assert np.array_equal(stored(corpus, "1990"), VECTORS)
    assert corpus.analogy("White House", "1990", "1990")[0][1::2] == ("white_house", None)


def test_text_as_windows_and_glove_write_it(corpus):
    Path("a.txt").write_bytes(b"\xef\xbb\xbfcat 1 0 \r\n\r\nat home\t0\t1e0\r\n\xc2\xa0 1 1")
    import_vectors(corpus, "a.txt")
    assert {row.term: row.vector.tolist() for row in corpus.space("a")} == {"cat": [1, 0], "at_home": [0, 1]}


def test_a_large_binary_file_with_line_ends(corpus, monkeypatch):
    monkeypatch.setattr("vecstore.read.streams.CHUNK_BYTES", 100)
    records = (b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(WORDS, VECTORS, strict=True))
    Path("a.bin").write_bytes(b"40 6\n" + b"".join(records))
    import_vectors(corpus, "a.bin")
    assert np.array_equal(stored(corpus, "a"), VECTORS)


def test_spellings_that_collide(store, corpus, caplog):
    Path("a.txt").write_text("apple's 1 1\nApple 2 1\napple 3 1\n, 4 1\n")
    import_vectors(corpus, "a.txt")
    assert [(row.term, row.vector[0]) for row in corpus.space("a")] == [("apple", 2)]
    assert "left out 3 entries" in caplog.text
    assert import_vectors(store.corpus("cased"), "a.txt", tokenizer="whitespace") == [("a", 4)]


@pytest.mark.parametrize(
    ("names", "options", "epochs"),
    [
        (["sgns_2000.vec", "sgns_1990.vec"], {}, ["1990", "2000"]),
        (["1990/vectors.txt", "2000/vectors.txt"], {}, ["1990", "2000"]),
        (["1990.vec", "2000.vec"], {"epoch": "decade"}, ["1990s", "2000s"]),
        (["2020-03.vec", "2020-04.vec"], {}, ["2020-03", "2020-04"]),
        (["t10.vec.gz", "t2.vec.gz"], {}, ["t2", "t10"]),
        (["early/v.txt", "late/v.txt"], {}, ["early", "late"]),
        (["1850s=a.vec", "1900s=b.vec"], {}, ["1850s", "1900s"]),
    ],
)
def test_epochs_come_from_names(corpus, names, options, epochs):
    for name in names:
        saved(name.rpartition("=")[2])
    assert [epoch for epoch, _ in import_vectors(corpus, names, **options)] == epochs


@pytest.mark.parametrize("align", ["regression", "procrustes"])
def test_alignment_undoes_a_change_of_coordinates(corpus, align):
    mixing = np.random.default_rng(1).standard_normal((6, 6))
    moved = VECTORS @ mixing + 3 if align == "regression" else VECTORS @ np.linalg.qr(mixing)[0]
    import_vectors(corpus, {1990: saved("a"), 2000: saved("b", moved)}, align=align, root=1990)
    assert np.array_equal(stored(corpus, "1990"), VECTORS)
    assert np.allclose(stored(corpus, "2000"), VECTORS, atol=1e-4)


def test_analyses_without_counts(store, corpus):
    changed = VECTORS.copy()
    changed[3] *= -1
    import_vectors(corpus, [saved("1990.vec"), saved("2000.vec", changed)])
    first = corpus.drift("1990", "2000")[0]
    assert (first.term, first.drift, first.count_before) == ("w0", pytest.approx(2), None)
    assert [(row.count, row.per_million) for row in corpus.timeline("w0")] == [(None, None)] * 2
    assert [row.term for row in corpus.equivalents("w1", "1990", topn=1)] == ["w1", "w1"]
    assert len(corpus.association(["w1"], ["w2"], ["w3"])) == 2
    assert store.sql("SELECT dim, tokens FROM vecstore.corpora WHERE name = %s", [corpus.name]) == [(6, None)]
    with pytest.raises(vecstore.TermError, match="near spellings: café"):
        corpus.most_similar("cafe", "1990")
    with pytest.raises(vecstore.UnsupportedError, match="cannot be added up"):
        corpus.most_similar("w1")
    assert "word2vec" in CliRunner().invoke(main, ["info", corpus.name, "--url", store.database.url]).stdout


BAD_FILES = {
    "no vectors": b"",
    "line 2: expected a word and 2 numbers, not 1": b"a 1 2\nb 1\n",
    "line 3: expected a word and 2 numbers, not 3": b"2 2\na 1 2\nb 1 2 3\n",
    "line 2: 'x' is not a number": b"a 1 2\nb x 2\n",
    "line 2: the vector holds a value that is not finite": b"a 1 2\nb nan 2\n",
    "line 1: the vector holds a value that is not finite": b"a 1e99 2\n",
    "word 1: the vector holds a value that is not finite": b"1 2\na " + struct.pack("<2f", 1, np.inf),
    "word 2: the file ends inside a vector": b"2 2\na " + bytes(8) + b"b " + bytes(5),
    "announces 3 words, and the file holds 1": b"3 2\na 1 2\n",
    "the limit is 1,024": b"a" + b" 1" * 1025,
    "line 1: expected a word and at least 2": b"a,1,2\n",
    "line 1: the word is not UTF-8": b"caf\xe9 1 2\n",
    "line 1: the word holds a NUL": b"a\0 1 2\n",
    "has 2 dimensions": b"a 1 2\n",
    "shares 1 terms": b"w1 1 2 3 4 5 6\n",
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_leaves_no_corpus(store, corpus, message):
    Path("bad.vec").write_bytes(BAD_FILES[message])
    with pytest.raises(vecstore.InputError, match=f"bad.vec.*{message}"):
        import_vectors(corpus, ["bad.vec", saved("good.vec")], align="procrustes")
    assert not store.sql("SELECT name FROM vecstore.corpora WHERE name = %s", [corpus.name])


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (["1990=a", "1990=a"], {}, "same epoch"),
        (["all=a"], {}, "cannot be a label"),
        (["1990=a"], {"epoch": "month"}, "does not settle"),
        (["a"], {"epoch": "year"}, "holds no date"),
        (["a"], {"align": "regression", "root": "b"}, "root cannot be b"),
        (["b"], {}, "no such file"),
        ([], {}, "no files"),
    ],
)
def test_bad_arguments(corpus, files, options, message):
    saved("a")
    with pytest.raises(vecstore.VecstoreError, match=message):
        import_vectors(corpus, files, **options)


def test_import_joins_the_callers_transaction(store, corpus):
    with psycopg.connect(store.database.url) as connection:
        import_vectors(vecstore.connect(connection).corpus(corpus.name), saved("a"))
        connection.rollback()
    assert import_vectors(corpus, "a") == [("a", 40)]
    with pytest.raises(vecstore.CorpusError, match="exists already"):
        import_vectors(corpus, "a")


@pytest.mark.parametrize("name", ["out.txt", "out.bin", "out.bin.gz", "out.vec.xz"])
def test_commands_export_what_gensim_loads(store, corpus, name):
    for command in (["import", corpus.name, saved("1990.vec")], ["export", name, "--corpus", corpus.name]):
        assert CliRunner().invoke(main, [*command, "--url", store.database.url]).exit_code == 0
    assert np.array_equal(KeyedVectors.load_word2vec_format(name, binary=".bin" in name)[WORDS], VECTORS)


def test_export_of_summed_periods(corpus, monkeypatch):
    corpus.ingest([{"date": year, "text": "b a b c b a"} for year in ("1990", "1991", "2000")], dim=4)
    assert export(corpus, "out.parquet", "1990s", min_count=3) == 2
    assert pyarrow.parquet.read_table("out.parquet").to_pylist() == [
        {"term": term, "count": count, "vector": corpus.get_vector(term, "1990s").tolist()}
        for term, count in [("b", 6), ("a", 4)]
    ]
    with pytest.raises(vecstore.PeriodError, match="no term is used 50 times"):
        export(corpus, "out.txt", min_count=50)
    with pytest.raises(vecstore.ArgumentError, match="cannot write missing"):
        export(corpus, "missing/out.txt")

    def interrupted(path, rows):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    export(corpus, "out.txt.gz")
    monkeypatch.setattr(exporting, "_write_word2vec", interrupted)
    with pytest.raises(KeyboardInterrupt):
        export(corpus, "out.txt.gz")
    assert sorted(path.name for path in Path().iterdir()) == ["out.parquet", "out.txt.gz"]
    assert gzip.decompress(Path("out.txt.gz").read_bytes()).startswith(b"2 4\nb ")
