"""Every ```python block in the README and the docs runs.

A page's blocks share one namespace and run in order, in a folder that holds `server.log` and `pods.json`.
A fence that says more than `python`, such as ```python no-run, is skipped.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.tool_results import pods, service_log

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples_in(page):
    """The page with all but its Python blanked out, so that a traceback has the page's line numbers."""
    text, code = page.read_text(encoding="utf-8"), ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


@pytest.mark.parametrize("page", list(filter(examples_in, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "server.log").write_text(service_log())
    (tmp_path / "pods.json").write_text(json.dumps(pods(), indent=2))
    (tmp_path / page.name).write_text(examples_in(page), encoding="utf-8")
    # A process of its own, since an example may register a format.
    done = subprocess.run(
        [sys.executable, page.name], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
