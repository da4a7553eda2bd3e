"""JSON inside strings. A style names how the text was laid out, so that it can be written again exactly."""

import json
import re
from collections.abc import Iterator, Sequence

from ..._text.values import STRING, Json, dump, embedded

_PUNCTUATION = re.compile(rf"({STRING})|[,:]")
_INDENT = re.compile(r"\n( +|\t)")
_NOT_ASCII = re.compile(r"[^\0-~]+")
_ASCII_LAYOUTS = ("spaced", "indent 4")
"""These are Python's, which escapes other characters unless told not to."""
_ESCAPES = {
    "html": {"<": "\\u003c", ">": "\\u003e", "&": "\\u0026", "\u2028": "\\u2028", "\u2029": "\\u2029"},
    "slashes": {"/": "\\/"},
}


def stringify(value: Json, style: str) -> str:
    """`style` is a layout and then any options, as in `indent 4, unicode, newline`."""
    layout, *options = style.split(", ")
    is_indented = layout.startswith("indent ")
    text = "\n".join(dump(part, indent=is_indented) for part in (value if "lines" in options else [value]))
    if layout == "spaced":
        text = _PUNCTUATION.sub(lambda found: found[1] or f"{found[0]} ", text)
    elif is_indented:
        step = "\t" if layout == "indent tab" else " " * int(layout[-1])
        text = _INDENT.sub(lambda found: "\n" + step * (len(found[1]) // 2), text)
    if "ascii" in options or (layout in _ASCII_LAYOUTS and "unicode" not in options):
        text = _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], text)
    for option in options:
        for character, escape in _ESCAPES.get(option, {}).items():
            text = text.replace(character, escape)
    return text + "\n" if "newline" in options else text


def unstringify(texts: Sequence[Json]) -> tuple[list[Json], str] | None:
    """The values that these strings hold, if one style writes every one of them back."""
    if not all(type(text) is str and text.startswith(("{", "[")) for text in texts):
        return None
    values, options = list(map(embedded, texts)), []
    if None in values:
        values = [list(map(embedded, text.removesuffix("\n").split("\n"))) for text in texts]
        options.append("lines")
        if any(None in lines for lines in values):
            return None
    for style in _styles("".join(texts), options):
        if all(stringify(value, style) == text for value, text in zip(values, texts, strict=True)):
            return values, style
    return None


def _styles(text: str, options: list[str]) -> Iterator[str]:
    """The styles in which a text may have been written, to judge by its spacing and escapes."""
    signs = {
        "html": "\\u003" in text or "\\u0026" in text,
        "slashes": "\\/" in text,
        "newline": text[-1] == "\n",
    }
    options = [*options, *(option for option, is_seen in signs.items() if is_seen)]
    layouts = ["minified", "spaced"]
    if indent := _INDENT.search(text):
        layouts = ["indent tab" if indent[1] == "\t" else f"indent {min(len(indent[1]), 8)}"]
    for layout in layouts:
        yield ", ".join([layout, *options])
        yield ", ".join([layout, "unicode" if layout in _ASCII_LAYOUTS else "ascii", *options])
