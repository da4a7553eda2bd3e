"""Web pages and accessibility snapshots."""

import json
import re

import pytest

from support import outputs


def orders():
    rows = [
        [str(5000 + n), f"{outputs.WORDS[n % 11]} Ltd", "shipped", f"${20 + n * 7 % 90}"] for n in range(600)
    ]
    rows[473][2], rows[511][3] = "on hold", "$91000"
    return [["id", "customer", "status", "total"], *rows]


def as_html():
    rows = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in orders())
    return f"<html><h1>Orders</h1><table>{rows}</table><h2>Notes</h2><p>Exports stop on Friday.</p></html>"


def as_snapshot():
    lines = ['- heading "Orders" [level=1] [ref=e1]', "- table [ref=e2]:"]
    for n, row in enumerate(orders()):
        lines += [
            f"  - row [ref=r{n}]:",
            *(
                f'    - {"cell" if n else "columnheader"} "{cell}" [ref=c{n}x{at}]'
                for at, cell in enumerate(row)
            ),
        ]
        lines += [f"    - cell [ref=d{n}]:", f'      - button "Refund" [ref=b{n}]'] if n else []
    return "\n".join([*lines, "- paragraph [ref=e3]: Exports stop on Friday."])


@pytest.mark.parametrize("make", [as_html, as_snapshot])
def test_the_odd_rows_of_a_table_show_and_so_does_what_follows_it(compressor, make):
    text = compressor.compress(make(), "browse").text
    assert re.search(r"5473 \|.*on hold", text)
    assert re.search(r"5511 \|.*\$91000", text)
    assert "status shipped ×599, on hold ×1" in text
    assert "Exports stop on Friday." in text


def test_an_odd_row_keeps_the_ref_of_its_button(compressor):
    assert re.search(r"on hold.*\[ref=b474\]", compressor.compress(as_snapshot(), "browse").text)


@pytest.mark.parametrize("make", [as_html, as_snapshot])
def test_sql_has_the_table(compressor, make):
    ref = compressor.compress(make(), "browse").ref
    assert "5473" in compressor.retrieve(ref, sql="select id from table1 where status = 'on hold'")


def test_a_paragraph_shows_only_under_its_own_heading(compressor):
    page = "".join(
        f"<h2>Part {n}</h2><p>Rule {n} is {'secret' if n == 777 else 'plain'}.</p>" for n in range(900)
    )
    text = compressor.compress(f"<html>{page}</html>", "curl localhost", query="secret").text
    assert re.search(r"## Part 777\n\d+: Rule 777 is secret", text)
    assert re.findall(r"Part (\d+)\n\d+: Rule (?!\1 )", text) == []


@pytest.mark.parametrize(
    "link",
    [
        '- link "Page {n}" [level=1, ref=e{n}]\n  - StaticText "Page {n}"\n- button "Go" [ref=b{n}]',
        'uid=e{n} link "Page {n}" url="https://example.org/{n}"\n  uid=t{n} StaticText "Page {n}"',
    ],
)
def test_snapshots_of_other_browser_tools_are_read(compressor, link):
    view = compressor.compress("\n".join(link.format(n=n) for n in range(900)), "./browse")
    assert view.kind == "snapshot"
    assert view.text.count("Page 0") == 1
    assert "Page 800" in compressor.retrieve(view.ref, sql="select name from elements where ref = 'e800'")


def test_a_page_whose_content_is_in_a_script_is_not_shown_as_empty(compressor):
    topics = json.dumps([f"Chapter {n} of the handbook" for n in range(150)])
    page = f"<html><head><title>Map</title></head>\n<body><script>draw({topics})</script></body></html>"
    assert "Chapter 149" in compressor.compress(page, tool="render_map").text


def test_the_notice_of_a_page_inside_json_gives_one_path_to_its_text(compressor):
    page = "<html><body>" + "".join(f"<div class='row r{n}'><p>Parcel {n} left</p></div>" for n in range(900))
    view = compressor.compress(json.dumps({"status": 200, "body": page}), tool="fetch")
    path = re.search(r"path=(\S+) plus lines", view.text)[1]
    assert compressor.retrieve(view.ref, path=path, lines=8) == "8: Parcel 7 left\n"
