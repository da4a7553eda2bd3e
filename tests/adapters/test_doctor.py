import json
import os
import subprocess
import sys

import pytest

from support.tool_results import TUCKAWAY


@pytest.fixture
def tuckaway(tmp_path, private_store):
    def tuckaway(*arguments, **more):
        env = {"HOME": str(tmp_path), "PATH": os.defpath, "TUCKAWAY_STORE": str(private_store)} | more
        return subprocess.run([*TUCKAWAY, *arguments], env=env, cwd=tmp_path, capture_output=True, text=True)

    return tuckaway


def with_status(status, done):
    return {line["subject"]: line["detail"] for line in json.loads(done.stdout) if line["status"] == status}


def test_with_nothing_installed_it_says_how_to_install_and_leaves_no_trace(tuckaway, compressor):
    done = tuckaway("doctor")
    assert (done.returncode, done.stderr) == (0, "")
    assert "answered SQL" in done.stdout
    assert "tuckaway install codex" in done.stdout
    assert compressor.stats()["results"] == 0
    assert json.loads(tuckaway("cache", "list", "--json").stdout) == []


def test_an_install_is_tried_and_a_moved_python_is_found_out(tuckaway, tmp_path):
    tuckaway("install", "claude-code")
    tuckaway("install", "codex")
    parts = {"claude-code hook", "claude-code MCP server", "codex MCP server"}
    done = tuckaway("doctor", "--json", TUCKAWAY_OFF="1")
    assert done.returncode == 0
    assert parts <= set(with_status("ok", done))
    assert "TUCKAWAY_OFF" in with_status("note", done)["switch"]

    for name in (".claude.json", ".claude/settings.json", ".codex/config.toml"):
        file = tmp_path / name
        file.write_text(
            file.read_text().replace(sys.executable, "/moved/python").replace('"allow"', '"deny"')
        )
    done = tuckaway("doctor", "--json")
    problems = with_status("problem", done)
    assert done.returncode == 1
    assert "mcp__tuckaway__retrieve" in problems["claude-code"]
    assert all("/moved/python" in problems[part] and "tuckaway install" in problems[part] for part in parts)


def test_a_server_that_crashes_is_reported_in_its_own_words(tuckaway, tmp_path):
    entry = {"command": sys.executable, "args": ["-c", "import absent"]}
    (tmp_path / ".cursor").mkdir()
    (tmp_path / ".cursor/mcp.json").write_text(json.dumps({"mcpServers": {"tuckaway": entry}}))
    done = tuckaway("doctor", "--json")
    assert "No module named 'absent'" in with_status("problem", done)["cursor MCP server"]
    assert done.stderr == ""


def test_a_format_that_does_not_load_is_named(tuckaway, tmp_path):
    (info := tmp_path / "formats-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: formats\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[tuckaway.formats]\nsound = ast:literal_eval\nlost = nowhere:parse"
    )
    done = tuckaway("doctor", "--json", PYTHONPATH=str(tmp_path))
    assert "format sound" in with_status("ok", done)
    assert list(with_status("problem", done)) == ["format lost"]


def test_every_problem_is_named_in_one_run(tuckaway, tmp_path):
    (tmp_path / "tuckaway.toml").write_text("bugdet = 500")
    (tmp_path / ".claude.json").write_text("{,}")
    (tmp_path / ".cursor").mkdir()
    (tmp_path / ".cursor" / "mcp.json").write_text("[]")
    done = tuckaway("doctor", "--json", "--store", str(tmp_path / "tuckaway.toml" / "store"))
    problems = with_status("problem", done)
    assert (done.returncode, set(problems)) == (1, {"settings", "store", "claude-code", "cursor"})
    assert "bugdet" in problems["settings"]
    assert ".claude.json" in problems["claude-code"]
