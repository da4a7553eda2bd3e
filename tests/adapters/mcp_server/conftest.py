import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def project(tmp_path):
    """The allowed folder."""
    folder = tmp_path / "project"
    folder.mkdir()
    return folder
