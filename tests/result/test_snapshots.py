"""What the model sees. After a deliberate change, run with UPDATE_SNAPSHOTS=1 and read the difference."""

import os
from pathlib import Path

import pytest

from support import outputs
from tuckaway import Compressor, Settings

SNAPSHOTS = Path(__file__).with_name("snapshots")


def check(name, text):
    file = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_bytes(text.encode())
    assert text == file.read_bytes().decode()


@pytest.mark.parametrize("name", outputs.EVERY_KIND)
def test_summary(compressor, name):
    view = compressor.compress(outputs.EVERY_KIND[name](), budget=700)
    assert view.fidelity == "summary"
    check(name, view.text)


def test_lossless(compressor):
    check("lossless", compressor.compress(outputs.servers_json(8)).text)


def test_query(compressor):
    check("query", compressor.compress(outputs.servers_json(), query="server 1234", budget=700).text)


def test_document_above_its_ceiling():
    check("document", Compressor(settings=Settings(verbatim_ceiling=400)).compress(outputs.source(16)).text)


def test_folds(compressor):
    chat = compressor.conversation()
    before, after = outputs.servers(), outputs.servers()
    after["servers"][5]["status"] = "stopped"
    texts = [outputs.json.dumps(value) for value in (before, before, after)]
    check("folds", "\n\n".join([chat.compress(text, "list_servers").text for text in texts][1:]))
