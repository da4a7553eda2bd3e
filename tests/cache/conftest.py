import pytest

from support.redis_server import running_redis
from tuckaway_cache import Store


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
def store(location):
    store = Store(location)
    yield store
    store.close()
