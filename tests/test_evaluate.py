"""`evaluate`, on vectors whose scores can be worked out by hand."""

import gzip
import json
import math
import random

import pytest
from click.testing import CliRunner

import vecstore
from vecstore.cli.main import main
from vecstore.evaluate import evaluate
from vecstore.word2vec import import_vectors

# Each word is a direction, in degrees.
ANGLES = {
    "1990": {"ann": 0, "max": 90, "cat": 200, "dog": 210, "car": 260},
    "1995": {"bob": 0, "max": 90, "cat": 200, "dog": 215, "car": 280},
    "2000": {"eve": 10, "ann": 3, "max": 90, "cat": 200, "dog": 220, "car": 300},
}
TABLE = "Year,Chief,Mayor\n1985,joe,max\n1990,ann,max\n1995,bob,max\n2000,eve,zoe\n"
SIMILARITY = "cat dog 9.5\ndog car 4.25\ncat car 5\ncat unicorn 1\n"


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        yield store


@pytest.fixture(scope="module")
def corpus(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    for year, words in ANGLES.items():
        turns = {word: math.radians(angle) for word, angle in words.items()}
        lines = (f"{word} {math.cos(turn)} {math.sin(turn)}\n" for word, turn in turns.items())
        (folder / f"{year}.txt").write_text("".join(lines))
    import_vectors(store.corpus("angles"), folder.iterdir())
    return store.corpus("angles")


@pytest.fixture
def score(corpus, tmp_path):
    def score(content, on=corpus, **options):
        (tmp_path / "gold.txt").write_bytes(content.encode())
        return evaluate(on, tmp_path / "gold.txt", **options)

    return score


def test_a_table_of_analogies(score):
    assert {row.group: row[1:] for row in score(TABLE)} == {
        "all": pytest.approx((12, 6 / 12, 7 / 12, 2 / 12, 8 / 12)),
        "answer differs": pytest.approx((10, 4 / 10, 5 / 10, 0, 6 / 10)),
        "up to 5 years": pytest.approx((8, 5 / 8, 5.5 / 8, 2 / 8, 6 / 8)),
        "over 5 years": pytest.approx((4, 1 / 4, 1.5 / 4, 0, 2 / 4)),
        "Chief": pytest.approx((6, 4 / 6, 5 / 6, 0, 1)),
        "Mayor": pytest.approx((6, 2 / 6, 2 / 6, 2 / 6, 2 / 6)),
    }
    assert score(TABLE, topn=1)[0].mrr == 0.5


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").upper(),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", "  "),
        TABLE.partition("\n")[2],
        TABLE.replace("Year", ""),
        ",Year,Chief,Mayor\n0,1990,ann,max\n1,1995,bob,max\n2,2000,eve,zoe\n",
        "Who held what,,\n,,\n" + TABLE.replace("\n", ",\n"),
        "Role,1990,1995,2000\nChief,ann,bob,eve\nMayor,max,max,zoe\n",
    ],
)
def test_tables_as_people_save_them(score, content):
    assert [row[1:] for row in score(content)] == [row[1:] for row in score(TABLE)]


def test_pairs(score):
    rows = score(
        "query,answer\nAnn-1990,bob-1995\nann-1990,eve-2000\njean-luc-1990,max-1995\nann-1990,x-2020\n"
    )
    assert rows[0] == ("all", 3, pytest.approx(1 / 3), 0.5, 0, pytest.approx(2 / 3))
    assert score("ann-1990,bob-1995,Chief")[-1][:3] == ("Chief", 1, 1)


@pytest.mark.parametrize(
    "content",
    [
        SIMILARITY,
        SIMILARITY.replace(".", ",").title(),
        "# A comment\nWord 1,Word 2,Human (mean)\n" + SIMILARITY.replace(" ", ","),
        SIMILARITY.replace(" ", ";").replace(".", ","),
    ],
)
def test_similarity(score, content):
    assert score(content) == [("similarity", 4, 3, 0.75, pytest.approx(0.5))]
    assert score(content, period="1990") == score(content)


def test_change_and_the_task_flag(score):
    periods = {"before": "1990", "after": "2000"}
    rows = score("cat\t0\nDog\t0.2\ncar\t0.9\nbob\t1\n", **periods)
    assert rows[0] == ("drift", 4, 3, 0.75, pytest.approx(1))
    assert score("cat\t1\ndog\t1\n", **periods)[0].spearman is None
    assert score("cat 1990 3\ndog 1990 4\n", task="similarity")[0][:3] == ("similarity", 2, 0)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "not a gold file"),
        ("just some words\n", {}, "not a gold file"),
        (SIMILARITY + "cat dog nan\n", {}, "line 5: expected `word word score`"),
        ("cat dog 1.2.3\n" + SIMILARITY, {}, "line 1: expected"),
        ("cat dog NaN\n" + SIMILARITY, {}, "line 1: expected"),
        (SIMILARITY + '"cat dog 1\n', {}, "line 5: cannot split"),
        (TABLE + "soon,ann,max\n", {}, "line 6: expected a year"),
        (TABLE + "1990,ann,max\n", {}, "1990 is listed twice"),
        ("ann-1990,bob-1995\nann,bob\n", {}, "line 2: expected `word-year"),
        ("ann-1890,bob-1895\n", {}, "has the epochs 1990, 1995, 2000"),
        ("cat\t1\n", {}, "between two periods"),
        (TABLE, {"task": "change"}, "no rows for the task"),
        (TABLE, {"period": "1990"}, "--period has no meaning"),
    ],
)
def test_refusals(score, content, options, message):
    with pytest.raises(vecstore.VecstoreError, match=message):
        score(content, **options)


def test_semeval_files_from_ingest_to_score(store, score, tmp_path):
    dice = random.Random(0)
    topics = [[f"{topic}{number}" for number in range(12)] for topic in "abcd"]
    moved = {"plane_nn": 1.0, "tip_vb": 0.5, "Tree_nn": 0.0}
    for late, name in enumerate(["ccoha1", "ccoha2"]):
        lines = ["a1 again a2"] * 7 + [" ".join(dice.choices(dice.choice(topics), k=8)) for _ in range(600)]
        for word, share in moved.items():
            lines += [" ".join([word, *dice.sample(topics[late and n < 60 * share], 5)]) for n in range(60)]
        (tmp_path / f"{name}.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    (tmp_path / "graded.txt").write_text("".join(f"{word}\t{share}\n" for word, share in moved.items()))

    def command(*arguments):
        return CliRunner().invoke(main, [*map(str, arguments), "--url", store.database.url]).stdout

    flags = ["--lines", "--epoch", "label", "--tokenizer", "whitespace", "--dim", "16"]
    command("ingest", "semeval", *tmp_path.glob("*.gz"), *flags)
    semeval = store.corpus("semeval")
    assert [row[:2] for row in semeval.timeline("again")] == [("ccoha1", 7), ("ccoha2", 7)]
    rows = json.loads(command("evaluate", tmp_path / "graded.txt", "--corpus", "semeval", "--format", "json"))
    assert [(row["scored"], row["spearman"]) for row in rows] == [(3, pytest.approx(1))] * 2

    assert score("a1 a2 9\na1 b1 1\nagain a1 5\n", semeval, min_count=50)[0].scored == 2
    assert [row.group for row in score("a1-ccoha1,a1-ccoha2\n", semeval)] == ["all"]
