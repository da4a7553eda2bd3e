"""The summary of a list of files: how they spread over folders, and the names that stand out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nsmallest

from ..._text.clip import clip_middle
from ..._text.signals import shared_start
from ..._text.values import as_text
from ..._text.wording import counted, first_of, tally
from ..ranking.asked import asked_for
from ..ranking.pack import Candidate, Line, Packer, fact
from ..spec import ViewSpec
from . import summary
from .shapes import Paths

_FOLDERS = 3
"""Where the folders stand on the packer."""
_NAMES_PER_FOLDER = 8
_TOKENS_PER_NAME = 8
_MOST_FOLDERS = 600
_MOST_COUNTED = 12
_COMMON = 5
_FOLDER = 0.65
"""The position of a folder's line."""
_CLOSING_TOKENS = 20


def summarise(listing: Paths, spec: ViewSpec) -> str:
    columns = listing.table.columns
    if not columns.keys() >= {"path", "ext"}:  # sizes and dates make it an ordinary table
        return summary.summarise(listing, spec)
    paths, folders, names, extensions = (
        list(map(as_text, columns[name])) for name in ("path", "dir", "name", "ext")
    )
    repeats = Counter(names)
    common = {
        name: count
        for name, count in repeats.most_common(_MOST_COUNTED)
        if count >= max(_COMMON, len(paths) / 100)
    }
    unusual: defaultdict[str, list[str]] = defaultdict(list)
    for folder, name in zip(folders, names, strict=True):
        if name not in common:
            unusual[folder].append(name)
    most = max(_NAMES_PER_FOLDER, spec.budget // _TOKENS_PER_NAME // (len(unusual) or 1))
    # Shallow folders first: they say most about a tree.
    ranked = nsmallest(
        _MOST_FOLDERS,
        unusual,
        key=lambda folder: (folder.count("/") + folder.count("\\"), len(unusual[folder])),
    )

    def candidates() -> Iterator[Candidate]:
        yield from summary.remarks(listing, spec)
        yield from asked_for(
            spec, paths, lambda row: [[Line((2, row), f"Asked for: {clip_middle(paths[row], 500)}")]]
        )
        prefix = shared_start(paths)
        prefix = prefix[: max(prefix.rfind("/"), prefix.rfind("\\")) + 1]
        tops = Counter(path[len(prefix) :].replace("\\", "/").partition("/")[0] for path in paths)
        kinds = Counter(extension or "none" for extension in extensions)
        yield fact((1, 0), f"By extension: {tally(kinds.most_common(), _MOST_COUNTED)}")
        yield fact(
            (1, 1),
            f"Under {clip_middle(prefix, 200) or 'the top'}: {tally(tops.most_common(), 2 * _MOST_COUNTED)}",
        )
        if common:
            yield fact((1, 2), f"Common names, left out below: {tally(common.items(), _MOST_COUNTED)}")
        for row in (
            extensions.index(kind)
            for kind, count in kinds.most_common()[:-_COMMON:-1]
            if count == 1 and kind != "none"
        ):
            yield Candidate(
                [[Line((2, row), f"The only {extensions[row]}: {clip_middle(paths[row], 500)}")]],
                rarity=1,
                position=0.2,
            )
        for order, folder in enumerate(ranked):
            listed = sorted(unusual[folder], key=repeats.__getitem__)
            line = f"{folder}/{listed[0]}" if len(listed) == 1 else f"{folder}/: {first_of(listed, most)}"
            yield fact((_FOLDERS, order), line, _FOLDER)

    subject = f"{counted(len(paths), 'path')} in {counted(len(set(folders)), 'folder')}"
    notice = spec.notice(subject, "sql on files(path, dir, name, ext), or grep")
    packer = Packer(spec, notice, _CLOSING_TOKENS).pack(candidates())
    shown = sum(
        min(len(unusual[folder]), most)
        for order, folder in enumerate(ranked)
        if (_FOLDERS, order) in packer.lines
    )
    packer.put(
        (_FOLDERS + 1,),
        f"Not listed by folder: {counted(len(paths) - shown, 'path')}, those with common names included.",
    )
    return summary.close(packer, listing)
