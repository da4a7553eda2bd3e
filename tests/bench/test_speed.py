"""Only that each measure is taken, of the right program. How fast is for the benchmark to say:

pytest tests/bench/test_speed.py --benchmark-enable -k workload
"""

from contextlib import closing
from itertools import islice

import pytest

from support.mock_reader import bench, bench_json
from tuckaway import Compressor
from tuckaway_bench._data.generated import generate
from tuckaway_bench._report.tables import speed_table
from tuckaway_bench._speed.race import contenders, race
from tuckaway_bench._speed.workloads import PARTS, Given

OLDER = """
import types
def Settings(timeout): pass
class Compressor:
    def __init__(self, settings): pass
    def compress(self, text, tool):
        return types.SimpleNamespace(fault={fault!r}, tokens_before=2, tokens_after=1)
View = object
"""


def checkout(folder, fault=None):
    (folder / "compressor/tuckaway").mkdir(parents=True)
    (folder / "compressor/tuckaway/__init__.py").write_text(OLDER.format(fault=fault))
    return folder


def test_a_baseline_is_timed_beside_us_without_the_users_store(corpus, private_store, tmp_path):
    options = ("--rounds", 1, "--part", "files", "--baseline", checkout(tmp_path / "older"))
    speed = bench_json("speed", "--corpus", corpus, *options)
    everything, logs, counted = (measure["values"] for measure in speed["measures"])
    assert all(min(values.values()) > 0 for values in (everything, logs, counted))
    assert speed_table(speed).header == ["Measure", "Unit", "Tuckaway", "Baseline", "Baseline ÷ Tuckaway"]
    assert not private_store.exists()


def test_a_baseline_that_gives_up_or_is_no_checkout_is_reported(tmp_path):
    assert "not a checkout" in bench("speed", "--baseline", tmp_path).stderr
    assert "Baseline stopped: too hard" in bench("speed", "--baseline", checkout(tmp_path, "too hard")).stderr


def test_peak_memory_is_not_the_benchmarks_own():
    ballast = b"x" * 600_000_000
    measures = race(contenders(None, None), ["memory"], Given([], scale=0.001), rounds=1)
    assert [measure["unit"] for measure in measures] == ["MB", "MB"]
    assert all(10 < measure["values"]["Tuckaway"] < len(ballast) / 1e6 for measure in measures)


TIMED_STEPS = [
    *(("files", number, 0) for number in range(3)),
    ("cold", 0, 0),
    *(("cold", 1, step) for step in range(3)),
    *(("proxy", 0, step) for step in range(2)),
    *(("history", 0, step) for step in range(3)),
    *(("sql", 0, step) for step in range(2)),
    *(("large", number, 0) for number in range(4)),
]


@pytest.mark.parametrize(("part", "number", "step"), TIMED_STEPS)
def test_each_step_of_a_workload_runs(benchmark, part, number, step):
    """A step is timed once, since a second time it would find its own work in the store."""
    files = [(generate(kind, 100_000), "", kind) for kind in ("log", "json")]
    with closing(PARTS[part][number](Given(files, scale=1 if benchmark.enabled else 0.005))) as steps:
        *earlier, timed = islice(steps, step + 1)
        for each in earlier:
            each.work()
        benchmark.name = timed.name
        benchmark.pedantic(timed.work)
    assert len(earlier) == step


@pytest.mark.parametrize("kind", ["log", "search", "json", "csv", "yaml"])
def test_each_input_is_recognised_as_what_it_is_meant_to_be(kind):
    assert Compressor().compress(generate(kind, 20_000)).kind == ("table" if kind == "csv" else kind)
