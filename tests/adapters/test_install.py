import json
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner

from tuckaway._cli.install import install, uninstall

OTHER = {"mcpServers": {"other": {"command": "x", "env": {"TOKEN": "secret"}}}, "name": "Zoë"}
HOOKS = {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "lint"}]}]}
SAVED = {
    ".claude.json": json.dumps(OTHER, indent=2, ensure_ascii=False) + "\n",
    ".claude/settings.json": json.dumps({"hooks": HOOKS, "permissions": {"allow": ["Bash(ls)"]}}, indent=4)
    + "\n",
    ".cursor/mcp.json": json.dumps(OTHER, indent="\t", ensure_ascii=False).replace("\n", "\r\n") + "\r\n",
    ".codex/config.toml": 'model = "m"  # why\n\n[mcp_servers.other]\ncommand = "secret"\n\n[tui]\nx = 1\n',
}
every_client = pytest.mark.parametrize("client", ["claude-code", "codex", "cursor"])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return home


def save(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


def files_in(home):
    return {
        str(file.relative_to(home)): file.read_bytes().decode() for file in home.rglob("*") if file.is_file()
    }


def invoke(command, *arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).output


@every_client
@pytest.mark.parametrize("saved", [SAVED, {}], ids=["own settings", "none"])
def test_install_shows_its_change_can_be_repeated_and_is_undone_exactly(home, client, saved):
    save(home, saved)
    shown = invoke(install, client)
    installed = files_in(home)
    assert installed != saved
    assert sys.executable in shown
    assert "secret" not in shown

    assert "already" in invoke(install, client)
    assert files_in(home) == installed
    invoke(uninstall, client)
    assert files_in(home) == saved
    assert "not installed" in invoke(uninstall, client)


@every_client
def test_a_dry_run_writes_nothing(home, client):
    assert "tuckaway" in invoke(install, client, "--dry-run")
    assert not home.exists()


def test_claude_code_gets_a_hook_that_runs_from_any_folder_and_may_call_retrieve(home, tmp_path):
    save(home, SAVED)
    invoke(install, "claude-code")
    settings = json.loads((home / ".claude/settings.json").read_text())
    theirs, ours = settings["hooks"]["PostToolUse"]
    assert [theirs] == HOOKS["PostToolUse"]
    assert settings["permissions"]["allow"] == ["Bash(ls)", "mcp__tuckaway__retrieve"]

    (tmp_path / "json.py").write_text("raise SystemExit('the project shadowed a module')")
    event = json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {}}).encode()
    done = subprocess.run(
        ours["hooks"][0]["command"], shell=True, input=event, cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    "saved",
    [
        'mcp_servers = { other = { command = "x" } }\n',
        '[mcp_servers.other]\ncommand = "x"\n[tui]\nx = 1\n[mcp_servers.more]\ncommand = "y"',
        '\ufeff[mcp_servers.other]\r\ncommand = "x"\r\n\r\n\r\n',
    ],
)
def test_codex_settings_are_kept_however_they_are_written(home, monkeypatch, saved):
    monkeypatch.setenv("CODEX_HOME", str(home))
    save(home, {"config.toml": saved})
    theirs = tomllib.loads(saved.lstrip("\ufeff"))
    invoke(install, "codex")
    settings = tomllib.loads((home / "config.toml").read_text())
    assert settings["mcp_servers"].pop("tuckaway")["required"] is True
    assert settings == theirs
    invoke(uninstall, "codex")
    assert tomllib.loads((home / "config.toml").read_text()) == theirs


def test_an_edit_that_would_move_other_keys_is_refused(home):
    saved = {".codex/config.toml": 'mcp_servers.other.command = "x"\nmodel = "m"\n'}
    save(home, saved)
    with pytest.raises(ValueError, match="dotted keys"):
        invoke(install, "codex")
    assert files_in(home) == saved


def test_a_second_install_moves_to_this_python_and_keeps_the_users_options(home):
    entry = {"command": "/old/tuckaway", "args": ["mcp", "--budget", "900"], "env": {"A": "1"}}
    save(home, {".cursor/mcp.json": json.dumps({"mcpServers": {"tuckaway": entry}})})
    invoke(install, "cursor")
    new = json.loads((home / ".cursor/mcp.json").read_text())["mcpServers"]["tuckaway"]
    assert new["command"] == sys.executable
    assert new["args"][-3:] == entry["args"]
    assert new["env"] == entry["env"]


def test_on_windows_the_hook_runs_without_a_shell_and_an_earlier_entry_is_brought_up_to_date(
    home, monkeypatch
):
    python = r"C:\Program Files\Zoë's\python.exe"
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr(sys, "executable", python)
    earlier = {"matcher": "Bash", "hooks": [{"type": "command", "command": "py -m tuckaway hook"}]}
    save(home, {".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [earlier]}})})
    invoke(install, "claude-code")
    hook = {"type": "command", "command": python, "args": ["-P", "-m", "tuckaway", "hook"]}
    groups = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PostToolUse"]
    assert groups == [{"matcher": "Bash", "hooks": [hook]}]
    assert "already" in invoke(install, "claude-code")
    invoke(uninstall, "claude-code")
    assert files_in(home) == {}


def test_a_linked_file_stays_linked_with_its_permissions(home):
    save(home, {"dotfiles/claude.json": ""})
    target = home / "dotfiles/claude.json"
    target.chmod(0o640)
    (home / ".claude.json").symlink_to(target)
    invoke(install, "claude-code")
    assert "tuckaway" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640
    invoke(uninstall, "claude-code")
    assert json.loads((home / ".claude.json").read_text()) == {}


@pytest.mark.parametrize(
    "broken", ['{"hooks": {},}', "[]", '{"hooks": []}', '{"permissions": {"allow": "x"}}']
)
def test_a_broken_file_is_named_and_nothing_is_written(home, broken):
    save(home, {".claude/settings.json": broken})
    with pytest.raises(ValueError, match=r"settings\.json.*Nothing was changed"):
        invoke(install, "claude-code")
    assert files_in(home) == {".claude/settings.json": broken}
