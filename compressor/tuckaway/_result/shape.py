"""What every shape has."""

from dataclasses import dataclass

from .._runtime.cached import cached_property
from .._text.source import Source
from .records.table import Table


@dataclass(eq=False)
class Shape:
    kind: str
    source: Source

    @cached_property
    def tables(self) -> list[Table]:
        """What SQL offers besides `lines`."""
        return []


class Document(Shape):
    """Source, configuration, a diff or prose: text that an agent may edit or quote."""
