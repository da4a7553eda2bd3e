"""The call that produced a result. Rules, statistics, recognition and folds all ask it what it did."""

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._runtime.cached import cached_property
from . import shell, touched

_TOOL_AND_ARGUMENTS = re.compile(r"\s*([\w.:/-]+)\s*\(?(\{.*\})\)?\s*", re.DOTALL)
_TOOL_AND_KEYWORDS = re.compile(r"\s*([\w.:/-]+)\((.*)\)\s*", re.DOTALL)
_KEYWORD = re.compile(r"""(?:(\w+)["']?\s*[:=]\s*)?(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([\w./-]+))""")
_COMMAND_IN_CODE = re.compile(r"""\b(?:command|cmd)["']?\s*[:=]\s*(["'`])((?:[^\\]|\\.)*?)\1""", re.DOTALL)
_COMMAND_KEYS = ("command", "cmd", "commands", "commandline", "keystrokes")
_SHELL_TOOL = re.compile(r"(?:^|[_.:-])(?:bash|shell|terminal)$", re.IGNORECASE)
_SHELL_TOOL_KEYS = ("script", "input", "code")
"""These hold a command line only if the tool is a shell."""
_RETRIEVE = re.compile(r"(?:^|[_.:/-])retrieve$")
_RETRIEVE_ALONE = re.compile(r"(?:^|__|[.:/]|tuckaway[_-])retrieve$")
_REF = re.compile(r"\b[0-9a-f]{16}\b")
_SET_UP = {"cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "pwd", "sleep"}
_SET_UP |= {"true", "for", "done", "fi", "[", "[[", "test"}
"""Commands that prepare or label the one that matters."""
_CANONICAL = json.JSONEncoder(sort_keys=True, default=str, skipkeys=True)
_LONGEST_NAME = 80
_FINGERPRINT_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Call:
    """A tool and its arguments, or a bare command line. `Call()` is a call of which nothing is known."""

    tool: str = ""
    given: Any = None
    """The arguments as they came: a mapping, JSON text or free text. With no tool, a command line."""

    @classmethod
    def parse(cls, text: str) -> "Call":
        """A call that a person wrote as text: `cat a.py`, `read {"path": "a.py"}` or `read(path="a.py")`."""
        named = _TOOL_AND_ARGUMENTS.fullmatch(text) or _TOOL_AND_KEYWORDS.fullmatch(text)
        call = cls(named[1], named[2]) if named else cls("", text)
        if named and not call.arguments:
            pairs = ((key or str(at), "".join(v)) for at, (key, *v) in enumerate(_KEYWORD.findall(named[2])))
            call = cls(named[1], dict(pairs))
        call.__dict__["text"] = _encodable(text)
        return call

    def __bool__(self) -> bool:
        return bool(self.tool or self.given)

    @cached_property
    def text(self) -> str:
        """The call on one page, as events and the store record it."""
        given = self.given or ""
        if not isinstance(given, str):
            given = json.dumps(given, ensure_ascii=False, default=str, skipkeys=True)
        return _encodable(f"{self.tool} {given}" if self.tool and given else self.tool or given)

    @cached_property
    def arguments(self) -> Mapping[str, Any]:
        """The arguments by name. Empty for free text."""
        given = self.given
        if self.tool and isinstance(given, str) and given.lstrip().startswith("{"):
            try:
                given = json.loads(given)
            except (ValueError, RecursionError):
                return {}
        return {str(key): value for key, value in given.items()} if isinstance(given, Mapping) else {}

    @cached_property
    def fingerprint(self) -> str:
        """A short hash that ignores the spelling of the arguments: clients serialise them anew each turn."""
        try:
            spelled = _CANONICAL.encode(self.arguments) if self.arguments else self.given or ""
        except TypeError:  # keys of several types, which cannot be sorted
            spelled = self.text
        digest = hashlib.sha256(f"{self.tool}\0{spelled}".encode(errors="replace"))
        return digest.hexdigest()[:_FINGERPRINT_DIGITS] if self.given else ""

    @cached_property
    def strings(self) -> tuple[str, ...]:
        """Every text in the arguments, such as the content of a file that the call wrote."""
        return tuple(touched.strings_in(self.arguments or self.given))

    @cached_property
    def command(self) -> str:
        """The shell command line, if the call ran one."""
        if not self.tool:
            return self.text
        is_shell = bool(_SHELL_TOOL.search(self.tool))
        if self.arguments:
            return _command_among(self.arguments, is_shell)
        text = self.given if isinstance(self.given, str) else ""
        # A script may call a shell tool, as in Codex's code mode.
        in_script = "\n".join(_unescaped(command) for _, command in _COMMAND_IN_CODE.findall(text))
        return in_script or (text if is_shell and not text.startswith("{") else "")

    @cached_property
    def pipelines(self) -> tuple[shell.Pipeline, ...]:
        return shell.parse(self.command)

    @cached_property
    def steps(self) -> tuple[shell.Pipeline, ...]:
        """The pipelines that do the call's work: not `cd`, or an `echo` between two others."""
        steps = tuple(pipeline for pipeline in self.pipelines if not is_set_up(pipeline))
        return steps or self.pipelines

    @cached_property
    def program(self) -> str:
        """The program behind `cd x &&`, `uv run` or `VAR=1`. The tool's name, if no command was run."""
        name = self.steps[0][0].program if self.steps else self.tool
        return _encodable(" ".join(name[:_LONGEST_NAME].split()))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What a rule's glob is matched against: the tool, the whole call, and each program that it runs."""
        heads = [step[0] for step in self.steps]
        commands = (" ".join((head.program, *head.arguments)) for head in heads)
        written = self.command.split(None, 1)[:1]
        return (self.tool, self.text, self.command, *written, *(head.program for head in heads), *commands)

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The files whose lines the call prints, in order."""
        reads = [read for pipeline in self.pipelines for read in touched.read_by(pipeline)]
        # A tool's name and a path may be written as a command: `read_file a.py`.
        if not self.tool and self.steps and self.program != "cat":
            words = self.steps[0][0].arguments
            paths = [word.rpartition("=")[2] for word in words if "." in word or len(words) == 1]
            return tuple(reads or touched.read_by_tool(self.program, {"path": paths}))
        return tuple(
            reads if self.command else touched.read_by_tool(self.tool, self.arguments or {"": self.given})
        )

    @cached_property
    def writes(self) -> tuple[str, ...]:
        """The files that the call says it changes."""
        paths = [path for text in self.strings for path in touched.patched_in(text)]
        paths += [path for step in self.pipelines for command in step for path in touched.written_by(command)]
        return tuple(paths or touched.written_by_tool(self.tool, self.arguments))

    @cached_property
    def is_retrieve(self) -> bool:
        """Whether the call is to our `retrieve`, under any client's prefix. Another's takes no ref."""
        if "retrieve" not in self.text:
            return False
        name = self.tool or self.program
        if self.text.strip() == name:
            return bool(_RETRIEVE_ALONE.search(name))
        if _RETRIEVE.search(name):
            return "ref" in self.arguments or bool(_REF.search(self.text))
        commands = (command for pipeline in self.pipelines for command in pipeline)
        in_shell = any(
            command.program == "tuckaway" and "retrieve" in command.words[1:2] for command in commands
        )
        return in_shell or "tuckaway__retrieve(" in self.text


def _command_among(arguments: Mapping[str, Any], is_shell: bool) -> str:
    action = arguments.get("action")
    named = touched.by_plain_name(action if isinstance(action, Mapping) else arguments)
    keys = _COMMAND_KEYS + _SHELL_TOOL_KEYS if is_shell else _COMMAND_KEYS
    key = next((key for key in keys if key in named), "")
    value, rest = named.get(key), named.get("args")
    if isinstance(value, list):
        return "\n".join(map(str, value)) if key == "commands" else shlex.join(map(str, value))
    if not isinstance(value, str) or (not is_shell and touched.is_editor_action(value, named)):
        return ""
    return f"{value} {shlex.join(map(str, rest))}" if isinstance(rest, list) and rest else value


def is_set_up(pipeline: shell.Pipeline) -> bool:
    return pipeline[0].program in _SET_UP and (
        len(pipeline) == 1 or pipeline[0].program not in ("echo", "printf")
    )


def _unescaped(literal: str) -> str:
    """The value of a string in a script."""
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
