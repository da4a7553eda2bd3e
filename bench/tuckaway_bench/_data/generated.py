"""Seeded inputs of any size. Each seed gives other content, so that no compressor has seen it before.

Other interpreters load this module to be timed, so it imports only the standard library.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, count, cycle, islice
from random import Random
from typing import Any

_NOUNS = ("cart", "asset", "coupon", "invoice", "ledger", "parcel", "refund", "session", "stock", "tariff")
_VERBS = ("load", "merge", "parse", "render", "reserve", "retry", "settle", "validate")
_LAYERS = ("api", "jobs", "models", "storage", "tests")
_START = datetime(2025, 3, 3, 8)


def generate(kind: str, size: int, seed: int = 99) -> str:
    """About `size` bytes of this kind. JSON, CSV and YAML hold the same records."""
    return _KINDS[kind](size, seed)


def history(results: int, size: int) -> list[dict[str, Any]]:
    """An agent's run of this many calls, whose results are logs, JSON and search hits in turn."""
    kinds = enumerate(islice(cycle(("log", "json", "search")), results))
    return agent_run((f"get_{kind}", {"page": page}, generate(kind, size, page)) for page, kind in kinds)


def agent_run(steps: Iterable[tuple[str, object, str]]) -> list[dict[str, Any]]:
    """Messages in OpenAI's chat format, from the tool, the arguments and the result of each call."""
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Find out why the shop is slow."}]
    for number, (tool, arguments, result) in enumerate(steps):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return messages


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
    for path in sorted(random.sample(paths(), 90)):
        for line in sorted(random.sample(range(10, 900), random.randint(1, 14))):
            call = f"{random.choice(_VERBS)}_{random.choice(_NOUNS)}"
            yield f"{path}:{line}:    reply = client.{call}(body, timeout={random.randint(1, 30)})\n"


def paths() -> list[str]:
    return [
        f"shop/{noun}/{layer}/{verb}_{noun}.py" for noun in _NOUNS for layer in _LAYERS for verb in _VERBS
    ]


def prose(seed: int, sentences: int) -> str:
    random = Random(seed)
    return " ".join(
        "Please {} the {} and {} each {} before you {} its {}.".format(
            *(random.choice(words) for words in (_VERBS, _NOUNS) * 3)
        )
        for _ in range(sentences)
    )


def _json(size: int, seed: int) -> str:
    return '{"items": [' + ",\n".join(_up_to(size, map(json.dumps, issues(seed)))) + "]}"


def _csv(size: int, seed: int) -> str:
    def row(record: dict[str, Any]) -> Iterable[object]:
        return (record | {"user": record["user"]["login"], "labels": " ".join(record["labels"])}).values()

    rows = chain([next(issues(seed)).keys()], map(row, issues(seed)))
    return "".join(_up_to(size, (",".join(map(str, cells)) + "\n" for cells in rows)))


def _yaml(size: int, seed: int) -> str:
    def item(record: dict[str, Any]) -> str:
        return "- " + "\n  ".join(_yaml_lines(record)) + "\n"

    return "items:\n" + "".join(_up_to(size, map(item, issues(seed))))


def _yaml_lines(record: dict[str, Any]) -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from (f"{name}:", *(f"  {line}" for line in _yaml_lines(value)))
        elif isinstance(value, list) and value:
            yield from (f"{name}:", *(f"- {member}" for member in value))
        else:
            yield f"{name}: {value if isinstance(value, str) else json.dumps(value)}"


def _up_to(size: int, parts: Iterable[str]) -> Iterator[str]:
    for part in parts:
        yield part
        size -= len(part)
        if size <= 0:
            return


_KINDS: dict[str, Callable[[int, int], str]] = {
    "log": lambda size, seed: "".join(_up_to(size, log_lines(seed))),
    "search": lambda size, seed: "".join(_up_to(size, search_hits(seed))),
    "json": _json,
    "csv": _csv,
    "yaml": _yaml,
}
