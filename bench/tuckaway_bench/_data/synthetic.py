"""The built-in suite: seeded stand-ins for four jobs that agents do.

Generated data is more regular than real output, so it guards against regressions and proves no headline.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count, islice
from random import Random
from typing import Any

from .cases import Case, Corpus, Message, Question
from .questions import generate_questions

_NOUNS = (
    "cart",
    "asset",
    "coupon",
    "invoice",
    "ledger",
    "parcel",
    "refund",
    "session",
    "stock",
    "tariff",
)
_VERBS = ("load", "merge", "parse", "render", "reserve", "retry", "settle", "validate")
_LAYERS = ("api", "jobs", "models", "storage", "tests")
_START = datetime(2025, 3, 3, 8)


def built_in_suite() -> Corpus:
    cases = [_code_search(), _incident(), _issue_triage(), _exploration()]
    cases = list(map(_with_more_questions, cases))
    return Corpus(
        "the built-in suite", cases, {"conversations/follow_log.json": _follow_log()}, synthetic=True
    )


def log_lines(seed: int) -> Iterator[str]:
    """A service's log, without end."""
    random, time = Random(seed), _START
    while True:
        time += timedelta(milliseconds=random.randint(1, 400))
        noun, number, took = random.choice(_NOUNS), random.randrange(10**6), random.randint(2, 180)
        messages = (
            f"INFO [http] GET /{noun}s/{number} status=200 took={took}ms trace={random.getrandbits(48):x}",
            f"INFO [worker-{number % 8}] finished {random.choice(_VERBS)} of {noun} {number} in {took}ms",
            f"DEBUG [cache] miss for key {noun}:{number}",
            f"WARN [pool] waited {took}ms for a connection to 10.0.{number % 4}.{number % 250}",
            f"ERROR [http] upstream {noun}-service timed out after {took + 5000}ms",
        )
        message = random.choices(messages, (55, 25, 14, 5, 1))[0]
        yield f"{time.isoformat(timespec='milliseconds')}Z {message}\n"


def issues(seed: int) -> Iterator[dict[str, Any]]:
    """An issue tracker's records, without end."""
    random = Random(seed)
    for number in count(1001):
        user, noun = random.randrange(25), random.choice(_NOUNS)
        yield {
            "number": number,
            "url": f"https://tracker.example.com/shop/issues/{number}",
            "title": f"Cannot {random.choice(_VERBS)} {noun} after {random.choice(_NOUNS)} changes",
            "state": random.choices(("open", "closed"), (2, 3))[0],
            "priority": random.choices(("low", "normal", "high"), (3, 6, 1))[0],
            "user": {"login": f"user{user}", "url": f"https://tracker.example.com/users/user{user}"},
            "labels": random.sample(_LAYERS, random.randrange(3)),
            "comments": random.randrange(12),
            "locked": False,
            "created_at": f"{(_START + timedelta(minutes=number * 7 + random.randrange(7))).isoformat()}Z",
            "body": f"The {noun} page fails for order {random.randrange(10**6)}. It worked a week ago.",
        }


def search_hits(seed: int) -> Iterator[str]:
    """The lines of `grep -rn timeout`, for 90 files."""
    random = Random(seed)
    for path in sorted(random.sample(_paths(), 90)):
        for line in sorted(random.sample(range(10, 900), random.randint(1, 14))):
            call = f"{random.choice(_VERBS)}_{random.choice(_NOUNS)}"
            yield f"{path}:{line}:    reply = client.{call}(body, timeout={random.randint(1, 30)})\n"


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
    rows = [f"{random.randint(200, 40_000):>8} {path}\n" for path in _paths()]
    rows.insert(290, f"{9_481_216:>8} shop/ledger/tests/snapshot.sqlite\n")
    needle = ("Which file is the largest?", "snapshot.sqlite", ("snapshot.sqlite", "9481216"))
    return _case("listing/exploration.txt", "find shop -type f -printf '%8s %p\\n'", "".join(rows), needle)


def _follow_log() -> list[Message]:
    lines = list(islice(log_lines(5), 700))
    run: list[Message] = [{"role": "user", "content": "Watch the rollout and tell me if errors rise."}]
    for turn, length in enumerate((400, 500, 500, 700)):
        function = {"name": "shell", "arguments": '{"command": "kubectl logs deploy/shop"}'}
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        run.append({"role": "assistant", "content": None, "tool_calls": [call]})
        run.append({"role": "tool", "tool_call_id": call["id"], "content": "".join(lines[:length])})
    return [*run, {"role": "assistant", "content": "The error rate is steady."}]


def _with_more_questions(case: Case) -> Case:
    """Its needle is the one that was planted."""
    others = (question for question in generate_questions(case) if question.type != "needle")
    return replace(case, questions=(*case.questions, *others))


def _paths() -> list[str]:
    return [
        f"shop/{noun}/{layer}/{verb}_{noun}.py" for noun in _NOUNS for layer in _LAYERS for verb in _VERBS
    ]


def _case(name: str, tool: str, text: str, needle: tuple[str, str, tuple[str, ...]]) -> Case:
    return Case(name, name.split("/")[0], tool, text.encode(), (Question(f"{name}#0", "needle", *needle),))
