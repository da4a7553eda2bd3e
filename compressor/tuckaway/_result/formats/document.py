"""Diffs, and the signs that a person wrote a text. Those are asked only where the call does not tell."""

import re

from ..._text.source import Source, without_colour
from ..shape import Document, Shape

_HUNK = re.compile(r"\n(?:\+\+\+ .*\n@@ -\d|diff --git |\d+(?:,\d+)?[acd]\d+(?:,\d+)?\n[<>] )")
_DIFF_LINE = re.compile(r"[ +\-@\\<>]|diff |index |commit |\d+[,acd]")
_DIFF_SHARE = 0.7
_HEAD = 6_000
"""The characters in which a diff or a file shows what it is."""

_COMMENT_LINE = r'(?:#|//|--|;|%|"|\.\\"|dnl)(?:[ \t#/;%].*)?\n'
_FILE_OPENING = rf'<\?php|/\*|"""|#\s*(?:include|ifndef|pragma)\b|(?:{_COMMENT_LINE}){{3}}'
_MAKE_RULE = r"\n[\w$%.][^\n:=]{0,200}:[^\n=]*\n\t.*\$[({@<^]"
_TEMPLATE = r"\{%|<%|<\?php"
_MARKUP = r"\n(?:```|\n\#{2,4} \w|\n\.\. [\w:-]+::|\n\w.{2,70}\n[=^~-]{3,72}\n\n|=head\d )"
_CLOSER = r"\s*(?:[}\])]+[;,]?|end\w*|fi|done)$"
_SYNTAX = (
    r"\#(?!\d)|//|/\*|\*|--|;;|%|\"|@\w|[(){}\]<\\]|\[[\w. \"-]*\]+$|\.[a-zA-Z\\]|\$[({]|[\w.]++\("
    r"|(?i:def|class|import|from|return|if|ifn?eq|else|elif|for|while|end|func|fn|let|var|const|package|use"
    r"|pub|public|private|select|create|insert|where|export|function|then|fi|do|done|try|raise|module)\b"
    r"|(?:RUN|COPY|ENV) |.*(?:[;{(\[\\,]|\):| do| then)$|.* (?:=>|<-|:=|\+=) "
)
_CODE = _SYNTAX + r"|- |[\w.\[\]\"'$-]++\s*[:+|?]?=|[a-z][\w./-]*+:(?: \S|$)|.*[)}]$|.* (?:=|->|::) "
"""Syntax, or a line that code shares with output, such as a name and its value."""
_COLUMNS = r"(?:\S++(?: \S++)*+ {2,}+){3}\S"
_PROSE = r".*?(?: [^\W\d_]++[,.;:]?(?: [^\W\d_]++[,.;:]?){3} |[^\x00-\u2e7f]{12})"
_PRINTED = (
    r"\[[^\]]+\] +[^=(]|\S*\.\w+[:(]\d+[:,) ]|\d+:\d+|.{0,30}\d\d:\d\d:\d\d|File \"|at \S+ ?\("
    r"|(?:[\w-]+ )?(?:\d{9,13}|\d{4}[./-]\d\d[./-]\d\d)[ .]|[A-Z][\w -]{0,40}: {2,}+.*[^,;{(]$"
)
"""A label, a place in a file or a time: how programs start their lines, and people seldom do."""

_PRINTED_SHARE = 0.3
_FEWEST_MARKUP = 4
_CLOSER_SHARE = 0.08
_CODE_SHARE = 0.45
_PROSE_SHARE = 0.4
_WRITTEN_SHARE = 0.6
"""Code and prose together."""
_SYNTAX_SHARE = 0.6
"""The share of syntax that outweighs lines that repeat, or that also read as a log or a table."""
_COLUMNS_SHARE = 0.7
_VARIED_SHARE = 0.5
_MINIFIED = 2_000
"""Characters to a line. Nobody edits that."""
_LONGEST_WRITTEN = 4_000_000
"""Characters: a long book."""
_LONG_LIST = 8
_RESULTS_LIST = 20


def parse_diff(source: Source) -> Document | None:
    has_hunk = _HUNK.search("\n" + without_colour(source.text[:_HEAD]))
    return Document("diff", source) if has_hunk and source.plain.share(_DIFF_LINE) >= _DIFF_SHARE else None


def written_kind(shape: Shape) -> str | None:
    """What a person wrote, such as `code` or `prose`. None for what a program printed."""
    source = shape.source
    if shape.kind in ("json", "history", "search", "snapshot") or "\x1b[" in source.text[:_HEAD]:
        return None
    head = "\n".join(map(source.without_number, source.text[:_HEAD].lstrip("\n").split("\n")))
    if shape.kind == "xml":
        return "xml" if "<!--" in head or not _lists_records(shape, _RESULTS_LIST) else None
    if head.startswith("#!/") or re.search(_MAKE_RULE, head):
        return "code"
    lines = [text for line in source.sample if (text := source.without_number(line).strip())]
    if _share(_PRINTED, lines) >= _PRINTED_SHARE or len(source.text) > _MINIFIED * len(source.lines):
        return None
    return _by_its_opening(shape, head, lines) or _by_its_lines(shape, head, lines)


def _by_its_opening(shape: Shape, head: str, lines: list[str]) -> str | None:
    if re.match(_FILE_OPENING, head) and (shape.kind != "table" or _share(_SYNTAX, lines) >= _CODE_SHARE):
        return "code"
    has_markup = len(re.findall(_MARKUP, shape.source.text[: 5 * _HEAD])) >= _FEWEST_MARKUP
    return "prose" if has_markup and shape.kind != "build" else None


def _by_its_lines(shape: Shape, head: str, lines: list[str]) -> str | None:
    if shape.kind == "html":
        return "html" if re.search(_TEMPLATE, head) else None
    if shape.kind == "yaml":
        return None if _lists_records(shape, _LONG_LIST) and "\n#" not in head else "yaml"
    has_blocks = _share(_CLOSER, lines) >= _CLOSER_SHARE
    has_syntax = _share(_SYNTAX, lines) >= _SYNTAX_SHARE and _share(r'\{".*\}$', lines) < _PRINTED_SHARE
    if shape.kind == "build":  # it may quote a good deal of source
        return "code" if has_blocks and has_syntax else None
    if has_blocks or has_syntax:
        return "code"
    return _by_its_words(shape.source, lines) if shape.kind == "text" else None


def _by_its_words(source: Source, lines: list[str]) -> str | None:
    """The weakest signs, which do not outweigh a size that nobody writes."""
    varied = len({re.sub(r"\d+", "", line) for line in lines}) > _VARIED_SHARE * len(lines)
    if not varied or _share(_COLUMNS, lines) >= _COLUMNS_SHARE or len(source.text) > _LONGEST_WRITTEN:
        return None
    code, prose = _share(_CODE, lines), _share(_PROSE, lines)
    is_written = code >= _CODE_SHARE or prose >= _PROSE_SHARE or code + prose >= _WRITTEN_SHARE
    return ("prose" if prose > code else "code") if is_written or _is_wordy(source, lines) else None


def _share(pattern: str, lines: list[str]) -> float:
    return sum(map(bool, map(re.compile(pattern).match, lines))) / (len(lines) or 1)


def _lists_records(shape: Shape, fewest: int) -> bool:
    """Whether YAML or XML is a program's long list of records, and not a configuration."""
    if shape.kind == "xml":
        return any(table.size >= fewest for table in shape.tables)
    outermost = (table for table in shape.tables if table.path.endswith("[]") and table.path.count(".") <= 1)
    return any(table.size >= fewest for table in outermost)


def _is_wordy(source: Source, lines: list[str]) -> bool:
    """Numbered as a file is, or several words to a line and few figures, in a language that is not known."""
    text = "".join(lines)
    few_figures = 25 * sum(map(str.isdigit, text)) < len(text)
    return source.is_numbered or (few_figures and text.count(" ") >= 2 * len(lines))
