"""What logs and transcripts share: lines that fall into patterns."""

from dataclasses import dataclass

from ..._runtime.cached import cached_property
from ..shape import Shape
from .patterns import Pattern

JUDGED_WIDTH = 400
"""How much of each end of a long line is read for a verdict."""


@dataclass(eq=False)
class Text(Shape):
    @cached_property
    def lines(self) -> list[str]:
        return self.source.plain.lines

    @cached_property
    def patterns(self) -> list[Pattern]:
        """In order of first appearance, each with its severity."""
        raise NotImplementedError

    @cached_property
    def ends(self) -> dict[int, int]:
        """For each line that the next lines continue, the index after the last of them."""
        return {}

    @cached_property
    def tracebacks(self) -> dict[int, int]:
        """For each exception that ends a Python traceback which is not part of an entry, where that began."""
        return {}

    @cached_property
    def end(self) -> int:
        """The index of the last line that matters."""
        return len(self.lines) - 1

    def judged(self, index: int) -> str:
        line = self.lines[index]
        return line if len(line) < 2 * JUDGED_WIDTH else f"{line[:JUDGED_WIDTH]} {line[-JUDGED_WIDTH:]}"
