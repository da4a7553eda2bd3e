"""Numbers as spreadsheets write them: `1,234.5` or `1.234,5`."""

import re
from collections.abc import Sequence

_GROUPS = " '\u00a0\u202f"
_DECIMAL_POINT = re.compile(rf"-?(?:\d+|[1-9]\d{{0,2}}(?:[,{_GROUPS}]\d{{3}})+)(?:\.\d+)?|")
_DECIMAL_COMMA = re.compile(rf"-?(?:\d+|[1-9]\d{{0,2}}(?:[.{_GROUPS}]\d{{3}})+)(?:,\d+)?|")
_FROM_POINT = str.maketrans("", "", "," + _GROUPS)
_FROM_COMMA = str.maketrans(",", ".", "." + _GROUPS)


def respell(header: Sequence[str], rows: Sequence[list[str]]) -> list[str]:
    """Spell such columns plainly, so that they compare as numbers. Returns what a reader must be told."""
    remarks = []
    for column, name in enumerate(header[:100]):
        cells = [row[column] for row in rows]
        if "," not in "".join(cells):
            continue
        point, comma = (all(map(style.fullmatch, cells)) for style in (_DECIMAL_POINT, _DECIMAL_COMMA))
        if point and comma:
            remarks.append(f"{name} is text, since its commas could mark thousands or decimals.")
        elif point or comma:
            change = "Thousands separators are left out" if point else "Decimal commas are shown as points"
            remarks.append(f"{change} in {name}.")
            for row in rows:
                row[column] = row[column].translate(_FROM_POINT if point else _FROM_COMMA)
    return remarks
