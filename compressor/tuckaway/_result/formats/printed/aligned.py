"""Columns aligned with spaces, as `ps`, `kubectl` and `df` print them: which lines are header and rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf

from ...._runtime import deadline
from ...._text.source import Source
from ...records.shapes import Rows
from .layout import Edges, Fit, Layout, as_displayed, as_written, words_of
from .tables import (
    LONGEST_FOOTER,
    SAMPLE,
    TITLE_LINES,
    Grid,
    has_label,
    header_evidence,
    is_figure,
    is_name,
    is_rule,
    is_time,
    join_wrapped,
    rows_shape,
    spread,
)

_MOST_DISORDER = 1 / 3
_MOST = 0.6
_RECURRING_SHARE = 1 / 3
"""A line with this share of words that come up in other lines is a row."""
_GAPS_UNDER_HEADER, _GAPS_WITHOUT_HEADER = 0.1, 0.01
"""Blank lines for each row, above which the text is paragraphs."""
_FEWEST_IN_PLACE = 0.25
_NEARLY_ALL = 0.9
_FEWEST_LINES = 3
_RARE_LABELS = 0.03
_FEW_WORDS = 3
"""Uneven lines need more than this in common to be rows that end in free text."""
_FEW_GAPS = 1
_FEW_BARS = 2
_GLANCE = 16
"""Lines that are enough to turn most texts away."""
_CHANCE_SIGHTINGS = 3
_LONGEST_HEADER = 600


def parse(source: Source) -> Rows | None:
    head = source.plain.lines[: TITLE_LINES + 1]
    candidates = [index for index, (line, below) in enumerate(pairwise(head)) if could_head(line, below)]
    if not candidates:
        return None
    lines = _Lines(source)
    glance = Edges(lines.sample(candidates[0] + 1, _GLANCE))
    # Few texts are tables, so most are turned away here, before the work of learning a layout.
    candidates = [
        i for i in candidates if glance.agreement(lines[i]) > 0 or lines[i].isupper() or is_rule(lines[i + 1])
    ]
    if not candidates:
        return None
    sample = lines.sample(candidates[0] + 1)
    recurring = Counter(word for line in set(map(_unstamped, sample)) for word in set(line.split()))

    def promise(index: int) -> tuple[bool, float]:
        """A row agrees with the others even better than a header does, but its words come up again."""
        words = lines[index].split()
        if sum(recurring[word] > _CHANCE_SIGHTINGS for word in words) >= _RECURRING_SHARE * len(words):
            return False, -inf
        agreement = glance.agreement(lines[index])
        return agreement > 0 and is_rule(lines[index + 1]), agreement

    for start in dict.fromkeys([max(candidates, key=promise), candidates[0]]):
        rule = _rule_under(lines[start], lines[start + 1])
        below = [line for line in lines.sample(start + 1) if _unstamped(line) != _unstamped(lines[start])]
        for header, layout in _layouts(lines[start], rule, below):
            # Without a rule under it, a header must show that it is not a row.
            header[0] = "time" if is_time(header[0]) else header[0]
            is_header = header_evidence(header, layout.rows) > (-2 if rule else 0)
            if is_header and (shape := _read(lines, layout, header, start)):
                return shape
    return None


def parse_headless(source: Source, *, padded: bool = True) -> Rows | None:
    """Rows with no header. `padded` asks for runs of spaces, since lines of a log may also be much alike."""
    sample = source.plain.sample
    if padded and sum("  " in line.strip() or line[:1] == " " for line in sample) < _MOST * len(sample):
        return None
    lines = _Lines(source)
    sample = lines.sample(0)[1:-1]  # a title or a summary would hide the gutters of a small table
    if len(sample) < _FEWEST_LINES:
        return None
    cuts = Edges(sample).cuts()
    counts = sorted(len(line.split()) for line in sample)
    words = counts[len(counts) // 20]  # what all lines but a few have
    layout = Layout(cuts, sample) if cuts else None
    is_even = counts.count(words) >= _NEARLY_ALL * len(counts)
    ends_in_text = words > _FEW_WORDS and not any(line[0] == " " for line in sample)
    if words > len(cuts) + 1 and (is_even and cuts if padded else is_even or ends_in_text):
        layout = Layout(range(1, words), sample, by_words=True)
    if not layout or len(layout.rows) < _MOST * len(sample) or layout.disorder > _MOST_DISORDER:
        return None
    # Headings that are centred line up with nothing, and show only now that the columns are known.
    top = [
        index for index in range(min(TITLE_LINES, len(lines))) if lines[index] and not is_rule(lines[index])
    ]
    for start in list(takewhile(lambda index: layout.cut(lines[index])[1] < Fit.EXACT, top))[-1:] or top[:1]:
        header = layout.name_columns(lines[start])
        is_named = 2 * header.count("") < layout.width and not any(map(is_figure, header))
        if (
            is_named
            and could_head(lines[start], "")
            and header_evidence(header, layout.rows) > layout.width / 2
        ):
            return _read(lines, layout, header, start)
    return _read(lines, layout, None, 0)


class _Lines:
    """Lines with a character for each place. Some programs pad by display width, and others by length."""

    def __init__(self, source: Source) -> None:
        self.source, self._lines = source, source.plain.lines
        some = [] if source.text.isascii() else [line for line in spread(self._lines) if not line.isascii()]
        wide = list(map(as_displayed, some))
        self._is_wide = wide != some and _raggedness(wide, source) <= _raggedness(some, source)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> str:
        line = self._lines[index].rstrip().replace("\xa0", " ")
        return (as_displayed(line) if self._is_wide else line).expandtabs()

    def sample(self, start: int, size: int = SAMPLE) -> list[str]:
        """Lines from `start` on that are likely to be rows."""
        end = self.footer if self.footer > start + 3 else len(self)
        return [
            line for index in spread(range(start, end), size) if (line := self[index]) and not is_rule(line)
        ]

    @property
    def footer(self) -> int:
        """The first blank line or rule near the end."""
        tail = range(max(len(self) - LONGEST_FOOTER, len(self) // 2), len(self))
        return next((index for index in tail if not self[index] or is_rule(self[index])), len(self))


def _unstamped(line: str) -> str:
    """A line without the time that it starts with. A monitor stamps each repeat of its header anew."""
    first, _, rest = line.partition(" ")
    return rest if is_time(first) else line


def _is_sentence(line: str) -> bool:
    return line.endswith((".", ":")) and line[-2:-1].isalpha() and "  " not in line


def _raggedness(lines: list[str], source: Source) -> int:
    """The number of places at which words start, in these lines and in those of plain ASCII."""
    plain = filter(str.isascii, source.plain.sample)
    return len({start for line in (*lines, *plain) for start, _ in words_of(line)})


def could_head(line: str, below: str) -> bool:
    words = line.split() if len(line) < _LONGEST_HEADER else []
    if words and is_time(words[0]) and 2 * sum(map(is_figure, below.split())) > len(words) + 1:
        del words[0]  # a stamped header, above figures
    if len(words) < 2 or is_rule(line) or line.rstrip().endswith((":", ";", ",", "{", ".")):
        return False
    if line.count("|") > _FEW_BARS:  # it is drawn, and its padding is inside its cells
        return False
    if words[0].endswith(":") and len(words) < 4:  # a key and its value
        return False
    is_spaced = "  " in line.strip() or "\t" in line or line.isupper() or is_rule(below)
    return is_spaced and all(map(is_name, words)) and 3 * sum(map(is_figure, words)) <= len(words)


def _rule_under(line: str, below: str) -> str:
    """The line below, if it underlines this one and is not the top of a table that this is the title of."""
    crossings = [line[end : end + 1].strip() for _, end in words_of(below)[:-1]]
    return below if is_rule(below) and not any(crossings) else ""


def _layouts(line: str, rule: str, sample: Sequence[str]) -> Iterator[tuple[list[str], Layout]]:
    """The readings of a header that suit the rows, the better first."""
    if len(sample) < _FEWEST_LINES:
        return
    edges, words = Edges(sample), list(map(as_written, line.split()))
    cuts = [end for _, end in words_of(rule)[:-1]]
    if not cuts and edges.agreement(line) > 0 and (cuts := edges.cuts_under(line)):
        # Rows that a long cell has pushed aside cover the narrow gaps, so look again without them.
        unmoved = Layout(cuts, sample).plain_lines
        if _FEWEST_LINES <= len(unmoved) < len(sample):
            cuts = max(cuts, Edges(unmoved).cuts_under(line), key=len)
    by_place = Layout(cuts, sample) if cuts else None
    in_place = len(by_place.rows) / len(sample) if by_place else 0
    # Where cells often outgrow their columns, only the order of the words is left to go by.
    if in_place < _NEARLY_ALL:
        by_words = Layout(range(1, len(words)), sample, by_words=True)
        exact = sum(len(row.split()) == len(words) for row in sample) / len(sample)
        # Any text can be cut into a first word and the rest.
        is_sure = exact > _NEARLY_ALL or (in_place < _FEWEST_IN_PLACE < exact and len(words) > 2)
        if is_sure and len(by_words.rows) > _NEARLY_ALL * len(sample) and not by_words.disorder:
            yield words, by_words
    if by_place and (
        in_place >= _NEARLY_ALL or (in_place >= _FEWEST_IN_PLACE and by_place.disorder <= _MOST_DISORDER)
    ):
        yield [as_written(line[start:end].strip()) for start, end in pairwise([0, *cuts, None])], by_place


def _read(lines: _Lines, layout: Layout, header: list[str] | None, start: int) -> Rows | None:
    rows: dict[int, list[str]] = {}
    above = {_unstamped(lines[index]) for index in range(start + 1)} if header else set()
    stray = [index for index in range(start) if lines[index] and not is_rule(lines[index])]
    are_labelled = sum(map(has_label, layout.plain_lines)) > _RARE_LABELS * len(layout.plain_lines)
    footer, unsure, repeats, gaps = lines.footer, list[int](), 0, 0
    gaps_for_a_row = _GAPS_UNDER_HEADER if header else _GAPS_WITHOUT_HEADER
    allowed_gaps = inf if header and is_rule(lines[start + 1]) else _FEW_GAPS
    for index in range(start + bool(header), len(lines)):
        line = lines[index]
        if not line or is_rule(line):
            continue
        if _unstamped(line) in above:  # long output repeats its header
            repeats += 1
            continue
        deadline.check()
        cells, fit = layout.cut(line)
        is_outside = index > footer or not (rows or header)
        is_message = not are_labelled and has_label(line)
        if fit < Fit.LOOSE or is_message or (is_outside and (fit < Fit.EXACT or _is_sentence(line))):
            stray.append(index)
            if len(stray) > TITLE_LINES + len(rows):
                return None
            continue
        rows[index] = cells if line.isascii() else list(map(as_written, cells))
        gaps += index > 0 and index - 1 not in rows and not lines[index - 1]
        if gaps > allowed_gaps + gaps_for_a_row * len(lines):  # no number of rows could make up for them
            return None
        # Legends and summaries follow the rows, so a poor fit counts only if a good one comes after it.
        if fit is Fit.EXACT or (fit >= (Fit.ODD if header else Fit.PUSHED) and index - 1 not in stray[-1:]):
            unsure.clear()
        else:
            unsure.append(index)
    if gaps > allowed_gaps + gaps_for_a_row * len(rows) or repeats > len(rows) / 2:
        return None
    rows = {index: cells for index, cells in rows.items() if not unsure or index < unsure[0]}
    caveats = join_wrapped(rows)
    return rows_shape(lines.source, Grid.of(header, rows, stray + unsure, start), caveats)
