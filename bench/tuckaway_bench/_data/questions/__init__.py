"""Writes the questions that a person would ask of a tool output, with answers computed from it.

None of the product's parsing or ranking is used, so that the questions can judge it.
"""

from random import Random

from ..cases import Case, Question
from .about_lines import about_lines
from .about_records import about_records
from .records import find_records


def generate_questions(case: Case) -> list[Question]:
    """The same questions for the same file."""
    random, records = Random(case.name), find_records(case.text)
    asked = about_records(records, random) if records else about_lines(case.text, random)
    return [
        Question(f"{case.name}#{number}", *question)
        for number, question in enumerate(asked, 1)
        if case.shown.has_substrings(question.evidence)
    ]
