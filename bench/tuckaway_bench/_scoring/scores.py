"""Scores a method's outputs without a model: tokens, evidence and signals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, Question
from .._methods.methods import Method
from .evidence import Shown

Figures = dict[str, Any]

QUESTION_TYPES = ("needle", "lookup", "text", "overview")


@dataclass(frozen=True)
class Score:
    """One method's output for one case. Each mapping says what was kept."""

    case: Case
    text: str
    tokens: int
    evidence: dict[Question, bool]
    with_query: dict[Question, bool]
    signals: list[bool]

    @property
    def savings(self) -> float:
        return savings(self.case.tokens, self.tokens)


def score_case(method: Method, case: Case, text: str, queries: bool) -> Score:
    """Score `text`, the method's output with no query. With `queries`, it runs again for each question."""
    original = case.shown
    shown = original if text == case.text else Shown(text)
    questions = [question for question in case.questions if question.evidence]

    def shown_for(question: Question) -> Shown:
        return Shown(method.shrink(case, question.question)) if method.takes_query else shown

    return Score(
        case,
        text,
        tokens=case.tokens if text == case.text else count_tokens(text),
        evidence={q: shown.has_evidence(q.evidence, original) for q in questions},
        with_query={q: shown_for(q).has_evidence(q.evidence, original) for q in questions if queries},
        signals=[shown.has_signal(spellings) for spellings in case.signals],
    )


def summarise(scores: Sequence[Score]) -> Figures:
    """A method's figures in total, by kind and by case."""
    kinds = defaultdict(list)
    for score in scores:
        kinds[score.case.kind].append(score)
    return _totals(scores) | {
        "kinds": {kind: _totals(group) for kind, group in sorted(kinds.items())},
        "cases": [_details(score) for score in scores],
    }


def savings(before: float, after: float) -> float:
    return 1 - after / before if before else 0.0


def share(outcomes: Iterable[bool]) -> Figures:
    """How many outcomes hold. The share of none is None, so that it can pass no threshold."""
    listed = list(outcomes)
    return {"count": sum(listed), "of": len(listed), "share": sum(listed) / len(listed) if listed else None}


def _totals(scores: Sequence[Score]) -> Figures:
    before, after = sum(score.case.tokens for score in scores), sum(score.tokens for score in scores)
    evidence = [item for score in scores for item in score.evidence.items()]
    return {
        "files": len(scores),
        "tokens_before": before,
        "tokens_after": after,
        "savings": savings(before, after),
        "median_savings": median(score.savings for score in scores) if scores else 0.0,
        "mean_tokens": after / max(len(scores), 1),
        "evidence": {
            **{name: share(kept for q, kept in evidence if q.type == name) for name in QUESTION_TYPES},
            "all": share(kept for _, kept in evidence),
            "with_query": share(kept for score in scores for kept in score.with_query.values()),
        },
        "signal_recall": share(kept for score in scores for kept in score.signals),
    }


def _details(score: Score) -> Figures:
    signals = zip(score.case.signals, score.signals, strict=True)
    return {
        "name": score.case.name,
        "kind": score.case.kind,
        "tokens_before": score.case.tokens,
        "tokens_after": score.tokens,
        "savings": score.savings,
        "missing": _missing(score.evidence),
        "missing_needles": _missing({q: kept for q, kept in score.evidence.items() if q.type == "needle"}),
        "missing_with_query": _missing(score.with_query),
        "missing_signals": [spellings[0] for spellings, kept in signals if not kept],
    }


def _missing(outcomes: dict[Question, bool]) -> list[str]:
    return [question.id for question, kept in outcomes.items() if not kept]
