"""SQL reads a query word, and finds a use in a stored text, as the tokenizer does."""

import re
import sys
from html.entities import html5

import pytest
from command_line import CommandLine
from drawn_texts import MARKUP, SIGNS, WORDS, texts
from test_text_rules import CASES, DRAWS, terms
from test_tokenizer import spelled

import vecstore
from docs.entities import current_entities
from vecstore.read import arrays
from vecstore.text.tokenizer import tokenize

QUICK = {"seeds": "hashed", "dim": 2, "stop_words": "none"}


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        store.corpus("words").ingest([], **QUICK)
        store.corpus("first").ingest([], tokenizer_version=1, **QUICK)
        store.corpus("whitespace").ingest([], tokenizer="whitespace", **QUICK)
        store.corpus("phrases").ingest([], phrases=True, **QUICK)
        yield store


def read(store, words, corpus="words"):
    [(found,)] = store.sql("SELECT vecstore._terms(vecstore._corpus(%s), %s::text[])", [corpus, list(words)])
    return found


def passages(store, text, tokens, place, length=1, corpus="words"):
    rows = store.sql(
        "SELECT passage FROM vecstore._corpus(%(corpus)s) AS corpus,"
        " vecstore._passages(corpus, %(text)s, %(use)s,"
        " ARRAY[vecstore._ordinal(corpus, %(earlier)s, (%(use)s::text[])[1])], '{《,》}')",
        {"corpus": corpus, "text": text, "use": tokens[place : place + length], "earlier": tokens[:place]},
    )
    return [passage for (passage,) in rows]


def test_a_query_is_read_as_the_text_is(store):
    assert dict(zip(CASES, read(store, CASES), strict=True)) == CASES


def test_every_term_can_be_asked_for(store):
    own = sorted(
        {term for found in terms(*texts(DRAWS // 2, 6, WORDS + SIGNS + MARKUP)) for term in found} - {""}
    )
    assert [(term, found) for term, found in zip(own, read(store, own), strict=True) if found != term] == []


def test_sql_and_python_agree(store):
    documents = texts(DRAWS, 7, WORDS + SIGNS + MARKUP)
    expected = [" ".join(filter(None, found)) or None for found in terms(*documents)]
    found = read(store, documents)
    assert [each for each in zip(documents, found, expected, strict=True) if each[1] != each[2]] == []


def test_every_entity_is_read_alike(store):
    [(path, generated)] = current_entities().items()
    assert path.read_text(encoding="utf-8") == generated, "Run `python -m docs.generate`."
    names = [*html5, *(f"#{number};" for number in range(200))]
    documents = [f"ab&{name}cd" for name in names]
    assert read(store, documents) == [" ".join(found) for found in terms(*documents)]


def test_phrases_are_asked_for_either_way(store):
    asked = ["The U.S.", "the_u.s.", "said @User_b", "said_@user_b", "l’État Français"]
    assert read(store, asked, "phrases") == ["the_u.s."] * 2 + ["said_@user_b"] * 2 + ["état_français"]


@pytest.mark.parametrize(
    ("text", "word", "marked"),
    [
        ("us, the U.S. and the U.S", "u.s.", ["U.S.", "U.S"]),
        ("L’État, l'e\u0301tat, &Eacute;tat, l'états", "état", ["État", "état", "&Eacute;tat"]),
        ("govern-\n ment's <b>G</b>overnment", "government", ["govern- ment", "G</b>overnment"]),
        ("ﬁrſt ＦＩＲＳＴ first-hand", "first", ["ﬁrſt", "ＦＩＲＳＴ"]),
        ("AT&amp;T at t", "at&t", ["AT&amp;T"]),
        ('<a title="news">News</a> http://a.org/news @news <!-- news --> NEWS', "news", ["News", "NEWS"]),
        ("İSTANBUL’s", "istanbul", ["İSTANBUL"]),
    ],
)
def test_examples_mark_a_word_as_it_is_written(url, text, word, marked):
    with vecstore.connect(url) as store:
        store.corpus("c").ingest({"date": 2000, "text": text}, **QUICK)
        rows = store.corpus("c").examples(word)
    assert sorted(row.passage.split("**")[1] for row in rows) == sorted(marked)


@pytest.mark.parametrize(
    ("corpus", "tokenizer", "version"),
    [("words", "words", 2), ("first", "words", 1), ("whitespace", "whitespace", 2)],
)
def test_every_token_of_a_text_is_found(store, corpus, tokenizer, version):
    text = " \n".join(CASES)
    [tokens] = spelled(tokenize(arrays.from_strings([text]), tokenizer, version))
    found = [passages(store, text, tokens, place, corpus=corpus) for place in range(len(tokens))]
    written = [re.search("《(.*)》", passage)[1] for [passage] in found]
    # A passage is on one line.
    asked = read(store, [re.sub("(?<=[-⸗]) ", "\n", each) for each in written], corpus)
    assert [(token, each) for token, each in zip(tokens, asked, strict=True) if token != each] == []


def test_a_word_without_spaces_is_not_taken_for_part_of_another(store):
    text = "国家的国，中国的iPhone国家。"
    tokens = ["国家", "的", "国", "中国", "的", "iphone", "国家"]
    assert passages(store, text, tokens, 2) == ["国家的《国》，中国的iPhone国家。"]
    assert passages(store, text, tokens, 4, length=3) == ["国家的国，中国《的iPhone国家》。"]


def test_a_word_is_not_taken_for_part_of_a_phrase(store):
    text = "White House, white and a house of white house"
    tokens = ["white_house", "white", "and", "house", "white_house"]
    assert [passages(store, text, tokens, *use, "phrases") for use in [(1, 1), (4, 1), (1, 3)]] == [
        ["White House, 《white》 and a house of white house"],
        ["White House, white and a house of 《white house》"],
        ["White House, 《white and a house》 of white house"],
    ]


def test_uses_are_counted_across_the_stretches_of_a_long_text(store):
    text = "".join(f"<p>{'é' * (number % 7)} rule of govern-\nment w{number} " for number in range(300))
    [tokens] = terms(text)
    for number, place in list(enumerate(place for place, token in enumerate(tokens) if token == "rule"))[
        ::13
    ]:
        [passage] = passages(store, text, tokens, place, length=3)
        assert f"《rule of govern- ment》 w{number}" in passage


def test_a_new_corpus_reads_by_the_latest_rules_and_an_old_one_until_it_is_rebuilt(url):
    run = CommandLine(url)
    record = '{"date": "2000", "text": "After 9/11 the U.S. told us @ @ @ bread"}'
    for corpus, version in [("new", []), ("old", ["--tokenizer-version", 1])]:
        run("ingest", corpus, "-", "--seeds", "hashed", "--stop-words", "none", *version, input=record)

    def vocabulary(corpus):
        return {
            row["term"]
            for row in run.rows("sql", f"SELECT term FROM vecstore.terms WHERE corpus = '{corpus}'")
        }

    assert vocabulary("new") == {"after", "9/11", "the", "u.s.", "told", "us", "bread"}
    assert run.rows("embed", "9/11", "U.S", "--corpus", "new")
    assert "no context" in run.error("get-vector", "bread", "--corpus", "new")
    run("rebuild", "old")
    assert vocabulary("old") == {"after", "the", "u", "s", "told", "us", "bread"}
    run("rebuild", "old", "--tokenizer-version", 2)
    assert vocabulary("old") == vocabulary("new")


@pytest.mark.parametrize("stop_words", ["none", "top:1"])
def test_examples_pass_over_a_longer_word_that_holds_the_characters(url, stop_words):
    with vecstore.connect(url) as store:
        document = {"date": 2000, "text": "的，的，国家的，中国的国。"}
        store.corpus("c").ingest(document, **QUICK | {"stop_words": stop_words})
        assert [row.passage for row in store.corpus("c").examples("国")] == ["的，的，国家的，中国的**国**。"]


def test_without_the_extra_an_ingest_says_how_to_install_it(url, monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    record = '{"date": "2000", "text": "经济改革"}'
    assert "pip install '.[segment]'" in CommandLine(url).error("ingest", "c", "-", input=record)
