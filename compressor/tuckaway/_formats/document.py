"""Diffs, source, configuration and prose. When in doubt text is a document, since that loses nothing."""

import re

from .._shapes.base import Document
from .._signals import skeleton
from .._source import Source

LINE_NUMBER = re.compile(r" *\d+(?:\t|→|[:|] ?|$)")
"""What `cat -n` and file readers put before each line."""

_HUNK = re.compile(r"^(?:\+\+\+ .*\n@@ -\d|diff --git |\d+(?:,\d+)?[acd]\d+(?:,\d+)?\n[<>] )", re.MULTILINE)
_DIFF_LINE = re.compile(r"[ +\-@\\<>]|diff |index |commit |\d+[,acd]")
_CODE = re.compile(
    r"\s*(?:#|//|/\*|\*|--|;;|%|\"\"\"|@\w|[(){}\[\]<\\]|[\w.\[\]\"'$-]+ ?[:+|?]?= ?\S|[\w.]+\(|- |[a-z][\w./-]*:(?: \S|$)"
    r"|(?i:def|class|import|from|return|if|else|elif|for|while|end|func|fn|let|var|const|package|use|pub|public"
    r"|private|select|create|insert|where|export|function|then|fi|do|done|try|raise|module|run|copy|env)\b)"
    r"|.*(?:[;{}(\[\\]|\)[:,]?|\S,| do| then)\s*$|.* (?:=|->|=>|<-|::|:=) "
)
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+[,.;:]? ){5}|[^\x00-\u2e7f]{12}")


def parse_diff(source: Source) -> Document | None:
    plain = source.plain
    if _HUNK.search(plain.text, 0, 6_000) and plain.share(_DIFF_LINE) >= 0.7:
        return Document("diff", source)
    return None


def parse(source: Source) -> Document | None:
    numbered = source.share(LINE_NUMBER) > 0.9
    sample = [LINE_NUMBER.sub("", line, 1) for line in source.sample] if numbered else source.sample
    lines = [line for line in sample if line.strip()]
    variety = len(set(map(skeleton, lines))) / (len(lines) or 1)
    code = sum(bool(_CODE.match(line)) for line in lines) / (len(lines) or 1)
    prose = sum(bool(_SENTENCE.search(line)) for line in lines) / (len(lines) or 1)
    if code >= (0.45 if variety > 0.5 else 0.75) and code > prose:
        return Document("code", source)
    if variety > 0.5 and (prose >= 0.4 or code + prose >= 0.6 or numbered):
        return Document("prose" if prose > code else "code", source)
    return None
