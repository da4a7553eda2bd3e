import json

import pytest

from support.mock_reader import bench, mock_reader, read


@pytest.fixture
def ask(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")

    def ask(server, *options, api="openai"):
        url = server.url + ("/v1/" if api == "openai" else "")
        model = ("--model", "mock", "--api", api, "--base-url", url, "--replies", tmp_path / "replies")
        return bench("run", "--corpus", corpus, "--only", "*.log", "--budget", 300, *model, *options)

    return ask


def figures(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["answers"]


@pytest.mark.parametrize(("api", "header"), [("openai", "authorization"), ("anthropic", "x-api-key")])
def test_a_reader_gets_through_retrieve_what_the_view_left_out_and_pays_for_it(ask, api, header):
    with mock_reader() as server:
        result = ask(server, "--json", api=api)
    answers = figures(result)
    original, view = answers["arms"]["original"], answers["arms"]["view"]
    assert original["accuracy"]["share"] == view["accuracy"]["share"] == answers["agreement"]["share"] == 1
    assert view["retrieved_for"] == {"q217": 1, "q640": 1, "q903": 1}
    assert view["right_without_retrieve"]["share"] == 0.25
    assert original["net_savings"] == 0
    assert 0.9 < view["net_savings"] < view["net_savings_per_question"] < json.loads(result.stdout)["savings"]
    assert server.headers[header].endswith("dummy-key")


def test_a_reader_that_never_retrieves_scores_lower_and_is_shown_no_answers(ask, answers):
    with mock_reader(lambda body: read({"messages": body["messages"]})) as server:
        result = ask(server, "--min-accuracy", "98%")
    assert result.exit_code == 1
    assert "25.00% is below 98.00%" in result.stderr
    assert "The arms agree on 25.0%" in result.stdout
    assert f"q217: expected '{answers['q217']}', got 'I cannot tell.'" in result.stdout
    on_views = [json.dumps(body) for body in server.requests if "tools" in body]
    assert len(on_views) == 4
    assert not any(answers["q217"] in body for body in on_views)


def test_an_interrupted_run_resumes_without_asking_again_or_keeping_the_key(ask, tmp_path):
    with mock_reader(lambda body: 401 if len(server.requests) == 5 else read(body)) as server:
        assert "Check --model, --base-url and OPENAI_API_KEY" in ask(server).stderr
        assert figures(ask(server, "--json"))["arms"]["view"]["accuracy"]["share"] == 1
    assert len(server.requests) == len(set(map(json.dumps, server.requests))) + 1
    assert not any("dummy-key" in file.read_text() for file in (tmp_path / "replies").iterdir())


def test_a_busy_server_is_asked_again(ask):
    with mock_reader(lambda body: 429 if len(server.requests) == 1 else read(body)) as server:
        assert figures(ask(server, "--json", "--limit", 1))["agreement"] == {"count": 1, "of": 1, "share": 1}


def test_a_question_refused_in_one_arm_is_left_out_of_both(ask):
    def reader(body):
        return 400 if "tools" in body and "parcel-640?" in json.dumps(body) else read(body)

    with mock_reader(reader) as server:
        answers = figures(ask(server, "--json"))
    assert list(answers["left_out"]) == ["q640"]
    assert [arm["accuracy"]["of"] for arm in answers["arms"].values()] == [3, 3]


def test_a_reader_that_only_makes_bad_calls_is_stopped_charged_and_wrong(ask):
    with mock_reader(lambda body: ["no", "object"] if "tools" in body else read(body)) as server:
        view = figures(ask(server, "--json", "--limit", 1))["arms"]["view"]
    assert (view["accuracy"]["share"], view["retrieves_per_question"]) == (0, 8)


def test_a_server_that_has_gone_is_named(ask):
    with mock_reader() as server:
        pass
    assert f"Cannot reach {server.url}" in ask(server).stderr
