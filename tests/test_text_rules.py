"""Version 2 of the `words` tokenizer. VECSTORE_FUZZ=100 makes the seeded runs a hundred times longer."""

import os
import random
import re
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import reference
from drawn_texts import MARKUP, SIGNS, UNSPACED, WORDS, texts
from test_tokenizer import spelled

import vecstore
from vecstore.read import arrays
from vecstore.text import words
from vecstore.text.markup import without_markup
from vecstore.text.phrases import find_phrases
from vecstore.text.pieces import END
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import GAP

DRAWS = 5_000 * int(os.environ.get("VECSTORE_FUZZ", 1))
CASES = {
    "The U.S. told US, the U.S and u.s.": "the u.s. told us the u.s. and u.s.",
    "U.S.A's U.K.-led anti-U.N. (e.g., 9 a.m.) т.е.": "u.s.a. u.k.-led anti-u.n. e.g. a.m. т.е.",
    "a Ph.D., Ph.D or M.Sc. by J.K.Rowling": "a ph.d. ph.d. or m.sc. by j.k. rowling",
    "It ended.Then so.I left. Plan B. Amazon.com": "it ended then so i left plan b amazon com",
    "AT&T's R&D, S&P 500, Q&A; tea&toast & jam": "at&t r&d s&p q&a tea toast jam",
    "9/11, post-9/11, 24/7, 9/11/2001, 1990/91, 3.5, and/or": "9/11 post-9/11 24/7 and or",
    "RT @user_b: @Who's .@_x1 u/some_one #StayHome @2": "rt @user_b @who @_x1 u/some_one stayhome",
    "AT&amp;T &gt; caf&eacute;&nbsp;don&#39;t &amp;amp; don&#x2019;t": "at&t café don't don't",
    "this&nothing": "this nothing",
    "&lt;i&gt;one&lt;&#x2F;i&gt;s&lt;br&nbsp;&#x2F;&gt;two&lt;script&gt;x&lt;&#x2F;script&gt;": "ones two",
    "@jo's U.S trip, @jo'U.S": "@jo u.s. trip @jo u.s.",
    '<p class="a b">one<br/>two</P><b>T</b>hree &lt;div&gt;<img alt src="x">': "one two three",
    "<!DOCTYPE html><!-- a > b --><style>p { top }</style>one<script>if (a<b) c()</script>": "one",
    "if a<b and c>d, I <3 you": "if a b and c d i you",
    "see https://t.co/Ab3?utm_x=1, (www.a.org) pic.twitter.com/x a.b@c.org [it](http://x.y/z)": "see it",
    "Congreſs ﬁrst ＡＢＣ－１ fuͤr CO₂ Apple™": "congress first abc-1 für co2 apple",
    "govern-\nment parlia¬\r\n ment consti\xad\ntution Regie⸗\nrung eco¬nomic li\xadberty GOVERN-\nMENT": (
        "government parliament constitution regierung economic liberty government"
    ),
    "Secretary-\nGeneral COVID-\n19 pre-\nand post-war ex- wife a -\nb": (
        "secretary-general covid-19 pre and post-war ex wife a b"
    ),
    "L’État d'un qu'il jusqu'à aujourd'hui d'y l'œuvre": "état un il à aujourd'hui y œuvre",
    "dell'Italia un'altra l'FBI l'11 c'è l'U.E.": "italia altra fbi è u.e.",
    "d'aquest col·lecció s'ha": "aquest col·lecció ha",
    "don't we'll I'm o'clock d'you c'mon all's y'all don´t O'Neill": (
        "don't we'll i'm o'clock d'you c'mon all y'all don't o'neill"
    ),
    "İstanbul İSTANBUL I\u0307zmir DİYARBAKIR Işık IT": "istanbul istanbul izmir diyarbakır ışık it",
    'צה"ל צה״ל ח"כים ב"ידיעות אחרונות"': 'צה"ל צה"ל ח"כים ב ידיעות אחרונות',
    "Apple’s well-known 49ers 1990's हिन्दी ΟΔΟΣ snake_case": "apple well-known 49ers हिन्दी οδος snake case",
}


def terms(*documents):
    return spelled(tokenize(arrays.from_strings(documents), "words", 2))


@pytest.mark.parametrize("text", CASES)
def test_text_as_people_have_it(text):
    assert terms(text) == [CASES[text].split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("经济改革，我们的iPhone经济。", "经济 改革 我们 的 iphone 经济"),
        ("政府は経済の改革を進める。", "政府 は 経済 の 改革 を 進める"),
        ("ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ"),
        ("경제 개혁", "경제 개혁"),
    ],
)
def test_scripts_without_spaces_are_cut_into_words(text, expected):
    assert terms(text) == [expected.split()]


def test_without_the_extra_such_text_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    assert terms("shrug (ツ)") == [["shrug", "ツ"]]
    with pytest.raises(vecstore.UnsupportedError, match=r"(?s)经济改革.*pip install .*\[segment\]"):
        terms("经济改革")


def test_removed_text_leaves_one_gap():
    assert terms("@@12\n\nthe harbour @ @ @ @ @ @ @ @ @ @ bread . <p> meet @ noon") == [
        ["the", "harbour", GAP, "bread", "meet", "noon"]
    ]


def test_word2vec_gets_the_stretches_between_gaps():
    tokens = tokenize(arrays.from_strings(["a b @ @ @ c", "d"]), "words", 2)
    assert spelled(tokens.cut_at_gaps()) == [["a", "b"], ["c"], ["d"]]


def test_no_phrase_holds_a_gap():
    documents = ["white @ @ @ house"] * 10 + [f"the w{number % 400} of the" for number in range(4_000)]
    assert find_phrases(tokenize(arrays.from_strings(documents), "words", 2)) == []


def test_shortcuts_give_what_the_rules_give_for_a_whole_text():
    documents = texts(DRAWS, 1, WORDS + SIGNS + MARKUP + UNSPACED)
    for text, found in zip(documents, terms(*documents), strict=True):
        assert list(filter(None, found)) == list(filter(None, words.terms_of(without_markup(text)))), text


def test_a_term_is_read_as_itself():
    own = sorted(
        {term for found in terms(*texts(DRAWS, 2, WORDS + SIGNS + MARKUP)) for term in found} - {GAP}
    )
    assert [(term, found) for term, found in zip(own, terms(*own), strict=True) if found != [term]] == []


def test_composed_and_decomposed_text_agree():
    documents = texts(DRAWS, 3)
    forms = [terms(*(unicodedata.normalize(form, text) for text in documents)) for form in ("NFC", "NFD")]
    assert [text for text, one, other in zip(documents, *forms, strict=True) if one != other] == []


def test_version_1_reads_such_text_as_it_always_did():
    documents = texts(DRAWS, 4, WORDS + SIGNS + MARKUP + UNSPACED)
    found = spelled(tokenize(arrays.from_strings(documents), "words", 1))
    assert found == [reference.tokenize(text) for text in documents]


def test_any_characters_give_terms_without_white_space():
    draw = random.Random(5)
    characters = [chr(draw.randrange(1, draw.choice([0x80, 0x800, 0xD800]))) for _ in range(DRAWS)]
    characters += [chr(draw.randrange(0xE000, 0x32000)) for _ in range(DRAWS // 5)]
    found = tokenize(arrays.from_strings(texts(DRAWS, 5, characters)), "words", 2).terms
    assert found and [term for term in found if term and (term.split() != [term] or END in term)] == []


@pytest.mark.parametrize(
    "unit",
    [
        "\u0301\u0316",
        "a",
        "a.",
        "a-",
        "- ",
        "@ ",
        "I",
        "'s",
        "l'",
        "1/",
        "a@",
        "<a ",
        "<!--",
        "<script>",
        "&amp;",
        "经济",
        "a-\n",
    ],
)
def test_a_long_repetition_ends(unit):
    """A pattern that went back over its input would take hours."""
    assert len(terms(unit * 100_000 + "é")[0]) <= 100_001


def test_markup_is_found_far_into_a_batch():
    documents = arrays.from_strings(["a " * 200_000, "<p>b", "c " * 200_000 + "&amp; d"])
    assert sorted(tokenize(documents, "words", 2).terms) == ["a", "b", "c", "d"]


def test_a_choice_of_rows_in_any_order():
    documents = arrays.from_strings(["unused", "a &amp; b", "<p>c", "d"])[1:]
    assert spelled(tokenize(documents, "words", 2, np.array([2, 1, 0]))) == [["d"], ["c"], ["a", "b"]]


def test_the_table_of_the_docs():
    page = (Path(__file__).parents[1] / "docs" / "text.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| `([^|]+)` \| (`.+`) \|$", page, re.MULTILINE)
    assert len(rows) > 10
    for text, expected in rows:
        assert terms(text.replace("↵", "\n")) == [expected.replace("`", "").split()]
