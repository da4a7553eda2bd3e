"""A question before it has an id."""

from typing import NamedTuple

from ..cases import QuestionType

LOOKUPS = 2
NEEDLES_OF_A_SORT = 2
LONGEST_EVIDENCE = 60


class Asked(NamedTuple):
    type: QuestionType
    question: str
    answer: str | int
    evidence: tuple[str, ...] = ()


def is_quotable(value: str) -> bool:
    return len(value) <= LONGEST_EVIDENCE and value.isprintable() and any(map(str.isalnum, value))
