import json

from click.testing import CliRunner

from support import outputs
from tuckaway._cli import cli


def test_show_gives_the_view_that_was_sent_and_why(compressor):
    compressor.compress(outputs.log(), "kubectl logs api")
    view = compressor.compress(outputs.log(), "kubectl logs api", budget=200)
    shown = CliRunner().invoke(cli, ["show", view.ref])
    assert shown.stdout.rstrip("\n") == view.text.rstrip("\n")
    assert all(part in shown.stderr for part in ("kubectl logs api", "summary", "over the budget of 200"))


def test_show_knows_a_result_that_was_sent_whole_and_a_ref_that_is_gone(compressor):
    view = compressor.compress(outputs.source(), "cat a.py")
    facts = json.loads(CliRunner().invoke(cli, ["show", view.ref, "--json"]).stdout)
    assert (facts["text"], facts["fidelity"]) == (view.text, "verbatim")
    assert "edit or quote" in facts["reason"]
    gone = CliRunner().invoke(cli, ["show", "0" * 16])
    assert gone.exit_code == 1
    assert "0" * 16 in gone.stderr
