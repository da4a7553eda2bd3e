import pytest

from tuckaway_bench._scoring.answers import wilson_interval
from tuckaway_bench._scoring.grading import is_right


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        (1494, "**1,494** lines"),
        (13, "13 (out of 30)."),
        ("0.50", "0.5s"),
        ("-121.97", "−121.97"),
        ("web-1; 42", "`web-1`, with 42 restarts"),
        ("Failed, Pending, Running", "running, failed and pending"),
        ("src/app.py:65", "src/app.py, line 65"),
        ("src/app.py; 65", "src/app.py:65"),
        ('Name "x" is not defined', "name 'x' is  not defined."),
        ("App\\Mail", '"App\\\\Mail"'),
        ("2.5 MB", "2.5MB"),
        ("6 failed; 20 passed", "6; 20"),
        ("delete", "It is deleted"),
        ("\u200b任务", "类型是任务"),
        ("dry-run", "--dry-run"),
        ("COMMIT;; 4.5", "COMMIT; 4.5 ms"),
    ],
)
def test_formatting_is_forgiven(expected, answer):
    assert is_right(expected, answer)


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        (13, "130"),
        (13, "12 or 13"),
        (0, ""),
        ("5", "5.5"),
        ("5", "-5"),
        ("10.0.1.7", "10.0.1.77"),
        ("1.7", "10.0.1.7"),
        ("web-1; 1", "web-1; 2"),
        ("web-1; 42", "web-1"),
        ("web", "web-canary"),
        ("lib/rules", "lib/rules/utils"),
        ("/", "/index.html"),
        ("2.5 MB", "2.5 kB"),
        ("Failed, Running", "Failed, Pending, Running"),
        ("f(a, b)", "f(b, a)"),
        ("web-1", "everything that I was shown " * 20 + "web-1"),
    ],
)
def test_another_value_is_wrong(expected, answer):
    assert not is_right(expected, answer)


def test_intervals_match_the_textbook_and_have_width_at_the_ends():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(20, 20) == pytest.approx((0.8389, 1), abs=1e-4)
