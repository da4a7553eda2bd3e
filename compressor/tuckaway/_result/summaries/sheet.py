"""What every view is written with: its brief, and a sheet that keeps count of tokens."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..._model import deadline
from ..._text.query import Query
from ..._text.tokens import Encoding, count_tokens
from ..brief import Brief

Place = tuple[float, ...]

_TIGHT_BUDGET = 2_500


class Sheet:
    """Lines are added in order of importance, and come out in order of place.

    Each addition names the share of the budget up to which the sheet may be filled for its sake. So a summary
    stops well short of its budget unless what matters needs the room, or the budget is tight.
    """

    def __init__(self, brief: Brief, notice: str) -> None:
        self.brief = brief
        self._lines: list[tuple[Place, str]] = [((-1,), notice)]
        self.used = brief.count(notice + "\n")
        self._scale = 1.4 if brief.budget < _TIGHT_BUDGET else 1.0
        self._for_query = 0

    @contextmanager
    def answering_query(self) -> Iterator[Query]:
        """What is added in here takes no room from the rest, as long as the budget lasts."""
        before = self.used
        yield self.brief.search
        self._for_query = self.used - before

    def share_after(self, more: float) -> float:
        """The share that allows `more` of the budget on top of what is used."""
        return ((self.used - self._for_query) / self.brief.budget + more) / self._scale

    def left(self, share: float = 1.0) -> int:
        """The tokens left before `share` of the budget is used."""
        budget = self.brief.budget
        return min(int(budget * share * self._scale) + self._for_query, budget) - self.used

    def take(self, text: str, share: float = 1.0, extra: int = 0) -> bool:
        """Pay for `text`, if that leaves no more than `share` of the budget used."""
        deadline.check()
        left = self.left(share) - extra
        if len(text) > 12 * left or (cost := self.brief.count(text + "\n")) > left:
            return False
        self.used += cost + extra
        return True

    def put(self, place: Place, text: str) -> None:
        """Add text that is already paid for."""
        self._lines.append((place, text))

    def add(self, place: Place, text: str, share: float = 1.0) -> bool:
        taken = self.take(text, share)
        if taken:
            self.put(place, text)
        return taken

    def add_first(
        self, place: Place, texts: Iterable[str], last_resort: str = "", share: float = 1.0
    ) -> None:
        """Add the first of several wordings that fits. If none does, `last_resort` goes in regardless."""
        if not any(self.add(place, text, share) for text in texts) and last_resort:
            self.put(place, last_resort)

    def text(self) -> str:
        return "\n".join(text for _, text in sorted(self._lines, key=lambda line: line[0]))


def clip(text: str, width: int) -> str:
    return text if len(text) <= width + 3 else text[:width] + "…"


def clip_middle(text: str, width: int) -> str:
    """Keep both ends, since the end is often what tells two values apart."""
    if len(text) <= width + 20:
        return text
    return f"{text[: width * 2 // 3]}…{text[-(width // 3) :]}"


def longest_start(text: str, tokens: int, encoding: Encoding) -> str:
    """As much of `text` as has at most `tokens`, in whole lines where it can be. At least one character."""
    start = text[: max(tokens, 1) * 8]
    while len(start) > 1 and (count := count_tokens(start, encoding)) > tokens:
        start = start[: max(int(len(start) * max(tokens, 0) / count * 0.99), 1)]
    line_end = start.rfind("\n") + 1
    return start[:line_end] if len(start) < len(text) and line_end > len(start) // 2 else start


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def first_of(texts: Sequence[str], most: int) -> str:
    return ", ".join([*texts[:most], *[f"+{len(texts) - most:,} more"] * (len(texts) > most)])


def tally(counts: Iterable[tuple[str, int]], most: int, width: int = 100) -> str:
    """Values and their counts, such as `a ×3, b ×1, +2 more`."""
    return first_of([f"{clip_middle(value, width)} ×{count}" for value, count in counts], most)
