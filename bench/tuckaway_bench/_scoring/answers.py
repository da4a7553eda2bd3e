"""Turns a reader's attempts into figures, whether they came through an API or on sheets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import sqrt
from statistics import NormalDist

from .._data.cases import Case, Question
from .grading import is_exact_text, is_right
from .scores import Figures, savings, share

ANSWER_STYLE = (
    "Give the answer alone, with no explanation. Copy names and values exactly and in full. "
    "Put '; ' between the parts of an answer and ', ' between the values of a list. Give a count in digits."
)


@dataclass(frozen=True)
class Attempt:
    """One question, put to a reader once."""

    case: Case
    question: Question
    answer: str
    shown_tokens: int
    retrieves: int = 0
    retrieve_tokens: int = 0
    """The calls' arguments and their replies."""

    @property
    def is_right(self) -> bool:
        expected = self.question.answer
        if self.question.type == "edit":
            return is_exact_text(str(expected), self.answer)
        if self.question.type == "content":
            return self.answer.split() == str(expected).split()
        return is_right(expected, self.answer)


def summarise_arms(arms: Mapping[str, Sequence[Attempt]]) -> Figures:
    """Each arm's figures, and how often all arms were right or all wrong on one question."""
    outcomes = defaultdict(list)
    for attempt in chain(*arms.values()):
        outcomes[attempt.question.id].append(attempt.is_right)
    return {
        "arms": {arm: _summarise(attempts) for arm, attempts in arms.items()},
        "agreement": share(len(set(each)) == 1 for each in outcomes.values() if len(each) == len(arms) > 1),
    }


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval for a share. Unlike the usual one, it has width at 0% and at 100%."""
    z = NormalDist().inv_cdf(0.975)
    centre = (right + z * z / 2) / (total + z * z)
    half = z * sqrt(right * (total - right) / total + z * z / 4) / (total + z * z)
    return max(0.0, centre - half), min(1.0, centre + half)


def _summarise(attempts: Sequence[Attempt]) -> Figures:
    accuracy = share(attempt.is_right for attempt in attempts)
    retrieved = sum(attempt.retrieve_tokens for attempt in attempts)
    once_a_file = list({attempt.case.name: attempt for attempt in attempts}.values())

    def net_savings(readings: Sequence[Attempt]) -> float:
        shown = sum(attempt.shown_tokens for attempt in readings)
        return savings(sum(attempt.case.tokens for attempt in readings), shown + retrieved)

    return {
        "accuracy": accuracy | {"interval": wilson_interval(accuracy["count"], accuracy["of"])},
        "accuracy_by_type": _by_type(attempts),
        "retrieves_per_question": sum(attempt.retrieves for attempt in attempts) / len(attempts),
        "right_without_retrieve": share(attempt.is_right and not attempt.retrieves for attempt in attempts),
        "shown_tokens": sum(attempt.shown_tokens for attempt in once_a_file),
        "retrieve_tokens": retrieved,
        # The harsher figure: a file is read once, and bears the retrieves of all its questions.
        "net_savings": net_savings(once_a_file),
        "net_savings_per_question": net_savings(attempts),
        "retrieved_for": {a.question.id: a.retrieves for a in attempts if a.retrieves},
        "wrong": [_mistake(attempt) for attempt in attempts if not attempt.is_right],
    }


def _by_type(attempts: Sequence[Attempt]) -> Figures:
    types = sorted({attempt.question.type for attempt in attempts})
    return {name: share(a.is_right for a in attempts if a.question.type == name) for name in types}


def _mistake(attempt: Attempt) -> Figures:
    asked = attempt.question
    return {"id": asked.id, "question": asked.question, "expected": asked.answer, "given": attempt.answer}
