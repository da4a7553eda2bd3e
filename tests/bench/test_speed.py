"""Only that each measure is taken. How fast is for the benchmark to say."""

from support.mock_reader import bench_json
from tuckaway_bench._report.tables import speed_tables
from tuckaway_bench._speed import measure_scaling


def test_speed_takes_every_measure_without_the_users_store(corpus, private_store):
    speed = bench_json("speed", "--corpus", corpus, "--rounds", 1)
    assert list(speed["compress"]) == ["Tuckaway", "Tuckaway with exact counts"]
    for method in speed["compress"].values():
        assert method["all"]["seconds"] > method["logs"]["seconds"] > 0
        assert method["all"]["times_headroom"] is None
    assert [len(table.rows) for table in speed_tables(speed)] == [2, 3]
    assert not private_store.exists()


def test_peak_memory_is_the_compressors_and_not_the_benchmarks():
    ballast = b"x" * 600_000_000
    [figures] = measure_scaling({"log": (1,)}).values()
    assert 10 < figures["peak_megabytes"] < len(ballast) / 1e6
