"""Figures as tables. The text form is aligned for a terminal and is also Markdown, for the docs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from .._data.cases import QuestionType
from .._methods.methods import OURS
from .._run import by_method
from .._scoring.scores import Figures

Columns = Mapping[str, Callable[[Figures], str]]

_BLANK = "-"
_WORST = 5


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        lines = [
            "| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |"
            for row in (self.header, rule, *self.rows)
        ]
        return "\n\n".join(filter(None, [self.title, "\n".join(lines), self.note]))


def tabulate(
    title: str, subject: str, rows: Mapping[str, Figures], columns: Columns, note: str = ""
) -> Table:
    """A row for each set of figures. A column with nothing to say is left out."""
    cells = {name: [cell(figures) for figures in rows.values()] for name, cell in columns.items()}
    cells = {name: column for name, column in cells.items() if set(column) != {_BLANK}}
    return Table(
        title, [subject, *cells], [list(row) for row in zip(rows, *cells.values(), strict=True)], note
    )


def percent(share: float | None) -> str:
    return _BLANK if share is None else f"{share:.1%}"


def number(value: float | None, digits: int = 0) -> str:
    return _BLANK if value is None else f"{value:,.{digits}f}"


_TOKENS: Columns = {
    "Tokens before": lambda row: number(row["tokens_before"]),
    "Tokens after": lambda row: number(row["tokens_after"]),
    "Saved": lambda row: percent(row["savings"]),
}
_QUALITY: Columns = {
    "Saved": _TOKENS["Saved"],
    "Median file": lambda row: percent(row["median_savings"]),
    "Mean tokens": lambda row: number(row["mean_tokens"]),
    "Needles": lambda row: percent(row["evidence"]["needle"]["share"]),
    "Lookups": lambda row: percent(row["evidence"]["lookup"]["share"]),
    "Texts": lambda row: percent(row["evidence"]["text"]["share"]),
    "Overviews": lambda row: percent(row["evidence"]["overview"]["share"]),
    "With query": lambda row: percent(row["evidence"]["with_query"]["share"]),
    "Signal recall": lambda row: number(row["signal_recall"]["share"], 3),
}
_BY_KIND: Columns = {
    "Files": lambda row: number(row["files"]),
    **_TOKENS,
    **{name: _QUALITY[name] for name in ("Median file", "Needles", "Lookups", "Texts")},
}
_BY_CASE: Columns = {
    **_TOKENS,
    "Needles or signals missing": lambda row: number(_losses(row)),
}
_BILL: Columns = {
    "Tool tokens saved": lambda row: percent(row["tool_tokens_saved"]),
    "Bill saved": lambda row: percent(row["bill_saved"]),
    "Median run": lambda row: percent(row.get("median_run")),
    "Worst run": lambda row: percent(row.get("worst_run")),
    "Blind turns": lambda row: percent(row["blind_turns"]),
    "Rewrites a run": lambda row: number(row["rewrites_per_run"], 1),
}


def headline(report: Figures) -> str:
    mode = "lossless" if report["lossless"] else f"budget {report['budget']:,}"
    warning = " The data is synthetic: use --corpus for real output." if report["synthetic"] else ""
    settings = f", settings from {file}" if (file := report.get("settings_file")) else ""
    return f"Benchmark of {report['corpus']}: {mode}, {report['tokenizer']} tokens{settings}.{warning}"


def run_tables(report: Figures) -> Iterator[Table]:
    if report["cases"]:
        note = (
            "A needle is the rare thing that matters, and a lookup an ordinary record, which may need a "
            "retrieve.\nA text is a passage inside a long field. "
            "Each counts if the output shows it as whole values on one line or row."
        )
        yield tabulate("Methods", "Method", by_method(report), _QUALITY, note)
        yield tabulate("Tuckaway by kind", "Kind", {**report["kinds"], "total": report}, _BY_KIND)
        least_saved = sorted(report["cases"], key=lambda case: case["savings"])[:_WORST]
        most_lost = sorted(filter(_losses, report["cases"]), key=_losses, reverse=True)[:_WORST]
        for title, cases in (("Least saved", least_saved), ("Most left out", most_lost)):
            if cases:
                yield tabulate(title, "File", {case["name"]: case for case in cases}, _BY_CASE)
    if scripted := report["conversations"]:
        yield runs_table(scripted, "Scripted conversations")
        ours = {run["name"]: run for run in scripted["methods"][OURS]["by_run"]}
        yield tabulate("Tuckaway by conversation", "Conversation", ours, _BILL)
    if report["answers"]:
        yield from answer_tables(report["answers"])


def runs_table(report: Figures, noun: str = "Runs") -> Table:
    title = f"{noun}: {report['runs']:,}. Turns: {report['turns']:,}. Tool tokens: {report['tool_tokens']:,}."
    if passed := report.get("passed_over"):
        title += f" Files that are not runs: {len(passed):,}, such as {passed[0]}."
    note = (
        f"A cache read costs {' or '.join(map(str, report['cache_read_prices']))} of an input token. "
        "Tuckaway pays for the definition of retrieve.\n"
        "A blind turn's call uses a name or a line that is no longer shown. It pays a retrieve."
    )
    return tabulate(title, "Method", report["methods"], _BILL, note)


def _losses(case: Figures) -> int:
    return len(case["missing_needles"]) + len(case["missing_signals"])


def answer_tables(answers: Figures) -> Iterator[Table]:
    def right(share: Figures | None) -> str:
        return f"{share['count']} of {share['of']}" if share else _BLANK

    def right_of_type(name: str) -> Callable[[Figures], str]:
        return lambda arm: right(arm["accuracy_by_type"].get(name))

    by_type = {name.capitalize(): right_of_type(name) for name in get_args(QuestionType)}
    by_type["Tokens read"] = lambda arm: number(arm["shown_tokens"])
    yield tabulate("Right answers by type of question", "Shown", answers["arms"], by_type)
    columns: Columns = {
        "Right": lambda arm: right(arm["accuracy"]),
        "Accuracy": lambda arm: percent(arm["accuracy"]["share"]),
        "95% interval": lambda arm: " to ".join(map(percent, arm["accuracy"]["interval"])),
        "Retrieves a question": lambda arm: number(arm["retrieves_per_question"], 2),
        "Right with none": lambda arm: percent(arm["right_without_retrieve"]["share"]),
        "Net savings": lambda arm: percent(arm["net_savings"]),
        "Net, per question": lambda arm: percent(arm["net_savings_per_question"]),
    }
    notes = []
    if answers["agreement"]["of"]:
        notes.append(f"The arms agree on {percent(answers['agreement']['share'])} of the questions.")
    if left_out := answers["left_out"]:
        first, reason = next(iter(left_out.items()))
        notes.append(f"Questions left out: {len(left_out)}, such as {first}: {reason}")
    notes += [
        f"Wrong on the {name}: {wrong['id']}: expected {wrong['expected']!r}, got {wrong['given'][:200]!r}"
        for name, arm in answers["arms"].items()
        for wrong in arm["wrong"]
    ]
    yield tabulate(f"Answers of {answers['reader']}", "Shown", answers["arms"], columns, "\n".join(notes))


def speed_table(speed: Figures) -> Table:
    def value(contender: str) -> Callable[[Figures], str]:
        return lambda row: _three_digits(row["values"].get(contender))

    def times_ours(contender: str) -> Callable[[Figures], str]:
        return lambda row: _times(row["values"].get(contender), row["values"][OURS])

    columns = {"Unit": lambda row: row["unit"], OURS: value(OURS)}
    for rival in dict.fromkeys(name for row in speed["measures"] for name in row["values"] if name != OURS):
        columns |= {rival: value(rival), f"{rival} ÷ {OURS}": times_ours(rival)}
    note = f"The files are those of {speed['corpus']}. All other input is synthetic. Less is better."
    return tabulate("Speed", "Measure", {row["name"]: row for row in speed["measures"]}, columns, note)


def _three_digits(value: float | None) -> str:
    return number(value, 0 if not value or value >= 100 else 1 if value >= 10 else 2)


def _times(theirs: float | None, ours: float) -> str:
    return number(theirs / ours, 1) if theirs is not None and ours > 0 else _BLANK
