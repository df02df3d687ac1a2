"""Dates as written, and the epochs that they fall in."""

from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vecstore.errors import InputError
from vecstore.read.documents import read_documents
from vecstore.read.epochs import epoch_starts
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import stop
from vecstore.read.schema import Precision


def read(dates, epoch="decade", zone="UTC", date_format=None):
    records = [{"date": each, "text": "a"} for each in dates]
    options = ReadOptions(date_format=date_format)
    return pa.concat_tables(read_documents(records, options, epoch=epoch, timezone=zone, reject=stop))


@pytest.mark.parametrize(
    ("spellings", "moment", "precision"),
    [
        (["1990s", "1990's"], "1990-01-01", "DECADE"),
        (["1990", " 1990 ", 1990, 1990.0, "1990.0"], "1990-01-01", "YEAR"),
        (["1851-1855", "1851–55", "[185-?]", "185u", "1851/1852", "late 1850s"], "1850-01-01", "DECADE"),
        (
            [
                *["c. 1850", "ca.1850", "circa 1850", "c1850", "1850?", "[1850]", "[ca. 1850?]", "1850."],
                *["1850-00-00", "18500000", "AD 1850", "1850 C.E.", "1850-1850"],
                *["1850 Spring", "Fall/Winter 1850", "1850 Mar-Apr", "1850 Mar 28-Apr 3", "mid-1850"],
            ],
            "1850-01-01",
            "YEAR",
        ),
        (["1850-05-00", "[May 1850?]"], "1850-05-01", "MONTH"),
        (
            [
                "March 4, 2014 Tuesday",
                "4 March 2014 (Tuesday)",
                "March 4, 2014, Tuesday, Late Edition - Final",
            ],
            "2014-03-04",
            "DAY",
        ),
        (["20140304101500", "March 4, 2014 Tuesday 10:15 AM"], "2014-03-04T10:15", "CLOCK"),
        (
            [1712011200, "1712011200.0", 1712011200000, "April 1, 2024 Monday 10:40 PM GMT"],
            "2024-04-01T22:40",
            "INSTANT",
        ),
        ([946684800, 946684800000], "2000-01-01", "INSTANT"),
        (["0001"], "0001-01-01", "YEAR"),
        (["1990-Q2", "1990Q2", "Q2 1990"], "1990-04-01", "QUARTER"),
        (["1990-05", "May 1990", "5/1990"], "1990-05-01", "MONTH"),
        (["2020-W05"], "2020-01-27", "WEEK"),
        (
            [
                "1990-04-05",
                "5 April 1990",
                "Apr. 5th, 1990",
                "19900405",
                19900405,
                "05.04.1990",
                "5-Apr-1990",
            ],
            "1990-04-05",
            "DAY",
        ),
        (["9999-12-31", date(9999, 12, 31)], "9999-12-31", "DAY"),
        (
            ["1600-05-13T14:30", "5/13/1600 2:30 PM", datetime(1600, 5, 13, 14, 30)],
            "1600-05-13T14:30",
            "CLOCK",
        ),
        (
            [
                "1990-12-31T23:30:00Z",
                "1991-01-01 01:30:00+02",
                "1991-01-01T05:00:00.000000000+0530",
                "Mon, 31 Dec 1990 18:30:00 -0500",
                "31 Dec 1990 18:30 EST",
                "Mon Dec 31 23:30:00 +0000 1990",
                datetime(1991, 1, 1, 0, 30, tzinfo=timezone(timedelta(hours=1))),
            ],
            "1990-12-31T23:30",
            "INSTANT",
        ),
    ],
)
def test_spellings_of_one_date(spellings, moment, precision):
    table = read(spellings)
    assert set(table["moment"].to_pylist()) == {datetime.fromisoformat(moment)}
    assert set(table["precision"].to_pylist()) == {Precision[precision]}
    assert len(table["digest"].unique()) == 1


@pytest.mark.parametrize(
    "text",
    ["90", "5/4/90", "1990-02-30", "1990-13", "1990 Feb 30", "May 5", "1990-05-01 10:00 CET", True],
)
def test_no_date_is_guessed(text):
    with pytest.raises(InputError, match=r"(?s)line 2: cannot read the date.*--date-format"):
        read(["1990-05-01", text])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *[(text, "before the year 1.*--epoch label") for text in ["-0160", "44 BC", "c. 300 B.C.E.", "0000"]],
        ("1848-1852", "span of years.*--epoch label"),
        ("33000", "spreadsheet's count of days"),
        ("1990053114", "%s for Unix seconds.*%Y%m%d%H"),
        ("-315619200", "%s for Unix seconds"),
    ],
)
def test_a_refused_date_names_its_cause(text, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read([text])


def test_date_format():
    table = read(["03/04/90", date(1990, 4, 3)], date_format="%d/%m/%y")
    assert table["moment"].to_pylist() == [datetime(1990, 4, 3)] * 2
    assert read([86_400], date_format="%s")["moment"].to_pylist() == [datetime(1970, 1, 2)]
    assert read([-86_400_000], date_format="%Q")["moment"].to_pylist() == [datetime(1969, 12, 31)]
    with pytest.raises(InputError, match="does not match --date-format"):
        read(["1990-04-03"], date_format="%d/%m/%y")


@pytest.mark.parametrize(
    ("text", "epoch"),
    [
        ("1990s", "year"),
        ("1990", "month"),
        ("1990-05", "week"),
        ("2020-W05", "month"),
        ("1990-05-01", "hour"),
    ],
)
def test_a_date_must_settle_its_epoch(text, epoch):
    with pytest.raises(InputError, match=f"(?s)does not fall within one {epoch}.*--epoch"):
        read([text], epoch)


def test_only_instants_move_to_the_corpus_zone():
    table = read(["1990-12-31T23:30Z", "1990-12-31T23:30", "1990-12-31"], "year", "Asia/Tokyo")
    assert [start.year for start in table["starts"].to_pylist()] == [1991, 1990, 1990]
    assert epoch_starts(table["moment"], table["precision"], "hour", "UTC").null_count == 1


def plain_start(local, epoch):
    day = datetime(local.year, local.month, local.day)
    return {
        "decade": datetime(local.year // 10 * 10 or 1, 1, 1),
        "year": day.replace(month=1, day=1),
        "quarter": day.replace(month=(local.month - 1) // 3 * 3 + 1, day=1),
        "month": day.replace(day=1),
        "week": day - timedelta(days=day.weekday()),
        "day": day,
        "hour": day.replace(hour=local.hour),
        "minute": day.replace(hour=local.hour, minute=local.minute),
    }[epoch]


ANY_TIME = st.datetimes(datetime(1, 1, 3), datetime(9999, 12, 29))
CLOCK_CHANGE = st.datetimes(datetime(2021, 3, 14), datetime(2021, 3, 15))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(ANY_TIME | CLOCK_CHANGE, min_size=1, max_size=5),
    st.sampled_from(["decade", "year", "quarter", "month", "week", "day", "hour", "minute"]),
    st.sampled_from(["UTC", "America/New_York", "Asia/Kathmandu"]),
)
def test_epochs_match_the_calendar(moments, epoch, zone):
    instants = [moment.replace(tzinfo=UTC) for moment in moments]
    table = read([instant.isoformat() for instant in instants], epoch, zone)
    assert table["moment"].to_pylist() == moments
    assert table["starts"].to_pylist() == [plain_start(i.astimezone(ZoneInfo(zone)), epoch) for i in instants]
