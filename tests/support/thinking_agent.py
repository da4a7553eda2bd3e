"""An agent that talks to `ThinkingClaude` through Tuckaway, and the files and prompts of its work."""

import time

import pytest

from support.agent import WORDS
from support.api_bodies import history_sent, post
from support.thinking_api import ThinkingClaude, results_in
from support.thinking_formats import FORMATS
from tuckaway import Compressor, Settings

FILES = "a.md b.md c.md d.md e.md f.md"


def read_file(path: str) -> str:
    """Read a file."""
    return "\n".join(f"Note {n} of {path} is about the {WORDS[n % len(WORDS)]}." for n in range(150))


def reading(files=FILES):
    return f"Please read: {files}"


def stubs_in(messages):
    """For each result, whether it was put away."""
    return [text.startswith("[tuckaway: put away") for text in results_in(messages)]


@pytest.fixture
def wait(monkeypatch):
    """Lets time pass: by default, longer than any prompt cache lasts."""

    def skip(seconds=2 * 24 * 3600):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return skip


class Agent:
    """It keeps the whole history, as clients do. Each request has a new compressor, as after a restart."""

    def __init__(self, form="messages", claude=None, history=()):
        self.form, self.claude, self.history = form, claude or ThinkingClaude(), list(history)
        self.ageing, self.fields = True, {}

    def fork(self, length=None):
        return Agent(self.form, self.claude, self.history[:length])

    def ask(self, prompt):
        """Run until the model has answered, and return the messages of the first request as it read them."""
        self.history.append({"role": "user", "content": prompt})
        first = len(self.claude.read)
        while self.step():
            pass
        return self.claude.read[first]

    def step(self):
        """One request. True if the model called a tool."""
        reply = self.claude.answer(self.sent())
        self.history.append({"role": "assistant", "content": reply})
        if (call := reply[-1])["type"] == "tool_use":
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": read_file(**call["input"])}
            self.history.append({"role": "user", "content": [result]})
        return call["type"] == "tool_use"

    def sent(self, **fields):
        compressor = Compressor(settings=Settings(ageing=self.ageing))
        if self.form == "library":
            return compressor.compress_messages(self.history)
        form = FORMATS[self.form]
        rewritten = post(compressor, form.api, form.history(self.history), **self.fields, **fields)
        return form.messages(history_sent(form.api, rewritten))
