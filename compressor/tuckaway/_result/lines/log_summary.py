"""The summary of a log: what it spans, and its patterns."""

from collections import Counter
from collections.abc import Iterator

from ..._text.clip import clip
from ..._text.wording import counted, tally
from ..ranking.asked import asked_for
from ..ranking.pack import Candidate, Packer, fact
from ..spec import ViewSpec
from . import by_pattern
from .excerpt import Excerpt
from .log import Log, fields_of

_PROBES = 12
_FURTHEST_TIME = 200
_FIELDS_WIDTH = 140
_LAST_ENTRY = 0.9


def summarise(log: Log, spec: ViewSpec, table: str = "fields") -> str:
    """`table` is where SQL has the entries' own fields."""
    means = f"lines, grep, or sql on entries(n, time, level, pattern, text){_fields(log, table)}"
    notice = spec.notice(f"a log of {counted(len(log.lines), 'line')}", means)
    return by_pattern.close(Packer(spec, notice, by_pattern.CLOSING_TOKENS).pack(_candidates(log, spec)), log)


def _candidates(log: Log, spec: ViewSpec) -> Iterator[Candidate]:
    excerpt = Excerpt(log, spec)
    levels: Counter[str] = Counter()
    for pattern in log.patterns:
        levels[pattern.level or "none"] += len(pattern.members)
    by_level = f" Levels: {tally(levels.most_common(), len(levels))}." if set(levels) - {"none"} else ""
    overview = f"{counted(len(log.starts), 'entry')} in {counted(len(log.patterns), 'pattern')}{_span(log)}."
    yield fact((0,), overview + by_level, position=2)
    yield from asked_for(spec, log.lines, excerpt.match)
    yield from (Candidate(excerpt.steps(last), position=_LAST_ENTRY) for last in log.starts[-1:])
    yield from by_pattern.candidates(log, excerpt)


def _fields(log: Log, table: str) -> str:
    some = log.lines[:: len(log.lines) // _PROBES | 1]
    found = [fields for line in some if (fields := fields_of(line[:4_000]))]
    names = dict.fromkeys(name for fields in found for name in fields if name.isprintable())
    return f" or {table}({clip(', '.join(names), _FIELDS_WIDTH)})" if len(found) > 1 else ""


def _span(log: Log) -> str:
    first = next(filter(None, map(log.time, log.starts[:_FURTHEST_TIME])), None)
    last = next(filter(None, map(log.time, log.starts[:-_FURTHEST_TIME:-1])), None)
    if not first or not last:
        return ""
    times = list(filter(None, map(log.time, log.starts[:: len(log.starts) // (3 * _PROBES) + 1])))
    sorts_as_text = all(time[:4].isdigit() for time in times)
    warning = ", but not in time order" if sorts_as_text and times != sorted(times) else ""
    return f", first at {first}, last at {last}{warning}"
