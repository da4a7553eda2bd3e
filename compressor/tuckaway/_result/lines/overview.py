"""What a summary says of some lines as a whole: what they are, how many of what, and how they end."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import compress

from ..._text.clip import clip
from ..._text.failures import FAILURE
from ..._text.wording import counted, tally
from ..ranking import weights
from ..ranking.candidate import Candidate, Line, Step, fact
from ..spec import ViewSpec
from .diagnostics import Diagnostic
from .excerpt import Excerpt
from .line_shape import Lines
from .log import Log, fields_of
from .page import TEXT_PATH, Page
from .patterns import Pattern
from .transcript import COLUMNS, Transcript

_PROBES = 12
_FIELDS_WIDTH, _COLUMNS_WIDTH = 140, 80
_MOST_TABLES = 5
_EDGE_LINES = 8
_JOB_NAME_WITHIN = 200
_COMMON = 24
_MOST_TOTALS = 8
_MOST_CODES, _MOST_FILES, _MOST_CAUSES = 50, 10, 12
_FEWEST_TO_COUNT = 4


def notice_of(text: Lines, spec: ViewSpec) -> str:
    size = counted(len(text.source.lines), "line")
    if isinstance(text, Log):
        means = f"lines, grep, or sql on entries(n, time, level, pattern, text){_fields(text)}"
        return spec.notice(f"a log of {size}", means)
    tables = " or ".join(f"{name}({clip(', '.join(names), _COLUMNS_WIDTH)})" for name, names in _tables(text))
    means = f"lines, grep or sql on {tables}" if tables else "lines or grep"
    if text.kind == "html":
        subject = f"HTML, read as {counted(len(text.lines), 'line')} of text"
        text_path = f"{spec.within}.{TEXT_PATH}" if spec.within else TEXT_PATH
        page_path = f"path={spec.within} plus " if spec.within else ""
        means = f"path={text_path} plus lines or grep, or {page_path}sql on {tables or 'lines'}"
        return replace(spec, within="").notice(subject, means)
    if isinstance(text, Page):
        return spec.notice(f"a page snapshot of {size}, without wrappers and URLs", means)
    cleaned = "" if text.lines is text.source.lines else ", less colour, redraws and runner times"
    return spec.notice(f"{size} of output{cleaned}", means)


def overview_of(text: Lines, excerpt: Excerpt) -> Iterator[Candidate]:
    if isinstance(text, Log):
        yield fact((0,), _of_log(text), weights.OVERVIEW)
        yield from (Candidate(excerpt.steps(last), weights.COUNTS) for last in text.chronology.entries[-1:])
    elif isinstance(text, Transcript):
        yield from _course(text, excerpt)
        yield from _passes(text)
        yield from _failures(text)


def _tables(text: Lines) -> list[tuple[str, Iterable[str]]]:
    """Each with the names of its columns. Those of a run are costly, and need not be built for this."""
    if isinstance(text, Transcript):
        return list(compress(COLUMNS.items(), (text.diagnostics, text.failed_tests)))
    return [(table.name, table.columns) for table in text.tables[:_MOST_TABLES]]


def _fields(log: Log) -> str:
    """The table that has the entries' own fields."""
    some = log.lines[:: len(log.lines) // _PROBES | 1]
    found = [fields for line in some if (fields := fields_of(line[:4_000]))]
    names = dict.fromkeys(name for fields in found for name in fields if name.isprintable())
    table = "fields" if log.kind == "log" else "items"
    return f" or {table}({clip(', '.join(names), _FIELDS_WIDTH)})" if len(found) > 1 else ""


def _of_log(log: Log) -> str:
    entries, span = log.chronology
    text = f"{counted(len(entries), 'entry')} in {counted(len(log.events), 'pattern')}{span and f', {span}'}"
    levels: Counter[str] = Counter()
    for event in log.events:
        levels[event.level or "none"] += len(event.members)
    by_level = f" Levels: {tally(levels.most_common(), len(levels))}." if set(levels) - {"none"} else ""
    return f"{text}.{by_level}"


def _course(run: Transcript, excerpt: Excerpt) -> Iterator[Candidate]:
    """How the run began and how it ended."""
    exits = [index for index in run.exits if index <= run.last][:-3:-1]
    for family, indexes in (("exit", exits), ("total", run.totals[: -_MOST_TOTALS - 1 : -1])):
        yield from (Candidate(excerpt.steps(index), weights.OUTCOME, family) for index in indexes)
    closing = (index for pattern in run.other_lines for index in _closing(run, pattern))
    for index in nlargest(2 * _EDGE_LINES, closing):
        yield Candidate(excerpt.steps(index), weights.COUNTS, "last")
    for pattern in run.other_lines[:_EDGE_LINES]:
        yield Candidate(excerpt.steps(pattern.members[0]), weights.EDGE, "first")
    named = (index for index, line in enumerate(run.lines[:_JOB_NAME_WITHIN]) if "job name:" in line)
    yield from (Candidate(excerpt.steps(index), weights.COUNTS) for index in named)


def _closing(run: Transcript, pattern: Pattern) -> list[int]:
    """The last lines of a pattern. Of a common one a single line is enough, and no failure shows twice."""
    members = [] if pattern.is_context else pattern.members
    if len(members) > _COMMON:
        members = members[-1:]
    elif pattern.severity >= FAILURE:
        members = sorted({run.lines[at].strip(): at for at in reversed(members)}.values())
    return [index for index in members[-_EDGE_LINES:] if index <= run.last]


def _passes(run: Transcript) -> Iterator[Candidate]:
    passes, skips = run.verdicts
    if passes and len(passes) + len(skips) >= _FEWEST_TO_COUNT:  # none may mean a verdict that we cannot read
        skipped = f", and {len(skips):,} a skip" if skips else ""
        yield fact((0,), f"{counted(len(passes), 'line')} report a pass{skipped}.", weights.OUTCOME)


def _failures(run: Transcript) -> Iterator[Candidate]:
    causes = Counter(test.cause for test in run.failed_tests).most_common()
    if len(run.failed_tests) >= _FEWEST_TO_COUNT:
        reports, by_cause = counted(len(run.failed_tests), "different report"), tally(causes, _MOST_CAUSES)
        yield fact((1,), f"{reports} of failed tests, by cause: {by_cause}.", weights.OUTCOME)
    printed = Counter(diagnostic.severity for diagnostic in run.printed_diagnostics)
    for place, word in enumerate(sorted(printed) if printed.total() >= _FEWEST_TO_COUNT else ()):
        alike = [diagnostic for diagnostic in run.diagnostics if diagnostic.severity == word]
        yield Candidate(_counts((2, place), alike, printed[word]), weights.OUTCOME)


def _counts(place: tuple[int, int], found: list[Diagnostic], printed: int) -> Iterator[Step]:
    """A short line first, so that a small budget still has the total."""
    kinds = Counter(diagnostic.kind for diagnostic in found).most_common()
    files = Counter(diagnostic.file for diagnostic in found).most_common()
    total = counted(len(found), found[0].severity + " line")
    if printed > len(found):
        total += f", not counting {counted(printed - len(found), 'repeat')}"
    by = "code" if all(diagnostic.code for diagnostic in found) else "kind"
    is_telling = by == "code" or len(kinds) <= len(found) / 2
    for most_kinds, most_files in ((3, 3), (_MOST_CODES if by == "code" else _MOST_CAUSES, _MOST_FILES)):
        by_kind = f" By {by} ({len(kinds)}): {tally(kinds, most_kinds)}." if is_telling else ""
        yield [Line(place, f"{total}.{by_kind} By file ({len(files)}): {tally(files, most_files, 60)}.")]
