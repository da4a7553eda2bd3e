"""What compilers and linters say about a place in a file."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from sys import intern
from typing import NamedTuple

from ..._runtime import deadline
from ..._text.signals import any_of, lines_with
from .line_shape import Block

_SEVERITY = r"(?P<severity>(?i:(?:fatal )?error|warning)|[✖⚠])"
_LINT = r"(?P<lint>[A-Z]{1,5}\d{3,4})(?:/[\w/-]+)?"
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(][^:(]*+)[:(](?P<line>\d+)(?P<column>(?:[:,]\d+)*)\)?"
_ON_ONE_LINE = re.compile(
    rf"\s*(?:\[\w+\] |##\[\w+\]|\d+>)?{_PLACE} ?[:-]? +"
    rf"(?:{_SEVERITY}(?: (?P<code>[A-Z]+\d+))? ?: *|{_LINT}:? )(?:\[(?P<tag>[a-z-]+)\] )?(?P<message>.*)"
)
_AFTER_LEVEL = any_of(rf"\[{_SEVERITY}\] (?P<file>\S+):\[(?P<line>\d+),(?P<column>\d+)\] (?P<message>.*)")
_BARE = re.compile(
    r"\s*\[?(?P<file>[^\s:\[]+\.[a-z]\w*):(?: line )?(?P<line>\d+)(?::|, col )(?P<column>\d+)[:,\]]? "
    r"(?!note:)(?P<message>\S.*)"
)
"""A linter's line with no severity. One space after the column tells it from a search hit."""
_WITH_PLACE = re.compile(r"[^:(]*\S[:(]\[?\d|\[[A-Z]+\] ")
DIAGNOSTIC = re.compile(
    rf"\s*\S+[:(]\d+\S*(?: -)? +(?:fatal error|error|warning|note|[A-Z]{{1,4}}\d{{3,4}})\b|{_BARE.pattern}"
)
"""How any of these starts."""
_HEADLINE = re.compile(rf"\s*(?:{_SEVERITY}(?:\[(?P<code>[\w-]+)\])?:|{_LINT}) (?P<message>.*)")
_MARKED = any_of(r"\s*(?P<severity>[x×!⚠]) (?:(?P<code>[\w()/-]+): )?(?P<message>.*)")
_ARROWS = ("--> ", ",-[", "╭─[", "┌─ ")
_ARROW = re.compile(rf"\s*(?:{'|'.join(map(re.escape, _ARROWS))}){_PLACE}")
"""The place, drawn under a headline."""
_UNDER_FILE = re.compile(
    rf"\s+(?P<line>\d+):(?P<column>\d+)\s+{_SEVERITY}\s+(?P<message>.*?\S)(?:  ++(?P<code>[@\w/-]+))?$"
)
_TRAILING_CODE = re.compile(r"(?<!\S)[\[(]([a-zA-Z-][\w=+/-]*)[\])]\s*$")
_NOTE = re.compile(r"(?:\S+: )?(?:note|help): ")
_SCOPE = any_of(r"\s*(\S+): (?:In \w|At top level|At global scope).*:$")
ASIDE = any_of(_NOTE.pattern, r"\s*\d+ +\| |\s+\| ", _SCOPE.pattern)
"""A line that means nothing without a diagnostic: a note, quoted source, or the function that it is in."""
_QUOTED_SOURCE = re.compile(rf"\s+\S|\[\w+\]  +\S|\d+ +[|+-]|\.\.\.$|{_NOTE.pattern}")
_NAME_OR_NUMBER = re.compile(r"""(?<!\S)(?:['"`‘][^'"`’]*+['"`’]|[^\s\d]*+\d\S*)""")
_SYMBOLS = dict.fromkeys("✖×x", "error") | dict.fromkeys("⚠!", "warning")
_BARE_SHARE = 0.1
_WIDTH = 600
_CODE_WIDTH = 80
_MOST_WRAPPED = 8
_MOST_QUOTED = 40
_KIND_WORDS = 4


class Diagnostic(NamedTuple):
    block: Block
    """Its head is its headline and its place, and its body any source that it quotes."""
    file: str
    line: str
    severity: str
    code: str
    message: str
    column: str

    @property
    def kind(self) -> str:
        """Its code, or else how its message opens, with `*` for names and numbers."""
        return self.code or _opening(self.message)


def diagnostics_in(lines: list[str], lowered: str, sample: list[str]) -> list[Diagnostic]:
    """`lowered` is the lines' text in lower case, and `sample` some of them."""
    is_bare = sum(map(bool, map(_BARE.match, sample))) > _BARE_SHARE * len(sample)
    is_lint = is_bare or any((found := _ON_ONE_LINE.match(line)) and found["lint"] for line in sample)
    likely = range(len(lines)) if is_lint else lines_with(("error", "warning", *_ARROWS, "✖", "⚠"), lowered)
    headlines = (found for found in _headlines(lines, likely, is_bare=is_bare) if _is_file(found[1]["file"]))
    pairs = pairwise(chain(headlines, [(range(len(lines), 0), dict[str, str]())]))
    return [_diagnostic(lines, *headline, limit=following[0].start) for headline, following in pairs]


def _headlines(
    lines: list[str], likely: Iterable[int], *, is_bare: bool
) -> Iterator[tuple[range, dict[str, str]]]:
    """For each diagnostic: the lines from its headline to its place, and its parts."""
    file, looked = "", 0
    for index in likely:
        deadline.check()
        line, alone = lines[index][:_WIDTH], range(index, index + 1)
        if found := _ON_ONE_LINE.match(line) or _AFTER_LEVEL.match(line) or (is_bare and _BARE.match(line)):
            yield alone, found.groupdict()
        elif (arrow := _ARROW.match(line)) and (found := _headline(lines[index - 1][:_WIDTH])):
            yield range(index - 1, index + 1), found.groupdict() | arrow.groupdict()
        elif found := _UNDER_FILE.match(line.rstrip()):
            file = next((text for text in reversed(lines[looked:index]) if text[:1].strip()), file)
            looked = index
            yield alone, found.groupdict() | {"file": file}


def _diagnostic(lines: list[str], head: range, parts: dict[str, str], limit: int) -> Diagnostic:
    at = head.start
    code = parts.get("code") or parts.get("lint") or parts.get("tag")
    code, wrapped = (code, 0) if code else _trailing_code(lines, at)
    message = " ".join(map(str.strip, [parts["message"], *lines[at + 1 : at + 1 + wrapped]]))
    word = parts.get("severity") or "lint"
    end = quoted = max(head.stop, at + 1 + wrapped)
    while end < min(limit, quoted + _MOST_QUOTED) and _QUOTED_SOURCE.match(lines[end]):
        end += 1
    block = Block(head.start, end, range(head.start, quoted), range(quoted, end))
    file, severity, code = map(intern, (parts["file"], _SYMBOLS.get(word, word).lower(), code))
    return Diagnostic(block, file, parts["line"], severity, code, message, parts["column"])


def scopes_of(lines: list[str], found: list[Diagnostic]) -> Iterator[Block]:
    """A C compiler names a function once, above the first of its diagnostics."""
    scope, file = 0, ""
    for diagnostic in found:
        start, end = diagnostic.block[:2]
        if named := _SCOPE.match(lines[start - 1], 0, _WIDTH):
            scope, file = start - 1, named[1]
        if file == diagnostic.file.strip():
            yield Block(start, end, [scope])


def _headline(line: str) -> re.Match[str] | None:
    return _HEADLINE.match(line) or _MARKED.match(line)


@lru_cache(maxsize=2_000)
def _opening(message: str) -> str:
    words = _NAME_OR_NUMBER.sub("*", message).split()
    return " ".join(words[:_KIND_WORDS]) + ("…" if words[_KIND_WORDS:] else "")


def _is_file(name: str) -> bool:
    last = name.replace("\\", "/").replace(".", "/").rpartition("/")
    return bool(last[1]) and any(map(str.isalpha, last[2]))


def _trailing_code(lines: list[str], index: int) -> tuple[str, int]:
    """The rule named at the end of the message, and over how many more lines the message was wrapped."""
    for offset, line in enumerate(lines[index : index + _MOST_WRAPPED]):
        continues = line[:1].strip() or line.startswith(" [")
        if offset and (not continues or _WITH_PLACE.match(line[:_WIDTH])):
            break
        if (code := _TRAILING_CODE.search(line[-_CODE_WIDTH:])) and (not offset or "[" in code[0]):
            return code[1], offset
    return "", 0
