"""In the summary of a log, "first" means first in time."""

from datetime import datetime, timedelta

import pytest

ISO, SYSLOG, CLOCK = "%Y-%m-%dT%H:%M:%SZ", "%b %d %H:%M:%S", "%H:%M:%S"


def entries(spelling, start=datetime(2026, 2, 28, 20)):
    """A minute apart. The errors begin with order 700."""
    messages = (
        f"ERROR no reply for order {n}" if n >= 700 and n % 5 == 0 else f"INFO sent {n}" for n in range(1200)
    )
    return [f"{start + timedelta(minutes=n):{spelling}} {message}" for n, message in enumerate(messages)]


@pytest.mark.parametrize("spelling", [ISO, SYSLOG, CLOCK])
def test_a_log_that_is_newest_first_shows_the_onset_of_an_error(compressor, spelling):
    lines = entries(spelling)
    text = compressor.compress("\n".join(reversed(lines)), "journalctl -r").text
    assert f"{lines[700]}  [×100 like this, last on line 5" in text
    assert "newest first" in text


def test_logs_that_follow_one_another_are_read_in_order_of_time(compressor):
    lines = entries(ISO)
    text = compressor.compress("\n".join(lines[1::2] + lines[::2]), "kubectl logs -l app=pay").text
    assert f"{lines[700]}  [×100 like this" in text
    assert "first at 2026-02-28T20:00:00Z, last at 2026-03-01T15:59:00Z" in text


def test_new_year_is_not_taken_for_disorder(compressor):
    text = compressor.compress("\n".join(entries(SYSLOG, datetime(2025, 12, 31, 20))), "journalctl").text
    assert "at the top Dec 31 20:00:00, at the bottom Jan 01 15:59:00." in text


def test_no_first_is_claimed_for_shuffled_times_without_a_date(compressor):
    lines = entries(CLOCK)
    text = compressor.compress("\n".join(lines[n * 517 % 1200] for n in range(1200)), "./merge").text
    assert "first at" not in text


def test_one_early_entry_in_the_middle_is_the_first(compressor):
    lines = entries(ISO)
    lines[613] = "2026-02-27T01:00:00Z ERROR no reply for order 3"
    text = compressor.compress("\n".join(lines), "docker logs pay").text
    assert "first at 2026-02-27T01:00:00Z" in text
    assert "order 3  [×101 like this" in text


def test_times_in_two_zones_are_compared_as_instants(compressor):
    lines = entries("%Y-%m-%dT%H:%M:%S+00:00")
    lines[613] = "2026-02-28T23:00:00+09:00 INFO sent 613"
    assert "first at 2026-02-28T23:00:00+09:00" in compressor.compress("\n".join(lines), "./merge").text
