"""Numbers as spreadsheets and keyboards write them: `1,234.5`, `1.234,5`, `−12` or `１２`."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from ...records.table import NO_NUMBER

_SAMPLE = 50
_FEWEST_TELLING = 3
_GROUPS = " '’"
_DECIMAL_POINT = re.compile(rf"-?(?:[0-9]+|[1-9]\d{{0,2}}(?:[,{_GROUPS}]\d{{3}})+)(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(rf"-?(?:[0-9]+|[1-9]\d{{0,2}}(?:[.{_GROUPS}]\d{{3}})+)(?:,\d+)?")
_FROM_POINT = str.maketrans("", "", "," + _GROUPS)
_FROM_COMMA = str.maketrans(",", ".", "." + _GROUPS)


def respell(header: Sequence[str], columns: list[list[str]]) -> tuple[list[str], list[str]]:
    """Spell such columns plainly, so that they compare as numbers. Returns what was done, and any doubts."""
    remarks, doubts = [], []
    for name, cells in zip(header, columns, strict=True):
        some = list(_plain_cells(cells[:: len(cells) // _SAMPLE + 1]).values())
        point, comma = _spellings(some)
        if not (point or comma):
            continue
        text = "".join(cells)
        has_marks = not text.isascii() or any(mark in text for mark in "," + _GROUPS)
        if not (has_marks or (comma and "." in text)):
            continue
        plain = _plain_cells(cells)
        point, comma = _spellings(plain.values())
        has_commas = "," in text
        if point and comma and not has_marks:
            if _skips_small_values(plain.values(), "."):
                doubts.append(f"Warning: the points in {name} were read as decimal, but may mark thousands.")
        elif point and comma and has_commas and not _skips_small_values(plain.values(), ","):
            remarks.append(f"{name} is text, since its commas could mark thousands or decimals.")
        elif has_marks and (point or comma):
            change = "Thousands separators are left out" if point else "Decimal commas are shown as points"
            remarks.append(f"{change if has_commas else 'Numbers are spelled plainly'} in {name}.")
            marks = _FROM_POINT if point else _FROM_COMMA
            cells[:] = [plain[cell].translate(marks) if cell in plain else cell for cell in cells]
    return remarks, doubts


def _plain_cells(cells: Sequence[str]) -> dict[str, str]:
    return {cell: _plain(cell) for cell in set(cells) if cell and cell.lower() not in NO_NUMBER}


def _spellings(cells: Collection[str]) -> tuple[bool, bool]:
    """Whether all are numbers with a decimal point, and whether all are with a decimal comma."""
    # What prints `254,0` as a number would not print `3741` without its comma, so that is a pair of codes.
    is_pair = any(cell.endswith(",0") for cell in cells) and any(map(str.isdigit, set(cells) - {"0"}))
    comma = not is_pair and all(map(_DECIMAL_COMMA.fullmatch, cells))
    return all(map(_DECIMAL_POINT.fullmatch, cells)), comma


def _skips_small_values(cells: Collection[str], mark: str) -> bool:
    """As a mark of thousands does. Three decimals would be printed for every value, or vary in length."""
    marked = sum(mark in cell for cell in cells)
    return min(marked, len(cells) - marked) >= _FEWEST_TELLING


def _plain(cell: str) -> str:
    """Full-width digits and narrow spaces as ASCII. A superscript or a fraction would change its value."""
    if cell.isascii() or any(unicodedata.category(char) == "No" for char in cell):
        return cell
    return unicodedata.normalize("NFKC", cell).replace("−", "-")
