"""Whether an output still holds what a question needs. This is an upper bound on answering it."""

import re
from collections.abc import Sequence

from .._data.json_text import unescape

_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NEIGHBOURS = 3


class Shown:
    """A text as a reader would take it in: as it stands, or with its JSON escapes resolved."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._readings = {text, unescape(text)}

    def has_evidence(self, evidence: Sequence[str]) -> bool:
        return all(any(string in reading for reading in self._readings) for string in evidence)

    def has_together(self, evidence: Sequence[str]) -> bool:
        """Whether the strings stand within three adjacent lines, and none only inside a longer word."""
        return any(_stand_together(evidence, reading.split("\n")) for reading in self._readings)

    def has_signal(self, spellings: Sequence[str]) -> bool:
        plain = _ANSI.sub("", self._text)
        return any(spelling in plain for spelling in spellings)


def _stand_together(evidence: Sequence[str], lines: list[str]) -> bool:
    windows = []
    for string in evidence:
        word = re.compile(rf"(?<![A-Za-z0-9]){re.escape(string)}(?![A-Za-z0-9])")
        found = [number for number, line in enumerate(lines) if string in line and word.search(line)]
        windows.append({number - back for number in found for back in range(_NEIGHBOURS)})
    return bool(set.intersection(*windows))
