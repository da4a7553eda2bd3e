"""Stores that earlier releases wrote open whole, and resend what those releases sent.

Each folder of `released/` is named after a commit. `store.tar.gz` and `redis.json` hold what its
`Compressor(budget=300)` left, after `compress_messages` was given each history of `histories.json` turn by
turn. That file also holds what was returned last: summaries, lossless views, repeats, folds of changed lines
and of stretches, merged blocks and, from 88d27f8, results that were put away.
"""

import json
import re
import tarfile
from base64 import b64decode
from pathlib import Path

import pytest

from support.stored import everything_in
from support.tool_results import chat_turn, ref_in, result_in, service_log
from tuckaway import Compressor, TuckawayError

RELEASED = Path(__file__).with_name("released")
CASES = {
    f"{folder.name}-{name}": case | {"folder": folder}
    for folder in sorted(RELEASED.iterdir())
    for name, case in json.loads((folder / "histories.json").read_text(encoding="utf-8")).items()
}


def with_cases(*names):
    return pytest.mark.parametrize("case", names or CASES, indirect=True)


@pytest.fixture
def case(request, location, monkeypatch):
    """A history, with its release's store as the default store."""
    case = CASES[request.param]
    monkeypatch.setenv("TUCKAWAY_STORE", location)
    (fill_redis if "://" in location else fill_folder)(case["folder"], location)
    return case


def fill_folder(release, location):
    with tarfile.open(release / "store.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            file = Path(location, Path(member.name).relative_to("store"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())


def fill_redis(release, location):
    import redis

    with redis.Redis.from_url(location) as client:
        for key, held in json.loads((release / "redis.json").read_text()).items():
            if "hash" in held:
                client.hset(key, mapping={name: b64decode(value) for name, value in held["hash"].items()})
            else:
                client.zadd(key, held["zset"])


def resent(case, history):
    return Compressor().compress_messages(history, lossless=case["lossless"])


def refs_of(case):
    return re.findall(r"ref=([0-9a-f]{16})", json.dumps(case["sent"]))


@with_cases()
def test_each_request_is_resent_byte_for_byte(case):
    earlier = {int(length): sent for length, sent in case.get("sent_before_ageing", {}).items()}
    for end in range(2, len(case["history"]) + 1, 2):
        sent = next((sent for length, sent in earlier.items() if end <= length), case["sent"])
        assert json.dumps(resent(case, case["history"][:end])) == json.dumps(sent[:end])


@pytest.mark.parametrize("name", ["0465467-anthropic", "0465467-responses", "88d27f8-responses"])
def test_another_store_would_send_something_else(name):
    """So the other tests pass because of the store, and not because today's views happen to be the same."""
    assert Compressor().compress_messages(CASES[name]["history"]) != CASES[name]["sent"]


@with_cases()
def test_every_ref_still_leads_to_its_original(case):
    assert refs_of(case)
    assert all(Compressor().original(ref) for ref in refs_of(case))


@with_cases()
def test_what_was_sent_stays_as_the_history_grows(case):
    history, sent = list(case["history"]), case["sent"]
    for number, text in enumerate([service_log(seed=7), "ok", service_log(seed=7)]):
        history += chat_turn(f"new{number}", text)
        before, sent = sent, resent(case, history)
        assert sent[: len(before)] == before
    assert len(result_in(sent[-1])) < 500
    assert Compressor().original(ref_in(result_in(sent[-1]))) == service_log(seed=7).encode()


@with_cases("0465467-chat-lossless", "88d27f8-chat-lossless")
def test_what_was_sent_stays_when_retrieve_appears(case):
    sent = Compressor().compress_messages(case["history"] + chat_turn("new", "ok"))
    assert sent[:-2] == case["sent"]


@with_cases("0465467-responses")
def test_what_was_resent_stays_when_the_front_is_then_cut(case):
    resent(case, case["history"])
    assert resent(case, case["history"][2:]) == case["sent"][2:]


@with_cases("0465467-chat-lossless", "88d27f8-chat-lossless")
def test_a_fold_is_not_resent_once_its_base_is_cut(case):
    resent(case, case["history"])
    assert "identical to" in result_in(case["sent"][-1])
    assert "identical to" not in json.dumps(resent(case, case["history"][-2:]))


@with_cases("88d27f8-responses")
def test_the_statistics_go_on_from_where_they_were(case):
    assert Compressor().stats()["tools"]["tail"]["retrieves"] == 1


@with_cases("0465467-anthropic", "88d27f8-anthropic")
def test_old_entries_count_from_the_first_time_that_this_release_opens_them(case, days_pass, location):
    days_pass(1_000)
    held = Compressor()._store.entries()
    days_pass(29)
    assert held
    assert Compressor()._store.entries() == held
    days_pass(2)
    assert Compressor()._store.entries() == []
    assert "tuckaway: summary" not in everything_in(location)


@with_cases()
def test_forgetting_reaches_the_views_that_an_earlier_release_recorded(case, location):
    ref = refs_of(case)[0]
    assert f"ref={ref}" in everything_in(location)
    assert Compressor().forget(ref)
    assert not re.search(f"ref[= ]{ref}", everything_in(location))
    with pytest.raises(TuckawayError, match="unknown"):
        Compressor().original(ref)
