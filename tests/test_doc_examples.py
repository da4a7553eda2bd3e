"""Every ```python block in the README and the docs runs.

A page's blocks share one namespace and run in order, in a folder that holds `server.log` and `pods.json`.
OpenAI's SDK reaches a scripted model on loopback.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.model_api import ModelApi, as_json
from support.tool_results import pods, service_log

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LOOP = ROOT / "docs" / "middleware.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples_in(page):
    """The page with all but its Python blanked out, so that a traceback has the page's line numbers."""
    text, code = page.read_text(encoding="utf-8"), ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


def scripted_model(request):
    """Reads the log, looks up its failure with `retrieve`, and answers with the reply."""
    results = [message["content"] for message in request.json["messages"] if message["role"] == "tool"]
    if len(results) == 2:
        message = {"role": "assistant", "content": results[1]}
    else:
        ref = re.search(r"ref=(\w+)", results[0])[1] if results else None
        name, arguments = (
            ("retrieve", {"ref": ref, "grep": "FATAL"}) if ref else ("read_log", {"path": "server.log"})
        )
        call = {
            "id": name,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        message = {"role": "assistant", "tool_calls": [call]}
    return as_json({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]})


def run_examples(page, folder):
    """What the page's examples print. They get a process of their own, since one may register a format."""
    (folder / "server.log").write_text(service_log())
    (folder / "pods.json").write_text(json.dumps(pods(), indent=2))
    (folder / page.name).write_text(examples_in(page), encoding="utf-8")
    with ModelApi() as api:
        api.reply = scripted_model
        environment = os.environ | {"OPENAI_BASE_URL": api.url, "OPENAI_API_KEY": "none"}
        command = [sys.executable, page.name]
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120
        )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples_in(p) and p != LOOP], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    run_examples(page, tmp_path)


def test_the_complete_loop_offers_and_answers_retrieve(tmp_path):
    heading, line, *_ = run_examples(LOOP, tmp_path).splitlines()
    assert "lines match" in heading
    assert "FATAL" in line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / target if target else page).read_text(encoding="utf-8")
        headings = (re.sub(r"[^\w -]", "", heading).lower() for heading in re.findall(r"(?m)^#+ (.*)", text))
        assert not anchor or anchor in (heading.replace(" ", "-") for heading in headings)
