import pytest

from tuckaway._result.records.column_type import Kind, column_type


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["1", "-20", "3.5", "1e3"], [1, -20, 3.5, 1000], ""),
        (["12.50", "3.10", "7.00"], [12.5, 3.1, 7], ""),
        ([b"1", b"1.0", b"2.5"], [1, 1, 2.5], ""),
        (["4", "n/a", "", None, "-", "5"], [4, 5], ""),
        (["1,234.5", "12"], [1234.5, 12], ""),
        (["1.234,5", "12,25"], [1234.5, 12.25], ""),
        (["１２", "−3"], [12, -3], ""),
        (["$1,200.00", "-$3.50"], [1200, -3.5], "$"),
        (["5 kg", "0", "12.5 kg"], [5, 0, 12.5], "kg"),
        (["80%", "7%"], [80, 7], "%"),
    ],
)
def test_numbers_are_read_however_they_are_written(cells, numbers, unit):
    found = column_type(cells)
    assert found.kind is Kind.NUMBER
    assert list(found.values.values()) == numbers
    assert found.unit == unit


@pytest.mark.parametrize(
    "cells",
    [
        ["3.1", "3.10"],
        ["3.9", "3.10", "3.11"],
        ["250", "250.0"],
        ["00501", "10001"],
        ["1,234", "5,678"],
        ["2s", "90ms"],
        ["12", "12b", "13"],
        [b"12345678901234567890123", b"1"],
        [b"1e400"],
        ["1\n2", "3"],
        ["10.0.0.1", "10.0.0.2"],
        ["01/02/2024", "03/04/2024"],
        ["2026-02-31", "2026-03-01"],
        [True, b"1"],
        [None, ""],
    ],
)
def test_cells_with_more_than_one_reading_are_text(cells):
    assert column_type(cells).kind is Kind.TEXT


def test_one_odd_cell_among_thousands_decides():
    assert column_type([*map(str, range(5000)), "007", "1"]).kind is Kind.TEXT


def test_a_few_words_among_numbers_are_named():
    assert column_type([*map(str, range(100)), "pending"]).words == ["pending"]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-01T19:00:00+09:00",
        "2026-03-01 05:00:00.000 -0500",
        "2026-03-01 10:00:00+00",
        "2026-03-01 11:00:00 +0100 CET",
        "Sun, 01 Mar 2026 10:00:00 GMT",
        "01/Mar/2026:10:00:00 +0000",
        "Sun Mar 1 11:00:00 2026 +0100",
        "March 1, 2026 10:00 AM",
    ],
)
def test_a_time_is_the_same_instant_in_every_spelling(spelling):
    found = column_type([spelling, "2026-03-01T10:00:00Z"])
    assert found.kind is Kind.TIME
    assert len(set(found.values.values())) == 1


def test_times_a_nanosecond_apart_differ():
    found = column_type(["2026-03-01T10:00:00.000000001Z", "2026-03-01T10:00:00.000000002Z"])
    assert len(set(found.values.values())) == 2
