"""Only that each measure is taken, of the right program. How fast is for the benchmark to say."""

import pytest

from support.mock_reader import bench, bench_json
from tuckaway import Compressor
from tuckaway_bench._report.tables import speed_table
from tuckaway_bench._speed.inputs import generate
from tuckaway_bench._speed.measures import Race
from tuckaway_bench._speed.versions import versions_to_time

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
    assert counted["Tuckaway"] > everything["Tuckaway"] > logs["Tuckaway"] > 0
    assert speed_table(speed).header == ["Measure", "Unit", "Tuckaway", "Baseline", "Baseline ÷ Tuckaway"]
    assert not private_store.exists()


def test_a_baseline_that_gives_up_or_is_no_checkout_is_reported(tmp_path):
    assert "not a checkout" in bench("speed", "--baseline", tmp_path).stderr
    assert "Baseline stopped: too hard" in bench("speed", "--baseline", checkout(tmp_path, "too hard")).stderr


def test_every_other_part_is_taken_and_peak_memory_is_not_the_benchmarks_own(tmp_path):
    ballast = b"x" * 400_000_000
    sizes = {"results": 3, "query_megabytes": 0.05, "timed_megabytes": 0.05, "weighed_megabytes": 0.05}
    race = Race(versions_to_time(None), None, [], 1, tmp_path, **sizes)
    measures = race.run(["cold", "proxy", "history", "sql", "large", "memory"])
    assert len({measure.name for measure in measures}) == 17
    peaks = [measure.values["Tuckaway"] for measure in measures if measure.unit == "MB"]
    assert len(peaks) == 3
    assert 10 < min(peaks) <= max(peaks) < len(ballast) / 1e6


@pytest.mark.parametrize("kind", ["log", "search", "json", "csv", "yaml"])
def test_each_input_is_recognised_as_what_it_is_meant_to_be(kind):
    assert Compressor().compress(generate(kind, 20_000)).kind == ("table" if kind == "csv" else kind)
