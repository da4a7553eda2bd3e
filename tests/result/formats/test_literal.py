"""Python's `repr` of rows."""

import datetime as dt
import pprint
from zoneinfo import ZoneInfo

import pytest

from tuckaway._result.formats import literal
from tuckaway._text.source import Source

NOON = dt.datetime(2026, 7, 1, 12, 0)


def first_value(text):
    return literal.parse(Source(f"[(1, {text})]")).value[0][1]


@pytest.mark.parametrize(
    "moment",
    [
        NOON,
        NOON.date(),
        NOON.time(),
        NOON.replace(microsecond=1200),
        NOON.replace(tzinfo=dt.UTC),
        NOON.replace(tzinfo=ZoneInfo("Europe/Paris")),
        NOON.replace(tzinfo=dt.timezone(dt.timedelta(hours=-5), "EST")),
        NOON.replace(tzinfo=dt.timezone(dt.timedelta(hours=5, minutes=30))),
        dt.datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
    ],
    ids=str,
)
def test_a_time_reads_as_python_would_print_it(moment):
    assert first_value(repr(moment)) == str(moment)


@pytest.mark.parametrize(
    ("zone", "spelled"),
    [
        ("<UTC>", "+00:00"),
        ("tzutc()", "+00:00"),
        ("TzInfo(UTC)", "+00:00"),
        ("TzInfo(-03:30)", "-03:30"),
        ("TzInfo(7200)", "+02:00"),
        ("tzoffset(None, -18000)", "-05:00"),
        ("psycopg2.tz.FixedOffsetTimezone(offset=60, name=None)", "+01:00"),
        ("<DstTzInfo 'America/New_York' EDT-1 day, 20:00:00 DST>", "-04:00"),
        ("tzlocal()", " tzlocal()"),
        ("zoneinfo.ZoneInfo(key='No/Where')", " zoneinfo.ZoneInfo(key='No/Where')"),
    ],
)
def test_a_librarys_zone_is_read_or_else_kept(zone, spelled):
    assert first_value(f"datetime.datetime(2026, 7, 1, 12, 0, tzinfo={zone})") == f"{NOON}{spelled}"


@pytest.mark.parametrize("seconds", ["0", "59", "86400", "90061.5", "-0.25", "0.000001"])
def test_a_duration_is_a_number_of_seconds(seconds):
    assert first_value(repr(dt.timedelta(seconds=float(seconds)))) == f"{seconds}s"


def test_a_string_that_pprint_broke_is_whole():
    rows = [{"id": 1, "body": "one word after another " * 12}]
    assert literal.parse(Source(pprint.pformat(rows))).value[0]["body"] == rows[0]["body"]


def test_its_summary_is_not_called_json(compressor):
    view = compressor.compress(str([{"id": n, "size": n * 31 % 977} for n in range(3000)]), query="id 77")
    assert "JSON" not in view.text
    assert '"id"' not in view.text
