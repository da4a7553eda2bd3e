"""One listing in several tables, each under a header of its own, as `netstat` and `kubectl get all` print."""

from collections.abc import Callable
from itertools import pairwise

from ..._text.source import Source
from ..shapes.records import Rows
from ..shapes.table import Table
from .aligned import could_head
from .tables import RULE_MARKS, TITLE_LINES, is_figure, is_rule

Parse = Callable[[Source], Rows | None]

_FEWEST_COLUMNS = 3
_MOST_SECTIONS = 30
_MOST_LEFT_OUT = 0.25


def starts(lines: list[str]) -> list[int]:
    """Where each table starts, if there are headers that begin with one word and then differ."""

    def is_header(index: int) -> bool:
        words = [word for word in lines[index].split() if word.strip(RULE_MARKS)]
        is_named = len(words) >= _FEWEST_COLUMNS and not any(map(is_figure, words))
        return is_named and could_head(lines[index], lines[index + 1])

    first = next(filter(is_header, range(min(TITLE_LINES, len(lines) - 1))), None)
    if first is None:
        return []
    word = _first_word(lines[first])
    alike = [at for at, line in enumerate(lines[:-1]) if word in line and _first_word(line) == word]
    headers = list(filter(is_header, alike)) if len(alike) <= _MOST_SECTIONS else []
    if len({lines[index] for index in headers}) < 2:
        return []
    # Each later header stands under a blank line, a rule or a title, which goes with it.
    above = [index - 1 for index in headers[1:]]
    return [0, *above] if all(_is_break(lines[index].strip()) for index in above) else []


def _first_word(line: str) -> str:
    return line.lstrip(RULE_MARKS).partition(" ")[0]


def _is_break(line: str) -> bool:
    return is_rule(line) or not ("  " in line or "\t" in line or any(map(is_figure, line.split())))


def joined(source: Source, starts: list[int], parse: Parse) -> Rows | None:
    """The rows of every section, in one table with all their columns."""
    lines, tables = source.plain.lines, list[tuple[int, Table]]()
    whole = Rows("table", source, Table("items", 0))
    for start, end in pairwise([*starts, len(lines)]):
        if part := parse(Source("\n".join(lines[start:end]), exact=source.exact)):
            tables.append((start, part.table))
            whole.stray_lines += [start + index for index in part.stray_lines]
            whole.frame |= {start + index for index in part.frame}
            whole.remarks += [remark for remark in part.remarks if remark not in whole.remarks]
            whole.caveats += part.caveats
        else:
            whole.stray_lines += [index for index in range(start, end) if lines[index].strip(RULE_MARKS)]
    if not tables or (len(starts) > 1 and len(whole.stray_lines) > _MOST_LEFT_OUT * len(lines)):
        return None
    whole.table = Table.stacked(tables)
    if len(tables) > 1:
        whole.remarks.append(f"These are the rows of {len(tables)} tables, each of which has its own header.")
    return whole
