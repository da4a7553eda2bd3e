"""The view of search results: by file, with true line numbers, and counts for what is left out."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..._text.values import as_text
from ..brief import Brief
from ..shapes.records import Hits
from .records import show_stray_lines
from .sheet import Sheet, clip_middle, counted, tally

_DEFINITION = re.compile(r"\s*(?:\w+ )?(?:def|class|func|fn|function|interface|struct|type|const|enum) \w")
_CHARACTERS_PER_TOKEN = 3.9
_WIDTH = 160


def summarise(hits: Hits, brief: Brief) -> str:
    return _Summary(hits, brief).write()


class _Summary:
    def __init__(self, hits: Hits, brief: Brief) -> None:
        columns = hits.table.columns
        self._files, self._texts = (list(map(as_text, columns[name])) for name in ("file", "text"))
        self._numbers = [as_text(number or "") for number in columns["line"]]
        self._is_match = columns["match"]
        self._matches: defaultdict[str, list[int]] = defaultdict(list)
        for row, file in enumerate(self._files):
            if self._is_match[row]:
                self._matches[file].append(row)
        self._places = {file: place for place, file in enumerate(dict.fromkeys(self._files))}
        self._shown: dict[str, set[int]] = {}
        total = sum(map(len, self._matches.values()))
        subject = f"{counted(total, 'match')} in {counted(len(self._matches), 'file')}"
        if total < hits.table.size:
            subject += f" and {counted(hits.table.size - total, 'line')} of context"
        means = "sql on hits(file, line, text, match), or grep"
        self._sheet = Sheet(brief, brief.notice(f"{subject}, without indentation", means))
        show_stray_lines(self._sheet, hits)

    def write(self) -> str:
        sheet, texts, brief = self._sheet, self._texts, self._sheet.brief
        counts = [(file, len(rows)) for file, rows in self._matches.items()]
        busiest = sorted(counts, key=lambda entry: -entry[1])
        sheet.add((0,), f"Most matches: {tally(busiest[:3], 3)}", 0.3)
        if brief.search:
            whole = list(map(":".join, zip(self._files, self._numbers, texts, strict=True)))
            self._show(brief.search.rank(whole), 0.3, brief.budget // 2)
        # Files take turns, so that one busy file cannot push the others out. Definitions go first.
        turns = [
            row for _, row in sorted(turn for rows in self._matches.values() for turn in enumerate(rows))
        ]
        self._show((row for row in turns if _DEFINITION.match(texts[row])), 0.4)
        characters = sum(len(texts[row].strip()) + 12 for row in turns) + sum(map(len, self._matches))
        if self._show(turns, 0.98 if characters < _CHARACTERS_PER_TOKEN * brief.budget else 0.75):
            self._show((row for row, text in enumerate(texts) if text.strip()), 0.6)
        for file, rows in self._shown.items():
            seen, held = sum(bool(self._is_match[row]) for row in rows), len(self._matches.get(file, ()))
            sheet.put((1, self._places[file], -1), f"{file} ({f'{seen} of ' * (seen < held)}{held})")
        shown = set().union(*self._shown.values())
        if unseen := sum(not match and row not in shown for row, match in enumerate(self._is_match)):
            sheet.add((3,), f"Not shown: {counted(unseen, 'line')} of context")
        self._name_the_rest([entry for entry in busiest if entry[0] not in self._shown])
        return sheet.text()

    def _show(self, rows: Iterable[int], share: float, width: int = _WIDTH) -> bool:
        """Add rows until one does not fit. True if all did."""
        for row in rows:
            file = self._files[row]
            if row in self._shown.get(file, ()):
                continue
            mark = ":" if self._is_match[row] else "-"
            line = f"{self._numbers[row]}{mark} {clip_middle(self._texts[row].strip(), width)}"
            if not self._sheet.take(line if file in self._shown else f"{file} (10 of 10)\n{line}", share):
                return False
            self._shown.setdefault(file, set()).add(row)
            self._sheet.put((1, self._places[file], row), line)
        return True

    def _name_the_rest(self, files: list[tuple[str, int]]) -> None:
        matches = counted(sum(count for _, count in files), "match")
        heading = f"Not shown, {matches} in {counted(len(files), 'file')}"
        if files:
            self._sheet.add_first(
                (2,), (f"{heading}: {tally(files, most)}" for most in (120, 40, 10, 3)), heading
            )
