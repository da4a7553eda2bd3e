"""The view of search results: by file, with true line numbers, and counts for what is left out."""

import re
from collections import defaultdict
from itertools import zip_longest

from .._shapes.records import Hits
from .._values import as_text
from .records import show_stray_lines
from .sheet import Brief, Sheet, clip_middle, counted, tally

_DEFINITION = re.compile(r"\s*(?:\w+ )?(?:def|class|func|fn|function|interface|struct|type|const|enum) \w")


def summarise(hits: Hits, brief: Brief) -> str:
    columns = hits.table.columns
    files, texts = list(map(as_text, columns["file"])), list(map(as_text, columns["text"]))
    matches: defaultdict[str, list[int]] = defaultdict(list)
    for row, file in enumerate(files):
        if columns["match"][row]:
            matches[file].append(row)
    total = sum(map(len, matches.values()))
    context = f" and {counted(len(files) - total, 'line')} of context" if total < len(files) else ""
    subject = f"{counted(total, 'match')} in {counted(len(matches), 'file')}{context}, without indentation"
    sheet = Sheet(brief, brief.notice(subject, "sql on hits(file, line, text, match), or grep"))
    show_stray_lines(sheet, hits)
    busiest = sorted(((file, len(rows)) for file, rows in matches.items()), key=lambda entry: -entry[1])
    sheet.add((0,), f"Most matches: {tally(busiest[:3], 3)}", 0.3)
    places = {file: place for place, file in enumerate(dict.fromkeys(files))}
    shown: defaultdict[str, set[int]] = defaultdict(set)

    def show(row: int, share: float, width: int = 160) -> bool:
        file, number = files[row], columns["line"][row]
        if row in shown.get(file, ()):
            return True
        mark = ":" if columns["match"][row] else "-"
        line = f"{as_text(number or '')}{mark} {clip_middle(texts[row].strip(), width)}"
        if not sheet.take(line if file in shown else f"{file} (10 of 10)\n{line}", share):
            return False
        shown[file].add(row)
        sheet.put((1, places[file], row), line)
        return True

    labelled = (
        [f"{f}:{as_text(n)}:{t}" for f, n, t in zip(files, columns["line"], texts, strict=True)]
        if brief.search
        else []
    )
    for row in brief.search.rank(labelled):
        show(row, 0.3, brief.budget // 2)
    # Files take turns, so that one busy file cannot push the others out. Definitions go first.
    turns = (
        [row for turn in zip_longest(*matches.values()) for row in turn if row is not None]
        if total < 50_000
        else [rows[0] for rows in matches.values()]
    )
    definitions = [row for row in turns if _DEFINITION.match(texts[row])]
    complete = (
        sum(len(texts[row].strip()) + 12 for row in turns) + sum(map(len, matches))
    ) < 3.9 * brief.budget
    all(show(row, 0.4) for row in definitions)
    if all(show(row, 0.98 if complete else 0.75) for row in turns):
        all(show(row, 0.6) for row in range(len(files)) if texts[row].strip())
    for file, rows in shown.items():
        seen, held = sum(bool(columns["match"][row]) for row in rows), len(matches.get(file, ()))
        sheet.put((1, places[file], -1), f"{file} ({seen} of {held})" if seen < held else f"{file} ({held})")
    if others := [entry for entry in busiest if entry[0] not in shown]:
        heading = (
            f"Not shown, {counted(sum(n for _, n in others), 'match')} in {counted(len(others), 'file')}"
        )
        if not any(sheet.add((2,), f"{heading}: {tally(others, most)}") for most in (120, 40, 10, 3)):
            sheet.put((2,), heading)
    return sheet.text()
