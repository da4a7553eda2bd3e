"""Output with several tables, each under a header of its own.

Those that list the same kind of thing, as the parts of `netstat` or `kubectl get all` do, become one table.
Any others are left out, and SQL says so.
"""

from collections.abc import Callable
from itertools import pairwise

from ...._text.source import Source
from ...records.shapes import Rows
from ...records.table import LINE, Table
from .aligned import could_head
from .tables import RULE_MARKS, TITLE_LINES, is_figure, is_rule

Parse = Callable[[Source], Rows | None]

_FEWEST_COLUMNS = 3
_HEADER_LINES = 3
"""A header may go on for this long, as with a rule and then the columns' types."""
_MOST_SECTIONS = 30
_FEWEST_KEPT = 0.5
"""The share of all lines that the table must hold."""


def starts(lines: list[str]) -> list[int]:
    """Where each table starts, if there are headers that differ."""

    def is_header(index: int) -> bool:
        words = _words(lines[index])
        is_named = len(words) >= _FEWEST_COLUMNS and not any(map(is_figure, words))
        return is_named and could_head(lines[index], lines[index + 1])

    first = next(filter(is_header, range(min(TITLE_LINES, len(lines) - 1))), None)
    if first is None:
        return []
    opening = _words(lines[first])[0]
    later = [
        at
        for at in range(first + _HEADER_LINES, len(lines) - 1)
        if opening in lines[at] or not lines[at - 1].strip(RULE_MARKS)
    ]
    headers = [
        at
        for at in later[: 10 * _MOST_SECTIONS]
        if is_header(at)
        and _is_break(lines[at - 1].strip())
        and (_words(lines[at])[0] == opening or is_rule(lines[at + 1]) or _is_capitalised(lines[at]))
    ]
    if len(headers) > _MOST_SECTIONS or all(lines[at] == lines[first] for at in headers):
        return []
    return [0, *(at - 1 for at in headers)]


def _words(line: str) -> list[str]:
    return [word for word in line.split() if word.strip(RULE_MARKS)]


def _is_capitalised(line: str) -> bool:
    return not any(cell.strip()[:1].islower() for cell in line.split("  "))


def _is_break(line: str) -> bool:
    """A blank line, a rule or a title."""
    return is_rule(line) or not ("  " in line or "\t" in line or any(map(is_figure, line.split())))


def joined(source: Source, starts: list[int], parse: Parse) -> Rows | None:
    """The longest run of like sections, as one table with all their columns."""
    lines, runs = source.plain.lines, list[list[tuple[range, Rows]]]()
    for start, end in pairwise([*starts, len(lines)]):
        if part := parse(Source("\n".join(lines[start:end]), exact=source.exact)):
            if not runs or not _are_alike(runs[-1][-1][1].table, part.table):
                runs.append([])
            runs[-1].append((range(start, end), part))
    run = max(runs, key=lambda run: sum(len(span) for span, _ in run), default=[])
    kept = {index for span, _ in run for index in span}
    if not run or len(kept) < _FEWEST_KEPT * (len(lines) - starts[0]):
        return None
    whole = Rows("table", source, Table.stacked([(span.start, part.table) for span, part in run]))
    stray = [index for index, line in enumerate(lines) if index not in kept and line.strip(RULE_MARKS)]
    for span, part in run:
        stray += [span[index] for index in part.stray_lines]
        whole.frame |= {span[index] for index in part.frame}
        whole.remarks += [remark for remark in part.remarks if remark not in whole.remarks]
        whole.caveats += part.caveats
    whole.stray_lines = sorted(stray)
    if len(run) > 1:
        sizes = ", ".join(f"{part.table.size:,} rows up to line {span.stop}" for span, part in run)
        for notes in (whole.remarks, whole.caveats):
            notes.append(f"items joins {len(run)} tables: {sizes}.")
    return whole


def _are_alike(above: Table, below: Table) -> bool:
    """Whether they have the same columns, or name their rows under the same first heading."""
    upper, lower = ([name for name in table.columns if name != LINE] for table in (above, below))
    return upper == lower or (upper[0] == lower[0] and type(below.columns[lower[0]][0]) is str)
