"""Each time series is told by itself, and "first" means first in time."""

import json
from datetime import datetime, timedelta

import pytest

from support.views import line_with

START = 1_798_675_200


def level(host, step):
    return 100 + 900 * host + step * 7 % 5


def nested(value, hosts=12, steps=240):
    series = [
        {"host": f"db-{host}", "values": [[START + 60 * step, value(host, step)] for step in range(steps)]}
        for host in range(hosts)
    ]
    return json.dumps({"result": series})


def test_each_series_gives_its_first_last_and_range(compressor):
    view = compressor.compress(nested(lambda host, step: level(host, step) + step * (host == 3)))
    assert line_with(view, "db-3: first 2800, last 3042, min 2800, max 3042")
    assert "in 12 of 12 series" in view.text


def test_a_spike_is_judged_within_its_own_series(compressor):
    view = compressor.compress(
        nested(lambda host, step: 700 if (host, step) == (0, 50) else level(host, step))
    )
    assert line_with(view, "db-0:", f"jumps from 103 to 700 at {START + 3000}")


def test_the_one_series_that_drifts_shows_among_hundreds(compressor):
    text = nested(lambda host, step: level(host, step) + 3 * step * (host == 277), hosts=400, steps=40)
    assert line_with(compressor.compress(text), "db-277: first")


def test_a_missing_value_is_named_with_its_time(compressor):
    view = compressor.compress(
        nested(lambda host, step: None if (host, step) == (5, 9) else level(host, step))
    )
    assert line_with(view, "db-5:", f"null at {START + 540}")


@pytest.mark.parametrize("direction", [1, -1], ids=["oldest first", "newest first"])
def test_series_in_one_flat_table_are_told_apart(compressor, direction):
    rows = [
        f"{datetime(2026, 3, 1) + timedelta(minutes=step):%FT%T}Z,db-{host},{level(host, step) + step}"
        for step in range(300)
        for host in range(4)
    ]
    view = compressor.compress("\n".join(["time,host,load", *rows[::direction]]))
    assert line_with(view, "db-1: first 1000, last 1302")


def test_records_with_names_of_their_own_are_no_series(compressor):
    rows = [{"id": f"order-{n}", "created": START + 60 * n, "total": n * 31 % 977} for n in range(2000)]
    assert "total over created" not in compressor.compress(json.dumps(rows)).text


@pytest.mark.parametrize(
    "spell", [lambda n: START + 3 * n, lambda n: f"2026-03-01T{n // 600:02}:{n // 10 % 60:02}:{n % 10:02}Z"]
)
def test_the_first_failure_is_the_earliest_also_when_the_newest_is_on_top(compressor, spell):
    rows = [{"ts": spell(n), "level": "error" if n >= 700 and n % 5 == 0 else "info"} for n in range(2000)]
    view = compressor.compress(json.dumps(rows[::-1]))
    assert line_with(view, "error ×260 (earliest:", f"ts={spell(700)})")
