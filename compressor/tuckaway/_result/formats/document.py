"""Diffs, source, configuration and prose. When in doubt text is a document, since that loses nothing."""

import re

from ..._text.signals import any_of, skeleton
from ..._text.source import Source
from ..shapes.base import Document, Shape
from ..shapes.verdicts import SUMMARY

_HUNK = re.compile(r"^(?:\+\+\+ .*\n@@ -\d|diff --git |\d+(?:,\d+)?[acd]\d+(?:,\d+)?\n[<>] )", re.MULTILINE)
_DIFF_LINE = re.compile(r"[ +\-@\\<>]|diff |index |commit |\d+[,acd]")
_CODE_START = any_of(
    r"#|//|/\*|\*|--|;;|%|\"\"\"|@\w|[(){}\[\]<\\]|- ",
    r"[\w.\[\]\"'$-]++ ?[:+|?]?= ?\S|[\w.]++\(|[a-z][\w./-]*+:(?: \S|$)",
    r"(?i:def|class|import|from|return|if|else|elif|for|while|end|func|fn|let|var|const|package|use|pub)\b",
    r"(?i:public|private|select|create|insert|where|export|function|then|fi|do|done|try|raise|module)\b",
    r"(?:RUN|COPY|ENV) ",
)
_MINIFIED = 2_000
_MARKUP = re.compile(r"\n(?:```|\n#{2,4} \w|\n\.\. [\w:-]+::|\n\w.{2,70}\n[=^~-]{3,72}\n\n)")
_CLOSER = re.compile(r"\s*(?:[}\])]+[;,]?|end\w*|fi|done)$")
_CODE_ENDS = (*";{}([\\,)", "):", " do", " then")
_OPERATOR = re.compile(r" (?:=|->|=>|<-|::|:=) ")
_WORDS = re.compile(r" [^\W\d_]++[,.;:]?(?: [^\W\d_]++[,.;:]?){3} |[^\x00-\u2e7f]{12}")


def parse_diff(source: Source) -> Document | None:
    plain = source.plain
    if _HUNK.search(plain.text, 0, 6_000) and plain.share(_DIFF_LINE) >= 0.7:
        return Document("diff", source)
    return None


def _marked(source: Source) -> Document | None:
    """A script or a manual, by marks that no program's output has. Its examples may look like anything."""
    if source.text.lstrip("\n").startswith("#!/"):
        return Document("code", source)
    concluded = any(SUMMARY.search(line, 0, 240) for line in source.plain.lines[-5:])
    if len(_MARKUP.findall(source.text, 0, 30_000)) >= 4 and not concluded:
        return Document("prose", source)
    return None


def parse(shape: Shape) -> Document | None:
    source = shape.source
    if shape.kind in ("json", "history", "html"):
        return None
    if marked := _marked(source):
        return marked
    if shape.kind in ("yaml", "xml"):
        return None if any(table.size >= 20 for table in shape.tables) else Document(shape.kind, source)
    if shape.kind != "text":
        return None
    lines = [text for line in source.sample if (text := source.without_number(line).strip())]
    if not lines:
        return None
    variety = len(set(map(skeleton, lines))) / len(lines)
    code = sum(map(_is_code, lines)) / len(lines)
    prose = sum(bool(_WORDS.search(line)) for line in lines) / len(lines)
    if len(source.text) > _MINIFIED * len(source.lines):  # nobody edits that
        code = 0
    if (code >= (0.45 if variety > 0.5 else 0.75) and code > prose) or source.share(_CLOSER) >= 0.1:
        return Document("code", source)
    if variety > 0.5 and (prose >= 0.4 or code + prose >= 0.6 or source.is_numbered or _is_written(lines)):
        return Document("prose" if prose > code else "code", source)
    return None


def _is_written(lines: list[str]) -> bool:
    """Varied lines of several words and few figures, in a language that the patterns do not know."""
    text = "".join(lines)
    wordy = text.count(" ") >= 2 * len(lines) and sum(map(str.isdigit, text)) < 0.04 * len(text)
    return wordy and len(set(map(skeleton, lines))) > 0.75 * len(lines) > 10


def _is_code(line: str) -> bool:
    if line[0].isdigit():  # a row of figures, unless it is part of an array
        return line.endswith((",", ";"))
    return line.endswith(_CODE_ENDS) or bool(_CODE_START.match(line) or _OPERATOR.search(line))
