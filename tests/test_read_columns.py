"""Fields, and the columns that a corpus remembers."""

import json
from datetime import date
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from test_read_formats import as_csv, column, read, save

from vecstore.errors import InputError
from vecstore.read.documents import read_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import stop

TYPED = [
    {"date": "1990", "text": "a", "Party": " Green ", "seats": 7, "share": 0.25, "won": False},
    {"date": "1990", "text": "b", "Party": None, "seats": None, "share": None, "won": None},
]
FIELDS = ["party", "seats", "share", "won"]


def fields(rows):
    return [json.loads(row["fields"]) for row in rows]


def test_fields_keep_their_types_in_every_typed_source(tmp_path):
    import pandas

    pyarrow.parquet.write_table(pa.Table.from_pylist(TYPED), tmp_path / "a.parquet")
    save(tmp_path / "a.jsonl", "\n".join(map(json.dumps, TYPED)))
    save(tmp_path / "a.json", json.dumps(TYPED))
    for source in [TYPED, pandas.DataFrame(TYPED), *tmp_path.iterdir()]:
        assert column(read(source, field=FIELDS), "fields") == [
            '{"party":"Green","seats":7,"share":0.25,"won":false}',
            "{}",
        ]
    assert fields(read(save(tmp_path / "a.csv", as_csv(TYPED)), field="seats")) == [{"seats": "7"}, {}]


def test_fields_of_other_types():
    values = [
        date(1990, 5, 1),
        np.int64(0),
        np.float64(0.5),
        Decimal("1.5"),
        1e30,
        float("nan"),
        float("inf"),
    ]
    rows = read([{"date": 1990, "text": "a", "x": value} for value in values], field="x")
    assert [each.get("x") for each in fields(rows)] == ["1990-05-01", 0, 0.5, 1.5, 1e30, None, "inf"]


@pytest.mark.parametrize(
    ("value", "cause"), [("a\0", "holds a NUL"), ("\ud83d", "is not valid Unicode"), ([1], "is a list")]
)
def test_a_field_that_postgres_would_refuse_is_a_bad_record(value, cause):
    with pytest.raises(InputError, match=f"line 1: the field x {cause}"):
        read({"date": 1990, "text": "a", "x": value}, field="x")


def test_fields_change_a_digest_but_no_made_up_id():
    plain, kept = read(TYPED), read(TYPED, field=FIELDS)
    assert column(plain, "fields") == [None, None]
    assert column(kept, "id") == column(plain, "id")
    assert [a["digest"] == b["digest"] for a, b in zip(plain, kept, strict=True)] == [False, True]
    assert read(TYPED, field=FIELDS[::-1]) == kept


def read_later(source, **options):
    first = ReadOptions(text="body", id="key", facet="party", field="seats").named_columns()
    later = ReadOptions(**options).remembering(json.loads(json.dumps(first)))
    (table,) = read_documents(source, later, epoch="year", timezone="UTC", reject=stop)
    (row,) = table.to_pylist()
    return row["id"], row["text"], row["facet"], row["fields"]


def test_remembered_columns_give_way_to_flags_and_default_names():
    record = {"date": 1990, "key": "k", "body": "a", "party": "P", "seats": 7, "other": "O"}
    assert read_later(record) == ("k", "a", "P", '{"seats":7}')
    assert read_later(record, facet="other", field="") == ("k", "a", "O", None)
    plain = {"date": 1990, "id": "i", "text": "b", "facet": "F", "seats": 7}
    assert read_later(plain) == ("i", "b", "F", '{"seats":7}')


def test_a_source_must_have_the_remembered_facet_and_fields(tmp_path):
    for source in [{"id": "i", "date": 1990, "text": "a"}, save(tmp_path / "1990.txt", "a")]:
        with pytest.raises(InputError, match=r"first ingest had this facet.*--facet ''"):
            read_later(source)
        with pytest.raises(InputError, match=r"first ingest had this field.*--field ''"):
            read_later(source, facet="")
        assert read_later(source, facet="", field="")[1:] == ("a", "", None)
