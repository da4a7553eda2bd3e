"""Chosen lines in their own order, numbered, with every gap marked."""

from collections.abc import Iterable, Sequence

from .sheet import Sheet, clip_middle

_WIDTH = 240
_GAP_TOKENS = 6
_CHEAPER_THAN_A_GAP = 25


class Excerpt:
    """Every line that comes from the text starts with its number, so none can pass for a line of ours."""

    def __init__(self, sheet: Sheet, lines: Sequence[str], numbers: Sequence[int] | None = None) -> None:
        self.sheet = sheet
        self._lines = lines
        self._numbers = numbers or range(1, len(lines) + 1)
        self.shown: dict[int, str] = {}
        sheet.used += 2 * _GAP_TOKENS

    def show(
        self, index: int, share: float = 1.0, width: int = _WIDTH, note: str = "", sought: bool = False
    ) -> bool:
        """Add one line. False if it does not fit."""
        if index in self.shown or not 0 <= index < len(self._lines) or not self._lines[index].strip():
            return True
        shorten = self.sheet.brief.search.window if sought else clip_middle
        line = self._lines[index].rstrip()
        alone = index - 1 not in self.shown and index + 1 not in self.shown
        for attempt in (width, width // 3, _WIDTH) if min(width, len(line)) > 3 * _WIDTH else (width,):
            text = f"{self._numbers[index]}: {shorten(line, attempt)}{note}"
            if self.sheet.take(text, share, extra=_GAP_TOKENS * alone):
                self.shown[index] = text
                return True
        return False

    def show_all(self, indexes: Iterable[int], share: float = 1.0, width: int = _WIDTH) -> bool:
        """Add lines until one does not fit."""
        return all(self.show(index, share, width) for index in indexes)

    def show_matches(self, share: float, around: int = 0) -> None:
        """Add the lines that match the query, whole unless they are huge."""
        with self.sheet.answering_query() as query:
            for rank, index in enumerate(query.rank(self._lines)):
                if self.show(index, share, self.sheet.brief.budget // 2, sought=True) and rank < 4:
                    self.show_all(range(index - around, index + around + 1), share)

    def finish(self, place: float) -> str:
        parts, done = [], 0
        for index in [*sorted(self.shown), len(self._lines)]:
            first = next((skipped for skipped in range(done, index) if self._lines[skipped].strip()), None)
            if first is not None and first == index - 1 and len(self._lines[first]) < _CHEAPER_THAN_A_GAP:
                parts.append(f"{self._numbers[first]}: {self._lines[first].rstrip()}")
            elif first is not None:
                last = f"-{self._numbers[index - 1]}" if first < index - 1 else ""
                parts.append(f"… {self._numbers[first]}{last}")
            if index in self.shown:
                parts.append(self.shown[index])
            done = index + 1
        self.sheet.put((place,), "\n".join(parts))
        return self.sheet.text()
