"""What stays verbatim, and the views of search hits and markup."""

import re
from itertools import product

import pytest

from support import outputs
from tuckaway import Compressor, Settings

SETTINGS_YAML = "".join(
    f"{word}_{n}:\n  enabled: true\n  size: {n}\n" for n in range(70) for word in outputs.WORDS
)
PROSE = "".join(
    f"The {a} lay beside the {b}, and nobody went there.\n" for a in outputs.WORDS for b in outputs.WORDS
)
DIFF = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -0,0 +1,900 @@\n" + "+2026-03-01 08:00:00 ERROR x\n" * 900
NUMBERED = "".join(f"{n:6}\t{line}\n" for n, line in enumerate(outputs.source(200).split("\n"), 1))


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        (outputs.source(300), "mystery_tool"),
        (NUMBERED, ""),
        (PROSE, ""),
        ('<p align="center">Logo</p>\n' + "\n## Step\n\n```\nok 1 - passed\nok 2 - passed\n```\n" * 99, ""),
        ("#!/bin/sh\n" + "".join(f"check_case {n} of the set\n" for n in range(900)), ""),
        ("".join(f"control {{\n  index {n}\n  value on\n}}\n" for n in range(500)), ""),
        (DIFF, "git diff"),
        (SETTINGS_YAML, ""),
        (outputs.yaml_list(), "pwd; head -200 settings.yaml"),
        (outputs.servers_json(60), "cat package.json"),
        (outputs.servers_json(60), 'bash {"command": "cd app && cat package.json"}'),
        (outputs.servers_json(60), 'read_file {"path": "app/package.json"}'),
        (outputs.html(), "cat templates/index.html"),
    ],
    ids=range(13),
)
def test_what_may_be_edited_stays_verbatim(compressor, text, tool):
    assert compressor.compress(text, tool, budget=300).text == text


@pytest.mark.parametrize(
    ("make", "tool"),
    [
        (outputs.log, "cat server.log"),
        (outputs.log, 'read_file {"path": "notes.txt"}'),
        (outputs.junit, "cat test-report.xml"),
        (outputs.yaml_list, "kubectl get pods -o yaml"),
        (outputs.csv, "head -n 1000 sales.csv"),
        (outputs.servers_json, "curl https://example.org/servers.json"),
    ],
)
def test_a_programs_output_is_summarised_even_from_a_file(compressor, make, tool):
    assert compressor.compress(make(), tool).fidelity == "summary"


def test_a_document_above_its_ceiling_has_a_verbatim_page_and_a_true_outline():
    compressor, text = Compressor(settings=Settings(verbatim_ceiling=3000)), outputs.source(300)
    view = compressor.compress(text)
    _, page, outline, _ = re.split(r"^\[tuckaway.*\n", view.text, flags=re.MULTILINE)
    assert text.startswith(page)
    assert view.tokens_after <= 3000
    entries = [entry.split(": ", 1) for entry in outline.splitlines()]
    assert len(entries) > 20
    assert all(text.split("\n")[int(number) - 1] == line for number, line in entries)
    offset = int(re.search(r"offset=(\d+)", view.text)[1])
    assert text.startswith(page + compressor.retrieve(view.ref, offset=offset)[:500])


def test_a_page_reads_as_text(compressor):
    view = compressor.compress(outputs.html())
    assert all(part in view.text for part in ("# Options", "[the FAQ](/faq)", "| Pro | 12 |", "## Part 39"))
    assert "secret" not in view.text
    assert "option number 39 is" in compressor.retrieve(view.ref, path="text", grep="number 39")


def test_a_snapshot_keeps_its_refs(compressor):
    view = compressor.compress(outputs.snapshot(), query="order-299")
    assert all(
        part in view.text
        for part in ('button "Export" [ref=e9]', 'link "order-299" [ref=l299]', "/orders/299")
    )


def test_a_match_in_a_huge_line_shows(compressor):
    assert (
        "needle-7" in compressor.compress("0 " * 90_000 + "needle-7" + " 0" * 90_000, query="needle-7").text
    )


def test_a_machine_log_whose_lines_start_with_a_dash_is_no_source(compressor):
    lines = (
        f"- {1117838570 + n} 2005.06.03 R{n % 64:02}-M1 RAS {a} of the {b} was corrected in {c}\n"
        for n, (a, b, c) in enumerate(product(outputs.WORDS, repeat=3))
    )
    assert compressor.compress("".join(lines)).kind in ("log", "text", "table")


@pytest.mark.parametrize("command", ["gsutil cat gs://b/a", "gh gist view 1", "aws s3 cp s3://b/a -"])
def test_content_decides_what_came_from_a_remote_store(compressor, command):
    assert compressor.compress(outputs.source(300), command).fidelity == "verbatim"
    assert compressor.compress(outputs.log(), command).fidelity == "summary"
