"""The built-in suite: seeded stand-ins for five jobs that agents do.

Generated data is more regular than real output, so it guards against regressions and proves no headline.
"""

import json
from dataclasses import replace
from itertools import islice
from random import Random

from .cases import Case, Corpus, Message, Question
from .generated import agent_run, issues, log_lines, paths, prose, search_hits
from .questions import generate_questions


def built_in_suite() -> Corpus:
    cases = [_code_search(), _incident(), _issue_triage(), _exploration(), _help_search()]
    cases = list(map(_with_more_questions, cases))
    return Corpus(
        "the built-in suite", cases, {"conversations/follow_log.json": _follow_log()}, synthetic=True
    )


def _code_search() -> Case:
    hits = list(search_hits(1))
    where = Random(1).randrange(len(hits))
    path, number, _ = hits[where].split(":")
    hits[where] = f"{path}:{number}:    socket.settimeout(None)  # wait for ever\n"
    needle = ("Which file turns a socket's timeout off?", path, (path, "settimeout(None)"))
    return _case("search/code_search.txt", "grep -rn timeout shop", "".join(hits), needle)


def _incident() -> Case:
    lines = list(islice(log_lines(2), 2500))
    time = lines[1700].split()[0]
    lines[1700] = f"{time} FATAL [ledger] cannot append to journal: no space left on volume vol-7f3a\n"
    needle = ("Which volume ran out of space?", "vol-7f3a", ("no space left", "vol-7f3a"))
    return _case("log/incident.log", "kubectl logs deploy/shop", "".join(lines), needle)


def _issue_triage() -> Case:
    records = list(islice(issues(3), 250))
    records[161] |= {"priority": "blocker", "state": "open"}
    number = str(records[161]["number"])
    needle = ("Which issue has the priority blocker?", number, (number, "blocker"))
    text = json.dumps({"total_count": len(records), "items": records}, indent=2)
    return _case("json/issue_triage.json", 'list_issues {"state": "all"}', text, needle)


def _exploration() -> Case:
    random = Random(4)
    rows = [f"{random.randint(200, 40_000):>8} {path}\n" for path in paths()]
    rows.insert(290, f"{9_481_216:>8} shop/ledger/tests/snapshot.sqlite\n")
    needle = ("Which file is the largest?", "snapshot.sqlite", ("snapshot.sqlite", "9481216"))
    return _case("listing/exploration.txt", "find shop -type f -printf '%8s %p\\n'", "".join(rows), needle)


def _help_search() -> Case:
    hits = [{"id": f"doc-{n * 37}", "score": (90 - n) / 100, "text": prose(n, 36)} for n in range(10)]
    return Case("json/help_search.json", "json", 'search_help {"query": "refund"}', json.dumps(hits).encode())


def _follow_log() -> list[Message]:
    lines = list(islice(log_lines(5), 700))
    call = {"command": "kubectl logs deploy/shop"}
    run = agent_run(("shell", call, "".join(lines[:length])) for length in (400, 500, 500, 700))
    return [*run, {"role": "assistant", "content": "The error rate is steady."}]


def _with_more_questions(case: Case) -> Case:
    """Its needle is the one that was planted."""
    others = (question for question in generate_questions(case) if question.type != "needle")
    return replace(case, questions=(*case.questions, *others))


def _case(name: str, tool: str, text: str, needle: tuple[str, str, tuple[str, ...]]) -> Case:
    return Case(name, name.split("/")[0], tool, text.encode(), (Question(f"{name}#0", "needle", *needle),))
