"""A store written by release 0.1 (commit 0465467) opens whole, and resends what that release sent.

`released/store.tar.gz` is the folder that its `Compressor(budget=300)` left, after `compress_messages` was
given each history of `released/histories.json` turn by turn. That file also holds what was returned last:
summaries, repeats, a fold of changed lines, merged blocks, and a history sent with `lossless=True`.
"""

import json
import re
import tarfile
from pathlib import Path

import pytest

from support.tool_results import chat_turn, ref_in, result_in, service_log
from tuckaway import Compressor

RELEASED = Path(__file__).with_name("released")
HISTORIES = json.loads((RELEASED / "histories.json").read_text(encoding="utf-8"))
every_history = pytest.mark.parametrize("case", HISTORIES.values(), ids=HISTORIES)


@pytest.fixture(autouse=True)
def released_store(private_store):
    with tarfile.open(RELEASED / "store.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            file = private_store.parent / member.name
            for folder in reversed(file.relative_to(private_store.parent).parents):
                (private_store.parent / folder).mkdir(mode=0o700, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())


def resent(case, history):
    return Compressor().compress_messages(history, lossless=case["lossless"])


@every_history
def test_each_request_is_resent_byte_for_byte(case):
    for end in range(2, len(case["history"]) + 1, 2):
        assert json.dumps(resent(case, case["history"][:end])) == json.dumps(case["sent"][:end])


@pytest.mark.parametrize("name", ["anthropic", "responses"])
def test_another_store_would_send_something_else(name, tmp_path):
    """So the other tests pass because of the store, and not because today's views happen to be the same."""
    case = HISTORIES[name]
    assert Compressor(store=tmp_path / "other").compress_messages(case["history"]) != case["sent"]


@every_history
def test_every_ref_still_leads_to_its_original(case):
    refs = set(re.findall(r"ref=([0-9a-f]{16})", json.dumps(case["sent"])))
    assert refs and all(Compressor().original(ref) for ref in refs)


@every_history
def test_what_was_sent_stays_as_the_history_grows(case):
    history, sent = list(case["history"]), case["sent"]
    for number, text in enumerate([service_log(seed=7), "ok", service_log(seed=7)]):
        history += chat_turn(f"new{number}", text)
        before, sent = sent, resent(case, history)
        assert sent[: len(before)] == before
    assert len(result_in(sent[-1])) < 500 and Compressor().original(ref_in(result_in(sent[-1])))


def test_what_was_sent_stays_when_retrieve_appears():
    case = HISTORIES["chat-lossless"]
    sent = Compressor().compress_messages(case["history"] + chat_turn("new", "ok"))
    assert sent[:-2] == case["sent"]


def test_what_was_resent_stays_when_the_front_is_then_cut():
    case = HISTORIES["responses"]
    resent(case, case["history"])
    assert resent(case, case["history"][2:]) == case["sent"][2:]
