"""A shell command line, read far enough to tell which programs it runs. Nothing is expanded or run."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|\\\n|\#[^\n]*)
      | <<-?[ \t]*\\?['"]?(?P<heredoc>[\w.-]+)['"]?
      | (?P<redirect>\d?>&[\d-]|[&\d]?>>?|<+)
      | (?P<operator>&&|\|\||\|&?|[;&\n()])
      | (?P<word>(?:[^\s'"\\|&;<>()$`]++ | \\. | '[^']*+' | "(?:[^"\\]|\\.)*+"
                   | \$\((?:[^()]|\([^()]*+\))*+\) | `[^`]*+` | [$'"`\\])++)""",
    re.VERBOSE | re.DOTALL,
)
# A backslash before a letter is left alone: it separates the folders of a Windows path.
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(\W)""", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+=")
_SCRIPT_FLAG = re.compile(r"-\w*c|-command|/c", re.IGNORECASE)

_SHELLS = {"sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"}
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "}"}
_LAUNCHERS = {
    *("sudo", "env", "time", "timeout", "nice", "nohup", "command", "exec", "stdbuf", "busybox"),
    *("npx", "uvx", "bunx"),
    *("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run", "conda run", "tuckaway run"),
    *("pnpm exec", "pnpm dlx", "yarn dlx", "npm exec", "bundle exec", "python -m"),
}
"""Programs that only start the program named after their options."""
_OPTIONS_WITH_A_VALUE = {
    *("-u", "-g", "-n", "-p", "-s", "-k", "-C", "--with", "--from", "--python", "--project", "--package"),
    *("--extra", "--group", "--directory", "--query", "--budget", "--store"),
}
_DEEPEST_SCRIPT = 4
_MOST_REMEMBERED = 2_048
_LONGEST_REMEMBERED = 4_000


class Command(NamedTuple):
    """One program and its arguments, without the launchers and variables in front of it."""

    words: tuple[str, ...]
    launchers: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    """The files that standard output is sent to."""

    @property
    def program(self) -> str:
        return _program(self.words[0])

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]

    @property
    def action(self) -> str:
        """The program, with its subcommand if it is one for version control: `git diff`."""
        if self.program not in ("git", "svn", "hg"):
            return self.program.lower()
        at = 1
        while at < len(self.words) and self.words[at].startswith("-"):
            at += 2 if self.words[at] in ("-C", "-c", "-R") else 1
        return " ".join((self.program, *self.words[at : at + 1]))


Pipeline = tuple[Command, ...]


def parse(line: str) -> tuple[Pipeline, ...]:
    """The pipelines of `a | b && c; d`, in order. A script given to `sh -c` stands for its own."""
    return _remembered(line) if len(line) <= _LONGEST_REMEMBERED else _parse(line, 0)


@lru_cache(_MOST_REMEMBERED)
def _remembered(line: str) -> tuple[Pipeline, ...]:
    """Every request of a conversation brings the same commands again."""
    return _parse(line, 0)


def _parse(line: str, depth: int) -> tuple[Pipeline, ...]:
    pipelines: list[Pipeline] = []
    piped: list[Command] = []
    for words, writes, operator in _simple_commands(line):
        command = _launched(words, writes)
        if command and depth < _DEEPEST_SCRIPT and (inner := _parse(_script_of(command), depth + 1)):
            pipelines += inner[:-1]
            piped += inner[-1]
        elif command:
            piped.append(command)
        if piped and operator not in ("|", "|&"):
            pipelines.append(tuple(piped))
            piped = []
    return tuple(pipelines)


def _simple_commands(line: str) -> Iterator[tuple[list[str], list[str], str]]:
    """The words of each command, the files that it writes, and the operator that ends it."""
    words: list[str] = []
    writes: list[str] = []
    heredocs: list[str] = []
    redirect, at = "", 0
    while token := _TOKEN.match(line, at):
        at = token.end()
        if token["heredoc"]:
            heredocs.append(token["heredoc"])
        elif token["redirect"]:
            redirect = "" if ">&" in token[0] else token[0]
        elif token["word"]:
            word = _QUOTING.sub(lambda quoted: quoted[1] or quoted[2] or quoted[3] or "", token[0])
            if redirect in ("", "<"):
                words.append(word)
            elif redirect.lstrip("&1") in (">", ">>"):
                writes.append(word)
            redirect = ""
        elif token["operator"]:
            yield words, writes, token[0]
            words, writes = [], []
            while token[0] == "\n" and heredocs:
                end = re.compile(rf"^\t*{re.escape(heredocs.pop(0))}\r?$", re.MULTILINE).search(line, at)
                at = end.end() if end else len(line)
    yield words, writes, ""


def _launched(words: list[str], writes: list[str]) -> Command | None:
    launchers, at = list[str](), 0
    while at < len(words):
        first = _program(words[at])
        pair = f"{first.rstrip('0123456789.')} {''.join(words[at + 1 : at + 2])}"
        if first in _KEYWORDS or _ASSIGNMENT.match(words[at]):
            at += 1
            continue
        launcher = pair if pair in _LAUNCHERS else first
        after = _after_options(words, at + len(launcher.split()))
        if launcher not in _LAUNCHERS or after >= len(words):
            return Command(tuple(words[at:]), tuple(launchers), tuple(writes))
        launchers.append(launcher)
        at = after
    return None


def _after_options(words: list[str], at: int) -> int:
    """Where the launched program stands: past options, their values and a duration such as `30s`."""
    while at < len(words) and (words[at].startswith("-") or words[at].rstrip("smh.").isdigit()):
        at += 2 if words[at] in _OPTIONS_WITH_A_VALUE else 1
    return at


def _script_of(command: Command) -> str:
    if command.program.lower() in _SHELLS:
        for at, word in enumerate(command.words):
            if _SCRIPT_FLAG.fullmatch(word):
                return " ".join(command.words[at + 1 :])
    return ""


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe") or word
