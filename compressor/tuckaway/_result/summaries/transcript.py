"""The view of test, build and CI output, and of text with no better shape.

What went wrong comes first: the exit status, the lines that sum the run up, each different failure and the
end of the failing step. Then comes their context. A failure that repeats is shown once, with its count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile, zip_longest

from ..._text.signals import FRAME, skeleton
from ..brief import Brief
from ..shapes.outcomes import Group, Outcomes
from ..shapes.transcript import Transcript
from ..shapes.verdicts import JOB_STEP, STEP
from . import diagnostics
from .excerpt import Excerpt
from .sheet import Sheet, counted, tally

_FILLER = re.compile(r"[\W_]*$|##\[endgroup\]")
_LIBRARY = re.compile(
    r"node_modules|node:internal|site-packages|/rustc/|\.cargo/|at (?:jdk|sun|org\.junit)\."
)
_QUOTED_SOURCE = re.compile(r" |\d+ +\|")
_MOST_EXAMINED = 20_000
_MOST_SIBLINGS = 8
_WIDTH = 320


def summarise(transcript: Transcript, brief: Brief) -> str:
    return _Summary(transcript, brief).write()


class _Summary:
    def __init__(self, transcript: Transcript, brief: Brief) -> None:
        self._transcript, self._lines = transcript, transcript.lines
        self._outcomes = Outcomes(transcript)
        self._width = max(_WIDTH, brief.budget // (len(self._lines) or 1))  # a few lines may each be long
        repeats = (group[1:] for group in self._outcomes.failures if len(group) > _MOST_SIBLINGS)
        self._ends = {diagnostic.at: diagnostic.end for diagnostic in transcript.diagnostics}
        quoted = map(self._quoted_source, self._ends)  # it means nothing apart from its diagnostic
        self._counted = self._outcomes.passes.union(self._outcomes.diagnosed, *repeats, *quoted)
        subject = (
            f"{counted(len(self._lines), 'line')} of {'text' if transcript.kind == 'text' else 'output'}"
        )
        if self._lines is not transcript.source.lines:
            subject += ", less colour, redraws and runner times"
        table = " on diagnostics(n, file, line, severity, code, message)" if self._ends else ""
        self._sheet = Sheet(brief, brief.notice(subject, f"lines, grep or sql{table}"))
        self._excerpt = Excerpt(self._sheet, self._lines)

    def write(self) -> str:
        outcomes, excerpt, found = self._outcomes, self._excerpt, self._transcript.diagnostics
        forwards, backwards = range(len(self._lines)), range(outcomes.end, -1, -1)
        failures = self._by_relevance(outcomes.failures)
        excerpt.show_matches(0.3, around=1)
        excerpt.show_all([*outcomes.exits[:-4:-1], *outcomes.exits[:1]], 0.3, _WIDTH)
        excerpt.show_all(outcomes.summaries[:-6:-1], 0.3, 3 * _WIDTH)
        self._show(failures[:1], 0.9)
        if self._transcript.kind == "text":  # unlike a run, other text tends to open with what matters
            self._show_odd_openings()
            excerpt.show_all(islice(self._notable(forwards, most_alike=5), 60), 0.3, self._width)
        for line in (*self._results(), *diagnostics.counts(found)):
            self._sheet.add((0,), line, 0.45)
        errors = diagnostics.examples(found, errors=True)
        self._show(errors, 0.42)
        self._show(failures[:12], 0.5)
        excerpt.show_all(islice(self._notable(backwards), 4 if found else 20), 0.58, self._width)
        self._show(failures[12:40], 0.6)
        for group in failures[:12]:  # tests whose names differ only in a number are different tests
            siblings = group if len(group) <= _MOST_SIBLINGS else group[:2]
            excerpt.show_all(
                {self._lines[index]: index for index in reversed(siblings)}.values(), 0.6, _WIDTH
            )
        self._show(self._by_relevance(outcomes.troubles)[:8], 0.64)
        excerpt.show_all([*self._steps(failures[:8]), *islice(self._notable(forwards), 3)], 0.68, self._width)
        for group in errors[:4]:
            excerpt.show_all(self._quoted_source(group[0]), 0.74)
        for group in failures[:6] + [group for group in failures[6:40] if len(group) == 1][:4]:
            excerpt.show_all(self._context(group[0]), 0.74)
        self._show(diagnostics.examples(found, errors=False), 0.74)
        self._show(outcomes.warnings[:5], 0.5)
        # Whatever room is left goes to lines that are unlike the rest.
        if self._transcript.kind == "text":
            excerpt.show_all(self._notable(forwards, most_alike=5), 0.55, self._width)
        elif len(found) <= 20:
            for diagnostic in found:
                if diagnostic.at in excerpt.shown:
                    excerpt.show_all(self._quoted_source(diagnostic.at), 0.4)
            excerpt.show_all(islice(self._notable(backwards), 60), 0.4)
            excerpt.show_all(self._notable(forwards), 0.25 if failures else 0.4)
        return excerpt.finish(1)

    def _show(self, groups: Iterable[Group], share: float) -> None:
        for first, *others in groups:
            alike = "with this message" if first in self._ends else "alike but for numbers"
            more = f"  [×{len(others) + 1} {alike}, last on line {others[-1] + 1}]" if others else ""
            last = self._ends.get(first, first + 1) - 1
            if not self._excerpt.show(first, share, _WIDTH, more * (first == last)):
                break
            self._excerpt.show_all(range(first, last), share + 0.03)
            self._excerpt.show(last, share + 0.03, note=more)

    def _show_odd_openings(self) -> None:
        """Where a few first words start nearly all lines, as status codes do, count them and show the odd."""
        openings = [line[:40].split()[:1] for line in self._lines[:_MOST_EXAMINED]]
        counts = Counter(chain.from_iterable(openings))
        if 1 < len(counts) <= min(counts.total() / 20, 30):
            self._sheet.add(
                (0,), f"First words of lines 1-{len(openings)}: {tally(counts.most_common(), 30)}", 0.3
            )
            odd = (at for at, words in enumerate(openings) if words and counts[words[0]] <= 5)
            self._excerpt.show_all(odd, 0.3)

    def _quoted_source(self, index: int) -> Iterator[int]:
        """The indented or numbered lines with which a compiler goes on to explain an error."""
        below = range(self._ends[index], min(self._ends[index] + 5, len(self._lines)))
        diagnosed = self._outcomes.diagnosed
        return takewhile(lambda at: _QUOTED_SOURCE.match(self._lines[at]) and at not in diagnosed, below)

    def _results(self) -> Iterator[str]:
        passes, skips = len(self._outcomes.passes), len(self._outcomes.skips)
        if passes + skips > 3:
            yield f"{counted(passes, 'line')} report a pass" + (f", and {skips:,} a skip." if skips else ".")

    def _notable(self, indexes: Iterable[int], most_alike: int = 2) -> Iterator[int]:
        """Leave out what is counted already, filler, library frames and lines that open alike."""
        seen: Counter[bytes] = Counter()
        for index in islice(indexes, _MOST_EXAMINED):
            line = self._lines[index][:_WIDTH]
            if index in self._counted or _FILLER.match(line):
                continue
            is_frame = bool(FRAME.match(line))
            if not (is_frame and _LIBRARY.search(line)):
                opening = b"frame" if is_frame else b" ".join(skeleton(line).split())[:24]
                seen[opening] += 1
                if seen[opening] <= most_alike + 2 * is_frame:
                    yield index

    def _context(self, index: int) -> list[int]:
        lines = self._lines
        if lines[index].startswith("Traceback"):  # its news is at the far end
            below = range(index + 1, min(index + 400, len(lines)))
            last = next((other for other in below if lines[other][:1].strip()), index)
            return [*range(last, max(last - 6, index), -1)]
        after = self._notable(range(index + 1, min(index + 16, len(lines))))
        before = self._notable(range(index - 1, max(index - 6, -1), -1))
        return [*islice(after, 6), *islice(before, 3)]

    def _steps(self, failures: list[Group]) -> list[int]:
        """The job's name, and the commands that were running at the end and at each failure."""
        found = [index for index, line in enumerate(self._lines[:200]) if "job name:" in line]
        places = [(at, JOB_STEP) for at in self._outcomes.exits[-3:]]
        for at, step in places + [
            (at, STEP) for at in (self._outcomes.end, *(group[0] for group in failures))
        ]:
            above = range(at, max(at - (_MOST_EXAMINED if step is JOB_STEP else 300), -1), -1)
            found += islice((index for index in above if step.match(self._lines[index])), 1)
        return found

    def _by_relevance(self, groups: list[Group]) -> list[Group]:
        """Nearest the end first, with the earliest among the first few. Lines that open alike take turns."""
        end = self._outcomes.end
        families: defaultdict[bytes, list[Group]] = defaultdict(list)
        for group in sorted(groups, key=lambda group: (group[0] > end, abs(end - group[-1]))):
            families[skeleton(self._lines[group[0]].strip()[:60])[:10]].append(group)
        turns = islice(zip_longest(*map(sorted, families.values())), 40)
        ranked = [group for turn in turns for group in turn if group]
        if ranked:
            ranked.insert(3, ranked.pop(ranked.index(min(ranked))))
        return ranked
