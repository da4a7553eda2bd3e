"""The benchmark can fail: each bad compressor scores as it deserves."""

import json
import re
from contextlib import nullcontext
from dataclasses import replace

import pytest

from tuckaway import Compressor
from tuckaway._recordings.message_list import MessageList
from tuckaway._text.tokens import count_tokens
from tuckaway_bench._data.corpus import load_corpus
from tuckaway_bench._data.json_text import minify
from tuckaway_bench._methods.methods import head_and_tail, last_lines
from tuckaway_bench._run import run_benchmark
from tuckaway_bench._runs.figures import measure
from tuckaway_bench._scoring.evidence import Shown


def score(corpus, change):
    """The report for a compressor that shows `change(original, view)` in place of each view."""

    class Changed(Compressor):
        def compress(self, text, tool="", query=None, budget=None):
            view = super().compress(text, tool, query, budget)
            return replace(view, **change(text.decode(), view))

    return run_benchmark(load_corpus(corpus, ("depot.log", "vans.json")), Changed())[0]


def test_dropping_everything_saves_all_and_keeps_nothing(corpus):
    report = score(corpus, lambda original, view: {"text": "", "fidelity": "summary"})
    assert report["savings"] == 1
    assert report["evidence"]["all"] == {"count": 0, "of": 4, "share": 0}
    assert report["signal_recall"]["share"] == 0
    assert report["cases"][0]["missing"] == ["q500", "q217", "q640", "q903"]
    assert report["cases"][0]["missing_signals"] == ["belt stuck"]


def test_returning_the_input_keeps_all_and_saves_nothing(corpus):
    report = score(corpus, lambda original, view: {"text": original, "fidelity": "verbatim"})
    assert report["savings"] == 0
    assert report["evidence"]["all"]["share"] == report["signal_recall"]["share"] == 1
    assert report["problems"] == []


def test_altering_values_loses_the_evidence_and_is_caught_as_not_lossless(corpus):
    def alter(original, view):
        text = re.sub(r"\d{3,}", lambda digits: str(int(digits[0]) + 1), minify(original))
        return {"text": text, "fidelity": "lossless"}

    report = score(corpus, alter)
    assert report["evidence"]["all"]["share"] == 0
    assert report["problems"] == ["vans.json: its lossless view decodes to other data"]


@pytest.mark.parametrize(("kept", "share"), [(120, 0), (None, 1)])
def test_search_hits_that_are_clipped_to_a_line_lose_their_texts(kept, share):
    class Clipping(Compressor):
        def compress(self, text, tool="", query=None, budget=None):
            rows = [f"{hit['id']}|{hit['score']}|{hit['text'][:kept]}" for hit in json.loads(text)]
            return replace(super().compress(text), text="\n".join(rows), fidelity="summary")

    evidence = run_benchmark(load_corpus(None, ("*help_search*",)), Clipping())[0]["evidence"]
    assert evidence["lookup"]["share"] == 1
    assert evidence["text"]["share"] == share


def test_a_ref_that_does_not_resolve_is_a_problem(corpus):
    report = score(corpus, lambda original, view: {"ref": "0" * 16})
    assert [problem.split(":")[0] for problem in report["problems"]] == ["depot.log", "vans.json"]


def test_values_torn_from_their_lines_are_no_evidence(corpus):
    report = score(corpus, lambda original, view: {"text": "\n".join(sorted(original.split()))})
    assert report["evidence"]["all"]["share"] == 0


def test_evidence_is_found_behind_json_escapes_and_signals_behind_colour():
    value = 'C:\\new "漢"\n😀'
    assert Shown(json.dumps(value)).has_evidence([value], Shown(json.dumps(value)))
    assert Shown("C:\\new").has_evidence(["C:\\new"], Shown("C:\\new"))
    assert Shown("\x1b[31merror\x1b[0m: gone").has_signal(["error: gone"])


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("pod-a|5", True),
        ("pod-a restarted 5.", True),
        ("pod-a\n  ready: no\n  restarts: 5", True),
        ("pod-a (2)\n3: up\n5: down", True),
        ("pod-a|15", False),
        ("pod-a|5.2", False),
        ("pod-a|10.0.0.5", False),
        ("pod-a|node-5", False),
        ("pod-ab|5", False),
        ("pod-a|0\npod-b|5", False),
        ("pod-a\n  restarts: 0\npod-b\n  restarts: 5", False),
        ("7: pod-a\n90:   zone: b\n120:   restarts: 5", True),
        ("7: pod-a\n90: pod-b\n120:   restarts: 5", False),
    ],
)
def test_evidence_is_whole_values_on_one_row_or_under_its_headings(output, counts):
    assert Shown(output).has_evidence(["pod-a", "5"], Shown("pod-a 5\npod-b 0")) is counts


def test_an_entry_of_several_lines_counts_when_kept_as_it_was():
    record = "name: pod-a\nzone: b\nnode: c\nready: no\nrestarts: 5\n"
    assert Shown(record).has_evidence(["pod-a", "5"], Shown(record))
    assert not Shown(record.replace("zone: b", "name: pod-b")).has_evidence(["pod-a", "5"], Shown(record))


def test_evidence_that_was_cut_inside_a_word_is_still_found():
    assert Shown("/index.html|404").has_evidence(["dex.html", "404"], Shown("GET /index.html 404"))


def test_baselines_do_what_their_names_say():
    text = "".join(f"line {n}\n" for n in range(5000))
    cut = head_and_tail(text, 500)
    assert cut.startswith("line 0\n")
    assert cut.endswith("line 4999\n")
    assert 470 < count_tokens(cut) <= 500
    assert last_lines(text, 2) == "line 4998\nline 4999\n"
    assert minify('{ "a b": 1.10 }\r\n[ 1e400 ]\n') == '{"a b":1.10}\n[1e400]'
    assert minify("[INFO] not json") == "[INFO] not json"


RUN = [
    {"role": role, "content": "one two three four"}
    for role in ("user", *("assistant", "tool") * 2, "assistant")
]


def replayed(shrink):
    methods = {"tried": lambda _: nullcontext(shrink)}
    return measure([MessageList("run", RUN)], methods, lossless=True)["methods"]["tried"]


def test_a_replay_pays_once_to_write_each_token_and_a_twentieth_to_read_it_again():
    figures = replayed(lambda messages: messages)
    turns = [4 * (written * 1.25 + read * 0.05 + 5) for written, read in ((1, 0), (2, 1), (2, 3))]
    assert figures["cost_by_turn"] == [round(cost) for cost in turns]
    assert figures["rewrites_per_run"] == 0


def test_rewriting_earlier_turns_is_counted_and_can_cost_more_than_it_saves():
    def forget_old_results(messages):
        old = [
            message | {"content": "a b c"} if message["role"] == "tool" else message for message in messages
        ]
        return old[:-1] + messages[-1:]

    figures = replayed(forget_old_results)
    assert figures["rewrites_per_run"] == 1
    assert figures["tool_tokens_saved"] > 0 > figures["bill_saved"]


def test_a_changed_prefix_in_a_conversation_is_a_problem(corpus):
    class Restless(Compressor):
        def compress_messages(self, messages, lossless=None):
            return [{"role": "user", "content": str(len(messages))}, *messages[1:]]

    report, _ = run_benchmark(load_corpus(corpus, ("run.json",)), Restless())
    assert report["problems"] == ["run.json: 2 requests changed an earlier message"]
