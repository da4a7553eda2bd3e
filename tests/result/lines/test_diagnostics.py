"""A diagnostic is counted and shown once, and none of its lines shows without it."""

import re

import pytest

from support import outputs

PROGRESS = "".join(f"Compiling module_{n} v1.{n}.0\n" for n in range(900))


@pytest.mark.parametrize(
    "spelling",
    [
        "src/{word}.cs({n},9): error CS0103: The name '{word}' does not exist",
        "[ERROR] /app/{word}.java:[{n},9] The name '{word}' does not exist",
    ],
)
def test_errors_that_a_build_repeats_at_its_end_count_once(compressor, spelling):
    errors = [spelling.format(word=word, n=n) + "\n" for n, word in enumerate(outputs.WORDS[:5], 1)]
    view = compressor.compress(
        f"{PROGRESS}{''.join(errors)}Build FAILED.\n{''.join(errors)}5 Error(s)\n", "make"
    )
    assert "5 error lines, not counting 5 repeats" in view.text
    assert [view.text.count(error) for error in errors] == [1] * 5
    assert compressor.retrieve(view.ref, sql="select count(*) from diagnostics").strip().endswith("\n5")


def test_two_errors_on_one_line_are_no_repeat(compressor):
    errors = "".join(f"a.c:7:{column}: error: expected an expression\n" for column in (1, 9, 17, 25))
    assert "4 error lines." in compressor.compress(PROGRESS + errors, "make").text


def test_a_failure_that_is_printed_again_at_the_end_shows_once(compressor):
    failure = "FATAL: the licence server is gone\n"
    text = compressor.compress(f"{failure}{PROGRESS}  {failure}", "make").text
    assert text.count("licence server is gone") == 1


def gcc_warnings():
    return "".join(
        f"a.c: In function 'step_{n}':\na.c:{n}:5: warning: unused variable 'spare' [-Wunused]\n"
        f" {n:4} |   int spare = error_{n}();\n      |       ^~~~~\n"
        + f"a.c:{n}:9: error: 'total' undeclared\n {n:4} |   return total;\n"
        * (n == 200)
        for n in range(1, 400)
    )


@pytest.mark.parametrize("query", ["", "error_333"])
@pytest.mark.parametrize("budget", [300, 700, 4000])
def test_quoted_source_shows_only_under_its_own_headline(compressor, budget, query):
    text = compressor.compress(gcc_warnings(), "make", budget=budget, query=query).text
    shown = re.findall(r"(?m)^(\d+): (.*)", text)
    quoted = [(int(number), found[1]) for number, line in shown if (found := re.match(r" +(\d+) \|", line))]
    assert quoted or budget == 300
    assert all(f"\n{number - 1}: a.c:{line}:" in text for number, line in quoted)


def test_a_diagnostic_shows_under_its_own_function(compressor):
    text = compressor.compress(gcc_warnings(), "make").text
    assert re.search(r"In function 'step_200':\n\d+: a.c:200:9: error", text)
