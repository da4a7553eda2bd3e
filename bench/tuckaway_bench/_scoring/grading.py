"""Grades an answer by fixed rules: formatting is forgiven, a different value is not."""

import json
import re
import unicodedata
from decimal import Decimal

_NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
# Digits inside a name, a version or an address are not a number.
_FREE_NUMBER = re.compile(rf"(?<![a-z0-9_.])(?<![a-z0-9]-){_NUMBER}(?!\.?\d|-\w)")
_LABELLED_NUMBER = re.compile(rf"({_NUMBER})(?: [a-z()]+){{1,2}}|[a-z]+[ =]({_NUMBER})")
_DECORATION = re.compile(r"[\"'`*“”‘’\u200b\ufeff]")
_SLACK = 200


def is_right(expected: str | int, answer: str) -> bool:
    """A count must be the answer's first number. Any other answer must hold every part of `expected`."""
    given = _normalise(answer)
    if isinstance(expected, int):
        return _numbers(given)[:1] == [expected]
    wanted = _normalise(expected)
    # Otherwise a reader could pass by quoting all that it was shown, or by listing every candidate.
    if len(given) > 2 * len(wanted) + _SLACK or (", " in wanted and given.count(",") > wanted.count(",")):
        return False
    parts = [value for part in wanted.split("; ") for value in ([part] if "(" in part else part.split(", "))]
    return all(_holds(given, part.rstrip(".;") or part) for part in parts)


def is_exact_text(expected: str, answer: str) -> bool:
    """The answer is a JSON string, which keeps its line breaks and its indentation."""
    try:
        return json.loads(answer) in (expected, expected + "\n")
    except ValueError:
        return False


def _holds(given: str, part: str) -> bool:
    if re.fullmatch(_NUMBER, part):
        return _numbers(part)[0] in _numbers(given)
    labelled = _LABELLED_NUMBER.fullmatch(part)
    if labelled and (labelled[1] or labelled[2]) in given.rstrip(".").split("; "):
        return True
    spaced = r"\s?".join(map(re.escape, part.split(" ")))
    ending = "(?:e?d)?" if part.isalpha() else ""
    return bool(re.search(rf"(?<![a-z0-9_])(?<![a-z0-9]-){spaced}{ending}(?![a-z0-9_]|[-./][a-z0-9])", given))


def _numbers(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _FREE_NUMBER.findall(text)]


def _normalise(text: str) -> str:
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", text).casefold())
    text = re.sub(r"[–—−]", "-", " ".join(text.split())).replace("\\\\", "\\")
    return re.sub(r"(?<=\w),? line (?=\d)", ":", text)
