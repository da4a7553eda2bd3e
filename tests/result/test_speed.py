"""Each stage on its own. Run with `scripts/test tests/result/test_speed.py --benchmark-enable`."""

import pytest

from support import outputs
from tuckaway._result.formats import recognise
from tuckaway._result.lines.patterns import mine
from tuckaway._result.lossless.decode import decode
from tuckaway._result.lossless.encode import encode
from tuckaway._result.records.flatten import flatten
from tuckaway._text.source import Source
from tuckaway._text.tokens import count_tokens
from tuckaway._text.values import from_python

every_kind = pytest.mark.parametrize("name", outputs.EVERY_KIND)


@every_kind
def test_recognise(benchmark, name):
    text = outputs.EVERY_KIND[name]()
    assert benchmark(lambda: recognise(Source(text))).kind != "text"


@every_kind
def test_compress(benchmark, compressor, name):
    assert benchmark(compressor.compress, outputs.EVERY_KIND[name]()).fidelity != "verbatim"


def test_flatten(benchmark):
    assert len(benchmark(flatten, from_python(outputs.servers()), 100_000)) == 3


def test_mine_patterns(benchmark):
    lines = outputs.log().splitlines()
    assert sum(len(pattern.members) for pattern in benchmark(mine, lines, range(len(lines)))) == len(lines)


def test_lossless_round_trip(benchmark):
    value = from_python(outputs.servers())
    assert benchmark(lambda: decode(encode(value))) == value


def test_count_tokens(benchmark):
    assert benchmark(count_tokens, outputs.log()) > 10_000


def test_fold(benchmark, compressor):
    def twice():
        chat = compressor.conversation()
        return [chat.compress(outputs.log() + tail, "tail") for tail in ("", "one more line\n")][1]

    assert benchmark(twice).fidelity == "fold"


@pytest.mark.parametrize(
    "request_", [{"grep": "crashed"}, {"sql": "select max(id) from servers"}], ids=["grep", "sql"]
)
def test_retrieve(benchmark, compressor, request_):
    ref = compressor.compress(outputs.servers_json()).ref
    assert benchmark(compressor.retrieve, ref, **request_, strict=True)
