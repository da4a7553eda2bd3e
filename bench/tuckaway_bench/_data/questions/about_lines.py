"""Questions on a log or a build's output: what failed, what was slowest, what fills it, and how it ends."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from .asked import LONGEST_EVIDENCE, LOOKUPS, NEEDLES_OF_A_SORT, Asked, is_quotable

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# "error" and "exception" in running text are as often the subject of a sentence as a report of one.
_FAILURE = re.compile(
    r"\b(?:ERROR|FAIL(?:ED)?|FATAL|CRITICAL|(?i:error|fatal|panic)(?=:)|Error(?= [a-z]))\b"
    r"|\b(?i:failed|denied|refused|timed out|cannot|can't)\b|(?<=[a-z])(?:Error|Exception)(?=:)"
)
_REPORTED = re.compile(r"[\d:\]]|[A-Z]{4}")
"""A report has a time, a place, a label or a verdict. A sentence of prose may say "cannot" without."""
_DURATION = re.compile(r"(?<![\w.:-])(\d{1,9}(?:\.\d+)?) ?(ms|s)\b")
_NAME = re.compile(r"[\w./@-]*\w")
# Plain words in a row, which a view that groups like lines still shows as they are.
_PHRASE = re.compile(r"(?<![\w./'-])[^\W\d_]+(?:(?:'|[:,]? )[^\W\d_]+)+(?![\w/-]|\.\w)")
_LONGEST_LINE = 2_000
_SHORTEST_NAME = 4
_RARE = 2
"""A failure that is reported at most this often is a needle. One that is reported more is the haystack."""
_COMMON = 10
_WORDS_IN_A_MESSAGE = 3


def about_lines(text: str, random: Random) -> Iterator[Asked]:
    lines = [
        line for line in _COLOUR.sub("", text).splitlines() if line.strip() and len(line) < _LONGEST_LINE
    ]
    names = Counter(name for line in lines for name in set(_NAME.findall(line)))
    yield from islice(_rare_failures(lines, names), NEEDLES_OF_A_SORT)
    yield from _slowest(lines)
    yield from _overviews(lines)
    yield from islice(_lookups(lines, names, random), LOOKUPS)
    for word, _ in Counter(word for line in lines for word in _FAILURE.findall(line)).most_common(1):
        count = sum(word in line for line in text.split("\n"))
        yield Asked("count", f"How many lines contain {word}, in that letter case?", count)


def _rare_failures(lines: list[str], names: Counter[str]) -> Iterator[Asked]:
    counts = Counter(_message(line) for line in lines if _FAILURE.search(line) and _REPORTED.search(line))
    rare = [message for message, count in counts.items() if message and count <= _RARE]
    topics = {message: min(_NAME.findall(message), key=lambda n: (names[n], -len(n))) for message in rare}
    for message, topic in sorted(topics.items(), key=lambda pair: names[pair[1]]):
        if names[topic] <= _RARE:
            question = f'What went wrong, in the message with the word "{topic}"? Quote the message.'
            yield Asked("needle", question, message, (message,))


def _slowest(lines: list[str]) -> Iterator[Asked]:
    durations = [found for line in lines for found in _DURATION.finditer(line)]
    if len(durations) >= _COMMON:
        longest = max(durations, key=lambda found: float(found[1]) / (1000 if found[2] == "ms" else 1))
        yield Asked("needle", "How long did the slowest step take?", longest[0], (longest[0],))


def _overviews(lines: list[str]) -> Iterator[Asked]:
    counts = Counter(filter(None, map(_message, lines)))
    for message, count in counts.most_common(1):
        if count >= _COMMON and len(message.split()) >= _WORDS_IN_A_MESSAGE:
            yield Asked("overview", "Which message is the most common? Quote it.", message, (message,))
    if lines and counts[ending := _message(lines[-1])] == 1:
        yield Asked("overview", "How does it end? Quote the last line.", ending, (ending,))


def _lookups(lines: list[str], names: Counter[str], random: Random) -> Iterator[Asked]:
    """An ordinary line, by a name that only it has: a file, a test, a request's path."""
    for line in random.sample(lines, len(lines)):
        own = [name for name in _NAME.findall(line) if names[name] == 1 and _is_identifier(name)]
        if own and (said := _message(line) or _NAME.findall(line)[-1]) != own[0] and is_quotable(said):
            yield Asked("lookup", f"What is said about {own[0]}? Quote its line.", said, (own[0], said))


def _is_identifier(name: str) -> bool:
    return len(name) >= _SHORTEST_NAME and not name.isalpha() and not name[0].isdigit() and is_quotable(name)


def _message(line: str) -> str:
    """The line's longest run of plain words, cut after a word to a length that can be evidence."""
    phrase: str = max(_PHRASE.findall(line), key=len, default="")
    if len(phrase) > LONGEST_EVIDENCE:
        phrase = phrase[: LONGEST_EVIDENCE + 1].rpartition(" ")[0].rstrip(":,")
    return phrase
