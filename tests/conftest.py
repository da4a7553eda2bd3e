import gc
import time

import pytest
from hypothesis import settings

from support.redis_server import running_redis
from tuckaway import Compressor

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    """Keep every test, and every process that it starts, away from the user's store and settings."""
    store = tmp_path / "store"
    monkeypatch.setenv("TUCKAWAY_STORE", str(store))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in ("TUCKAWAY_CONFIG", "TUCKAWAY_OFF"):
        monkeypatch.delenv(name, raising=False)
    return store


@pytest.fixture(autouse=True)
def unfrozen():
    """The command line freezes the garbage collector's objects, and some tests run it in this process."""
    yield
    gc.unfreeze()


@pytest.fixture
def compressor():
    return Compressor()


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    with running_redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(params=["disk", "redis"])
def location(request, private_store):
    """An empty store of each kind."""
    if request.param == "disk":
        return str(private_store)
    server = request.getfixturevalue("shared_redis")
    server.command("FLUSHALL")
    return server.url


@pytest.fixture
def days_pass(monkeypatch):
    """Moves this process's clock on."""

    def move(days):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + days * 86_400)

    return move


@pytest.fixture
def ask(compressor):
    """Runs SQL on a text. Gives the answer's rows, and the notice that came with them."""

    def ask(text, sql):
        reply = compressor.retrieve(compressor.compress(text).ref, sql=sql, strict=True)
        rows, _, notice = reply.partition("\n")[2].partition("[tuckaway: ")
        return rows.strip(), notice

    return ask
