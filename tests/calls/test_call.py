import pytest

from support import outputs
from tuckaway import Compressor, Settings
from tuckaway._calls.call import Call


@pytest.mark.parametrize(
    ("call", "program"),
    [
        ("cd web && npm ls", "npm"),
        ("CI=1 uv run --with x pytest -q | tail -5", "pytest"),
        ("timeout 30s python3.12 -m mypy .", "mypy"),
        ('Bash {"command": "sudo /usr/bin/journalctl -u api"}', "journalctl"),
        ('shell {"command": ["bash", "-lc", "cd a; cargo test"]}', "cargo"),
        ('list_pods {"namespace": "prod"}', "list_pods"),
    ],
)
def test_statistics_are_filed_under_the_real_program(compressor, call, program):
    compressor.compress(outputs.log(), call)
    assert list(compressor.stats()["tools"]) == [program]


def test_a_rule_matches_behind_cd():
    compressor = Compressor(settings=Settings(rules=[{"tool": "npm ls*", "mode": "verbatim"}]))
    assert compressor.compress(outputs.log(), "cd web && npm ls --all").fidelity == "verbatim"
    assert compressor.compress(outputs.log(), "cd web && npm test").fidelity == "summary"


@pytest.mark.parametrize(
    ("call", "reads"),
    [
        ("sed -n '40,80p' a.py; nl -ba b.go | sed -n 7,9p", ["a.py", "b.go"]),
        ("cat > a.py <<'EOF'\ncat b.py\nEOF", []),
        ("tail -n 20 'my notes.md'", ["my notes.md"]),
        ("git show HEAD~1:src/a.rs", ["src/a.rs"]),
        ('Read {"file_path": "/a/b.ts", "offset": 12}', ["/a/b.ts"]),
        ("tail -n +² a.py", ["a.py"]),
        ("grep -rn cat src", []),
    ],
)
def test_a_call_knows_what_it_read(call, reads):
    assert list(Call.parse(call).reads) == reads
