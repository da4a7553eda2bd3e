"""Finding the records or lines that a caller's query is about."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from .signals import words_in

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|es|s|est|ly)$")
_COMMON = words_in("""
    a about all an and any are as at be been by can did do does each for from had has have how i if in is
    it its many me most much my not of often on or show that the their them there these they this to was
    were what when where which who whose why will with you
""")
_MOST_TERMS = 40


class Query:
    """Rare terms count for more than common ones, and whole identifiers for more than their parts."""

    def __init__(self, text: str) -> None:
        text = text[:2_000].lower()
        words = [word for word in _WORD.findall(text) if word not in _COMMON]
        self._words = {_ENDING.sub("", word) for word in (*words, *map("".join, pairwise(words)))}
        terms = {"".join(phrase).strip(): 3.0 for phrase in _QUOTED.findall(text)}
        parted = [text] if text.isascii() else re.split(f"([{_UNSPACED}]+)", text)  # slow to compile
        for run in parted[1::2]:
            terms |= {run[at : at + 2]: 1.0 for at in range(max(len(run) - 1, 1))} | {run: 2.0}
        for token in " ".join(parted[::2]).split():
            token = token.strip("\"'`?!,;:.()#？，。")
            parts = _WORD.findall(token)
            if len(parts) > 1 or any(map(str.isdigit, token)):
                terms[token] = 3.0
            for part in parts:
                if part not in _COMMON and len(part) > 1:
                    terms.setdefault(_ENDING.sub("", part), 1.0 if len(parts) == 1 else 0.5)
        self._terms = dict(sorted(terms.items(), key=lambda term: -term[1])[:_MOST_TERMS])
        self._terms.pop("", None)

    def __bool__(self) -> bool:
        return bool(self._terms)

    def names(self, words: Sequence[str]) -> bool:
        """Whether the query mentions a field with these words."""
        return any(_ENDING.sub("", word) in self._words for word in words)

    def window(self, text: str, width: int) -> str:
        """The part of a long text around its weightiest term."""
        if len(text) <= width:
            return text
        lowered = text.lower()
        found = next((at for term in self._terms if (at := lowered.find(term)) >= 0), 0)
        start = max(min(found - width // 3, len(text) - width), 0)
        return "…" * (start > 0) + text[start : start + width] + "…" * (start + width < len(text))

    def scores(self, texts: Sequence[str]) -> dict[int, float]:
        lowered = list(map(str.lower, texts)) if self._terms else []
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in self._terms.items():
            holding = [index for index, text in enumerate(lowered) if term in text]
            if len(holding) < 5_000 or term[-1].isdigit():
                # 54 must not find 1543, and a word counts for more where it is not part of another.
                whole = re.compile(rf"(?<![a-z0-9]){re.escape(term)}(?:ing|ed|es|s)?(?![a-z0-9])").search
                exact = [index for index in holding if whole(lowered[index])]
            else:
                exact = []
            for found, share in ((exact, 0.6), (exact if term.isdigit() or len(term) < 3 else holding, 0.4)):
                for index in found:
                    scores[index] += weight * share * math.log(1 + len(texts) / len(found))
        return scores

    def rank(self, texts: Sequence[str], most: int = 30) -> list[int]:
        """The indexes of the texts that match best. Among equals, the first and the last come first."""
        scores = self.scores(texts)
        top = max(scores.values(), default=0)
        ranked = sorted(
            (i for i, score in scores.items() if score >= 0.4 * top), key=lambda i: (-scores[i], i)
        )
        best = sum(scores[index] == top for index in ranked)
        if best > 2:
            ranked.insert(1, ranked.pop(best - 1))
        # A crowd of equals must leave room for the next best.
        kept = min(best, max(most // 2, most - len(ranked) + best))
        return (ranked[:kept] + ranked[best:])[:most]
