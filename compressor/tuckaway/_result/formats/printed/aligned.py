"""Columns aligned with spaces, as `ps`, `kubectl` and `df` print them: which lines are header and rows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from ...._runtime import deadline
from .cutting import Cutter, Fit
from .grid import (
    LABEL,
    TITLE_LINES,
    Grid,
    continues_a_row,
    figure_columns,
    headed,
    header_evidence,
    is_figure,
    is_gap,
    is_name,
    is_rule,
    is_time,
    spread,
)
from .places import Places, as_displayed, words_of

_FEWEST_IN_PLACE, _MOST, _NEARLY_ALL = 0.25, 0.6, 0.9
_MOST_FLAWS = 0.15
_FEWEST_LINES = 3
_TITLED_HEADER, _FOOTER_LINES = 4, 12
_LONGEST_HEADER = 600

Spell = Callable[[str], str]


def could_head(line: str, below: str) -> bool:
    is_spaced = "  " in line.strip() or "\t" in line or is_rule(below)
    is_drawn = max(line.count("|"), below.count("|")) > 2  # its padding is inside its cells
    goes_on = line.rstrip().endswith((":", ";", ",", "{", "."))
    if not is_spaced or is_drawn or goes_on or len(line) > _LONGEST_HEADER:
        return False
    words = line.split()
    if words and is_time(words[0]) and 2 * sum(map(is_figure, below.split())) > len(words) + 1:
        del words[0]  # a stamped header, above figures
    is_named = len(words) > 1 and 3 * sum(map(is_figure, words)) <= len(words) and all(map(is_name, words))
    return is_named and not is_rule(line) and not (LABEL.match(line) and len(words) < 5)


def parse(lines: Sequence[str]) -> Grid | None:
    for start in _likely_headers(lines):
        spell = _spelling(lines)
        line, rule = spell(lines[start]), spell(lines[start + 1]) if is_rule(lines[start + 1]) else ""
        sample = [row for row in _sample(lines, start + 1, spell) if _unstamped(row) != _unstamped(line)]
        if len(sample) >= _FEWEST_LINES and (cutter := _under_header(line, rule, sample)):
            header = cutter.headings(line)
            header[0] = "time" if is_time(header[0]) else header[0]
            grid = headed(header, start, list(cutter.plain.values()), is_ruled=bool(rule))
            if grid and not grid.guesses:
                return _read(lines, spell, cutter, grid, start)
    return None


def _likely_headers(lines: Sequence[str]) -> list[int]:
    """Few texts are tables, so most are turned away by this glance, before the work of learning a layout."""
    starts = [at for at, (line, below) in enumerate(pairwise(lines[:TITLE_LINES])) if could_head(line, below)]
    glance = Places(_sample(lines, starts[0] + 1, str.expandtabs, size=10) if starts else [])
    promise = {at: (is_rule(lines[at + 1]), glance.agreement(lines[at].expandtabs())) for at in starts}
    likely = [at for at in starts if promise[at] >= (False, 1) or lines[at].isupper()]
    return sorted({likely[0], max(likely, key=promise.__getitem__)}) if likely else []


def _under_header(line: str, rule: str, sample: Sequence[str]) -> Cutter | None:
    cuts = [end for _, end in words_of(rule)[:-1]]
    if not cuts and (places := Places(sample)).agreement(line) > 0:
        cuts = places.cuts_under(line)
    cutter = Cutter(cuts, sample) if cuts else None
    if not cutter or cutter.share < _NEARLY_ALL:
        # Where cells often outgrow their columns, only the order of the words is left to go by.
        by_words = Cutter(range(1, len(line.split())), sample, by_words=True)
        if by_words.share > _NEARLY_ALL and by_words.is_orderly:
            return by_words
    return cutter if cutter and cutter.share >= _FEWEST_IN_PLACE else None


def parse_headless(lines: Sequence[str], *, padded: bool = True) -> Grid | None:
    """Rows with no header. `padded` asks for runs of spaces, since lines of a log may also be much alike."""
    some = list(filter(None, spread(lines, 15)))
    if padded and sum("  " in line.strip() or line[0] == " " for line in some) < _MOST * len(some):
        return None
    spell = _spelling(lines)
    sample = _sample(lines, 0, spell)[1:-1]  # a title or a summary would hide the gutters of a small table
    if len(sample) < _FEWEST_LINES or not (cutter := _without_header(sample, may_go_by_words=not padded)):
        return None
    # Headings that are centred line up with nothing, and show only now that the columns are known.
    rows = list(cutter.plain.values())
    for start, line in enumerate(map(spell, lines[:_TITLED_HEADER])):
        header = cutter.headings(line) if could_head(line, "--") else []
        if any(header[:1]) and header_evidence(header, rows) > len(header) / 2:
            return _read(lines, spell, cutter, Grid.of(header, cutter.width, [start]), start)
    return _read(lines, spell, cutter, Grid.of(None, cutter.width), -1)


def _without_header(sample: Sequence[str], *, may_go_by_words: bool) -> Cutter | None:
    cuts, counts = Places(sample).cuts(), sorted(len(line.split()) for line in sample)
    words = counts[len(counts) // 20]  # what all lines but a few have
    is_even = counts.count(words) >= _NEARLY_ALL * len(counts)
    ends_in_text = words > _FEWEST_LINES and not any(line[0] == " " for line in sample)
    if may_go_by_words and words > len(cuts) + 1 and (is_even or ends_in_text):
        return Cutter(range(1, words), sample, by_words=True)
    return cutter if cuts and (cutter := Cutter(cuts, sample)).share >= _MOST else None


def _spelling(lines: Sequence[str]) -> Spell:
    """Gives a line a character for each place. Some programs pad by display width, and others by length."""

    def by_length(line: str) -> str:
        return line.rstrip().replace("\xa0", " ").expandtabs()

    def by_width(line: str) -> str:
        return by_length(as_displayed(line))

    some = spread(lines)
    if all(map(str.isascii, some)):
        return by_length
    return max(by_width, by_length, key=lambda spell: Places(list(map(spell, some))).starts.count(0))


def _sample(lines: Sequence[str], start: int, spell: Spell, size: int = 100) -> list[str]:
    """Lines from `start` on that are likely to be rows."""
    rows = spread(range(start, max(_footer(lines), min(start + _FEWEST_LINES + 1, len(lines)))), size)
    return [line for index in rows if (line := spell(lines[index])) and not is_rule(line)]


def _footer(lines: Sequence[str]) -> int:
    """The first blank line or rule near the end."""
    tail = range(max(len(lines) - _FOOTER_LINES, len(lines) // 2), len(lines))
    return next((at for at in tail if is_gap(lines[at])), len(lines))


def _unstamped(line: str) -> str:
    """A line without the time that it starts with. A monitor stamps each repeat of its header anew."""
    first, _, rest = line.partition(" ")
    return rest if is_time(first) else line


def _read(lines: Sequence[str], spell: Spell, cutter: Cutter, grid: Grid, start: int) -> Grid | None:
    """The rows below line `start`. An odd one counts only between others, and is warned of."""
    figures, footer = figure_columns(zip(*cutter.plain.values(), strict=True)), _footer(lines)
    for index, line in _body(lines, spell, grid, range(start + 1, _end(lines, start, footer))):
        cells, fit = cutter.cut(line)
        is_inside = bool(grid.starts) and index < footer
        needed = Fit.SOUND if index > footer else Fit.ODD if is_inside and index < footer - 1 else Fit.UNUSUAL
        if is_inside and continues_a_row(cells, figures) and lines[index - 1].strip():
            grid.continue_row(index, cells)
        elif fit >= needed:
            grid.add(index, cells, "" if fit is Fit.SOUND else "unlike the others counted as a row")
        elif index > 2 * TITLE_LINES + 4 * len(grid.starts):  # too much is left over
            return None
    return grid if _is_regular(lines, grid, start) else None


def _end(lines: Sequence[str], start: int, footer: int) -> int:
    """Where nothing parts the rows, all below a late gap is a footer. A closing sentence always is."""
    is_sentence = is_gap(lines[-2]) and lines[-1].endswith(".")
    return len(lines) - is_sentence if any(map(is_gap, lines[start + 2 : footer])) else footer


def _body(lines: Sequence[str], spell: Spell, grid: Grid, span: range) -> Iterator[tuple[int, str]]:
    """The lines that may be rows. Long output repeats its header, and such lines are claimed."""
    header = _unstamped(spell(lines[span.start - 1])) if grid.header else None
    for index in span:
        deadline.check()
        if (line := spell(lines[index])) and _unstamped(line) == header:
            grid.claimed.append(index)
        elif line and not is_rule(line):
            yield index, line


def _is_regular(lines: Sequence[str], grid: Grid, start: int) -> bool:
    """Whether there are few blank lines and guesses for so many rows. Otherwise the text is paragraphs."""
    wrapped = len(grid.claimed) if figure_columns(grid.columns) else 0  # rows with figures may well wrap
    flaws = len(grid.guesses) - wrapped + sum(not lines[index - 1].strip() for index in grid.starts)
    return bool(grid.header and is_rule(lines[start + 1])) or flaws <= 1 + _MOST_FLAWS * len(grid.starts)
