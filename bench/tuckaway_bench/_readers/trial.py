"""Asks a model each question twice: on the original, and on the view with a real `retrieve` tool."""

import json
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tuckaway import Compressor, TuckawayError
from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, Message, Question
from .._progress import progress
from .._scoring.answers import ANSWER_STYLE, Attempt, summarise_arms
from .._scoring.scores import Figures
from .models import Model, Refused

_SYSTEM = f"Answer the question from the tool result. {ANSWER_STYLE}"
_MAX_TURNS = 8


def run_trial(cases: Sequence[Case], compressor: Compressor, model: Model, limit: int | None) -> Figures:
    """A question that the API refuses in either arm is left out of both, so that the arms compare."""
    asked = [(case, question) for case in cases for question in case.questions]
    if not asked:
        raise TuckawayError("This corpus has no questions to ask a model. Run it without --model.")
    # One order for every limit, so that a longer run reuses the replies of a shorter one.
    Random(0).shuffle(asked)
    arms: dict[str, list[Attempt]] = {"original": [], "view": []}
    refused = {}
    for case, question in progress(asked[:limit], model.name):
        view = compressor.compress(case.data, tool=case.tool)
        try:
            on_original = _ask(model, case, question, case.text, None)
            on_view = _ask(
                model, case, question, view.text, None if compressor.settings.lossless else compressor
            )
        except Refused as error:
            refused[question.id] = str(error)
        else:
            arms["original"].append(on_original)
            arms["view"].append(on_view)
    if not arms["view"]:
        raise TuckawayError(f"The model refused every question. The last time, {refused.popitem()[1]}")
    return {"reader": model.name, **summarise_arms(arms), "left_out": refused}


def _ask(model: Model, case: Case, question: Question, shown: str, compressor: Compressor | None) -> Attempt:
    """The reader gets `retrieve` if there is a compressor. One that never stops calling it has no answer."""
    prompt = f"Tool call: {case.tool}\n<result>\n{shown}\n</result>\nQuestion: {question.question}"
    messages: list[Message] = [{"role": "user", "content": prompt}]
    tools = [compressor.retrieve_tool(model.provider)] if compressor else []
    attempt = Attempt(case, question, "", count_tokens(shown))
    for _ in range(_MAX_TURNS):
        turn = model.reply(_SYSTEM, messages, tools)
        if not turn.calls or compressor is None:
            return replace(attempt, answer=turn.text.strip())
        replies = [(call, _retrieve(compressor, call.arguments)) for call in turn.calls]
        messages += [turn.message, *model.results(replies)]
        spent = sum(count_tokens(call.arguments) + count_tokens(reply) for call, reply in replies)
        attempt = replace(
            attempt,
            retrieves=attempt.retrieves + len(replies),
            retrieve_tokens=attempt.retrieve_tokens + spent,
        )
    return attempt


def _retrieve(compressor: Compressor, arguments: str) -> str:
    try:
        parsed = json.loads(arguments)
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        return "The arguments must be one JSON object."
    return compressor._answer(parsed)[0]
