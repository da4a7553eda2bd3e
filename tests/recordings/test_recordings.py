import gzip
import json

import pytest

from support.transcripts import FIXED, REPLY, claude_code, codex, write
from tuckaway import TuckawayError
from tuckaway._recordings.finding import RunFile, find_runs
from tuckaway._recordings.transcripts import Transcripts

STEPS = [("ls", "a.py\nb.py"), ("cat a.py", "print(1)")]


def read(*files):
    return list(Transcripts(map(RunFile, files)))


def find_transcripts(paths=()):
    return [file.path for file in find_runs(paths)]


def outline(recording):
    return [[(output.call.command, output.text) for output in turn.outputs] for turn in recording.turns]


def billed(recordings):
    return sum(not turn.copied for recording in recordings for turn in recording.turns)


def test_the_records_of_one_reply_are_one_turn_with_its_final_usage(tmp_path):
    (recording,) = read(write(tmp_path / "a.jsonl", claude_code(STEPS)))
    assert outline(recording) == [[], STEPS[:1], STEPS[1:]]
    assert [turn.usage.output for turn in recording.turns] == [REPLY] * 3
    assert (recording.session.title, recording.session.folder) == ("Mend the build", "/app")


def test_results_between_parallel_calls_go_to_the_next_request(tmp_path):
    records = claude_code(STEPS)
    for record in records[4:6]:
        record["message"]["id"] = "msg_s_0"
    assert outline(*read(write(tmp_path / "a.jsonl", records))) == [[], STEPS]


@pytest.mark.parametrize(
    "order", [("reply", "usage", "result"), ("reply", "result", "usage"), ("usage", "reply", "result")]
)
def test_codexs_usage_finds_its_turn_in_any_version(tmp_path, order):
    (recording,) = read(write(tmp_path / "a.jsonl", codex(STEPS, order=order)))
    assert outline(recording) == [[], STEPS[:1], STEPS[1:]]
    sizes = [turn.usage.input for turn in recording.turns]
    assert [turn.usage.cache_read for turn in recording.turns] == [0, FIXED, sizes[1]]


@pytest.mark.parametrize("client", [claude_code, codex])
def test_repeated_records_count_once(tmp_path, client):
    once = read(write(tmp_path / "a.jsonl", client(STEPS)))
    twice = read(write(tmp_path / "b.jsonl", *([record, record] for record in client(STEPS))))
    assert outline(*twice) == outline(*once)
    assert [turn.usage for turn in twice[0].turns] == [turn.usage for turn in once[0].turns]


@pytest.mark.parametrize("client", [claude_code, codex])
def test_a_resumed_session_keeps_the_history_but_not_its_bill(tmp_path, client):
    longer = client([*STEPS, ("pwd", "/app")])
    cut = next(at for at, record in enumerate(longer) if "print(1)" in json.dumps(record))
    first, resumed = read(write(tmp_path / "a.jsonl", longer[:cut]), write(tmp_path / "b.jsonl", longer))
    assert [turn.copied for turn in resumed.turns] == [True, True, False, False]
    assert billed([first, resumed]) == 4


def test_codex_sessions_with_equal_usage_are_not_copies(tmp_path):
    files = [write(tmp_path / f"{name}.jsonl", codex(STEPS, name)) for name in "ab"]
    assert billed(read(*files)) == 6


def test_a_compaction_starts_a_new_context(tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary", "uuid": "x", "parentUuid": None}
    claude = write(tmp_path / "a.jsonl", claude_code(STEPS), [boundary], claude_code(STEPS[:1], "t"))
    rollout = codex(STEPS)
    rollout.insert(8, {"type": "compacted", "payload": {"message": "So far"}})
    assert [len(r.turns) for r in read(claude)] == [3, 2]
    assert [outline(r) for r in read(write(tmp_path / "b.jsonl", rollout))] == [[[]], [[], STEPS[1:]]]


def test_so_does_history_that_was_dropped_without_a_record(tmp_path):
    file = write(tmp_path / "a.jsonl", claude_code([("cat big", "word " * 9_000)]), claude_code(STEPS, "t"))
    assert [len(recording.turns) for recording in read(file)] == [2, 3]


@pytest.mark.parametrize("fields", [{"agentId": "helper"}, {}])
def test_a_sub_agent_among_the_records_has_its_own_context(tmp_path, fields):
    main, helper = claude_code(STEPS), claude_code([("pwd", "/app")], "h", isSidechain=True, **fields)
    recordings = read(write(tmp_path / "a.jsonl", main[:3], helper[:3], main[3:], helper[3:]))
    assert list(map(outline, recordings)) == [[[], STEPS[:1], STEPS[1:]], [[], [("pwd", "/app")]]]


def test_a_sessions_file_brings_its_sub_agents_files(tmp_path):
    main = write(tmp_path / "s.jsonl", claude_code(STEPS))
    helper = write(tmp_path / "s/subagents/agent-1.jsonl", claude_code(STEPS, "h", isSidechain=True))
    assert find_transcripts([main]) == find_transcripts([main, tmp_path]) == [main, helper]


def test_torn_and_odd_lines_are_counted_and_the_rest_is_read(tmp_path):
    file = write(tmp_path / "a.jsonl", claude_code(STEPS), [[1], {"type": "assistant", "message": 3}])
    file.write_bytes(file.read_bytes() + b'\n{"type": "user", "message": {"content": "caf\xc3')
    transcripts = Transcripts([RunFile(file)])
    assert outline(*transcripts) == [[], STEPS[:1], STEPS[1:]]
    assert transcripts.damaged_lines == {str(file): 3}


def test_a_packed_file_with_a_mark_and_windows_line_ends_reads_the_same(tmp_path):
    plain, packed = write(tmp_path / "a.jsonl", codex(STEPS)), tmp_path / "a.jsonl.gz"
    packed.write_bytes(gzip.compress(plain.read_text().replace("\n", "\r\n").encode("utf-8-sig")))
    assert outline(*read(packed)) == outline(*read(plain))


def test_transcripts_are_found_in_the_clients_folders(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "moved"))
    with pytest.raises(TuckawayError, match=r"Found no run.*moved"):
        find_transcripts()
    files = [tmp_path / ".claude/projects/-app/s.jsonl", tmp_path / "moved/sessions/2026/05/04/rollout.jsonl"]
    assert [write(file, []) for file in files] == find_transcripts()
