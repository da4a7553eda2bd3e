"""What is particular to a store on a server."""

import signal
import sys
import time
import traceback

import pytest

from support.redis_server import running_redis
from tuckaway_cache import Store, StoreError, _connection


@pytest.fixture
def server(tmp_path):
    with running_redis(tmp_path) as server:
        yield server


def failure_of(store):
    """All that a log would show of a failed put."""
    with pytest.raises(StoreError) as caught:
        store.put(b"hello")
    return "".join(traceback.format_exception(caught.value)) + store.location


def test_the_store_fails_while_the_server_is_down_and_then_recovers(server):
    store = Store(server.url)
    ref = store.put(b"before")
    server.stop()
    failure = failure_of(store)
    assert f"redis://127.0.0.1:{server.port}/0" in failure
    assert "Check that it is running" in failure
    assert "s3cret" not in failure
    server.start()
    assert store.get(ref) == b"before"


def test_a_restart_between_calls_goes_unnoticed(server):
    store = Store(server.url)
    ref = store.put(b"before")
    server.stop()
    server.start()
    assert store.get(ref) == b"before"


def test_a_silent_server_is_waited_for_once_and_tried_again_later(server, monkeypatch):
    store = Store(server.url + "?socket_timeout=0.5")
    server.process.send_signal(signal.SIGSTOP)
    assert "Timeout" in failure_of(store)
    assert "did not answer a moment ago" in failure_of(store)
    server.process.send_signal(signal.SIGCONT)
    later = time.monotonic() + _connection._REST_SECONDS
    monkeypatch.setattr(_connection, "monotonic", lambda: later)
    assert store.get(store.put(b"after")) == b"after"


def test_a_server_out_of_memory_refuses_new_originals_and_serves_old_ones(server):
    store = Store(server.url)
    ref = store.put(b"before")
    server.command("CONFIG", "SET", "maxmemory", "1")
    assert "maxmemory" in failure_of(store)
    assert store.get(ref) == b"before"


def test_the_cap_is_still_right_after_the_server_drops_the_originals(server):
    store = Store(server.url, size_limit=700)
    for data in (b"a", b"b", b"c"):
        store.put(data)
    server.command("DEL", "tuckaway:v1-default:originals")
    refs = [store.put(data) for data in (b"d", b"e", b"f")]
    assert [entry.ref for entry in store.entries()] == refs


def test_a_wrong_password_is_named_but_not_shown(server):
    failure = failure_of(Store(server.url.replace("s3cret", "gu3ss")))
    assert "Check the user and password" in failure
    assert "gu3ss" not in failure


@pytest.mark.parametrize(
    "url",
    [
        "redis://:gu3ss/gu3ss@{server}",
        "redis://:gu3ss#gu3ss@{server}",
        "redis://{server}?password=gu3ss@gu3ss",
        "redis://{server}?pasword=gu3ss",
        "redis://:gu3ss@{server}/first",
        "http://:gu3ss@{server}",
    ],
)
def test_a_malformed_url_is_explained_without_its_password(shared_redis, url):
    failure = failure_of(Store(url.format(server=f"127.0.0.1:{shared_redis.port}")))
    assert "redis://[user:password@]host" in failure
    assert "gu3ss" not in failure


def test_a_missing_extra_is_named(shared_redis, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(StoreError, match=r'pip install "\.\[redis\]"'):
        Store(shared_redis.url).put(b"hello")
