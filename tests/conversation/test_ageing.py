import json
import re
import time
from itertools import pairwise

import pytest

from support.agent import WORDS, code, history, numbered, results
from support.api_bodies import ANTHROPIC, RESPONSES, post
from support.thinking_agent import read_file
from tuckaway import Compressor, Settings


def ageing(**settings):
    return Compressor(settings=Settings(ageing=True, **settings))


def read(number, lines=None):
    return "Read", {"file_path": f"part{number}.py"}, numbered(lines or code(number, 30))


def chatter(count):
    return [("Bash", {"command": f"touch {number}"}, "ok") for number in range(count)]


def requests(messages, **settings):
    """The results of each request, each made by a new compressor as after a restart."""
    return [
        results(ageing(**settings).compress_messages(messages[:end]))
        for end in range(3, len(messages) + 1, 2)
    ]


def rewrites(sent):
    return sum(before != after[: len(before)] for before, after in pairwise(sent))


def is_stub(text):
    return text.startswith("[tuckaway: put away")


def test_old_results_go_in_a_rare_batch_and_come_back_exact(compressor):
    messages = history(*map(read, range(8)), *chatter(30))
    sent = requests(messages)
    assert 1 <= rewrites(sent) <= 2
    stub = sent[-1][0]
    assert is_stub(stub)
    assert "`Read part0.py`" in stub
    assert code(0)[0].split("(")[0].removeprefix("def ") in stub
    assert compressor.original(re.search(r"ref=(\w+)", stub)[1]).decode() == results(messages)[0]
    assert requests(messages) == sent


def test_nothing_goes_when_the_rewrite_would_cost_more_than_it_saves():
    messages = history(*map(read, range(3)), *chatter(12))
    messages[7]["content"].append({"type": "text", "text": "A very long plan. " * 20_000})
    assert rewrites(requests(messages)) == 0


def test_the_file_being_edited_stays():
    edits = [
        ("Edit", {"file_path": "part0.py", "old_string": "a", "new_string": str(n)}, "Done.")
        for n in range(30)
    ]
    last = requests(history(*map(read, range(8)), *edits))[-1]
    assert not is_stub(last[0])
    assert any(map(is_stub, last[1:8]))


def test_a_fold_is_written_out_when_its_base_is_put_away():
    calls = [*map(read, range(8)), *chatter(1)]
    for number in range(14):
        calls.append(
            ("Bash", {"command": f"cat copy{number}.py"}, "\n".join(code(number % 8, 30)[number * 9 :][:40]))
        )
    sent = requests(history(*calls))
    assert rewrites(sent) and any("continue as in" in text for request in sent for text in request)
    for request in sent:
        pointed_to = re.findall(r"call `Read part(\d)\.py`", "\n".join(request))
        assert not any(is_stub(request[int(number)]) for number in pointed_to)


@pytest.fixture
def after_a_break(monkeypatch):
    """The results of a request that is made when the provider's cache has expired."""

    def last_request(messages):
        requests(messages[:-2])
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + 2 * 24 * 3600)
        return results(ageing().compress_messages(messages))

    return last_request


def test_old_results_go_at_once_when_the_cache_has_expired(after_a_break):
    messages = history(read(0), *chatter(9))
    assert not is_stub(requests(messages[:-2])[-1][0])
    assert is_stub(after_a_break(messages)[0])


LISTING = (
    "Bash",
    {"command": "git ls-files"},
    "\n".join(f"{word}_table_{n}.c" for word in WORDS for n in range(5)),
)
BUILD = "Bash", {"command": "make"}, "\n".join(f"compiled {n} of 70, all is well" for n in range(70))


def test_a_result_full_of_names_stays_when_one_without_any_goes(after_a_break):
    listing, build, *_ = after_a_break(history(LISTING, BUILD, *chatter(9)))
    assert not is_stub(listing)
    assert is_stub(build)


def test_names_that_the_model_can_see_elsewhere_keep_no_result(after_a_break):
    added = "Bash", {"command": "git add " + " ".join(LISTING[2].split())}, "ok"
    assert is_stub(after_a_break(history(LISTING, added, *chatter(9)))[0])


def test_a_model_whose_cache_is_cheap_to_read_waits_longer_for_a_batch(tmp_path):
    def first_batch(model):
        compressor = Compressor(store=tmp_path / model, settings=Settings(ageing=True))
        bodies = (post(compressor, ANTHROPIC, messages[:end], model=model).body for end in range(3, 78, 2))
        return next(turn for turn, body in enumerate(bodies) if b"put away" in body)

    messages = history(*map(read, range(8)), *chatter(30))
    assert first_batch("claude-sonnet-4-5") < first_batch("claude-sonnet-5-5")


def test_an_edit_far_back_is_priced_as_a_rewrite_of_all_messages_by_anthropic_alone(tmp_path):
    def is_put_away(api):
        compressor = Compressor(store=tmp_path / api.history, settings=Settings(ageing=True))
        messages = [{"role": "user", "content": "A very long task. " * 20_000}]
        for number, text in enumerate([*map(read_file, "abc"), *["ok"] * 45]):
            arguments = {"path": f"{number}.md", "note": "n" * 8_000 * (number == 3)}
            messages += api.turn(f"call{number}", text, "read_file", json.dumps(arguments))
            body = post(compressor, api, messages).body
        return b"put away" in body

    assert is_put_away(RESPONSES)
    assert not is_put_away(ANTHROPIC)


def test_a_read_that_a_write_has_replaced_goes_though_its_file_is_in_use(after_a_break):
    def edit(number):
        return "Edit", {"file_path": f"part{number}.py", "old_string": "a", "new_string": "b"}, "Done."

    write = "Write", {"file_path": "part1.py", "content": numbered(code(1, 30))}, "Written."
    edited, replaced, *_ = after_a_break(history(read(0), read(1), write, *chatter(3), edit(0), edit(1)))
    assert not is_stub(edited)
    assert is_stub(replaced)


def test_an_old_fold_goes_with_its_base(after_a_break):
    again = "Bash", {"command": "cat -n part0.py"}, read(0)[2]
    assert list(map(is_stub, after_a_break(history(read(0), again, *chatter(6)))[:2])) == [True, True]


@pytest.mark.parametrize("settings", [{"lossless": True}, {"rules": [{"tool": "Read", "mode": "verbatim"}]}])
def test_nothing_goes_without_retrieve_or_against_a_rule(settings):
    assert rewrites(requests(history(*map(read, range(8)), *chatter(15)), **settings)) == 0


def test_what_signed_thinking_follows_never_changes():
    messages = history(*map(read, range(8)), *chatter(15))
    for message in messages[1::2]:
        message["content"].insert(0, {"type": "thinking", "thinking": "", "signature": "signed"})
    assert rewrites(requests(messages)) == 0


def test_a_result_that_is_put_away_is_counted_once(compressor):
    messages = history(*map(read, range(8)), *chatter(15))
    last = requests(messages)[-1]
    stats = compressor.stats()
    assert stats["results"] == 23
    assert stats["tokens_after"] == sum(compressor.compress(text).tokens_before for text in last)


def test_a_reply_of_retrieve_is_never_put_away():
    reply = "retrieve", {"ref": "0123456789abcdef"}, numbered(code(99, 30))
    sent = requests(history(reply, *map(read, range(8)), *chatter(30)))[-1]
    assert sent[0] == reply[2]
    assert any(map(is_stub, sent[1:9]))
