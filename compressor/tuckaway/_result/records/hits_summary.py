"""The summary of search results: by file, with true line numbers, and counts for what is left out."""

import re
from collections import Counter
from collections.abc import Iterator

from ..._text.clip import clip_middle
from ..._text.failures import CALM, severities
from ..._text.signals import shared_start
from ..._text.values import as_text
from ..._text.wording import counted, tally
from ..lines.patterns import mine
from ..ranking.asked import asked_for
from ..ranking.pack import QUERY, Candidate, Line, Packer, Step, fact, rarity_of
from ..spec import ViewSpec
from . import summary
from .shapes import Hits

_DEFINITION = re.compile(r"\s*(?:\w+ )?(?:def|class|func|fn|function|interface|struct|type|const|enum) \w")
_HITS = 1
"""Where the hits stand on the packer."""
_CHARACTERS_PER_TOKEN = 3.9
_WIDTH = 160
_LONG_ROOT = 16
_MOST_OFFERED = 1_000
_MATCH, _MATCH_IF_ALL_FIT, _PATTERN, _REPEAT, _CONTEXT = 0.7, 1.0, 0.5, 0.35, 0.5
"""Positions."""
_REPETITIVE = 0.2
"""Matches are told by their patterns if there are fewer than this many for each."""
_NAMES_SHARE = 1 / 8
"""Of the budget, for the names of the files that are not shown."""
_CLOSING_TOKENS = 30


def summarise(hits: Hits, spec: ViewSpec) -> str:
    columns = hits.table.columns
    files, texts = (list(map(as_text, columns[name])) for name in ("file", "text"))
    root = shared_start(files).rpartition("/")[0]
    root = root if len(root) >= _LONG_ROOT and len(set(files)) > 1 else ""
    whole_names, files = files, [file.removeprefix(f"{root}/") for file in files] if root else files
    numbers, is_match = columns["line"], columns["match"]
    places = {file: place for place, file in enumerate(dict.fromkeys(files))}
    counts: Counter[str] = Counter()
    matched = [row for row, match in enumerate(is_match) if match]
    turns = {}  # files take turns, so that one busy file cannot push the others out
    for row in matched:
        turns[row] = counts[files[row]]
        counts[files[row]] += 1
    context = [row for row, match in enumerate(is_match) if not match]
    all_fit = (
        sum(len(texts[row].strip()) + 12 for row in matched) + sum(map(len, counts))
        < _CHARACTERS_PER_TOKEN * spec.budget
    )

    def steps(row: int, width: int = _WIDTH, note: str = "") -> Iterator[Step]:
        file, mark = files[row], ":" if is_match[row] else "-"
        text = f"{as_text(numbers[row] or '')}{mark} {clip_middle(texts[row].strip(), width)}{note}"
        yield [
            Line((_HITS, places[file]), f"{file} ({counts[file]} of {counts[file]})"),
            Line((_HITS, places[file], row), text),
        ]

    def candidates() -> Iterator[Candidate]:
        yield from summary.remarks(hits, spec)
        under = f"Files are under {root}/. " if root else ""
        yield fact((0.5,), f"{under}Most matches: {tally(counts.most_common(3), 3)}", position=2 * QUERY)
        if spec.search or spec.keep:
            whole = [
                f"{file}:{as_text(number or '')}:{text}"
                for file, number, text in zip(whole_names, numbers, texts, strict=True)
            ]
            yield from asked_for(spec, whole, lambda row: steps(row, spec.budget // 2))
        patterns = [] if all_fit else mine([texts[row] for row in matched], matched)
        is_repetitive = 0 < len(patterns) < _REPETITIVE * len(matched)
        if is_repetitive:  # as a search of logs is, or a linter's report
            patterns = patterns[:_MOST_OFFERED]
            severe = severities([texts[pattern.members[0]] for pattern in patterns])
            for place, (first, *others) in enumerate(pattern.members for pattern in patterns):
                note = f"  [×{len(others) + 1} like this in all files]" if others else ""
                rarity = rarity_of(len(others) + 1, len(matched))
                yield Candidate(steps(first, 2 * _WIDTH, note), rarity, severe.get(place, CALM), _PATTERN)
        ranked = sorted(matched, key=turns.__getitem__)
        definitions = [row for row in ranked[: 20 * _MOST_OFFERED] if _DEFINITION.match(texts[row])]
        for row in [*definitions[: _MOST_OFFERED // 10], *ranked[:_MOST_OFFERED]]:
            position = _REPEAT if is_repetitive and turns[row] else _MATCH  # each file still gets a hit
            yield Candidate(steps(row), position=_MATCH_IF_ALL_FIT if all_fit else position)
        yield from (
            Candidate(steps(row), position=_CONTEXT) for row in context[:_MOST_OFFERED] if texts[row].strip()
        )

    subject = f"{counted(len(turns), 'match')} in {counted(len(counts), 'file')}"
    if context:
        subject += f" and {counted(len(context), 'line')} of context"
    notice = spec.notice(f"{subject}, without indentation", "sql on hits(file, line, text, match), or grep")
    names_tokens = 0 if all_fit else int(spec.budget * _NAMES_SHARE)
    packer = Packer(spec, notice, _CLOSING_TOKENS + names_tokens).pack(candidates())
    shown = {int(place[2]) for place in packer.lines if place[0] == _HITS and len(place) == 3}
    seen = Counter(files[row] for row in shown if is_match[row])
    for file in {files[row] for row in shown}:
        some = f"{seen[file]} of " if seen[file] < counts[file] else ""
        packer.put((_HITS, places[file]), f"{file} ({some}{counts[file]})")
    if rest := [(file, count) for file, count in counts.most_common() if file not in seen]:
        matches = counted(sum(count for _, count in rest), "match")
        packer.put(
            (2,), f"Not shown, {matches} in {counted(len(rest), 'file')}: {tally(rest, names_tokens // 20)}"
        )
    if unseen := len(set(context) - shown):
        packer.put((3,), f"Not shown: {counted(unseen, 'line')} of context")
    return summary.close(packer, hits)
