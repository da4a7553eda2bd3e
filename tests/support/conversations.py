"""Generated conversations: an agent at work, and a client that does to its history what clients do."""

import difflib
import json
import random

from support.agent import WORDS, code, numbered
from support.pointers import Exchange

_PATHS = ("app.py", "api/util.py", "web/util.py")


class World:
    """Files and services. Two worlds with one seed start alike, so their conversations share results."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.files = {path: code(f"{seed}{path}", 4) for path in _PATHS}
        self.files["web/util.py"][10:10] = self.files["api/util.py"][5:25]
        if seed % 4 == 0:
            self.files["app.py"] = [f"{line}\r" for line in self.files["app.py"]]
        self._preamble = "Exit code: 0\nOutput:\n" * (seed % 5 == 2)
        self.committed = {path: list(lines) for path, lines in self.files.items()}
        self.settings = {"_".join(rng.sample(WORDS, 3)): f"{rng.randrange(10)}s" for _ in range(26)}
        self.servers = [self._server(rng) for _ in range(14)]
        self.log = self._log_lines(rng, 0, rng.choice([20, 150]))
        self.edits, self.asked = [], []

    def act(self, rng):
        """A tool, its arguments and its result."""
        if self.asked and rng.random() < 0.3:
            action, seed = rng.choice(self.asked[-3:])
        else:
            action, seed = rng.choice(self._ACTIONS), rng.random()
        self.asked.append((action, seed))
        tool, arguments, text = action(self, random.Random(seed), rng)
        return tool, arguments, self._preamble + text if tool == "Bash" else text

    # Each action draws its arguments from `fixed`, which is the same when it is repeated.

    def _read(self, fixed, _rng):
        path = fixed.choice(_PATHS)
        lines, start = self.files[path], fixed.choice([0, 0, 4, 12])
        end = start + fixed.choice([25, 99])
        return fixed.choice(
            [
                ("Read", {"file_path": path, "offset": start + 1}, numbered(lines[start:end], start + 1)),
                ("Read", {"file_path": path}, numbered(lines)),
                _bash(f"cat {path}", lines),
                _bash(f"cat -n {path}", [numbered(lines, form="{:6}\t{}")]),
                _bash(f"sed -n {start + 1},{end}p {path}", lines[start:end]),
            ]
        )

    def _edit(self, fixed, rng):
        path = fixed.choice(_PATHS)
        lines = self.files[path]
        start = rng.randrange(len(lines) - 20)
        old = lines[start : start + 20]
        new, at = list(old), rng.randrange(1, 19)
        new[at : at + rng.randrange(2)] = rng.choice([[], [f"    verify = {rng.random() < 0.5}"], old[2:9]])
        arguments = {"file_path": path, "old_string": "\n".join(old), "new_string": "\n".join(new)}
        if rng.random() < 0.15:
            return "Edit", arguments, "Error: the text was not found."
        self.edits.append((path, list(lines)))
        self.files[path] = lines[:start] + new + lines[start + 20 :] + code(at, 1) * (len(lines) < 30)
        return "Edit", arguments, "Done."

    def _revert(self, _fixed, _rng):
        if self.edits:
            path, lines = self.edits.pop()
            self.files[path] = lines
        return _bash("./undo", ["Undone."])

    def _write(self, fixed, rng):
        path = fixed.choice(_PATHS)
        self.files[path] = self.files[path][:15] + code(rng.random(), 3)
        text = "\n".join(self.files[path])
        by_shell = _bash(f"cat > {path} <<'EOF'\n{text}\nEOF", ["ok"])
        return rng.choice([by_shell, ("Write", {"file_path": path, "content": text}, "Written.")])

    def _diff(self, fixed, _rng):
        path = fixed.choice(_PATHS)
        lines = difflib.unified_diff(
            self.committed[path], self.files[path], f"a/{path}", f"b/{path}", lineterm="", n=12
        )
        return _bash(f"git diff {path}", [f"diff --git a/{path} b/{path}", *lines])

    def _search(self, fixed, _rng):
        path = fixed.choice(_PATHS)
        hits = [f"{at}:{line}" for at, line in enumerate(self.files[path], 1) if "request" in line]
        return _bash(f"grep -n request {path}", hits)

    def _status(self, fixed, rng):
        """A rerun in which one value may have changed. Some look like timings, and some like addresses."""
        if rng.random() < 0.7:
            self.settings[rng.choice(list(self.settings)[3:6])] = rng.choice(["0s", "9s", "0x1fffeffffff"])
        lines = [f"{name} is set to {value}" for name, value in self.settings.items()]
        return _bash(fixed.choice(["./status", "./status", "./status && ./check"]), lines)

    def _hours(self, _fixed, rng):
        """The same lines behind other numbers, which are data."""
        first = rng.randrange(1, 4)
        lines = [f"{first + at:02}:00:01 rotate {name}" for at, name in enumerate(self.settings)]
        return _bash(f"cat jobs-{first}.log", lines)

    def _poll(self, _fixed, rng):
        servers, change = self.servers, rng.randrange(6)
        if change == 0:
            servers.insert(rng.randrange(len(servers)), self._server(rng))
        elif change == 1:
            servers.pop(rng.randrange(len(servers)))
            servers.append(self._server(rng))
        elif change == 2:
            servers.append(servers.pop(0))
        elif change < 5:
            rng.choice(servers)["state"] = rng.choice(WORDS)
        return "list_servers", {"zone": "a"}, json.dumps({"total": len(servers), "servers": servers})

    def _find(self, fixed, _rng):
        """Some of the records that other calls show, in another order."""
        hits = fixed.sample(self.servers, fixed.choice([3, 6]))
        tool = fixed.choice(["find_servers", "get_fleet"])
        return tool, {"word": fixed.choice(WORDS[:2])}, json.dumps({"hits": hits, "next": None})

    def _article(self, fixed, rng):
        """Paragraphs on one line each, some of which other articles have too."""
        seeds = [rng.randrange(5) for _ in range(3)]
        lines = [
            f"{rng.choice(WORDS)}: {' '.join(random.Random(seed).choices(WORDS, k=110))}" for seed in seeds
        ]
        return "fetch", {"page": fixed.randrange(2)}, "\n".join(lines)

    def _tail(self, fixed, rng):
        self.log += self._log_lines(rng, len(self.log), rng.choice([0, 2, 2, 90]))
        return fixed.choice([_bash("./logs", self.log), _bash("./logs --last 30", self.log[-30:])])

    _ACTIONS = (*[_read] * 5, _edit, _edit, _revert, _write, _diff, _search, _status, _status, _hours)
    _ACTIONS += (_poll, _poll, _find, _find, _article, _tail)

    @staticmethod
    def _server(rng):
        name, note = f"{rng.choice(WORDS)}-{rng.randrange(10**6)}", " ".join(rng.choices(WORDS, k=36))
        return {"name": name, "state": "running", "port": rng.randrange(9999), "note": note}

    @staticmethod
    def _log_lines(rng, first, count):
        return [
            f"2026-03-01 08:{at // 60 % 60:02}:{at % 60:02} INFO served /{rng.choice(WORDS)} in {at % 9}ms"
            for at in range(first, first + count)
        ]


def _bash(command, lines):
    return "Bash", {"command": command}, "\n".join(lines)


class Client:
    """A history as turns of parallel exchanges, and its spelling in one provider's format."""

    def __init__(self, rng):
        self.format = rng.choice(["anthropic", "anthropic", "chat", "gemini"])
        self.ids = "absent" if self.format == "gemini" else rng.choice(["unique", "counted", "one"])
        self.thinks = self.format == "anthropic" and rng.random() < 0.6
        self.turns, self.count, self._salt = [], 0, rng.random()

    def add(self, calls, *, prompted):
        """`prompted` is for a turn after which the user speaks."""
        self.count += 1
        stem = {"unique": f"{self._salt}-{self.count}", "counted": self.count}.get(self.ids, "")
        exchanges = {f"call{stem}-{at}": Exchange(*call, self.count) for at, call in enumerate(calls)}
        self.turns.append((exchanges, prompted))

    @property
    def exchanges(self):
        return [exchange for exchanges, _ in self.turns for exchange in exchanges.values()]

    def messages(self):
        messages = [self._prompt("Mend the importer.")]
        for exchanges, prompted in self.turns:
            messages += getattr(self, f"_{self.format}")(exchanges)
            if prompted:
                messages += [self._prompt("So far, so good.", is_model=True), self._prompt("Go on.")]
        return messages

    def results_in(self, messages):
        if self.format == "chat":
            return [message["content"] for message in messages if message["role"] == "tool"]
        if self.format == "gemini":
            parts = (part for message in messages for part in message["parts"] if "functionResponse" in part)
            return [part["functionResponse"]["response"]["output"] for part in parts]
        blocks = (block for message in messages for block in message["content"])
        return [block["content"] for block in blocks if block["type"] == "tool_result"]

    def _prompt(self, text, is_model=False):
        if self.format == "gemini":
            return {"role": "model" if is_model else "user", "parts": [{"text": text}]}
        return {"role": "assistant" if is_model else "user", "content": [{"type": "text", "text": text}]}

    def _anthropic(self, exchanges):
        turn = next(iter(exchanges.values())).turn
        thinking = [{"type": "thinking", "thinking": "Hm.", "signature": f"{self._salt}-{turn}"}]
        uses = [
            {"type": "tool_use", "id": id, "name": each.tool, "input": each.arguments}
            for id, each in exchanges.items()
        ]
        results = [
            {"type": "tool_result", "tool_use_id": id, "content": each.text} for id, each in exchanges.items()
        ]
        return [
            {"role": "assistant", "content": thinking * self.thinks + uses},
            {"role": "user", "content": results},
        ]

    def _chat(self, exchanges):
        calls = [
            {"id": id, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
            for id, (tool, arguments, *_) in exchanges.items()
        ]
        results = [
            {"role": "tool", "tool_call_id": id, "content": each.text} for id, each in exchanges.items()
        ]
        return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]

    def _gemini(self, exchanges):
        calls = [{"functionCall": {"name": each.tool, "args": each.arguments}} for each in exchanges.values()]
        results = [
            {"functionResponse": {"name": each.tool, "response": {"output": each.text}}}
            for each in exchanges.values()
        ]
        return [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]
