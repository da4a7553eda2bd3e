import pytest

from tuckaway_cache import Store


@pytest.fixture
def store(location):
    store = Store(location)
    yield store
    store.close()
