"""Small, seeded imitations of what tools print. Each holds one or two things that a view must not lose."""

import json
import random

WORDS = ["amber", "birch", "cobalt", "dune", "ember", "fjord", "glade", "harbor", "iris", "juniper", "kelp"]


def servers(count=400):
    rng = random.Random(1)
    rows = [
        {
            "id": 1000 + n,
            "name": f"{rng.choice(WORDS)}-{rng.choice(WORDS)}-{n}",
            "status": "crashed" if n == count * 2 // 3 else "running",
            "zone": ("east", "west", "north")[n % 3],
            "memory_mb": 91_000 if n == count // 4 else rng.randrange(200, 4000),
            "owner": {"login": WORDS[n % 4], "url": f"https://example.org/users/{WORDS[n % 4]}"},
            "url": f"https://example.org/servers/{1000 + n}",
            "disks": [
                {"mount": mount, "size_gb": rng.randrange(10, 500)} for mount in ("/", "/data")[: n % 3]
            ],
        }
        for n in range(count)
    ]
    return {"total": count, "next_page": "abc", "servers": rows}


def servers_json(count=400):
    return json.dumps(servers(count), indent=2)


def log(count=2000):
    rng = random.Random(2)
    lines = []
    for n in range(count):
        stamp = f"2026-03-01 08:{n // 60 % 60:02}:{n % 60:02},{rng.randrange(1000):03}"
        took = 9120 if n == count // 3 else rng.randrange(5, 80)
        if n == count // 2:
            lines += [
                f"{stamp} ERROR billing: charge failed for order {n}",
                "java.io.IOException: Broken pipe",
            ]
            lines += [f"\tat shop.Billing.step{depth}(Billing.java:{depth + 10})" for depth in range(9)]
        elif n % 50 == 7:
            lines.append(f"{stamp} WARN pool: connection {rng.randrange(99)} is slow to open")
        else:
            lines.append(f"{stamp} INFO http: request {rng.getrandbits(40):x} served duration={took}ms")
    return "\n".join(lines) + "\n"


def access_log(count=600):
    rng = random.Random(3)
    return "".join(
        f"10.0.0.{rng.randrange(20)} - - [01/Mar/2026:08:{n // 60:02}:{n % 60:02} +0000] "
        f'"GET /{"checkout" if n == 400 else rng.choice(WORDS)} HTTP/1.1" {503 if n == 400 else 200} '
        f'{rng.randrange(100, 9000)} "-" "curl/8.1"\n'
        for n in range(count)
    )


def pytest_run(count=600):
    lines = ["=" * 20 + " test session starts " + "=" * 20, f"collected {count} items", ""]
    for n in range(count):
        verdict = "\x1b[31mFAILED\x1b[0m" if n == 70 else "\x1b[32mPASSED\x1b[0m"
        lines.append(f"tests/test_{WORDS[n % 11]}.py::test_error_case_{n} {verdict} [{n * 100 // count:3}%]")
    lines += [
        "=" * 20 + " FAILURES " + "=" * 20,
        "_" * 20 + " test_error_case_70 " + "_" * 20,
        "    def test_error_case_70():",
        ">       assert total([1, 2]) == 4",
        "E       assert 3 == 4",
        "tests/test_ember.py:12: AssertionError",
        f"{'=' * 10} 1 failed, {count - 1} passed in 3.20s {'=' * 10}",
    ]
    return "\n".join(lines) + "\n"


def diagnostics(count=400):
    lines = [
        f"src/{WORDS[n % 3]}.py:{n + 1}: error: Function lacks a type  [no-untyped-def]" for n in range(count)
    ]
    lines[250] = 'src/kelp.py:9: error: Name "basestring" is not defined  [name-defined]'
    return "\n".join([*lines, f"Found {count} errors in 4 files (checked 20 source files)"]) + "\n"


def sales(count=900):
    rng = random.Random(4)
    rows = [("order", "city", "state", "amount")]
    for n in range(count):
        amount = "9999.5" if n == 333 else f"{rng.randrange(10, 900)}.25"
        rows.append(
            (f"A{n}", rng.choice(["Zürich", "Oslo", "Lyon"]), "failed" if n == 500 else "paid", amount)
        )
    return rows


def csv(delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in sales())


def pods(count=500):
    lines = [f"{'NAME':30}READY   {'STATUS':19}RESTARTS      AGE"]
    for n in range(count):
        state = ("0/1", "CrashLoopBackOff", "31 (2m ago)") if n == 321 else ("1/1", "Running", "0")
        lines.append(
            f"{f'{WORDS[n % 11]}-{n * 7919:x}':30}{state[0]:8}{state[1]:19}{state[2]:14}{n % 9 + 1}d"
        )
    return "\n".join(lines) + "\n"


def grep(files=60):
    return "".join(
        f"src/{WORDS[n % 11]}/unit_{n}.py:{hit * 17 + n + 1}:    retry(limit={hit}, key='{WORDS[hit]}')\n"
        for n in range(files)
        for hit in range(11)
    )


def paths():
    names = ("__init__.py", "models.py", "views.py")
    found = [
        f"app/{outer}/{inner}_{n}/{name}"
        for outer in WORDS
        for n, inner in enumerate(WORDS * 2)
        for name in names
    ]
    return "\n".join([*found, "app/dune/rotate_keys.sh"]) + "\n"


def long_listing(count=300):
    sizes = [7_000_000 if n == 99 else 100 + n * 3 for n in range(count)]
    rows = (f"-rw-r--r-- 1 dev dev {size:8} Mar  1 08:00 file {n}.txt" for n, size in enumerate(sizes))
    return "\n".join(["data:", "total 4", *rows]) + "\n"


def html(sections=40):
    body = "".join(
        f"<h2>Part {n}</h2><p>The {WORDS[n % 11]} option <b>number {n}</b> is described here.</p>"
        f"<p>{'More detail follows in this long paragraph. ' * 12}</p>"
        for n in range(sections)
    )
    return (
        "<!doctype html><html><head><title>Manual</title><script>var secret = 1;</script></head><body>"
        '<nav><a href="/home">Home</a></nav><h1>Options</h1><p>See <a href="/faq">the FAQ</a>.</p>'
        f"<table><tr><th>Plan</th><th>Price</th></tr><tr><td>Pro</td><td>12</td></tr></table>{body}</body></html>"
    )


def junit(count=400):
    cases = [f'<testcase name="case_{n}" time="0.{n % 90 + 10}"/>' for n in range(count)]
    cases[123] = '<testcase name="case_123" time="0.5"><failure message="expected 4, got 3"/></testcase>'
    return '<?xml version="1.0"?>\n<testsuite name="unit">\n' + "\n".join(cases) + "\n</testsuite>\n"


def yaml_list(count=200):
    items = (
        f"- metadata:\n    name: {WORDS[n % 11]}-{n}\n  status:\n"
        f"    phase: {'Failed' if n == 77 else 'Running'}\n    ip: 10.0.{n % 7}.{n}\n"
        for n in range(count)
    )
    return "apiVersion: v1\nitems:\n" + "".join(items)


def snapshot(rows=300):
    lines = ["- generic [ref=e1]:", '  - heading "Orders" [level=1] [ref=e2]', "  - table [ref=e3]:"]
    for n in range(rows):
        lines += [
            f"    - row [ref=r{n}]:",
            f"      - cell [ref=c{n}]:",
            f"        - link [ref=l{n}] [cursor=pointer]:",
            f"          - /url: /orders/{n}",
            f"          - code [ref=k{n}]: order-{n}",
            f"      - cell [ref=d{n}]: {WORDS[n % 11]}",
        ]
    return "\n".join([*lines, '  - button "Export" [ref=e9]']) + "\n"


def source(functions=60):
    rng = random.Random(5)
    return "".join(
        f"def {rng.choice(WORDS)}_{rng.choice(WORDS)}_{n}({rng.choice(WORDS)}, limit=3):\n"
        f"    if {rng.choice(WORDS)}.{rng.choice(WORDS)} > limit:\n"
        f'        raise ValueError("error: too many {rng.choice(WORDS)} in {rng.choice(WORDS)}")\n'
        f"    return {rng.choice(WORDS)}({rng.choice(WORDS)})\n\n\n"
        for n in range(functions)
    )


def tree():
    def folder(name, depth):
        children = [folder(f"{name}_{word}", depth - 1) for word in WORDS[:6]] if depth else []
        return (
            {"name": name, "type": "dir", "children": children} if depth else {"name": name, "type": "file"}
        )

    return json.dumps([folder(word, 3) for word in WORDS[:5]], indent=1)


def commits(count=400):
    rng = random.Random(6)
    return "".join(
        f"commit {rng.getrandbits(160):040x}\nAuthor: {WORDS[n % 3]} <{WORDS[n % 3]}@example.org>\n"
        f"Date:   Sun Mar 1 08:{n // 60:02}:{n % 60:02} 2026 +0000\n\n"
        f"    {'Revert' if n == 200 else 'Tune'} the {' '.join(rng.sample(WORDS, 3))}\n\n"
        for n in range(count)
    )


def envelope():
    return json.dumps({"exit_code": 1, "stdout": pytest_run(), "stderr": ""})


EVERY_KIND = {
    "json": servers_json,
    "log": log,
    "access_log": access_log,
    "test_run": pytest_run,
    "diagnostics": diagnostics,
    "csv": csv,
    "aligned": pods,
    "grep": grep,
    "paths": paths,
    "long_listing": long_listing,
    "html": html,
    "xml": junit,
    "yaml": yaml_list,
    "snapshot": snapshot,
    "commits": commits,
    "tree": tree,
    "envelope": envelope,
}
