"""Numbers as spreadsheets and keyboards write them: `1,234.5`, `1.234,5`, `−12` or `１２`."""

import re
import unicodedata
from collections.abc import Sequence

from ..shapes.table import NO_NUMBER

_FEWEST_TELLING = 3
_GROUPS = " '’"
_DECIMAL_POINT = re.compile(rf"-?(?:[0-9]+|[1-9]\d{{0,2}}(?:[,{_GROUPS}]\d{{3}})+)(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(rf"-?(?:[0-9]+|[1-9]\d{{0,2}}(?:[.{_GROUPS}]\d{{3}})+)(?:,\d+)?")
_FROM_POINT = str.maketrans("", "", "," + _GROUPS)
_FROM_COMMA = str.maketrans(",", ".", "." + _GROUPS)


def respell(header: Sequence[str], columns: list[list[str]]) -> list[str]:
    """Spell such columns plainly, so that they compare as numbers. Returns what a reader must be told."""
    remarks = []
    for name, cells in zip(header, columns, strict=True):
        first = _plain(next((cell for cell in cells if cell and cell.lower() not in NO_NUMBER), ""))
        if not (_DECIMAL_POINT.fullmatch(first) or _DECIMAL_COMMA.fullmatch(first)):
            continue
        text = "".join(cells)
        if text.isascii() and not any(mark in text for mark in "," + _GROUPS):
            continue
        plain = {cell: _plain(cell) for cell in set(cells) if cell and cell.lower() not in NO_NUMBER}
        point, comma = (all(map(s.fullmatch, plain.values())) for s in (_DECIMAL_POINT, _DECIMAL_COMMA))
        has_commas = any("," in cell for cell in plain.values())
        # Three decimals are printed for every value, or differ in length. Thousands skip the small values.
        small = sum("," not in cell for cell in plain.values())
        if point and comma and has_commas and min(small, len(plain) - small) < _FEWEST_TELLING:
            remarks.append(f"{name} is text, since its commas could mark thousands or decimals.")
        elif point or comma:
            change = "Thousands separators are left out" if point else "Decimal commas are shown as points"
            remarks.append(f"{change if has_commas else 'Numbers are spelled plainly'} in {name}.")
            marks = _FROM_POINT if point else _FROM_COMMA
            cells[:] = [plain[cell].translate(marks) if cell in plain else cell for cell in cells]
    return remarks


def _plain(cell: str) -> str:
    """Full-width digits and narrow spaces as ASCII. A superscript or a fraction would change its value."""
    if cell.isascii() or any(unicodedata.category(char) == "No" for char in cell):
        return cell
    return unicodedata.normalize("NFKC", cell).replace("−", "-")
