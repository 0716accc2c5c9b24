"""Whole campaigns with reasoning models, and with providers that fail."""

import json
import re
from itertools import count

import pytest

from tests.support import dial, quiz
from tests.support.provider import APIS, Error, Says, ScriptedProvider, prompt_of
from tests.support.workspace import MODEL, eventually

KEY = "sk-canary-of-the-provider"


@pytest.mark.parametrize("api", APIS)
def test_a_campaign_reaches_its_finding_through_each_api_and_the_ledger_is_the_bill(workspace, api):
    with ScriptedProvider(quiz.model(), key=KEY, thinks=6000, apis=[api]) as provider:
        workspace.use(provider)
        lab = {"model": MODEL, "reasoningEffort": "high", "temperature": "0.7", "replicas": 2}
        workspace.describe(lab, quiz.FILES, subjectModel=MODEL, budget={"usd": 20, "experiments": 2})
        status = workspace.run()
    assert (status.finding.verdict, status.finding.score, status.finding.baseline) == ("Confirmed", 1, 0)
    assert (status.spent.usd, status.spent.estimated_usd) == (provider.usd(), None)
    assert {path.rpartition("/")[2] for path in provider.paths} == {"completions" if api == "chat" else api}
    edits = [json.dumps(request) for request in provider.requests if "Build on this" in prompt_of(request)]
    assert all('effort": "high"' in request for request in edits)
    assert any(served.read for served in provider.served)
    assert any("does not take `temperature`" in notice for notice in status.notices)
    assert [(model.name, model.experiments) for model in status.models] == [(MODEL, 2)]


def test_a_model_that_thinks_at_length_needs_one_call_an_edit_with_no_setting(workspace):
    climb = dial.climber(20)
    with ScriptedProvider(lambda request: Says(climb(request) + "\nWell." * 400, thinks=3900)) as provider:
        workspace.environment["OPENAI_BASE_URL"] = provider.url
        workspace.describe({"model": "openai/small"}, budget={"experiments": 3})
        done = workspace.collegium(*workspace.run_arguments)
    assert (workspace.status().finding.verdict, len(provider.requests)) == ("Confirmed", 3)
    assert "The context window of openai/small is not known" in done.stderr


def test_replies_that_are_always_cut_end_in_advice_on_the_cap(workspace):
    with ScriptedProvider(dial.climber(), thinks=3900) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL, "maxOutputTokens": 3910})
        status = workspace.run(status=1)
    assert "raise maxOutputTokens" in status.holds("Failed").message
    assert status.spent.experiments == 0


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (Error(400, "Your credit balance is too low."), "ProviderOutOfCredit"),
        (Error(503), "ProviderUnavailable"),
    ],
)
def test_an_outage_during_confirmation_is_named_and_waited_out_and_changes_no_verdict(
    workspace, failure, reason
):
    answer, mended = quiz.model(), []

    def script(request):
        is_down = workspace.status().phase == "Confirming" and not mended
        return failure if is_down else answer(request)

    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, quiz.FILES, subjectModel=MODEL, budget={"experiments": 1})
        with workspace.started() as process:
            told = workspace.folder / "stderr.txt"
            eventually(lambda: f"Stalled ({reason}). Provider scripted" in told.read_text())
            assert workspace.status().holds("Stalled").reason == reason
            mended.append(True)
            status = workspace.finish(process)
    assert (status.finding.verdict, status.finding.score, status.finding.sealed_uses) == ("Confirmed", 1, 1)
    assert status.spent.usd == provider.usd()


@pytest.mark.parametrize("failure", [Error(429), Error(401), Error(400, "Nobody has seen this one before.")])
def test_agents_wait_for_a_provider_that_fails_from_its_first_call(workspace, failure):
    calls, climb = count(), dial.climber(30)
    with ScriptedProvider(lambda request: failure if next(calls) < 3 else climb(request)) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, budget={"experiments": 1})
        assert workspace.run().finding.verdict == "Confirmed"


def test_eval_does_not_wait_for_a_person_and_gives_no_score(workspace):
    with ScriptedProvider(lambda request: Error(400, "Your credit balance is too low.")) as provider:
        workspace.use(provider)
        workspace.write(quiz.FILES, "task")
        done = workspace.collegium("eval", "task", "--subject-model", MODEL, *workspace.flags, status=1)
    assert "the account has no credit" in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("model", "key", "cause"),
    [
        (MODEL, "wrong", "Provider scripted refused the key (401). Check the key in SCRIPTED_KEY"),
        ("scripted/smal", KEY, "has no model 'smal' for this key. The nearest: small"),
    ],
)
def test_a_wrong_key_or_name_is_told_before_anything_starts(workspace, model, key, cause):
    with ScriptedProvider(None, key=KEY) as provider:
        workspace.use(provider)
        workspace.environment["SCRIPTED_KEY"] = key
        workspace.describe({"model": model})
        assert cause in workspace.collegium(*workspace.run_arguments, status=1).stderr
    assert provider.requests == [] and not workspace.state.path.exists()


def test_a_provider_that_is_not_there_is_told_before_anything_starts(workspace):
    with ScriptedProvider(None) as provider:
        workspace.use(provider)
    workspace.describe({"model": MODEL})
    assert (
        f"cannot be reached at {provider.url}"
        in workspace.collegium(*workspace.run_arguments, status=1).stderr
    )


def test_a_lab_works_on_with_its_good_model_when_another_is_useless(workspace):
    climb = dial.climber(10)
    with ScriptedProvider(
        lambda request: climb(request) if request["model"] == "small" else "No."
    ) as provider:
        settings = provider.settings()
        settings["models"]["large"] = settings["models"]["small"]
        workspace.write({"providers.yaml": json.dumps({"providers": {"scripted": settings}})})
        workspace.flags = ["--providers", "providers.yaml"]
        models = [MODEL, {"name": "scripted/large", "weight": 2, "maxOutputTokens": 77}]
        workspace.describe({"models": models}, budget={"experiments": 6}, strategy="Greedy")
        assert workspace.run().finding.verdict == "Confirmed"
    assert {r["max_tokens"] for r in provider.requests if r["model"] == "large"} == {77}
    shown = workspace.collegium("status").stdout
    assert re.search(r"scripted/large: \$0\.\d+, 0 of 0 edits improved", shown)
    assert re.search(r"scripted/small: \$0\.\d+, 6 of 6 edits improved, gain 0\.\d", shown)


def test_iterate_repairs_its_crash_a_bounded_number_of_times(workspace):
    levels = iter(["50 + a", "50 + a + b", "50 + a + b + c", "70 + d", "70 + 1"])
    with ScriptedProvider(lambda request: dial.edit(next(levels))) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, budget={"experiments": 5}, strategy="Greedy")
        assert workspace.run().finding.verdict == "Confirmed"
    assert ["Mend the fault" in prompt for prompt in provider.prompts] == [False, True, True, False, True]
    assert "NameError: name 'a' is not defined" in provider.prompts[1]
    baseline, *_, crash, repaired = [c for c in workspace.contributions() if c.outcome]
    assert (repaired.description, repaired.parents) == (
        "Repaired: Raise the level",
        [crash.commit, baseline.commit],
    )


def test_a_prompt_has_what_a_strong_model_needs_with_what_never_changes_first(workspace):
    evaluator = (
        dial.FILES["evaluator.py"].replace("return ", "return {'effort': 7, 'score': ").rstrip() + "}\n"
    )
    levels = iter([60, 30, 70])
    with ScriptedProvider(lambda request: dial.edit(next(levels))) as provider:
        workspace.use(provider)
        budget = {"experiments": 3, "usd": 1}
        workspace.describe(
            {"model": MODEL}, dial.FILES | {"evaluator.py": evaluator}, budget=budget, strategy="Greedy"
        )
        workspace.run()
    (system,) = {request["messages"][0]["content"] for request in provider.requests}
    assert re.search(r"stopped after 20 s\. The baseline's took [\d.]+ s", system)
    assert re.search(r"Hardware: \d+ x ", system) and "can show a gain of about" in system
    installed = re.search(r"Installed: .*", system)[0]
    assert "numpy 2" in installed and "fastapi" not in installed and len(installed) < 600
    last = provider.prompts[-1]
    assert re.search(r"Left for the whole search: 1 experiment, \$0\.99\d* for model calls, 24 hours", last)
    assert "other numbers: effort 7" in last
    assert (
        all(int(one) >= 60 for one in re.findall(r'Scored 0: \{"difficulty": (\d+)', last))
        and "Scored 0:" in last
    )
    assert re.findall(r"LEVEL = (\d+)", last) == ["30", "60"]
