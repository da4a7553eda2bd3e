import pytest

from support.mock_reader import write_corpus


@pytest.fixture
def answers(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def corpus(tmp_path, answers):
    return tmp_path / "corpus"
