"""Writes lookup and count questions for any tool output, with answers computed from it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

from .._scoring.evidence import Shown
from .cases import Case, Question
from .json_text import documents

Record = dict[str, Any]
_Draft = tuple[str, str | int, tuple[str, ...]]

_LOOKUPS = 3
_DEEPEST_FIELD = 4
_LONGEST_EVIDENCE = 60
_WORD = re.compile(r"[^\s,;|\"'=()\[\]{}<>\x00-\x1f]+")


def generate_questions(case: Case) -> list[Question]:
    """The same questions for the same file, chosen without regard to any compressor."""
    random = Random(case.name)
    drafts = list(_about_records(case.text, random)) or list(_about_lines(case.text, random))
    original = Shown(case.text)
    return [
        Question(f"{case.name}#{number}", "lookup" if evidence else "count", question, answer, evidence)
        for number, (question, answer, evidence) in enumerate(drafts, 1)
        if original.has_substrings(evidence)
    ]


def _about_records(text: str, random: Random) -> Iterator[_Draft]:
    values = [value for value, _ in documents(text)]
    where, records = max(_record_lists(values), key=lambda found: len(found[1]), default=("", []))
    rows = [dict(_fields(record)) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: Counter(row[name] for row in rows if name in row) for name in names}
    key = next((name for name, counts in columns.items() if len(counts) == len(rows) > 1), None)
    if key is None:
        return
    for row in random.sample(rows, min(_LOOKUPS, len(rows))):
        if others := [name for name in row if name != key and len(columns[name]) > 1]:
            name = random.choice(others)
            question = f"In {where}, what is {name} of the record whose {key} is {row[key]}?"
            yield question, row[name], (row[key], row[name])
    yield f"How many records are in {where}?", len(rows), ()
    if groups := [name for name, counts in columns.items() if 1 < len(counts) <= len(rows) // 3]:
        name = random.choice(groups)
        value, count = random.choice(list(columns[name].items()))
        yield f"In {where}, how many records have {value} as their {name}?", count, ()


def _record_lists(values: list[Any]) -> Iterator[tuple[str, list[Record]]]:
    """The lists of objects that one path of keys leads to."""
    pending: list[tuple[str, Any]] = [("", values[0] if len(values) == 1 else values)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{path}.{name}", child) for name, child in value.items()]
        elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield path[1:] or "the result", value


def _fields(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The values that are short enough to ask for. Floats are left out: parsing may respell them."""
    for name, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST_FIELD:
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, str | int):
            spelled = value if isinstance(value, str) else json.dumps(value)
            if _is_quotable(spelled):
                yield prefix + name, spelled


def _about_lines(text: str, random: Random) -> Iterator[_Draft]:
    lines = [_WORD.findall(line) for line in text.split("\n")]
    counts = Counter(word for words in lines for word in words)
    pairs = [
        (word, words[-1])
        for words in lines
        for word in words[:-1]
        if counts[word] == 1 and len(word) > 3 and _is_quotable(word) and _is_quotable(words[-1])
    ]
    for word, last in random.sample(pairs, min(_LOOKUPS, len(pairs))):
        yield f"Which word or value ends the line that has the word {word}?", last, (word, last)
    repeated = [word for word, count in counts.items() if count > 1 and len(word) > 3 and word.isalpha()]
    for word in random.sample(repeated, min(2, len(repeated))):
        count = sum(word in line for line in text.split("\n"))
        yield f"How many lines contain {word}, in that letter case?", count, ()


def _is_quotable(value: str) -> bool:
    return len(value) <= _LONGEST_EVIDENCE and value.isprintable() and any(map(str.isalnum, value))
