"""Files as other programs export them, and the options that read them."""

import json
import tracemalloc
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet
import pytest
from command_line import QUICK, CommandLine
from test_read_formats import chunk_size, column, read, save  # noqa: F401

import vecstore
from vecstore.errors import ArgumentError, InputError
from vecstore.read.options import ReadOptions
from vecstore.read.shards import split_shards

LINE = '{"date": 1990, "text": "a"}\n'
POSTS = [
    {"post": {"key": "p1", "at": "2020-03-03", "body": "masks", "by": {"name": "ann"}}},
    {"post": {"key": "p2", "at": "2021-03-04", "body": "tea", "by": None}},
]
CHAT = {
    "id": 1,
    "tags": [],
    "chats": [
        {"messages": [{"id": 1, "date": "2022", "text": 'a "[" \\'}]},
        {"messages": [{"id": 2, "date": "2023", "text": ["un", {"type": "bold", "text": "true"}, " now"]}]},
    ],
}
CATALOGUE = 'TI\tAB\tPY\tUT\r\n"Soil" now\t"Dry" years\t2011\tW1\t\r\nRivers\t"Wet, she said\t2012\tW2\t\r\n'


def dated_texts(rows):
    return [(row["moment"].year, row["text"]) for row in rows]


@pytest.mark.usefixtures("chunk_size")
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_quote_never_swallows_rows_unasked(tmp_path, separator):
    table = 'date|text\n1901|"we begin\n1950|a poor harvest\n\n1999|we end"\n2000|quiet\n'
    path = save(tmp_path / "a.csv", table.replace("|", separator))
    with pytest.raises(InputError, match=r"(?s)line 2: a quote that opens here.*--quote none"):
        read(path, reject=lambda bad: None)
    texts = [(1901, '"we begin'), (1950, "a poor harvest"), (1999, 'we end"'), (2000, "quiet")]
    assert dated_texts(read(path, quote="none")) == texts
    assert column(read(path, quote='"'), "line") == [2, 6]


def test_prose_over_several_lines_is_not_taken_for_rows(tmp_path):
    texts = ["we left in\n1991, or so", "it cost\n100,000 pounds", "one\ntwo,three"]
    path = save(tmp_path / "a.csv", "date,text\n" + "".join(f'1990,"{text}"\n' for text in texts))
    assert column(read(path), "text") == texts


@pytest.mark.usefixtures("chunk_size")
@pytest.mark.parametrize(("header", "row"), [("", ","), (",", ""), (",", ","), ("", ",,")])
def test_a_separator_may_end_the_header_or_the_rows(tmp_path, header, row):
    table = f"date,text{header}\n1990,a{row}\n1991,b{row}\n1992,c{row}\n1993,d,,e\n"
    bad = []
    assert column(read(save(tmp_path / "a.csv", table), reject=bad.append), "text") == ["a", "b", "c"]
    assert [(each.line, each.cause) for each in bad] == [(5, "the row has 4 fields, and the header has 2")]


def test_another_separator_and_quote(tmp_path):
    path = save(tmp_path / "a.csv", "date~text\n1990~'a~b, \"c\"'\n")
    with pytest.raises(InputError, match="--separator"):
        read(path)
    assert column(read(path, separator="~", quote="'"), "text") == ['a~b, "c"']
    assert column(read(save(tmp_path / "a.txt", "date\ttext\n1990\ta"), separator="tab"), "text") == ["a"]


def test_a_table_saved_as_txt_is_a_table(tmp_path):
    path = save(tmp_path / "export_2023.txt", "\ufeff" + CATALOGUE)
    expected = [(2011, '"Dry" years'), (2012, '"Wet, she said')]
    assert dated_texts(read(path, text="AB", date="PY", id="UT")) == expected
    assert dated_texts(read(path, text="AB", date="PY", remembered=("text", "date"))) == expected
    with pytest.raises(InputError, match="no column named 'ABS'; the columns are 'TI', 'AB'"):
        read(path, text="ABS", date="PY")
    assert dated_texts(read(save(path, "Date\tText\n1990\ta\n"))) == [(1990, "a")]
    prose = "Each has an author, date, text, and source."
    assert dated_texts(read(save(path, prose))) == [(2023, prose)]


@pytest.mark.parametrize("key", ["id", "ID"])
def test_a_late_id_is_never_ignored(tmp_path, key):
    records = [{"date": 1990, "text": "a"}] * 1_001 + [{key: "x", "date": 1990, "text": "a"}]
    files = [
        save(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records))),
        save(tmp_path / "a.json", json.dumps(records)),
    ]
    for source in [records, *files]:
        with pytest.raises(InputError, match=r"(?s)line 1002: this record has an id.*--no-id"):
            read(source, reject=lambda bad: None)
        assert len(read(source, no_id=True)) == 1_002


def test_a_late_facet_is_used(tmp_path):
    path = save(tmp_path / "a.jsonl", LINE * 1_001 + '{"date": 1990, "text": "a", "Facet": "UK"}')
    assert read(path)[-1]["facet"] == "UK"


@pytest.mark.parametrize("first", ["null", " null", "7", "[" * 100_000, '{"a":' * 100_000], ids=len)
def test_a_first_line_that_is_no_record_is_a_bad_record(tmp_path, first):
    bad = []
    assert column(read(save(tmp_path / "a.jsonl", f"{first}\n{LINE}"), reject=bad.append), "line") == [2]
    assert [each.line for each in bad] == [1]


@pytest.mark.parametrize("start", ['[{"text": "\\\\", "x": ', '{\n"x": '])
def test_deep_json_is_refused_in_little_memory(tmp_path, start):
    path = save(tmp_path / "a.json", start + "[" * 20_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="nested more than 200 levels"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_an_endless_number_is_refused(tmp_path):
    with pytest.raises(InputError, match="1,000 digits or more"):
        read(save(tmp_path / "a.json", f'[{{"id": {"9" * 5_000}}}]'))


@pytest.mark.usefixtures("chunk_size")
def test_brackets_in_a_text_are_not_nesting(tmp_path):
    texts = ["\\", '"' + "[" * 300, '\\\\"{' * 300]
    path = save(tmp_path / "a.json", json.dumps([{"date": 1990, "text": text} for text in texts]))
    assert column(read(path), "text") == texts


def test_dotted_names_in_every_nested_source(tmp_path):
    import pandas

    save(tmp_path / "a.json", json.dumps(POSTS, indent=1))
    save(tmp_path / "a.jsonl", "\n".join(map(json.dumps, POSTS)))
    save(tmp_path / "a.js", f"window.YTD.posts.part0 = {json.dumps(POSTS)}")
    table = pa.Table.from_pylist(POSTS)
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    for source in [POSTS, table, pandas.DataFrame(POSTS), pandas.json_normalize(POSTS), *tmp_path.iterdir()]:
        rows = read(source, text="post.body", date="Post.At", id="post.key", facet="post.by.name")
        assert [(row["id"], row["facet"]) for row in rows] == [("p1", "ann"), ("p2", "")]
        assert dated_texts(rows) == [(2020, "masks"), (2021, "tea")]
    with pytest.raises(InputError, match=r"the columns are 'post', 'post\.key', 'post\.at'"):
        read(POSTS)
    with pytest.raises(InputError, match=r"(?s)the text is a dict.*--text COLUMN\.key"):
        read(POSTS, text="post", date="post.at")


@pytest.mark.parametrize("indent", [None, 1])
def test_records_inside_an_object(tmp_path, indent):
    path = save(tmp_path / "a.json", json.dumps(CHAT, indent=indent))
    for source in (path, CHAT):
        assert dated_texts(read(source, records="chats.messages")) == [
            (2022, 'a "[" \\'),
            (2023, "untrue now"),
        ]
        assert read(source, records="tags") == []
        with pytest.raises(InputError, match="pass --records chats"):
            read(source)
    with pytest.raises(
        InputError, match=r"no list at 'posts'; the lists are 'tags', 'chats', 'chats\.messages'"
    ):
        read(path, records="posts")


def test_records_on_each_line_of_pages(tmp_path):
    path = save(tmp_path / "a.jsonl", f'{{"data": [{LINE.strip()}, {LINE.strip()}]}}\n' * 2)
    assert len(read(path, records="data")) == 4


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["one", "two"], "one\ntwo"),
        ([{"text": "one "}, {"text": ""}, {"text": "two"}, {"text": "three"}], "one two\nthree"),
        ([], ""),
    ],
)
def test_pieces_of_one_kind_stay_apart(pieces, text):
    assert column(read({"date": 1990, "text": pieces}), "text") == [text]


@pytest.mark.parametrize(
    ("pattern", "name", "day", "fields"),
    [
        ("{genre}_{date}_*.txt", "fic_1850_2007.txt", "1850-01-01", {"genre": "fic"}),
        ("{title}_{date}", "a_long_title_1990_05_02.txt", "1990-05-02", {"title": "a_long_title"}),
        ("{date}-{title}.txt", "1990-05-02-a-b.txt", "1990-05-02", {"title": "a-b"}),
        ("{paper}/{day} {month} {year}", "2024/Die Zeit/2 May 990.txt", "0990-05-02", {"paper": "Die Zeit"}),
        ("{who} ({date})", "j.smith (c. 1850).txt", "1850-01-01", {"who": "j.smith"}),
        ("{who}/*", "1990/ann/1990-05-02.txt", "1990-05-02", {"who": "ann"}),
    ],
)
def test_a_pattern_takes_the_date_and_fields_from_a_path(tmp_path, pattern, name, day, fields):
    path = save(tmp_path / name, "a")
    for lines in (False, True):
        (row,) = read(path, path_pattern=pattern, lines=lines)
        assert (row["moment"], json.loads(row["fields"])) == (datetime.fromisoformat(day), fields)


def test_a_pattern_gives_ids_and_facets_and_a_stray_file_is_a_bad_record(tmp_path):
    for name in ("fic_1850_2007.txt", "mag_1905_12.txt", "notes.txt"):
        save(tmp_path / name, "a")
    bad = []
    rows = read(tmp_path, path_pattern="{genre}_{date}_{id}.txt", facet="genre", reject=bad.append)
    assert [(row["id"], row["facet"], row["fields"]) for row in rows] == [
        ("2007", "fic", None),
        ("12", "mag", None),
    ]
    assert [each.cause for each in bad] == ["the path does not end like --path-pattern"]
    with pytest.raises(InputError, match="--path-pattern"):
        read(tmp_path)


def test_a_pattern_dates_tables_and_their_shards(tmp_path):
    save(tmp_path / "uk_1990.csv", 'text\n"a, b"\n')
    save(tmp_path / "us_1991.jsonl", "".join(f'{{"id": {n}, "text": "c"}}\n' for n in range(9)))
    options = {"path_pattern": "{facet}_{date}"}
    rows = read(tmp_path, **options)
    assert [(row["facet"], row["moment"].year) for row in rows] == [("uk", 1990), *[("us", 1991)] * 9]
    shards = split_shards(tmp_path, ReadOptions(**options), shard_bytes=50)
    assert [row for shard in shards for row in read(shard, **options)] == rows


@pytest.fixture(scope="module")
def every_source(tmp_path_factory):
    import openpyxl

    folder, record = tmp_path_factory.mktemp("sources"), {"date": "1990", "text": "a"}
    pyarrow.parquet.write_table(pa.Table.from_pylist([record]), folder / "a.parquet")
    book = openpyxl.Workbook()
    book.active.append(list(record))
    book.active.append(list(record.values()))
    book.save(folder / "a.xlsx")
    texts = {"a.csv": "date,text\n1990,a", "a.jsonl": LINE, "a.json": f"[{LINE}]", "1990.txt": "a\nb"}
    for name, text in (texts | {"csv": texts["a.csv"], "jsonl": LINE}).items():
        save(folder / name, text)
    return [*folder.iterdir(), [record], pa.Table.from_pylist([record])]


# Values that cannot leave the documents above as they are.
TELLING = {
    **dict.fromkeys(["text", "date", "id", "facet", "field", "records"], "other"),
    **{"lines": True, "date_format": "%d %Y", "encoding": "utf-16", "input_format": "xlsx"},
    **{"separator": "~", "quote": "t", "path_pattern": "{name}"},
}


@pytest.mark.parametrize("option", sorted(vars(ReadOptions()).keys() - {"no_id", "remembered"}))
def test_no_option_is_ignored_by_any_source(every_source, option):
    for source in every_source:
        if option == "input_format" and str(source).endswith(".xlsx"):
            continue
        usual = read(source)
        try:
            assert read(source, **{option: TELLING[option]}) != usual, source
        except (ArgumentError, InputError) as error:
            assert error.hint or "--" in error.message or "not valid JSON" in error.message, source


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "key", "no_id": True}, "contradict"),
        ({"lines": True, "text": "body"}, "--text names a column"),
        ({"input_format": "txt", "quote": "none"}, "--quote is for CSV"),
        ({"epoch": "label", "date_format": "%Y"}, "epochs are labels"),
        ({"date_format": "dd/mm/yyyy"}, "has no year"),
        ({"separator": "::"}, "cannot be a separator"),
        ({"separator": ",", "quote": ","}, "cannot be the quote"),
        ({"encoding": "base64"}, "no encoding"),
        ({"path_pattern": "{date"}, "each pair of braces"),
        ({"path_pattern": "{date}_{year}"}, "one value twice"),
        ({"path_pattern": "{id}", "lines": True}, "the same id"),
    ],
)
def test_options_that_cannot_be_obeyed(tmp_path, options, message):
    with pytest.raises(ArgumentError, match=message):
        read(save(tmp_path / "1990.txt", "a"), **options)


def test_the_options_reach_the_reader_from_the_command_and_from_python(tmp_path, new_database):
    cli = CommandLine(new_database())
    jobs = {
        save(tmp_path / "a.json", json.dumps(CHAT)): {"records": "chats.messages"},
        save(tmp_path / "a.csv", 'date~text\n1990~"a\n1991~b"\n'): {"separator": "~", "quote": "none"},
        save(tmp_path / "n_1850_2007.txt", "a"): {"path_pattern": "*_{date}_{id}.txt"},
    }
    with vecstore.connect(cli.url) as store:
        for path, options in jobs.items():
            cli("ingest", "c", path, *QUICK, *(f"--{k.replace('_', '-')}={v}" for k, v in options.items()))
            assert store.corpus("c").ingest(path, **options).added == 0
        assert store.sql("SELECT count(*) FROM vecstore.documents") == [(5,)]
    assert "--lines is for" in cli.error("ingest", "c", "--lines", "--query", "SELECT 1990 date, 'a' AS text")
