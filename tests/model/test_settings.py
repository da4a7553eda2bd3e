import pickle

import pydantic
import pytest

from support.tool_results import service_log
from tuckaway import Compressor, Settings, TuckawayError

LOG = service_log(400)


def save(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tuckaway.toml").write_text(text)


def test_the_nearest_file_applies_and_the_users_own_comes_last(tmp_path, monkeypatch):
    deep = tmp_path / "project" / "src" / "api"
    deep.mkdir(parents=True)
    monkeypatch.chdir(deep)
    assert Settings.load() == Settings()
    for budget, folder in enumerate([tmp_path / "config" / "tuckaway", tmp_path / "project", deep], 500):
        save(folder, f"budget = {budget}")
        assert Settings.load().budget == budget
    monkeypatch.setenv("TUCKAWAY_CONFIG", str(tmp_path / "project" / "tuckaway.toml"))
    assert Settings.load().budget == 501


@pytest.mark.parametrize(
    ("mistake", "warning"),
    [
        ("bugdet = 1", "bugdet: unknown key; use one of budget"),
        ("keep_days = -1", "keep_days: Input should be greater than or equal to 0"),
        ("holdout = 10", "holdout: Input should be less than or equal to 1"),
        ("self = 1", "self: unknown key"),
        ("timeout = nan", "timeout: Input should be greater than 0"),
        ('tokenizer = ["gpt"]', "tokenizer: Input should be 'o200k_base'"),
        ('[[rules]]\nmode = "lossless"', "rules.0.tool: Field required"),
        ('[[rules]]\ntol = "a"', "rules.0.tol: unknown key; use one of tool"),
        ('[[rules]]\ntool = "a"\nmode = "verbatm"', "rules.0.mode: Input should be"),
        ('[[rules]]\ntool = "a"\nkeep = "(a"', "rules.0: keep is not an RE2 regular expression (missing )"),
    ],
)
def test_a_mistake_warns_and_the_rest_of_the_file_applies(tmp_path, monkeypatch, caplog, mistake, warning):
    save(tmp_path, f'lossless = true\n{mistake}\n[[rules]]\ntool = "b"\nbudget = 200\nkeep = "^E"\n')
    monkeypatch.chdir(tmp_path)
    settings = Settings.load()
    assert (settings.lossless, settings.rules[-1].budget, settings.rules[-1].keep) == (True, 200, "^E")
    assert warning in caplog.text and str(tmp_path) in caplog.text


@pytest.mark.parametrize("text", ["budget = ", '[rules]\ntool = "a"', "rules = [1]"])
def test_a_file_with_nothing_sound_gives_the_defaults(tmp_path, monkeypatch, caplog, text):
    save(tmp_path, text)
    monkeypatch.chdir(tmp_path)
    assert Settings.load() == Settings() and "tuckaway.toml" in caplog.text


def test_a_mistake_in_code_raises():
    for values in ({"budget": 5}, {"bugdet": 500}, {"rules": [{"tool": "a", "keep": "(?=a)"}]}):
        with pytest.raises(pydantic.ValidationError):
            Settings(**values)
    with pytest.raises(TuckawayError, match=r"budget: .*100"):
        Compressor(budget=5)


def test_settings_are_a_pydantic_model():
    settings = Settings(budget="900", lossless="yes", rules=[{"tool": "a"}])
    assert isinstance(settings, pydantic.BaseModel)
    assert (settings.budget, settings.lossless, settings.rules[0].mode) == (900, True, "auto")
    assert settings.model_copy(update={"budget": 500}).budget == 500
    assert Settings(**settings.model_dump()) == Settings.model_validate_json(settings.model_dump_json())
    assert {pickle.loads(pickle.dumps(settings))} == {settings}


@pytest.mark.parametrize(("value", "off"), [("1", True), ("true", True), ("0", False), ("", False)])
def test_the_off_switch_in_the_environment_leaves_every_result_whole(monkeypatch, value, off):
    monkeypatch.setenv("TUCKAWAY_OFF", value)
    compressor = Compressor(settings=Settings())
    session = compressor.conversation()
    texts = [compressor.compress(LOG).text, session.compress(LOG).text, session.compress(LOG).text]
    assert [text == LOG for text in texts] == [off] * 3


@pytest.mark.parametrize(
    ("command", "off"),
    [
        ("TUCKAWAY_OFF=1 kubectl logs api", True),
        ("cd web && env TUCKAWAY_OFF='1' kubectl logs api | tail -400", True),
        ('Bash {"command": "export TUCKAWAY_OFF=1; kubectl logs api"}', True),
        ("$env:TUCKAWAY_OFF = 1; kubectl logs api", True),
        ("TUCKAWAY_OFF=0 kubectl logs api", False),
    ],
)
def test_the_off_switch_in_a_command_leaves_its_result_whole(compressor, command, off):
    assert (compressor.compress(LOG, command).text == LOG) == off
