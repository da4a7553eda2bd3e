"""Which files a call reads or writes, by the conventions that shells and agents' tools share."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from .shell import Command, Pipeline

_PRINTERS = {"cat", "bat", "head", "tail", "sed", "nl", "batcat", "less", "more", "type", "get-content", "gc"}
_LINE_FILTERS = _PRINTERS | {
    *("grep", "egrep", "rg", "awk", "cut", "tr", "tee", "sort", "uniq", "expand", "tac", "xargs", "pr"),
    *("fold", "select-object", "select", "select-string", "out-string", "foreach-object", "%"),
}
_REWRITING_PRINTERS = {
    *("awk", "gawk", "perl", "cut", "tac", "pr", "expand", "fold", "tr", "pygmentize", "highlight"),
    *("git blame", "hg cat", "svn cat"),
}
_REMOTE = {"ssh", "docker", "podman", "kubectl", "oc"}
_COUNT_OPTIONS = {"-n", "-c", "-w", "-v", "-totalcount", "-tail", "-first", "-last", "-encoding"}
_READING_TOOL = re.compile(
    r"(?:^|[_.:-])(?i:read|view|open|cat)(?![a-z]|.?(?i:dir|folder|lint))"
    r"|(?i:(?:read|view|open|get|fetch|show|load)_?(?:file|source)|file_?(?:content|read|view)|^compress$)"
)
_FILE_NAME = re.compile(r"[^\s*?]*(?:\.[A-Za-z]\w*|file|[/\\][\w-]+)")
_SOURCE_URL = re.compile(
    r"https?://[^?#]*\.(?:pyi?|[cm]?[jt]sx?|go|rs|[ch](?:pp)?|java|kt|rb|sh|sql|md|rst|toml|ya?ml|tf)"
)
_WRITING_TOOL = re.compile(r"edit|write|patch|replace|create_?file|insert|apply_?diff", re.IGNORECASE)
_PATH_KEY = re.compile(r"path|(?<!pro)file(?!_?(?:text|content))", re.IGNORECASE)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_IN_TAGS = re.compile(r"<path>(.*?)</path>")


def read_by(pipeline: Pipeline) -> list[str]:
    """The files whose lines a pipeline prints."""
    source, *filters = pipeline
    if any(command.writes for command in pipeline) or not keeps_lines(filters):
        return []
    if source.program in _REMOTE:
        words = " ".join(source.arguments).split()
        start = next((at for at, word in enumerate(words) if word in _PRINTERS), None)
        source = source if start is None else Command(tuple(words[start:]))
    if source.action in ("git show", "git cat-file"):
        return [word.partition(":")[2] for word in source.arguments if ":" in word and word[0] != "-"]
    if source.program.lower() in _PRINTERS and not _edits_in_place(source):
        return _operands(source)
    return _printed_indirectly(pipeline)


def keeps_lines(filters: Sequence[Command]) -> bool:
    """Whether what comes out of these commands is still lines of what went in, unlike with `wc` or `jq`."""
    return all(command.program.lower() in _LINE_FILTERS for command in filters)


def is_file_name(word: str) -> bool:
    """Whether a word names a file, to judge by its ending, and not a folder."""
    return bool(re.search(r"[^*/]\.[A-Za-z]\w*$|file$", word))


def written_by(command: Command) -> list[str]:
    changed = _operands(command) if _edits_in_place(command) or command.program == "tee" else []
    return [path for path in (*command.writes, *changed) if path != "/dev/null"]


def read_by_tool(tool: str, arguments: Mapping[str, object]) -> list[str]:
    # One tool may both view and edit, and say which in an argument.
    return _paths(arguments) if _READING_TOOL.search(tool) or arguments.get("command") == "view" else []


def is_editor_action(command: str, arguments: Mapping[str, object]) -> bool:
    """Whether a tool's `command` is a word such as `view` or `create`, to be applied to its file."""
    return command.isidentifier() and any(map(_PATH_KEY.search, arguments))


def by_plain_name(arguments: Mapping[str, object]) -> dict[str, object]:
    """Tools spell one name as `start_line`, `startLine` and `StartLine`."""
    return {str(key).replace("_", "").lower(): value for key, value in arguments.items()}


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from strings_in(item)


def written_by_tool(tool: str, arguments: Mapping[str, object]) -> list[str]:
    return _paths(arguments) if _WRITING_TOOL.search(tool) and arguments.get("command") != "view" else []


def patched_in(text: str) -> list[str]:
    """The files that a patch in the `apply_patch` format names."""
    return [path.strip() for path in _PATCHED_FILE.findall(text)]


def same_file(one: str, other: str) -> bool:
    """Whether two paths may name one file. Either may be relative to a folder that the call does not give."""
    shorter, longer = sorted((path.replace("\\", "/").removeprefix("./") for path in (one, other)), key=len)
    return longer == shorter or longer.endswith(f"/{shorter}")


def _paths(arguments: Mapping[str, object]) -> list[str]:
    """The arguments that are called paths or files, or else the strings that look like one."""
    values = (value for key, value in arguments.items() if _PATH_KEY.search(key))
    lists = (value if isinstance(value, list) else [value] for value in values)
    if named := [item for items in lists for item in items if isinstance(item, str)]:
        return _local(named)
    texts = (path for text in strings_in(arguments) for path in _IN_TAGS.findall(text) or [text])
    return [path for path in _local(texts) if _FILE_NAME.fullmatch(path.replace("*", "x"))]


def _local(texts: Iterable[str]) -> list[str]:
    paths = (text.removeprefix("file://") for text in texts)
    return [path for path in paths if "\n" not in path and "://" not in path]


def _printed_indirectly(pipeline: Pipeline) -> list[str]:
    """The files that a program other than a plain printer shows, with `*` for names that are not given."""
    source = pipeline[0]
    for command in pipeline:
        launches = command.program == "xargs" or (command.program == "find" and "-exec" in command.words)
        if launches and not _PRINTERS.isdisjoint(command.arguments) and "-i" not in command.arguments:
            return [word for word in source.arguments if word.startswith("*.")] or ["*"]
    if source.program in ("curl", "wget"):
        return list(filter(_SOURCE_URL.fullmatch, source.arguments))
    if source.action in _REWRITING_PRINTERS and not _edits_in_place(source):
        is_script = source.program == "perl" and not {"-ne", "-pe", "-n", "-p"} & set(source.arguments)
        return [] if is_script else list(filter(_FILE_NAME.fullmatch, source.arguments[-1:]))
    return []


def _edits_in_place(command: Command) -> bool:
    in_place = any(word.startswith(("-i", "--in-place", "-pi")) for word in command.arguments)
    return in_place and command.program in ("sed", "perl")


def _operands(command: Command) -> list[str]:
    """The arguments that name files: not options, their counts, or the script of `sed`."""
    words: Sequence[str] = command.words
    takes_counts = command.program.lower() in ("head", "tail", "nl", "get-content", "gc")
    operands = [
        word
        for before, word in pairwise(words)
        if word and word[0] not in "-+" and before != "-e"
        if not (takes_counts and before.lower() in _COUNT_OPTIONS)
    ]
    return operands[1:] if command.program in ("sed", "perl") and "-e" not in words else operands
