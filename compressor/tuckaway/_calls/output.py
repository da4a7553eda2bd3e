"""What a call prints, as far as the call alone tells."""

import re
from enum import IntEnum
from itertools import chain

from . import touched
from .call import Call
from .shell import Command, Pipeline

_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack", "git grep", "findstr", "select-string"}
_DIFFERS = {"diff", "git diff", "git show", "git format-patch", "git range-diff", "svn diff", "hg diff"}
_NO_DIFF = {"--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--no-patch", "-s", "-q"}
_PRINT_SETTINGS = {"env", "printenv", "set", "export", "alias", "locale", "mount", "lscpu", "make"}
"""Commands of one word whose output could pass for a file."""
_SEARCH_TOOL = re.compile(r"grep|search_?file|code(?:base)?_?search|search_?code|^rg$", re.IGNORECASE)
_MAY_PRINT_A_FILE = re.compile(
    r"\bopen\(|read_text\(|readFile|getsource|File\.read"  # from a script
    r"|\b(?:[bgx]?z|zstd)cat |\bunzip -p|\btar \S*O|\bbase64 -+[dD]|\bdd if="  # from a wrapping
    r"|\$\((?:cat |< ?)[\w./]|(?:^|done )< ?[\w./]"  # by the shell itself
    r"|^(?:\w+_editor|open|goto|scroll_\w+|edit)\b"  # by the commands that SWE-agent adds to its shell
)
_READER_MARKS = ("→", "\t", "| ", ": ")
_SEARCH_MARKS = (":", "-")
_ROWS_FILE = re.compile(r"\.(?:[ctp]sv|tab|dat|log|out|txt)(?:\.\d+)?$", re.IGNORECASE)
"""A file whose own lines often start with a number."""
_NUMBER_OPTION = re.compile(r"-[a-zA-Z]*n[a-zA-Z\d]*|--(?:line-)?number")
_COUNT_OPTION = re.compile(r"-[a-zA-Z]*c[a-zA-Z]*|--count(?:-matches)?")


class Output(IntEnum):
    """In rising order of the care that it needs. Several commands together need the most of any."""

    PROGRAM = 0
    UNKNOWN = 1
    SEARCH = 2
    DIFF = 3
    FILE = 4


def output_of(call: Call) -> Output:
    if call.reads:
        return Output.FILE
    if not call.command:
        if call.writes:  # an editor shows the lines that it changed, or failed to find
            return Output.FILE
        if not _SEARCH_TOOL.search(call.tool):
            return Output.UNKNOWN
        return Output.PROGRAM if counts_matches(call) else Output.SEARCH
    if _may_be_a_tool(call) or _MAY_PRINT_A_FILE.search(call.command):
        return max([Output.UNKNOWN, *map(printed_by, call.steps)])
    return max(map(printed_by, call.steps), default=Output.UNKNOWN)


def printed_by(pipeline: Pipeline) -> Output:
    if touched.read_by(pipeline):
        return Output.FILE
    first = pipeline[0]
    if any(command.writes for command in pipeline) or not touched.keeps_lines(pipeline[1:]):
        return Output.PROGRAM
    if first.action in _DIFFERS and _NO_DIFF.isdisjoint(first.arguments):
        return Output.DIFF
    launched = (
        word for command in pipeline if command.program in ("find", "xargs") for word in command.words
    )
    if first.action in _SEARCHERS or not _SEARCHERS.isdisjoint(launched):
        return Output.PROGRAM if any(map(_counts, pipeline)) else Output.SEARCH
    return Output.PROGRAM


def searched_file(pipeline: Pipeline) -> str:
    """The file that a search names last. If it is the only one, its lines come with no name before them."""
    operands = [word for word in pipeline[0].arguments if not word.startswith("-")]
    named = len(operands) > 1 and touched.is_file_name(operands[-1])
    return operands[-1] if named and printed_by(pipeline) is Output.SEARCH else ""


def number_marks(call: Call) -> tuple[str, ...]:
    """What may stand between a line's number and its text. Empty unless the call says that it numbers lines.

    Of several commands each must say so, since nothing tells whose a line is.
    """
    runs_commands = call.command and (call.tool or not call.reads or any(map(touched.read_by, call.steps)))
    if runs_commands:
        each = list(map(_marks_of, call.steps))
        return tuple(dict.fromkeys(mark for marks in each for mark in marks)) if all(each) else ()
    if files := call.reads or call.writes:
        return _READER_MARKS[:1] if any(map(_ROWS_FILE.search, files)) else _READER_MARKS
    return _SEARCH_MARKS if call.arguments.get("-n") is True else ()


def _marks_of(pipeline: Pipeline) -> tuple[str, ...]:
    for command in pipeline:
        has_option = any(map(_NUMBER_OPTION.fullmatch, command.arguments))
        if command.program == "nl" or (command.program == "cat" and has_option):
            return ("\t",)
        if command.action in _SEARCHERS and has_option:
            return _SEARCH_MARKS
    return ()


def counts_matches(call: Call) -> bool:
    """Whether a search prints a count for each file, so that `a.py:12` is no hit on line 12."""
    return call.arguments.get("output_mode") == "count" or any(map(_counts, chain(*call.steps)))


def _counts(command: Command) -> bool:
    """The search may be one that `find` or `xargs` starts."""
    words = (
        (command.action, *command.arguments) if command.program in ("find", "xargs") else (command.action,)
    )
    return not _SEARCHERS.isdisjoint(words) and any(map(_COUNT_OPTION.fullmatch, command.arguments))


def _may_be_a_tool(call: Call) -> bool:
    """Whether a call given as bare text may be a tool's name, and not a command."""
    if call.tool or not call.steps or call.text.startswith(("./", "../", "/")):
        return False
    is_one_word = len(call.text.split()) == 1 and call.program not in _PRINT_SETTINGS
    return is_one_word or ("_" in call.program and "." not in call.steps[0][0].words[0])
