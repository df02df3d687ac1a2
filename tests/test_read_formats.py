"""Every format and every way of saving it gives the same documents."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import pickle
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vecstore import limits
from vecstore.errors import InputError, UnsupportedError
from vecstore.read import documents, streams
from vecstore.read.documents import read_documents
from vecstore.read.follow import follow_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import RejectsFile, stop
from vecstore.read.schema import DOCUMENT_SCHEMA
from vecstore.read.shards import split_shards
from vecstore.read.streams import zstd

ROWS = [
    {"id": "007", "date": "1990-05-01", "facet": "UK", "text": "Café prices, rising"},
    {"id": "7", "date": "1600-04-25", "facet": "", "text": 'He said "no"\nand left'},
    {"id": "c", "date": "2001-01-13", "facet": "US", "text": ""},
]
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def read(source, *, epoch="year", reject=stop, **options):
    tables = list(read_documents(source, ReadOptions(**options), epoch=epoch, timezone="UTC", reject=reject))
    for table in tables:
        assert table.schema == DOCUMENT_SCHEMA
        table.validate(full=True)
    return [row for table in tables for row in table.to_pylist()]


def content(rows):
    return [{name: value for name, value in row.items() if name not in ("source", "line")} for row in rows]


def column(rows, name):
    return [row[name] for row in rows]


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


@pytest.fixture(params=[7, 1 << 20], ids=["tiny chunks", "one chunk"])
def chunk_size(request, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", request.param)


SAVED = {
    "plain.csv": as_csv(),
    "bom.csv": "\ufeff" + as_csv(delimiter=";", quoting=csv.QUOTE_ALL),
    "title.csv": "Speeches, 1990\n\n" + as_csv(delimiter="|").replace("text", " TEXT ") + "|||\n\n",
    "windows.tsv": as_csv(delimiter="\t", lineterminator="\n").replace("\n", "\r\n"),
    "padded.csv": as_csv(delimiter="|")
    .replace("|", ", ")
    .replace("Café prices, rising", '"Café prices, rising"'),
    "mac.csv": as_csv(lineterminator="\n").replace("\n", "\r"),
    "plain.jsonl": JSON_LINES,
    "untidy.jsonl": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n").replace("\\n", "\\r\\n").rstrip(),
    "lines.json": JSON_LINES,
    "array.json": json.dumps(ROWS, indent=2),
    "indented.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "no suffix": as_csv(),
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "a.csv.xz": lzma.compress(as_csv().encode()),
    "a.json.bz2": bz2.compress(json.dumps(ROWS).encode()),
    "a.csv.zst": pa.compress(as_csv().encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name, chunk_size):
    rows = read(save(tmp_path / name, SAVED[name]))
    assert content(rows) == content(read(ROWS))
    assert column(rows, "id") == column(ROWS, "id")
    assert column(rows, "text") == column(ROWS, "text")


@pytest.mark.parametrize("name", ["plain.csv", "plain.jsonl", "array.json"])
def test_standard_input_needs_no_format(name, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAVED[name].encode())))
    rows = read("-")
    assert content(rows) == content(read(ROWS))
    assert rows[0]["source"] == "standard input"


def test_tables_and_parquet(tmp_path):
    import pandas
    import polars

    typed = [row | {"date": datetime.fromisoformat(row["date"]).date()} for row in ROWS]
    typed[1]["facet"] = None
    table = pa.Table.from_pylist(typed)
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    frames = [
        pandas.DataFrame(typed).set_index("id"),
        polars.DataFrame(typed),
        polars.DataFrame(typed).cast({"facet": polars.Categorical}),
    ]
    for source in [table, table.to_reader(), tmp_path / "a.parquet", iter(typed), *frames]:
        assert content(read(source)) == content(read(ROWS))


def test_spark_timestamps_keep_their_century(tmp_path):
    moments = [datetime(1605, 11, 5), datetime(2500, 1, 1)]
    table = pa.table({"date": moments, "text": ["a", "b"]})
    pyarrow.parquet.write_table(
        table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert column(read(tmp_path / "a.parquet"), "moment") == moments


def test_zstd_with_a_long_window_and_several_frames(tmp_path):
    for line in JSON_LINES.splitlines(keepends=True):
        with zstd.open(
            tmp_path / "dump.zst", "a", options={zstd.CompressionParameter.window_log: 31}
        ) as file:
            file.write(line.encode())
    assert content(read(tmp_path / "dump.zst")) == content(read(ROWS))


def test_workbook(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [
        ["Title"],
        [],
        [None, "ID", "Date", "Text"],
        [None, 7, date(1990, 5, 1), "a"],
        [],
        [None, "007", 1991],
    ]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    rows = read(tmp_path / "a.xlsx")
    assert [(r["id"], r["moment"], r["text"], r["line"]) for r in rows] == [
        ("7", datetime(1990, 5, 1), "a", 4),
        ("007", datetime(1991, 1, 1), "", 6),
    ]


def test_keys_match_in_any_spelling_and_numbers_become_text():
    records = [{"ID": 7, "Pub Date": 1990, "Text": "a"}, {"id": 8.0, " pub_date": 1991.0, "TEXT": None}]
    rows = read(records, date="pub_date")
    assert [(r["id"], r["moment"].year, r["text"]) for r in rows] == [("7", 1990, "a"), ("8", 1991, "")]
    assert len(read(ROWS[0])) == 1


def test_a_generator_may_reuse_its_dict():
    def records():
        record = {"date": 1990}
        for record["text"] in "ab":
            yield record

    assert column(read(records()), "text") == ["a", "b"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_empty_input_has_no_documents(tmp_path, name):
    assert read(save(tmp_path / name, "")) == read([]) == read(iter([])) == []


def test_a_book_is_an_ordinary_field(tmp_path):
    book = 'a line, "quoted"\n' * 1_200_000
    quoted = book.replace('"', '""')
    path = save(tmp_path / "a.csv", f'date,text\n1990,short\n1990,"{quoted}"\n1990,after\n')
    tables = list(read_documents(path, ReadOptions(), epoch="year", timezone="UTC", reject=stop))
    assert [table["line"].to_pylist() for table in tables] == [[2], [3], [1_200_004]]
    assert tables[1]["text"][0].as_py() == book


def test_tables_are_bounded_and_lazy(monkeypatch):
    monkeypatch.setattr(documents, "TABLE_ROWS", 1_000)
    endless = iter(lambda: {"date": 1990, "text": "a"}, None)
    assert (
        len(next(read_documents(endless, ReadOptions(), epoch="year", timezone="UTC", reject=stop))) == 1_000
    )


def test_bad_csv_rows_name_their_lines(tmp_path, chunk_size):
    text = 'id,date,text\na,1990,"two\nlines"\nb,soon,x\n,1990,x\nc,1990,x,y\n'
    text += 'd,1990,"open\ne,1990,"fine"\nf,1990,5" disk\n'
    bad = []
    rows = read(save(tmp_path / "a.csv", text), reject=bad.append)
    assert [(row["id"], row["line"]) for row in rows] == [("a", 2), ("e", 8), ("f", 9)]
    assert [(record.line, record.cause, record.record) for record in bad] == [
        (4, "cannot read the date 'soon'", "b,soon,x"),
        (5, "the id is empty", ",1990,x"),
        (6, "the row has 4 fields, and the header has 3", "c,1990,x,y"),
        (7, "a quote is never closed", 'd,1990,"open'),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"date": 1990, "text": "cut', "not valid JSON"),
        ('{"date": 1990}', "the record has no 'text'"),
        ('{"text": "a"}', "the date is empty"),
        ("[1]", "the record is of type list"),
        ('{"date": 1990, "text": [1]}', "the text is a list"),
        ('{"date": 1990, "text": "a\\u0000"}', "the text holds a NUL"),
        ('{"date": 1990, "text": "\\ud83d"}', "the text is not valid Unicode"),
        ('{"date": 1990, "text": "eleven bytes"}', "the text has 12 bytes"),
    ],
)
def test_bad_json_records(tmp_path, monkeypatch, line, cause):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10)
    good = '{"date": 1990, "text": "a"}\n'
    path = save(tmp_path / "a.jsonl", f"{good}{line}\n{good}")
    with pytest.raises(InputError, match=f"a.jsonl, line 2: {cause}"):
        read(path)
    with RejectsFile(tmp_path / "rejects.jsonl") as rejects:
        assert not rejects.path.exists()
        assert column(read(path, reject=rejects), "line") == [1, 3]
    assert rejects.count == 1
    assert json.loads(rejects.path.read_text())["line"] == 2


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "Title\nwhen,body\n1990,a\n", "no column named 'text'; the columns are 'when', 'body'"),
        ("a.jsonl", '{"text": "a"}\n', "(?s)no column named 'date'.*--date"),
        ("a.csv", '"date,text\n1990,a\n', "a quote in the header is never closed"),
        ("a.csv", "date,text,text\n", "2 columns are named 'text'"),
        ("a.csv", "date,text\n1990,café\n".encode("cp1252"), "(?s)line 2: the text is not UTF-8.*--encoding"),
        ("a.json", '[{"date":1990,"text":"café"}]'.encode("cp1252"), "--encoding"),
        ("a.json", json.dumps(ROWS)[:-9], "record 3: not valid JSON"),
        ("a.jsonl.gz", SAVED["a.jsonl.gz"][:-9], "truncated"),
        ("a.csv.xz", SAVED["a.csv.xz"][:-9], "truncated"),
        ("a.csv.zst", SAVED["a.csv.zst"][:-9], "truncated"),
        ("a.parquet", "text", "not a whole Parquet file"),
        ("a.xlsx", "text", "not a readable workbook"),
        ("absent.csv", None, "no such file"),
        ("*.csv", None, "no file matches"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_of_a_whole_file_are_never_skipped(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message) as error:
        read(tmp_path / name if data is None else save(tmp_path / name, data), reject=lambda bad: None)
    assert name in error.value.message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings(tmp_path, encoding, chunk_size):
    path = save(tmp_path / "a.csv", as_csv().encode(encoding))
    assert content(read(path, encoding=encoding)) == content(read(ROWS))


def test_a_later_date_settles_day_and_month(tmp_path, chunk_size):
    start = "date,text\n03/04/1990,a\n05/06/1990,b\n"
    for settling, month in [("25/04/1990", 4), ("04/25/1990", 3)]:
        rows = read(save(tmp_path / "a.csv", f"{start}{settling},c\n1990,d\n"))
        assert (rows[0]["moment"].month, column(rows, "line")) == (month, [2, 3, 4, 5])
    with pytest.raises(InputError, match=r"(?s)line 2: '03/04/1990' could be.*--date-format"):
        read(save(tmp_path / "a.csv", start))
    with pytest.raises(InputError, match=r"line 5.*month first, but line 4.*day first"):
        read(save(tmp_path / "a.csv", f"{start}25/04/1990,c\n04/25/1990,d\n"))


def test_the_digest_never_changes():
    from xxhash import xxh3_128_hexdigest

    (row,) = read({"date": "1970-01-02", "facet": "UK", "text": "a"})
    assert row["id"] == xxh3_128_hexdigest(b"86400000000\0UK\0a") + "-1" == row["digest"].hex() + "-1"


def test_text_files_have_one_id_however_they_are_passed(tmp_path):
    names = ["1990/1234.txt", "1991/05/02/a.txt", "1992-05-01-speech.txt"]
    paths = [save(tmp_path / name, "one\r\ntwo\r\n") for name in names]
    save(tmp_path / ".hidden.txt", "no")
    rows = read(tmp_path)
    assert column(rows, "id") == names
    assert column(rows, "moment") == [datetime(1990, 1, 1), datetime(1991, 5, 2), datetime(1992, 5, 1)]
    assert rows[0]["text"] == "one\ntwo"
    assert read(paths) == read(f"{tmp_path}/**/*.txt") == read([tmp_path, paths[0]]) == rows


@pytest.mark.parametrize("name", ["notes.txt", "1990-1995.txt", "export-2024/1990.txt"])
def test_a_path_without_one_date_is_bad(tmp_path, name):
    save(tmp_path / name, "a")
    with pytest.raises(InputError, match="no date, or more than one"):
        read(tmp_path)


def test_labels_and_lines(tmp_path):
    files = [save(tmp_path / f"corpus{n}/lemma/ccoha{n}.txt.gz", gzip.compress(b"a\n\na\n")) for n in (1, 2)]
    rows = read(files, epoch="label", lines=True)
    assert [(row["label"], row["line"]) for row in rows] == [(f"ccoha{n}", i) for n in (1, 2) for i in (1, 3)]
    assert len(set(column(rows, "id"))) == 4
    folders = [save(tmp_path / "books" / name / "a.txt", "a").parent for name in ("early", "late")]
    for source in (tmp_path / "books", folders):
        assert column(read(source, epoch="label"), "label") == ["early", "late"]
    with pytest.raises(InputError, match="would both have the id"):
        read([folder / "a.txt" for folder in folders], epoch="label")
    with pytest.raises(InputError, match="'all' cannot be a label"):
        read({"date": "all", "text": "a"}, epoch="label")


@pytest.mark.parametrize("no_id", [False, True])
def test_shards_give_the_documents_of_the_whole(tmp_path, no_id):
    records = [{"id": n, "date": "25/04/1990" if n == 35 else "03/04/1990", "text": "a"} for n in range(40)]
    save(tmp_path / "a.jsonl", "\ufeff" + "".join(json.dumps(record) + "\r\n\r\n" for record in records))
    pyarrow.parquet.write_table(pa.Table.from_pylist(records), tmp_path / "b.parquet", row_group_size=10)
    for n in range(5):
        save(tmp_path / "c" / "1990" / f"{n}.txt", "a")
    shards = pickle.loads(pickle.dumps(split_shards(tmp_path, ReadOptions(no_id=no_id), shard_bytes=300)))
    assert len(shards) == 3 if no_id else len(shards) > 8
    assert [row for shard in shards for row in read(shard, no_id=no_id)] == read(tmp_path, no_id=no_id)


@pytest.mark.parametrize(
    "writes",
    [
        ['{"date": 1990, "text": "a"}\n{"date": 1990, ', '"text": "b\\nc"}\n'],
        ['date,text\n1990,a\n1990,"b\n', 'c"\n'],
    ],
)
def test_follow_yields_while_the_pipe_is_open(monkeypatch, writes):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "w") as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        tables = follow_documents(ReadOptions(), epoch="year", timezone="UTC", reject=stop, seconds=0.01)
        for written, text in zip(writes, ["a", "b\nc"], strict=True):
            print(written, end="", file=pipe, flush=True)
            assert next(tables)["text"].to_pylist() == [text]
        pipe.close()
        assert list(tables) == []


def test_follow_is_refused_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(UnsupportedError, match="on Windows"):
        next(follow_documents(ReadOptions(), epoch="year", timezone="UTC", reject=stop))


def test_reading_files_does_not_import_pandas(tmp_path):
    save(tmp_path / "a.csv", SAVED["title.csv"])
    save(tmp_path / "a.jsonl", '{"date": "2020-01-01T10:00Z", "text": "a"}\n{}\n')
    save(tmp_path / "1990.txt", "a")
    pyarrow.parquet.write_table(pa.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    script = """
import sys
from vecstore.read.documents import ReadOptions, read_documents
list(read_documents(sys.argv[1], ReadOptions(), epoch="year", timezone="Europe/Paris", reject=print))
sys.exit("pandas" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], cwd=Path(__file__).parents[1])
    assert done.returncode == 0


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.text('ab é",;\n', max_size=6), min_size=1, max_size=20), st.integers(3, 60))
def test_any_texts_survive_any_chunking_and_repeats_are_numbered(tmp_path_factory, texts, size):
    records = [{"date": "1990", "text": text} for text in texts]
    folder = tmp_path_factory.getbasetemp()
    files = [
        save(folder / "any.csv", as_csv(records)),
        save(folder / "any.jsonl", "\n".join(json.dumps(record, ensure_ascii=False) for record in records)),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "CHUNK_BYTES", size)
        for rows in map(read, files):
            assert column(rows, "text") == texts
            numbers = [int(row["id"].split("-")[1]) for row in rows]
            assert numbers == [texts[: n + 1].count(text) for n, text in enumerate(texts)]
