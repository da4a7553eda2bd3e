"""One run of the benchmark: every method over a corpus, as one JSON-ready report."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from tuckaway import Compressor, Settings
from tuckaway._recordings.message_list import MessageList

from ._data.cases import Corpus
from ._methods.histories import result_by_result
from ._methods.methods import OURS, Method, tuckaway
from ._progress import progress
from ._runs.figures import measure
from ._scoring.integrity import broken_promise
from ._scoring.scores import Figures, Score, score_case, summarise


def run_benchmark(
    corpus: Corpus, compressor: Compressor, rivals: Sequence[Method] = (), queries: bool = False
) -> tuple[Figures, list[Score]]:
    """The report, with Tuckaway's figures at its top level, and Tuckaway's scores with their views."""
    views = [compressor.compress(case.data, tool=case.tool) for case in progress(corpus.cases, OURS)]
    cases = [
        replace(case, kind=case.kind or view.kind) for case, view in zip(corpus.cases, views, strict=True)
    ]
    corpus = replace(corpus, cases=cases)
    ours = [
        score_case(tuckaway(compressor), case, view.text, queries)
        for case, view in zip(progress(cases, "Scoring"), views, strict=True)
    ]
    report: Figures = {
        "corpus": corpus.name,
        "synthetic": corpus.synthetic,
        "tokenizer": Settings().tokenizer,
        "budget": compressor.settings.budget,
        "lossless": compressor.settings.lossless,
        **summarise(ours),
        "conversations": _replayed(corpus, compressor, rivals) if corpus.conversations else None,
        "answers": None,
        "problems": [],
    }
    for case, view, details in zip(corpus.cases, views, report["cases"], strict=True):
        details |= {"recognised_as": view.kind, "fidelity": view.fidelity}
        if problem := broken_promise(compressor, case, view):
            report["problems"].append(f"{case.name}: {problem}")
    if report["conversations"] and not compressor.settings.ageing:
        report["problems"] += [
            f"{run['name']}: {run['rewrites_per_run']:g} requests changed an earlier message"
            for run in report["conversations"]["methods"][OURS]["by_run"]
            if run["rewrites_per_run"]
        ]
    report["rivals"] = {method.name: _run_rival(corpus, method, queries) for method in rivals}
    return report, ours


def by_method(report: Figures) -> dict[str, Figures]:
    return {OURS: report, **report["rivals"]}


def _run_rival(corpus: Corpus, method: Method, queries: bool) -> Figures:
    cases = progress(corpus.cases, method.name)
    return summarise([score_case(method, case, method.shrink(case, None), queries) for case in cases])


def _replayed(corpus: Corpus, compressor: Compressor, rivals: Sequence[Method]) -> Figures:
    """The corpus's conversations, billed as recorded runs are."""
    methods = {method.name: result_by_result(method) for method in rivals}
    methods = {OURS: lambda _: nullcontext(compressor.compress_messages), **methods}
    runs = (MessageList(name, messages) for name, messages in corpus.conversations.items())
    return measure(runs, methods, compressor.settings.lossless)
