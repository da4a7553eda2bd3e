"""The summary of test, build and CI output, and of text with no better shape.

Besides the patterns that any text has, a run has an end, totals, passes, failed tests and diagnostics.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest

from ..._text.failures import CALM, FAILURE, FATAL, TROUBLE, WARNING, severity_of
from ..._text.signals import size_of
from ..._text.wording import counted, tally
from ..ranking.asked import asked_for
from ..ranking.pack import Candidate, Line, Packer, Step, fact, rarity_of
from ..spec import ViewSpec
from . import by_pattern
from .diagnostics import Diagnostic
from .excerpt import Excerpt
from .failed_tests import FailedTest
from .transcript import Transcript

_DURATION = re.compile(r"(\d[\d.]*+ ?m?s)(?:ec)?\W*$")
_NAME_OR_NUMBER = re.compile(r"""(?<!\S)(?:['"`‘][^'"`’]*+['"`’]|[^\s\d]*+\d\S*)""")
_NUMBER = re.compile(r"\b\d{1,12}\b")
_EDGE_LINES = 8
_MOST_TOTALS = 8
_MOST_CODES = 50
_MOST_FILES = 10
_MOST_CAUSES = 12
_MOST_NAMED = 12
_MOST_MESSAGES = 2_000
_FEWEST_TO_COUNT = 4
_MANY_MESSAGES = 30
_KIND_WORDS = 4
_JOB_NAME_WITHIN = 200
_OUTCOME, _COUNTS, _CLOSING, _JOB_NAME, _OPENING, _EXAMPLE = 1.5, 1.3, 1.0, 0.9, 0.6, 0.4
"""Positions."""


def summarise(run: Transcript, spec: ViewSpec) -> str:
    subject = f"{counted(len(run.lines), 'line')} of output"
    if run.lines is not run.source.lines:
        subject += ", less colour, redraws and runner times"
    offered = [
        *(["diagnostics(n, file, line, severity, code, message)"] if run.diagnostics else []),
        *(["failures(n, test, cause, place)"] if run.failed_tests else []),
    ]
    notice = spec.notice(
        subject, f"lines, grep or sql on {' or '.join(offered)}" if offered else "lines or grep"
    )
    return by_pattern.close(Packer(spec, notice, by_pattern.CLOSING_TOKENS).pack(candidates(run, spec)), run)


def candidates(run: Transcript, spec: ViewSpec) -> Iterator[Candidate]:
    causes: defaultdict[str, list[FailedTest]] = defaultdict(list)
    for test in run.failed_tests:
        causes[test.cause].append(test)
    ranked = sorted(causes.values(), key=len, reverse=True)
    excerpt = Excerpt(
        run, spec, {tests[0].cause: tests[0].cause_at for tests in ranked[:_MOST_CAUSES] if tests[1:]}
    )
    yield from asked_for(spec, run.lines, excerpt.match)
    yield from _course(run, excerpt)
    yield from _passes(run, excerpt)
    yield from _failed_tests(ranked, excerpt)
    yield from _diagnostics(run.diagnostics, excerpt)
    yield from by_pattern.candidates(run, excerpt, run.end if run.exits or run.totals else None)


def _course(run: Transcript, excerpt: Excerpt) -> Iterator[Candidate]:
    """How the run began and how it ended."""
    for index in [index for index in run.exits if index <= run.end][:-3:-1]:
        yield Candidate(excerpt.steps(index), position=_OUTCOME, family="exit")
    for index in reversed(run.totals[-_MOST_TOTALS:]):
        yield Candidate(excerpt.steps(index), position=_OUTCOME, family="total")
    # Of a common pattern one line is enough here, since the pattern's own candidate counts the others.
    firsts = [pattern.members[0] for pattern in run.patterns[:_EDGE_LINES]]
    closing = (
        pattern.members[-1 if len(pattern.members) > 2 * _MOST_NAMED else -_EDGE_LINES :]
        for pattern in run.patterns
        if not pattern.is_context
    )
    lasts = nlargest(2 * _EDGE_LINES, (index for members in closing for index in members if index <= run.end))
    yield from (Candidate(excerpt.steps(index), position=_CLOSING, family="last") for index in lasts)
    yield from (Candidate(excerpt.steps(index), position=_OPENING, family="first") for index in firsts)
    named = (index for index, line in enumerate(run.lines[:_JOB_NAME_WITHIN]) if "job name:" in line)
    yield from (Candidate(excerpt.steps(index), position=_JOB_NAME) for index in named)


def _passes(run: Transcript, excerpt: Excerpt) -> Iterator[Candidate]:
    passes, skips = run.verdicts
    if passes and len(passes) + len(skips) >= _FEWEST_TO_COUNT:  # none may mean a verdict that we cannot read
        skipped = f", and {len(skips):,} a skip" if skips else ""
        yield fact((0,), f"{counted(len(passes), 'line')} report a pass{skipped}.", position=_OUTCOME)
    yield from (Candidate(excerpt.steps(index), position=_EXAMPLE, family="skip") for index in skips[:3])
    yield from (Candidate(excerpt.steps(index), position=_EXAMPLE) for index in passes[:1] + passes[-1:])
    timed = ((_DURATION.search(run.lines[index][-30:]), index) for index in passes)
    durations = [(size_of(found[1]) or 0, index) for found, index in timed if found]
    if durations and max(durations)[0]:
        yield Candidate(
            excerpt.steps(max(durations)[1], note="the slowest pass"), rarity=1.0, position=_EXAMPLE / 2
        )


def _failed_tests(ranked: list[list[FailedTest]], excerpt: Excerpt) -> Iterator[Candidate]:
    """`ranked` has the tests of each cause, the commonest first."""
    if (total := sum(map(len, ranked))) >= _FEWEST_TO_COUNT:
        counts = tally(((group[0].cause, len(group)) for group in ranked), _MOST_CAUSES)
        yield fact(
            (1,),
            f"{counted(total, 'different report')} of failed tests, by cause: {counts}.",
            position=_COUNTS,
        )
    for first, *others in ranked:
        note = f"the cause in {len(others) + 1} tests" if others else ""
        steps = excerpt.steps(first.cause_at, FAILURE, note, first.telling)
        yield Candidate(steps, rarity=1.0, severity=FATAL, family=first.cause.partition(":")[0])
        for other in others[:_MOST_NAMED]:
            yield Candidate(
                excerpt.steps(other.cause_at, lines=other.telling), severity=TROUBLE, family="same cause"
            )


def _diagnostics(found: list[Diagnostic], excerpt: Excerpt) -> Iterator[Candidate]:
    """Counts by code and file, and each different message. Codes take turns, the severe and rare first."""
    for place, word in enumerate(sorted({diagnostic.severity for diagnostic in found})):
        if len(found) >= _FEWEST_TO_COUNT:
            alike = [diagnostic for diagnostic in found if diagnostic.severity == word]
            yield Candidate(_counts((2, place), alike), position=_COUNTS)
    messages: defaultdict[tuple[str, str, str], list[Diagnostic]] = defaultdict(list)
    for diagnostic in found:
        messages[diagnostic.severity, diagnostic.code, diagnostic.message].append(diagnostic)
    kinds = Counter(map(_kind, found))
    unseen = set(kinds)
    sized: defaultdict[tuple[str, str], list[tuple[int, Diagnostic]]] = defaultdict(list)
    for first, *others in list(messages.values())[:_MOST_MESSAGES]:
        severity, kind = _severity(first), _kind(first)
        rarity = rarity_of(kinds[kind], 2 * len(found))
        note = f"×{len(others) + 1} with this message, last on line {others[-1].at + 1}" if others else ""
        wrapped = range(first.at + 1, first.end)
        steps = excerpt.steps(first.at, severity, note, wrapped)
        if severity < FAILURE or len(messages) > _MANY_MESSAGES:
            if severity >= FAILURE:  # the source that it quotes must wait until others have had a turn
                yield Candidate(steps, rarity, family="quoted")
            steps = excerpt.steps(first.at, CALM, note, wrapped)
        if kind in unseen:
            unseen.remove(kind)
            yield Candidate(steps, rarity, severity, position=_EXAMPLE, family=kind)
        else:
            yield Candidate(steps, rarity if severity > WARNING else rarity / 2, severity, family=kind)
        if kinds[kind] > _MOST_NAMED and (numbers := _NUMBER.findall(first.message)):
            sized[kind].append((max(map(int, numbers)), first))
        for other in others if kinds[kind] <= _MOST_NAMED and severity > WARNING else ():
            yield Candidate(
                excerpt.steps(other.at, lines=range(other.at + 1, other.end)), rarity, severity, family=kind
            )
    for _, worst in map(max, sized.values()):  # such as the longest of the lines that are too long
        yield Candidate(excerpt.steps(worst.at, lines=range(worst.at + 1, worst.end)), rarity=1.0)


def _kind(diagnostic: Diagnostic) -> tuple[str, str]:
    """Its severity and its code, or else how its message opens, with `*` for names and numbers."""
    return diagnostic.severity, diagnostic.code or _opening(diagnostic.message)


@lru_cache(maxsize=_MOST_MESSAGES)
def _opening(message: str) -> str:
    words = _NAME_OR_NUMBER.sub("*", message).split()
    return " ".join(words[:_KIND_WORDS]) + ("…" if words[_KIND_WORDS:] else "")


def _severity(diagnostic: Diagnostic) -> float:
    if "error" in diagnostic.severity:
        return FAILURE
    # Linters that give only a code start it with E or F for what is likely a bug.
    is_bug = diagnostic.code.rstrip("0123456789") in ("E", "F")
    return TROUBLE if is_bug or (not diagnostic.code and severity_of(_kind(diagnostic)[1])) else WARNING


def _counts(place: tuple[int, int], found: list[Diagnostic]) -> Iterator[Step]:
    """A short line first, so that a small budget still has the total."""
    codes = Counter(_kind(diagnostic)[1] for diagnostic in found).most_common()
    files = Counter(diagnostic.file for diagnostic in found).most_common()
    different = len({diagnostic[1:-1] for diagnostic in found})
    total = counted(len(found), found[0].severity + " line") + (
        f", {different:,} of them different" if different < len(found) else ""
    )
    by = "code" if all(diagnostic.code for diagnostic in found) else "kind"
    for most_codes, most_files in ((3, 3), (_MOST_CODES if by == "code" else _MOST_CAUSES, _MOST_FILES)):
        is_telling = by == "code" or len(codes) <= len(found) / 2
        by_code = f" By {by} ({len(codes)}): {tally(codes, most_codes)}." if is_telling else ""
        yield [Line(place, f"{total}.{by_code} By file ({len(files)}): {tally(files, most_files, 60)}.")]
