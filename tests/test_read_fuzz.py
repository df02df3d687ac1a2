"""Seeded damage to dates, paths and files. FUZZ_ROUNDS=100000 makes a long run."""

import io
import json
import os
import random
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet
import pytest
from test_read_formats import ROWS, SAVED, read, save

from vecstore.errors import ArgumentError, InputError
from vecstore.read import csv_files, json_lines, streams
from vecstore.read.path_dates import path_date
from vecstore.read.path_patterns import match_path, pattern_names

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
DATE_PIECES = [
    *["0", "1", "00", "05", "12", "13", "31", "60", "185", "1850", "1990", "9999", "0001", "19900531"],
    *["", "c. ", "May", "Spring", "Tuesday", " BC", " PM", " GMT", "T23:59", "+23:59", "1e9", "nan"],
    *["1712011200", *"٣²--/.:,?[]+_sTZWq  "],
]
PATTERN_PIECES = ["{date}", "{year}", "{month}", "{day}", "{id}", "{a}", ".txt", "1990", *"{}*/_-.([\\éa"]
FILE_PIECES = [
    *map(str.encode, ['""', "null", "NaN", "1e999", '"id"', '"text"', r"\ud83d", r"\u0000", "1990"]),
    *map(str.encode, ["9" * 5_000, "\n1990,", *'",;|{}[]:\\\t\n\r \0\ufeff']),
    b"\xff",
]

pytestmark = pytest.mark.filterwarnings("ignore::vecstore.errors.VecstoreWarning")


def joined(chance, pieces):
    return "".join(chance.choices(pieces, k=chance.randint(1, 8)))


def damaged(chance, data):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        data = data[:start] + chance.choice([b"", *FILE_PIECES]) + data[start + chance.choice([0, 0, 1, 5]) :]
    return data


def outcome(source, **options):
    """The documents and the lines of the bad records, or None for a refusal."""
    bad = []
    with suppress(InputError, ArgumentError):
        return read(source, reject=bad.append, **options), sorted(each.line for each in bad)
    return None


def test_each_date_is_read_or_rejected():
    chance = random.Random(0)
    for _ in range(ROUNDS):
        records = [{"date": joined(chance, DATE_PIECES), "text": "a"} for _ in range(20)]
        date_format = chance.choice([None, None, None, "%s", "%Q", "%Y%m%d%z", "%Y%Y", "%G %V%", "%y%Z"])
        epoch = chance.choice(["decade", "year", "week", "minute"])
        if result := outcome(records, epoch=epoch, date_format=date_format):
            assert sorted(result[1] + [row["line"] for row in result[0]]) == list(range(1, 21))


def test_paths_and_patterns():
    chance = random.Random(0)
    for _ in range(5 * ROUNDS):
        *folders, stem = joined(chance, DATE_PIECES).split("/")
        assert path_date(folders, stem, chance.choice([None, "%Y/%m", "%s"])) != ""
        pattern = joined(chance, PATTERN_PIECES)
        with suppress(ArgumentError):
            names = pattern_names(pattern)
            values = match_path(pattern, "/" + pattern.replace("{", "19").replace("}", "90"))
            assert values is None or values.keys() == set(names)


def test_many_names_do_not_make_a_pattern_slow():
    assert match_path("_".join(f"{{n{n}}}" for n in range(50)) + "!", "/" + "_" * 250) is None


@pytest.mark.parametrize("name", ["plain.csv", "bom.csv", "windows.tsv", "padded.csv", "plain.jsonl"])
def test_arrow_and_python_agree_on_damaged_files_however_they_are_cut(tmp_path, name):
    chance = random.Random(name)
    for _ in range(ROUNDS // 2):
        data = damaged(chance, SAVED[name].encode())
        path = save(tmp_path / name, data)
        options = chance.choice([{}, {}, {"quote": "none"} if "sv" in name else {"field": "id"}])
        usual = outcome(path, **options)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(csv_files._Parser, "_by_arrow", lambda *_: None)
            patch.setattr(json_lines, "_by_arrow", lambda *_: None)
            assert outcome(path, **options) == usual, data
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(streams, "CHUNK_BYTES", chance.randint(4, 60))
            in_pieces = outcome(path, **options)
        # The first chunk of JSON Lines settles its columns.
        assert in_pieces == usual or name == "plain.jsonl", data


def test_other_damaged_files_are_read_or_refused(tmp_path):
    import openpyxl

    parquet, workbook, book = io.BytesIO(), io.BytesIO(), openpyxl.Workbook()
    pyarrow.parquet.write_table(pa.Table.from_pylist(ROWS), parquet)
    for row in [ROWS[0].keys(), *(row.values() for row in ROWS)]:
        book.active.append(list(row))
    book.save(workbook)
    files = {name: data if isinstance(data, bytes) else data.encode() for name, data in SAVED.items()}
    files |= {"a.parquet": parquet.getvalue(), "a.xlsx": workbook.getvalue(), "1990.txt": b"one\ntwo"}
    files["nested.json"] = json.dumps({"data": ROWS}).encode()
    chance, refused = random.Random(0), 0
    for name in chance.choices(list(files), k=2 * ROUNDS):
        data = bytearray(files[name])
        data[chance.randrange(len(data))] = chance.randrange(256)
        path = save(tmp_path / name, chance.choice([data, damaged(chance, files[name])]))
        refused += outcome(path, records="data" if name == "nested.json" else None) is None
    assert 0 < refused < 2 * ROUNDS
