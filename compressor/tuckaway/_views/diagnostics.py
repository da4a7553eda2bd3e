"""What a view says of compilers' and linters' messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from .._shapes.outcomes import Group
from .._shapes.transcript import Diagnostic
from .._signals import skeleton
from .sheet import counted, tally

_QUOTED = re.compile(r""""[^"]*"|'[^']*'|‘[^’]*’|`[^`]*`""")


def counts(diagnostics: list[Diagnostic]) -> Iterator[str]:
    for severity in sorted({diagnostic.severity for diagnostic in diagnostics}):
        found = [diagnostic for diagnostic in diagnostics if diagnostic.severity == severity]
        codes = Counter(diagnostic.code for diagnostic in found if diagnostic.code)
        files = Counter(diagnostic.file for diagnostic in found)
        by_code = f" By code ({len(codes)}): {tally(codes.most_common(), 25)}." if codes else ""
        by_file = f" By file ({len(files)}): {tally(files.most_common(), 12, 60)}."
        if len(found) > 3:
            yield f"{counted(len(found), severity + ' line')}.{by_code}{by_file}"


def examples(diagnostics: list[Diagnostic], *, errors: bool) -> list[Group]:
    """The first of each code, then other kinds of message under the rarer codes, then the commonest."""
    chosen = [found for found in diagnostics if ("error" in found.severity) == errors]
    messages: defaultdict[tuple[str, str], Group] = defaultdict(list)
    for found in chosen:
        messages[found.code, found.message[:200]].append(found.at)
    codes: dict[str, Group] = {}
    kinds: dict[tuple[str, bytes], Group] = {}
    for (code, message), group in messages.items():
        codes.setdefault(code, group)
        kinds.setdefault((code, skeleton(_QUOTED.sub("", message))[:30]), group)
    frequency = Counter(found.code for found in chosen)
    rare = [kinds[kind] for kind in sorted(kinds, key=lambda kind: frequency[kind[0]])]
    common = sorted(messages.values(), key=len, reverse=True)
    return [*codes.values(), *rare[: 25 if errors else 6], *common[: 12 if errors else 3]]
