"""What a view says of compilers' and linters' messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..._text.signals import skeleton
from ..shapes.outcomes import Group
from ..shapes.transcript import Diagnostic
from .sheet import counted, tally

_QUOTED = re.compile(r""""[^"]*"|'[^']*'|‘[^’]*’|`[^`]*`""")


def counts(diagnostics: list[Diagnostic]) -> Iterator[str]:
    for severity in sorted({diagnostic.severity for diagnostic in diagnostics}):
        found = [diagnostic for diagnostic in diagnostics if diagnostic.severity == severity]
        codes = Counter(diagnostic.code or "none" for diagnostic in found)
        files = Counter(diagnostic.file for diagnostic in found)
        by_code = (
            f" By code ({len(codes)}): {tally(codes.most_common(), 25)}." if set(codes) != {"none"} else ""
        )
        by_file = f" By file ({len(files)}): {tally(files.most_common(), 12, 60)}."
        if len(diagnostics) > 3:
            different = len({diagnostic[1:-1] for diagnostic in found})
            repeats = f", {different:,} of them different" if different < 0.9 * len(found) else ""
            yield f"{counted(len(found), severity + ' line')}{repeats}.{by_code}{by_file}"


def examples(diagnostics: list[Diagnostic], *, errors: bool) -> list[Group]:
    """The first of each code, then other kinds of message under the rarer codes, then the commonest."""
    chosen = [found for found in diagnostics if ("error" in found.severity) == errors]
    messages: defaultdict[tuple[str, str], Group] = defaultdict(list)
    for found in chosen:
        messages[found.code, found.message[:200]].append(found.at)
    frequency = Counter(found.code for found in chosen)
    codes: dict[str, Group] = {}
    kinds: dict[tuple[str, bytes], Group] = {}
    for (code, message), group in messages.items():
        codes.setdefault(code, group)
        kind = skeleton(message if frequency[code] <= 5 else _QUOTED.sub("", message)[:36])
        kinds.setdefault((code, kind), group)
    rare = [kinds[kind] for kind in sorted(kinds, key=lambda kind: frequency[kind[0]])]
    common = sorted(messages.values(), key=len, reverse=True)
    return [*codes.values(), *rare[: 25 if errors else 6], *common[: 12 if errors else 3]]
