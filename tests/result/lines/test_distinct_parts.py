"""Output in which every part differs is shown in whole parts, and the rest is named."""

import random

import pytest

from support import outputs

TYPES = ("text", "integer NOT NULL", "numeric(10,2)", "boolean DEFAULT false", "jsonb")


def prose(seed, words):
    return " ".join(random.Random(seed).choices(outputs.WORDS, k=words)).capitalize() + "."


def tables():
    def table(name):
        pick = random.Random(name)
        names = ("_".join(pick.sample(outputs.WORDS, 2)) for _ in range(pick.randrange(5, 14)))
        columns = ",\n".join(f"  {column} {pick.choice(TYPES)}" for column in names)
        return f"CREATE TABLE {name} (\n{columns}\n);"

    return [table(f"{a}_{b}") for a in outputs.WORDS[:8] for b in outputs.WORDS[:9]]


def reports():
    return [f"## Report on {word}\n{prose(word, 200)}\n{prose(word * 2, 200)}" for word in outputs.WORDS]


def unnumbered(view):
    return "\n".join(line.partition(": ")[2] for line in view.text.split("\n"))


@pytest.mark.parametrize(("make", "call"), [(tables, "sqlite3 shop.db .schema"), (reports, "./run-agents")])
def test_whole_parts_fill_the_budget_and_the_rest_are_named(compressor, make, call):
    parts = make()
    view = compressor.compress("\n".join(parts), call)
    shown = unnumbered(view)
    assert view.fidelity == "summary"
    assert view.tokens_after > 3_400
    assert sum(part in shown for part in parts) >= len(parts) / 3
    assert [part for part in parts if part.partition("\n")[0] not in shown] == []


def test_the_part_that_a_query_asks_for_is_shown_whole(compressor):
    parts = reports()
    parts[-2] += " The invoice was disputed."
    assert parts[-2] in unnumbered(compressor.compress("\n".join(parts), "./run-agents", query="disputed"))


def test_an_error_among_the_later_parts_shows_under_its_heading(compressor):
    parts = reports()
    parts[-2] += "\nERROR: the sandbox ran out of disk"
    shown = unnumbered(compressor.compress("\n".join(parts), "./run-agents"))
    assert f"## Report on {outputs.WORDS[-2]}\nERROR: the sandbox ran out of disk" in shown


def test_parts_that_repeat_do_not_fill_the_budget(compressor):
    parts = (
        f"Job {n} was queued by the scheduler.\n  It ran on worker {n % 9} and ended well.\n"
        for n in range(900)
    )
    assert compressor.compress("\n".join(parts), "./jobs").tokens_after < 600


def test_one_long_line_of_prose_keeps_much_of_its_start(compressor):
    text = prose(1, 6000)
    assert text[:7000] in compressor.compress(text, "./fetch").text
