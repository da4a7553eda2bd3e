"""What the store adds to each call. Timed only with `--benchmark-enable`."""

from itertools import count

import pytest

from support.mcp_server import log
from tuckaway_cache import Store

TEXT = log(lines=2_500).encode()[:130_000]


@pytest.mark.parametrize("size_limit", [1 << 30, 200_000], ids=["roomy", "evicting"])
def test_put_and_tally(benchmark, location, size_limit):
    store = Store(location, size_limit=size_limit)
    serial = count()

    def put_and_tally():
        ref = store.put(TEXT + b"%d" % next(serial), "docker logs api")
        store.tally({"calls": 1, "tokens_before": 40_000, "tokens_after": 400})
        return ref

    put_and_tally()
    assert store.get(benchmark(put_and_tally)).startswith(TEXT)


def test_get(benchmark, store):
    assert benchmark(store.get, store.put(TEXT)) == TEXT


def test_open_put_and_close(benchmark, store):
    def open_put_and_close():
        store.tally({store.put(TEXT): 1})
        store.close()

    benchmark(open_put_and_close)
    assert len(store.entries()) == 1
