"""The view of test, build and CI output, and of text with no better shape.

What went wrong comes first: the exit status, the lines that sum the run up, the end of the failing step and
each different failure. Then comes their context. A failure that repeats is shown once, with its count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from .._shapes.transcript import Diagnostic, Transcript
from .._signals import FRAME, lines_with, skeleton
from .._verdicts import EXIT, FAILURE, PASS, SKIP, STEP, SUMMARY, TRIGGERS, TROUBLE, WARNING
from .excerpt import Excerpt
from .sheet import Brief, Sheet, counted, tally

_QUOTED = re.compile(r""""[^"]*"|'[^']*'|‘[^’]*’|`[^`]*`""")
_FILLER = re.compile(r"[\W_]*$|##\[endgroup\]")
_LIBRARY_FRAME = re.compile(
    r"node_modules|node:internal|site-packages|/rustc/|\.cargo/|at (?:java|jdk|sun|org\.junit)\."
)
_MOST_EXAMINED = 20_000
_WIDTH = 320


def summarise(transcript: Transcript, brief: Brief) -> str:
    lines = transcript.lines
    cleaned = ", less colour, redraws and runner times" if lines is not transcript.source.lines else ""
    subject = (
        f"{counted(len(lines), 'line')} of {'output' if transcript.kind == 'build' else 'text'}{cleaned}"
    )
    means = "lines, grep or sql" + " on diagnostics(n, file, line, severity, code, message)" * bool(
        transcript.diagnostics
    )
    sheet = Sheet(brief, brief.notice(subject, means))
    excerpt = Excerpt(sheet, lines)
    signals = _Signals(transcript)
    excerpt.show_matches(0.3, around=1)
    room = _Room(sheet)
    end = signals.exits[-1] if signals.exits else len(lines) - 1
    ends = {diagnostic.at: diagnostic.end for diagnostic in transcript.diagnostics}

    def show(groups: Iterable[list[int]], share: float) -> None:
        for group in groups:
            more = f"  [×{len(group)} like this, last on line {group[-1] + 1}]" if len(group) > 1 else ""
            if not excerpt.show(group[0], room(share), _WIDTH, more):
                break
            excerpt.show_all(range(group[0], ends.get(group[0], 0)), room(share + 0.03))

    excerpt.show_all(
        [*signals.exits[:-4:-1], *signals.exits[:1], *signals.summaries[:-6:-1]], room(0.3), _WIDTH
    )
    for line in filter(None, [signals.outcomes(), *_diagnostic_counts(transcript.diagnostics)]):
        sheet.add((0,), line, room(0.45))
    show(_diagnostic_examples(transcript.diagnostics, errors=True), 0.42)
    failures = _by_relevance(signals.failures, lines, end)
    show(failures[:12], 0.5)
    excerpt.show_all(islice(signals.notable(range(end, -1, -1)), 4 if ends else 20), room(0.58), _WIDTH)
    show(failures[12:40], 0.6)
    show(_by_relevance(signals.troubles, lines, end)[:8], 0.64)
    excerpt.show_all(
        [*signals.steps(end, failures[:4]), *islice(signals.notable(range(len(lines))), 3)], room(0.68)
    )
    for group in failures[:6]:
        excerpt.show_all(signals.context(group[0]), room(0.74))
    show(_diagnostic_examples(transcript.diagnostics, errors=False), 0.74)
    show(list(signals.warnings.values())[:5], 0.5)
    # Whatever room is left goes to lines that are unlike the rest: first at the end, then from the start.
    share = 0.8 if transcript.kind != "build" else 0.1 if len(ends) > 20 else 0.4
    excerpt.show_all(islice(signals.notable(range(end, -1, -1)), 60), room(share))
    excerpt.show_all(signals.notable(range(len(lines))), room(share - 0.15 * bool(failures)))
    return excerpt.finish(1)


class _Room:
    """Shares of the budget, raised by what the query's matches took."""

    def __init__(self, sheet: Sheet) -> None:
        self._taken = sheet.used / sheet.brief.budget
        self._small = sheet.brief.budget < 1_500

    def __call__(self, share: float) -> float:
        return min(share * (1.35 if self._small else 1) + self._taken, 1.0)


class _Signals:
    """The lines that report something, with like lines grouped."""

    def __init__(self, transcript: Transcript) -> None:
        self._lines = lines = transcript.lines
        self._diagnosed = {index for found in transcript.diagnostics for index in range(found.at, found.end)}
        self.exits: list[int] = []
        self.failures: dict[bytes, list[int]] = {}
        self.troubles: dict[bytes, list[int]] = {}
        self.warnings: dict[bytes, list[int]] = {}
        judged = lines_with(("pass", "ok", "✓", "✔", "√", "skip", "xfail", "ignored"), transcript.lowered)
        counted_lines = (
            [i for i in judged if not SUMMARY.search(lines[i], 0, _WIDTH)] if len(judged) < 50 else judged
        )
        self._passes = {index for index in counted_lines if PASS.search(lines[index], 0, _WIDTH)}
        self._skips = {i for i in counted_lines if i not in self._passes and SKIP.search(lines[i], 0, _WIDTH)}
        alike: defaultdict[bytes, list[int]] = defaultdict(list)
        for index in lines_with(TRIGGERS, transcript.lowered):
            if index not in self._diagnosed and index not in self._passes and index not in self._skips:
                alike[skeleton(lines[index][:_WIDTH].strip())].append(index)
        groups = list(alike.items())
        for key, group in groups if len(groups) < _MOST_EXAMINED else groups[:5_000] + groups[-15_000:]:
            self._classify(key, group)
        self.exits.sort()
        end = self.exits[-1] if self.exits else len(lines)
        nearby = {
            *range(max(end - 40, 0), min(end + 5, len(lines))),
            *chain(*self.failures.values(), *self.troubles.values()),
        }
        self.summaries = [index for index in sorted(nearby)[-400:] if SUMMARY.search(lines[index], 0, _WIDTH)]

    def _classify(self, key: bytes, group: list[int]) -> None:
        line = self._lines[group[0]]
        line = line if len(line) < 2 * _WIDTH else f"{line[:_WIDTH]} {line[-_WIDTH:]}"
        if EXIT.search(line):
            self.exits += group
        if FRAME.match(line):
            return
        if FAILURE.search(line):
            self.failures[key] = group
        elif WARNING.search(line):
            self.warnings[key] = group
        elif TROUBLE.search(line):
            self.troubles[key] = group

    def outcomes(self) -> str:
        counts = [
            f"{len(found):,} {name}"
            for name, found in (("pass", self._passes), ("skip", self._skips))
            if found
        ]
        return (
            f"Lines that report a result: {', '.join(counts)}."
            if len(self._passes) + len(self._skips) > 3
            else ""
        )

    def notable(self, indexes: Iterable[int]) -> Iterator[int]:
        """Leave out passes, filler, library frames, and lines like two that came just before."""
        seen: Counter[bytes] = Counter()
        for index in islice(indexes, _MOST_EXAMINED):
            line = self._lines[index][:_WIDTH]
            if index in self._passes or index in self._diagnosed or _FILLER.match(line):
                continue
            key = b"frame" if FRAME.match(line) else skeleton(line.strip())[:24]
            seen[key] += 1
            if seen[key] <= 2 and not (key == b"frame" and _LIBRARY_FRAME.search(line)):
                yield index

    def context(self, index: int) -> list[int]:
        if self._lines[index].startswith("Traceback"):  # its news is at the far end
            below = range(index + 1, min(index + 400, len(self._lines)))
            last = next((i for i in below if self._lines[i][:1].strip()), index)
            return [*range(last, max(last - 6, index), -1)]
        after = self.notable(range(index + 1, min(index + 16, len(self._lines))))
        before = self.notable(range(index - 1, max(index - 6, -1), -1))
        return [*islice(after, 6), *islice(before, 3)]

    def steps(self, end: int, failures: list[list[int]]) -> list[int]:
        """The job's name, and the commands that were running at the end and at each failure."""
        found = [index for index, line in enumerate(self._lines[:200]) if "job name:" in line]
        for at in (end, *(group[0] for group in failures)):
            found += islice((i for i in range(at, max(at - 2_000, -1), -1) if STEP.match(self._lines[i])), 1)
        return found


def _by_relevance(groups: dict[bytes, list[int]], lines: list[str], end: int) -> list[list[int]]:
    """Nearest the end first, with the earliest among the first few. Lines that open alike take turns."""
    ordered = sorted(groups.values(), key=lambda group: (group[0] > end, abs(end - group[-1])))
    families: defaultdict[bytes, list[list[int]]] = defaultdict(list)
    for group in ordered:
        families[skeleton(lines[group[0]].strip()[:60])[:10]].append(group)
    for family in families.values():
        family.sort(key=lambda group: group[0])
    turns = [group for turn in islice(zip_longest(*families.values()), 40) for group in turn if group]
    earliest = min(turns, key=lambda group: group[0], default=None)
    if earliest:
        turns.remove(earliest)
        turns.insert(min(3, len(turns)), earliest)
    return turns


def _diagnostic_counts(diagnostics: list[Diagnostic]) -> Iterator[str]:
    for severity in sorted({diagnostic.severity for diagnostic in diagnostics}):
        found = [diagnostic for diagnostic in diagnostics if diagnostic.severity == severity]
        if len(found) > 3:
            codes = Counter(diagnostic.code for diagnostic in found if diagnostic.code)
            files = Counter(diagnostic.file for diagnostic in found)
            by_code = f" By code ({len(codes)}): {tally(codes.most_common(), 25)}." if codes else ""
            yield f"{counted(len(found), severity + ' line')}.{by_code} By file ({len(files)}): {tally(files.most_common(), 12, 60)}."


def _diagnostic_examples(diagnostics: list[Diagnostic], *, errors: bool) -> list[list[int]]:
    """The first of each code, then of each kind of message under the rarer codes, then the commonest messages."""
    chosen = [found for found in diagnostics if ("error" in found.severity) == errors]
    messages: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for found in chosen:
        messages[found.code, found.message[:200]].append(found.at)
    codes: dict[str, list[int]] = {}
    kinds: dict[tuple[str, bytes], list[int]] = {}
    for (code, message), group in messages.items():
        codes.setdefault(code, group)
        kinds.setdefault((code, skeleton(_QUOTED.sub("", message))[:30]), group)
    frequency = Counter(found.code for found in chosen)
    rare = [kinds[kind] for kind in sorted(kinds, key=lambda kind: frequency[kind[0]])][: 25 if errors else 6]
    return [*codes.values(), *rare, *sorted(messages.values(), key=len, reverse=True)[: 12 if errors else 3]]
