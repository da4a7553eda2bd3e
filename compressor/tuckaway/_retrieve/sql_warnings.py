"""What a reply must say where SQLite gives an answer, but perhaps not to the question that was meant."""

import re
from collections.abc import Collection, Iterator, Sequence

from .._result.records.column_type import Cell, ColumnType, Kind, column_type, is_missing
from .._text.clip import clip
from .._text.instants import read_time
from .._text.values import NUMBER, as_text
from .sql_query import Query, Use

_FIGURE = re.compile(r"(?:v|[^\w\s]{0,2})\d")
_DIGITS = re.compile(r"[0-9]+")
_YEAR_LAST = re.compile(r"\d\d?[/.-]\w+[/.-]\d{4}\b|[A-Z][a-z]{2} +\d\d? ")
_START_OF_TIME = re.compile(r"\d{4}(?:-\d\d(?:-\d\d.*)?)?")
_PADDED_DIGITS = 20
_PLAIN_NUMBER = re.compile(NUMBER)
_VERSION = re.compile(r"([0-9]{1,9})\.(0|[1-9][0-9]{0,8})")
_FEW_FORMS = 6
"""So few forms of figure are units, however few the cells. Many more are names, such as hashes."""


def about_functions(query: Query, failed_dates: Sequence[str]) -> Iterator[str]:
    for call in failed_dates:
        yield (
            f"Warning: {call} gave NULL, so this answer may be wrong. Give it a time as 'YYYY-MM-DD HH:MM', "
            "or seconds since 1970 as in date(x, 'unixepoch'), and only SQLite's formats and modifiers."
        )
    if query.takes_date_for_number:
        yield (
            "Warning: a date function gives text, which was used as a number. Write "
            "cast(strftime('%Y', x) as integer), julianday(x) - julianday(y) or date(x, '-7 days')."
        )


def about_values(name: str, found: ColumnType, query: Query, *, is_text: bool) -> list[str]:
    """For a column of numbers or times. `is_text` says that SQLite holds them as text."""
    use = query.uses[name.lower()]
    is_measured = bool(use & (Use.NUMBER | Use.ORDER | Use.DATE))
    may_show_bare = not is_text and name.lower() in query.names and "(" in query.sql
    notes = []
    if found.unit and (is_measured or may_show_bare):
        notes.append(f"{name} was read as a number of {found.unit}.")
    if not is_measured:
        return notes
    notes += [f"Warning: {name} {doubt}." for doubt in _doubts(name, found, query) if doubt]
    if found.words:
        notes.append(holds_text(name, found.words))
    elif is_text and Use.CALCULATION in use and found.kind is not Kind.TIME:
        notes.append(holds_text(name, list(found.values)))
    return notes


def _doubts(name: str, found: ColumnType, query: Query) -> list[str]:
    """Why the column may not compare as the query means it to, as clauses to follow its name."""
    if found.kind is not Kind.TIME:
        return [found.doubt, _not_a_number(name, found, query), _as_versions(name, found, query)]
    return [found.doubt, _not_a_time(name, query)]


def _not_a_time(name: str, query: Query) -> str:
    if query.uses[name.lower()] & (Use.NUMBER | Use.SECONDS):
        return f"holds times, which are no numbers. Write unixepoch({name})"
    for text in _quoted_bounds(name, query):
        if not read_time(text) and not _START_OF_TIME.fullmatch(text):
            return f"cannot be compared with {clip(text, 30)!r}. Write a time as 'YYYY-MM-DD HH:MM'"
    return ""


def _quoted_bounds(name: str, query: Query) -> list[str]:
    return sorted(
        bound.value for bound in query.bounds[name.lower()] if bound.kind == "string" and bound.value
    )


def _not_a_number(name: str, found: ColumnType, query: Query) -> str:
    use = query.uses[name.lower()]
    bounds = _quoted_bounds(name, query)
    if Use.DATE in use or (Use.TEXT in use and any(map(read_time, bounds or query.strings))):
        return (
            "holds numbers, which do not compare with a date. "
            f"For seconds since 1970, write datetime({name}, 'unixepoch')"
        )
    for text in bounds:
        if not _PLAIN_NUMBER.fullmatch(text) and not numbers_among([text], found):
            unit = f" of {found.unit}" if found.unit else ""
            return f"cannot be compared with {clip(text, 30)!r}. Write that as a plain number{unit}"
    return ""


def _as_versions(name: str, found: ColumnType, query: Query) -> str:
    for bound in sorted(query.bounds[name.lower()]):
        # Quotes or a last zero show that the spelling matters to whoever wrote the query.
        is_spelled = bound.kind == "string" or bound.value.endswith("0")
        if is_spelled and (cell := _misplaced_version(bound.value, found)):
            return (
                f"was read as decimals, but as versions {cell} and {bound.value} compare otherwise. For "
                f"versions, compare each part, as in cast(regexp_extract({name}, '[.](\\d+)') as integer)"
            )
    return ""


def _misplaced_version(bound: str, found: ColumnType) -> str:
    """A cell that is on one side of `bound` as a decimal and on another as a version, as 3.9 is of 3.10."""
    if not (limit := _VERSION.fullmatch(bound)):
        return ""
    cells = [_VERSION.fullmatch(cell) if type(cell) is str else None for cell in found.values]
    for cell in filter(None, cells):
        as_decimals, as_versions = float(cell[0]) - float(bound), int(cell[2]) - int(limit[2])
        if cell[1] == limit[1] and as_versions and as_decimals * as_versions <= 0:
            return cell[0]
    return ""


def numbers_among(strings: Collection[str], found: ColumnType) -> dict[str, float]:
    """What strings such as '80%' are worth, read as the column's own cells are."""
    some = list(map(as_text, list(found.values)[:100]))
    return {text: values[text] for text in strings if text in (values := column_type([*some, text]).values)}


def about_text(name: str, cells: Sequence[Cell], query: Query) -> list[str]:
    use = query.uses[name.lower()]
    if not use & (Use.NUMBER | Use.ORDER):
        return []
    texts = [as_text(cell) for cell in dict.fromkeys(cells) if not is_missing(cell)]
    is_measured = Use.NUMBER in use and use != Use.NUMBER | Use.COMPARISON  # `= 5` is sound on text
    if texts and (is_measured or (Use.ORDER in use and _sort_wrongly(texts, _quoted_bounds(name, query)))):
        return [holds_text(name, _unlike(texts))]
    return []


def _sort_wrongly(texts: Sequence[str], bounds: Sequence[str]) -> bool:
    """Whether these are figures that sort wrongly as text, such as `9:30` after `10:15`. Names do not."""
    if _YEAR_LAST.match(texts[0]):
        return True
    if sum(map(bool, map(_FIGURE.match, texts))) <= len(texts) / 2:
        return False
    padded = [
        _DIGITS.sub(lambda run: run[0].zfill(_PADDED_DIGITS), text) for text in sorted([*texts, *bounds])
    ]
    return padded != sorted(padded) or 1 < len(_unlike(texts)) <= max(len(texts) // 2 + 1, _FEW_FORMS)


def _unlike(texts: Sequence[str]) -> list[str]:
    """One text of each form."""
    return list({_DIGITS.sub("", text).strip("."): text for text in texts}.values())


def holds_text(name: str, examples: Sequence[Cell]) -> str:
    shown = ", ".join(repr(clip(as_text(cell), 30)) for cell in examples[:3])
    return (
        f"Warning: {name} holds text, such as {shown}. SQL cannot calculate with text or order it by size, "
        "so this answer may be wrong. Filter those cells, or convert each form, as in "
        "case when x like '%K' then rtrim(x, 'K') * 1024 … end."
    )
