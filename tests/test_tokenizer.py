import unicodedata

import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

import vecstore
from vecstore.read import arrays
from vecstore.text.phrases import find_phrases, join_phrases
from vecstore.text.tokenizer import tokenize

TRICKY = "abSs'’ʼ-‑\xad\u200c 19²_.,\néÉe\u0301İıßΣσςЖж中文हिन्दी😀≠"
texts = st.lists(st.text(TRICKY, max_size=30), max_size=5)


def spelled(tokens):
    bounds = zip(tokens.offsets, tokens.offsets[1:], strict=False)
    return [[tokens.terms[each] for each in tokens.ids[start:end]] for start, end in bounds]


def terms(*documents, tokenizer="words"):
    return spelled(tokenize(arrays.from_strings(documents), tokenizer, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Apple’s well-known CEO--don't!", ["apple", "well-known", "ceo", "don't"]),
        ("'quoted' dogs' -x- 49ers 1990 3.5 1990's 1990s", ["quoted", "dogs", "x", "49ers", "1990s"]),
        ("CAFE\u0301 café Straße ΟΔΟΣ", ["café", "café", "straße", "οδος"]),
        ("हिन्दी भाषा, น้ำ", ["हिन्दी", "भाषा", "น้ำ"]),
        ("co\xadoperate snake_case 😀", ["cooperate", "snake", "case"]),
        ("", []),
    ],
)
def test_words(text, expected):
    assert terms(text) == [expected]


def test_whitespace_takes_tokens_as_given():
    assert terms("#MeToo\xa0plane_NN 42 it's\n", tokenizer="whitespace") == [
        ["#MeToo", "plane_NN", "42", "it's"]
    ]


def test_an_unknown_version_is_refused():
    with pytest.raises(vecstore.UnsupportedError, match="no tokenizer version 99"):
        tokenize(arrays.from_strings(["a"]), "words", 99)


@given(texts)
def test_equals_the_reference(documents):
    assert terms(*documents) == [reference.tokenize(text) for text in documents]


@given(texts)
def test_composed_and_decomposed_text_agree(documents):
    forms = [[unicodedata.normalize(form, text) for text in documents] for form in ("NFC", "NFD")]
    assert terms(*forms[0]) == terms(*forms[1])


def test_more_terms_than_the_first_hash_table_holds():
    words = [f"w{number}" for number in range(150_000)]
    assert terms(" ".join(words)) == [words]


@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=9), max_size=4),
    st.sets(st.sampled_from(["a a", "a b", "b c", "c a", "x a"])),
)
def test_phrases_join_from_the_left_within_a_document(documents, phrases):
    tokens = tokenize(arrays.from_strings([" ".join(words) for words in documents]), "words", 1)
    expected = [reference.join_phrases(words, phrases) for words in documents]
    assert spelled(join_phrases(tokens, sorted(phrases))) == expected


def test_only_bigrams_far_above_chance_are_phrases():
    documents = ["white house"] * 10 + [f"the w{number % 400} of the" for number in range(4_000)]
    assert find_phrases(tokenize(arrays.from_strings(documents), "words", 1)) == ["white house"]


def test_sql_normalises_a_word_as_ingest_does(url):
    corpus = vecstore.connect(url).corpus("c")
    corpus.ingest([], seeds="hashed", tokenizer_version=1)

    @given(st.lists(st.text(TRICKY.translate(dict.fromkeys(map(ord, " _.,\n😀≠"))), min_size=1, max_size=6)))
    def agrees(words):
        whole = [word for word in words if reference.kind(word[0]) == "L" and reference.kind(word[-1]) != "J"]
        single = [word for word in whole if terms(word + "x")[0][1:] == []]
        typed = [f" “{word},” " for word in single]
        [(found,)] = vecstore.Store(corpus.database).sql(
            "SELECT vecstore._terms(vecstore._corpus('c'), %s::text[])", [single + typed]
        )
        assert [[term] for term in found] == terms(*single, *typed)

    agrees()
