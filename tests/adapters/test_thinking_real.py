"""An opt-in test of ageing with the real Claude Code, against a mock that checks its thinking.

    npm install --prefix DIR @anthropic-ai/claude-code
    TUCKAWAY_TEST_NPM=DIR pytest tests/adapters/test_thinking_real.py

The client gets a scratch HOME, an otherwise empty environment and a made-up key. Its HTTPS proxy is the mock.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.model_api import Vendors
from support.thinking_agent import FILES, read_file, reading, stubs_in
from support.thinking_api import ThinkingClaude, blocks_in, thoughts_in
from support.tool_results import TUCKAWAY

NPM = os.environ.get("TUCKAWAY_TEST_NPM")
pytestmark = pytest.mark.skipif(not NPM, reason="set TUCKAWAY_TEST_NPM to a folder with the npm packages")

SMALL_FILES = " ".join(f"small{number}.md" for number in range(30))
"""Enough turns for a rewrite to pay."""


class Session:
    def __init__(self, folder, store, api):
        self.home, self.project = folder / "home", folder / "project"
        for place in (self.home, self.project):
            place.mkdir()
        for name in FILES.split():
            (self.project / name).write_text("\n".join(read_file(f"{part} {name}") for part in "xyz"))
        for name in SMALL_FILES.split():
            (self.project / name).write_text(name)
        api.reply = self.claude = ThinkingClaude(self.call)
        path = [Path(NPM, "node_modules", ".bin").absolute(), Path(shutil.which("node")).parent, os.defpath]
        self.env = api.environment | {
            "HOME": str(self.home),
            "PATH": ":".join(map(str, path)),
            "TUCKAWAY_STORE": str(store),
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def call(self, name):
        if name == "helper":
            return "Agent", {
                "description": "Read",
                "prompt": reading("a.md b.md"),
                "run_in_background": False,
            }
        return "Read", {"file_path": str(self.project / name)}

    def ask(self, prompt, *options, ageing=True):
        """One run of a new proxy and a new client. Returns the messages of the last request."""
        client = ["claude", "-p", prompt, "--permission-mode", "default", *options]
        command = [*TUCKAWAY, "wrap", *["--ageing"] * ageing, *client]
        quietly = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 300}
        done = subprocess.run(command, cwd=self.project, env=self.env, **quietly)
        assert done.returncode == 0, done.stdout + done.stderr
        assert self.claude.refusals == []
        self.printed = done.stderr
        return self.claude.read[-1]

    def last_record(self):
        """The ids of the session and of its latest reply."""
        (file,) = self.home.glob(".claude/projects/*/*.jsonl")
        records = map(json.loads, file.read_text().splitlines())
        return file.stem, [record["uuid"] for record in records if record["type"] == "assistant"][-1]


def test_claude_code_is_never_refused_across_restarts_a_sub_agent_and_a_rewind(tmp_path, private_store):
    with Vendors(tmp_path) as api:
        session = Session(tmp_path, private_store, api)
        sent = session.ask(reading(f"{FILES} {SMALL_FILES}"))
        assert not any(stubs_in(sent))
        session_id, first_answer = session.last_record()

        sent = session.ask(reading("helper small0.md"), "--continue")
        assert stubs_in(sent)[:6] == [True] * 6
        assert thoughts_in(sent) == [0, 37, 41]  # the helper had the three between
        assert "could not measure" in session.printed

        sent = session.ask("Thanks.", "--continue", ageing=False)
        assert stubs_in(sent)[:6] == [True] * 6
        assert thoughts_in(sent) == [0, 37, 41, 42]

        rewind = ["--resume", session_id, "--resume-session-at", first_answer]
        sent = session.ask("Start again from here.", *rewind, ageing=False)
        assert len(blocks_in(sent, "tool_use")) == 36
        assert not any(stubs_in(sent))
        assert thoughts_in(sent) == list(range(37))
