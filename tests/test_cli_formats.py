"""Rows as CSV and JSON."""

import csv
import io
import json
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest

from vecstore import Rows
from vecstore.formats import to_csv, to_json, to_table


def read_csv(rows):
    return list(csv.reader(io.StringIO(to_csv(rows), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "\tx", "\rx", "  =1", "\n=1"])
def test_csv_keeps_formulas_as_text(text):
    assert read_csv(Rows([text], [(text,)])) == [[f"'{text}"], [f"'{text}"]]


def test_csv_leaves_numbers_and_plain_text_alone():
    row = (-1, -0.1234567890123, Decimal("-2.50"), None, 'a-b, "c"\nd')
    assert read_csv(Rows("abcde", [row]))[1] == ["-1", "-0.1234567890123", "-2.50", "", 'a-b, "c"\nd']


def test_json_keeps_every_digit_and_has_no_nan():
    row = (0.1 + 0.2, float("nan"), Decimal("NaN"), [float("inf")], datetime(1990, 5, 1, tzinfo=UTC))
    assert json.loads(to_json(Rows("abcde", [row]))) == [
        {"a": 0.1 + 0.2, "b": None, "c": None, "d": [None], "e": "1990-05-01T00:00:00Z"}
    ]


def test_json_keeps_columns_of_the_same_name():
    assert json.loads(to_json(Rows(["term", "term"], [("a", "b")]))) == [{"term": "a", "term_2": "b"}]


def test_no_rows():
    assert json.loads(to_json(Rows(["term"], []))) == []
    assert read_csv(Rows(["term"], [])) == [["term"]]


def test_vectors_are_whole_in_every_format():
    rows = Rows(["vector"], [(np.array([1, -2, 0.5, 16777215, 5], np.float32),)])
    expected = [1, -2, 0.5, 16777215, 5]
    assert json.loads(read_csv(rows)[1][0]) == expected
    assert json.loads(to_table(rows).splitlines()[-1]) == expected
    assert json.loads(to_json(rows)) == [{"vector": expected}]
