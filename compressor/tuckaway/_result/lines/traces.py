"""Stack traces, and the few lines that tell what one is about."""

from collections.abc import Sequence

from ..._text.signals import FRAME, any_of
from .line_shape import JUDGED_WIDTH

EXCEPTION = any_of(r"\s*(?:Caused by: )?[\w.$\\]*(?:Exception|Error|Throwable|Interrupt|Exit)\b(?::|$)")
LIBRARY = any_of(
    r"node_modules|node:|site-packages|/lib/python\d|<frozen |/rustc/|\.cargo/",
    r"at (?:java|jdk|sun|org\.junit)\.|\d: +(?:<|core::|std::|__rust)",
)
"""In a stack frame that is not the user's own."""

_GIST_LINES = 4
_LONGEST_TRACE = 400


def exceptions_in(lines: list[str], extent: range) -> list[int]:
    return [at for at in extent if EXCEPTION.match(lines[at], 0, JUDGED_WIDTH) or ends_traceback(lines, at)]


def ends_traceback(lines: list[str], index: int) -> bool:
    """Python ends a traceback with its exception, whatever that is called."""
    name = lines[index].partition(": ")[0].rpartition(".")[2]
    if not (lines[index][:1].isalpha() and name.isidentifier() and name[:2].istitle()):
        return False
    return any(line.startswith('  File "') for line in lines[max(index - 3, 0) : index])


def gist_of(lines: list[str], body: Sequence[int], *, is_brief: bool = False) -> list[int]:
    """Of a trace, the innermost frame that is the user's own. Of any other explanation, its start."""
    worded = [at for at in body[:_LONGEST_TRACE] if has_words(lines[at])]
    frames = [at for at in worded if FRAME.match(lines[at], 0, JUDGED_WIDTH)]
    if not frames:
        return worded[:_GIST_LINES]
    own = [at for at in frames if not LIBRARY.search(lines[at])] or frames
    if 'File "' not in lines[own[0]]:
        return own[:1]
    # Python puts the innermost frame last, with its source below it.
    return (
        own[-1:]
        if is_brief
        else [at for at in (own[-1], own[-1] + 1, frames[-1], frames[-1] + 1) if at in body]
    )


def has_words(line: str) -> bool:
    return any(map(str.isalnum, line[:JUDGED_WIDTH])) and line != "##[endgroup]"
