"""Timings, which run once as plain tests. To measure:

pytest tests/adapters/test_speed.py --benchmark-enable
"""

import itertools
import json
import subprocess
import sys

import pytest

from support.tool_results import chat_turn, ref_in, result_in, service_log

SMALL = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": service_log(10)}}


@pytest.mark.benchmark(group="hook on a small result", min_rounds=100)
@pytest.mark.parametrize("arguments", ["-c pass", "-P -m tuckaway hook"])
def test_a_whole_process(benchmark, arguments):
    command = [sys.executable, *arguments.split()]
    done = benchmark(subprocess.run, command, input=json.dumps(SMALL).encode(), capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.benchmark(group="a history with one new result")
@pytest.mark.parametrize("turns", [0, 200])
def test_recompressing_a_history(benchmark, compressor, turns):
    history = [message for n in range(turns) for message in chat_turn(f"c{n}", service_log(30, seed=n))]
    compressor.compress_messages(history)
    seeds = itertools.count()

    def with_a_new_result():
        return (history + chat_turn("new", service_log(seed=next(seeds))),), {}

    compressed = benchmark.pedantic(compressor.compress_messages, setup=with_a_new_result, rounds=30)
    assert ref_in(result_in(compressed[-1]))
