"""What the text of a call says about its result.

A call is a command line (`cat a.py`), or a tool's name and its arguments (`read {"path": "a.py"}`).
"""

import json
import re

_COMMAND = re.compile(r"""["']?\b(?:command|cmd)["']?\s*[:=]\s*\[?\s*["']((?:[^\\]|\\.)*)""")
_NAME = re.compile(r"[^\s({]+")
_RETRIEVE = re.compile(r"(?:^|__|[.:/]|tuckaway[_-])retrieve$")
_RETRIEVE_COMMAND = re.compile(r"\btuckaway\s+retrieve\b|tuckaway__retrieve\(")
_REF_ARGUMENT = re.compile(r"\bref\b|\b[0-9a-f]{16}\b")
_READER = re.compile(
    r"(?:^|[;&(\n\"']\s*|\bsudo\s+|\s--\s+)(?:\S*/)?"
    r"(?:cat|bat|head|tail|sed|nl|less|more|type|get-content|git\s+show)\s(?P<arguments>[^|;&\n]*)",
    re.IGNORECASE,
)
_READING_TOOL = re.compile(
    r"(?:^|[_.:-])(?:read|view|open|cat)|file_?contents?|get_?file|edit", re.IGNORECASE
)
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]*\.[A-Za-z]\w{0,11}(?![\w./\\-])|\b(?:Make|Docker|Jenkins)file\b")
_OUTPUT_FILE = re.compile(
    r"\.(?:log|out|err|csv|tsv|jsonl|ndjson|har|sarif|tap)(?:\.|$)"
    r"|(?:report|result|output|response|dump|junit)s?[\w-]*\.(?:json|xml|html|txt)$",
    re.IGNORECASE,
)
_ASKS_FOR_YAML = re.compile(r"(?:\s-o|--output|--format)[\s=]*ya?ml\b")
_LONGEST_CALL = 2_000


def describe_call(name: str, arguments: object = None) -> str:
    """The text of a call to the tool `name`."""
    if not arguments:
        return name
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, default=str, skipkeys=True)
    return f"{name} {arguments}"


def tool_name(call: str) -> str:
    """The tool or program that was called."""
    name = _NAME.search(call[:_LONGEST_CALL])
    return name[0].rpartition("/")[2][:80] or name[0][:80] if name else ""


def is_retrieve(call: str) -> bool:
    """Whether the call is to our `retrieve`. Another tool of that name takes no ref."""
    call = call[:_LONGEST_CALL].strip()
    name = tool_name(call)
    if _RETRIEVE.search(name):
        return call == name or bool(_REF_ARGUMENT.search(call))
    return bool(_RETRIEVE_COMMAND.search(call))


def files_read(call: str) -> list[str]:
    """The names of the files that the call prints, leaving out those named like a program's output."""
    call = call[:_LONGEST_CALL]
    command = _COMMAND.search(call)
    arguments = [read["arguments"] for read in _READER.finditer(command[1] if command else call)]
    if not arguments and _READING_TOOL.search(name := tool_name(call)) and "://" not in call:
        arguments = [call.partition(name)[2]]
    return [name for name in _FILE_NAME.findall(" ".join(arguments)) if not _OUTPUT_FILE.search(name)]


def asks_for_yaml(call: str) -> bool:
    """Whether the call asks a program to report in YAML, as opposed to printing a YAML file."""
    return bool(_ASKS_FOR_YAML.search(call[:_LONGEST_CALL]))
