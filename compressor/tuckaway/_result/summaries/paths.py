"""The view of a list of files: how they spread over folders, and the names that stand out."""

from collections import Counter, defaultdict

from ..._text.signals import shared_start
from ..._text.values import as_text
from ..brief import Brief
from ..shapes.records import Paths
from . import records
from .sheet import Sheet, clip_middle, counted, first_of, tally

_NAMES_PER_FOLDER = 8


def summarise(listing: Paths, brief: Brief) -> str:
    columns = listing.table.columns
    if "path" not in columns:  # sizes and dates make it an ordinary table
        return records.summarise(listing, brief)
    paths, folders, names, extensions = (
        list(map(as_text, columns[name])) for name in ("path", "dir", "name", "ext")
    )
    subject = f"{counted(len(paths), 'path')} in {counted(len(set(folders)), 'folder')}"
    sheet = Sheet(brief, brief.notice(subject, "sql on files(path, dir, name, ext), or grep"))
    records.show_stray_lines(sheet, listing)
    with sheet.answering_query() as query:
        for row in query.rank(paths):
            sheet.add((1, row), f"Matches the query: {clip_middle(paths[row], 500)}", 0.25)
    prefix = shared_start(paths)
    prefix = prefix[: max(prefix.rfind("/"), prefix.rfind("\\")) + 1]
    tops = Counter(path[len(prefix) :].replace("\\", "/").partition("/")[0] for path in paths)
    repeats = Counter(names)
    common = [(name, count) for name, count in repeats.most_common(12) if count >= max(5, len(paths) / 100)]
    sheet.add((0,), f"By extension: {tally(Counter(ext or 'none' for ext in extensions).most_common(), 10)}")
    sheet.add((0,), f"Under {clip_middle(prefix, 200) or 'the top'}: {tally(tops.most_common(), 25)}")
    if common:
        sheet.add((0,), f"Common names, left out below: {tally(common, 12)}")
    usual = {name for name, _ in common}
    unusual: defaultdict[str, list[str]] = defaultdict(list)
    for folder, name in zip(folders, names, strict=True):
        if name not in usual:
            unusual[folder].append(name)
    shown = 0
    most = max(_NAMES_PER_FOLDER, brief.budget // 8 // (len(unusual) or 1))
    sheet.used += 15
    # Shallow folders first: they say most about a tree.
    for folder in sorted(
        unusual, key=lambda folder: (folder.count("/") + folder.count("\\"), len(unusual[folder]))
    ):
        listed = sorted(unusual[folder], key=repeats.__getitem__)
        line = f"{folder}/{listed[0]}" if len(listed) == 1 else f"{folder}/: {first_of(listed, most)}"
        if not sheet.add((2,), line, 0.7):
            break
        shown += len(listed[:most])
    sheet.put((3,), f"Not listed: {counted(len(paths) - shown, 'path')}, those with common names included.")
    return sheet.text()
