"""Questions on a table or a list of records: the odd one out, the largest, a field, a text, and counts."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from statistics import median

from .asked import LONGEST_EVIDENCE, LOOKUPS, NEEDLES_OF_A_SORT, Asked, is_quotable
from .records import Records

_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_TEXTS = 3
_SHORTEST_TEXT = 200
"""Characters. A field this long is a text to be read, such as a search's hit, a comment or a mail."""
_PHRASE = re.compile(r"(?<!\w)(?:[^\W\d_]+[.,]? ){5,7}[^\W\d_]+(?!\w)|[^\W\d_a-zA-Z]{16}")
"""Some words in a row or, in a script that has no spaces, some letters."""
_ROWS_A_CATEGORY = 10
"""A column is one of categories if its values have this many rows each, on average."""
_OUTLIER = 3
"""How many times its column's median a value must be for anyone to ask about it."""


def about_records(records: Records, random: Random) -> Iterator[Asked]:
    names = dict.fromkeys(name for row in records.rows for name in row if name != records.key)
    columns = {name: Counter(row[name] for row in records.rows if row.get(name)) for name in names}
    varied = {name: counts for name, counts in columns.items() if len(counts) > 1}
    yield from islice(_odd_ones_out(records, varied), NEEDLES_OF_A_SORT)
    yield from islice(_largest(records, varied), NEEDLES_OF_A_SORT)
    yield from islice(_lookups(records, varied, random), LOOKUPS)
    yield from islice(_texts(records, random), _TEXTS)
    yield Asked("count", f"How many records are in {records.where}?", len(records.rows))
    if groups := [name for name, counts in varied.items() if len(counts) <= len(records.rows) // 3]:
        name = random.choice(groups)
        value, count = random.choice(list(varied[name].items()))
        if is_quotable(value):
            yield Asked("count", f"In {records.where}, how many records have {value} as their {name}?", count)


def _odd_ones_out(records: Records, columns: dict[str, Counter[str]]) -> Iterator[Asked]:
    for name, counts in sorted(columns.items(), key=lambda column: len(column[1])):
        once = [value for value, count in counts.items() if count == 1]
        if len(once) == 1 and counts.total() >= _ROWS_A_CATEGORY * len(counts):
            yield from _which(records, name, once[0], f"has a {name} that no other has")


def _largest(records: Records, columns: dict[str, Counter[str]]) -> Iterator[Asked]:
    outliers = []
    for name, counts in columns.items():
        if all(map(_NUMBER.fullmatch, counts)):
            top, usual = max(counts, key=float), median(map(float, counts))
            if counts[top] == 1 and float(top) >= _OUTLIER * usual > 0:
                outliers.append((float(top) / usual, name, top))
    for _, name, top in sorted(outliers, reverse=True):
        yield from _which(records, name, top, f"has the largest {name}")


def _which(records: Records, name: str, value: str, condition: str) -> Iterator[Asked]:
    key = next(row.get(records.key, "") for row in records.rows if row.get(name) == value)
    if is_quotable(key) and is_quotable(value):
        question = f"In {records.where}, which record {condition}? Give its {records.key} and its {name}."
        yield Asked("needle", question, f"{key}; {value}", (key, value))


def _lookups(records: Records, columns: dict[str, Counter[str]], random: Random) -> Iterator[Asked]:
    for row in random.sample(records.rows, len(records.rows)):
        key, names = row.get(records.key, ""), [name for name in columns if is_quotable(row.get(name, ""))]
        if names and is_quotable(key):
            name = random.choice(names)
            question = f"In {records.where}, what is the {name} of the record whose {records.key} is {key}?"
            yield Asked("lookup", question, row[name], (key, row[name]))


def _texts(records: Records, random: Random) -> Iterator[Asked]:
    """Words from the second half of a record's longest text, which a view that clips it has lost."""
    everything = "\n".join(value for row in records.rows for value in row.values())
    for row in random.sample(records.rows, len(records.rows)):
        name, text = max(row.items(), key=lambda field: len(field[1]), default=("", ""))
        key = row.get(records.key, "")
        phrases = _PHRASE.finditer(text, len(text) // 2) if len(text) >= _SHORTEST_TEXT else iter(())
        found = next((phrase for phrase in phrases if everything.count(phrase[0]) == 1), None)
        if found and is_quotable(key):
            before = " ".join(text[: found.start()].split())[-LONGEST_EVIDENCE:]
            where = f"In {records.where}, in the {name} of the record whose {records.key} is {key}"
            yield Asked("text", f'{where}, what follows "{before}"? Quote ten words.', found[0], (found[0],))
