"""The gateway and the archive as processes, between the OpenAI client and a scripted provider."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import chain, repeat
from types import SimpleNamespace

import httpx2
import openai
import pytest

from collegium import client
from collegium.providers import Providers
from collegium.tokens import Claims
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from tests.support.provider import Cut, Error, Malformed, ScriptedProvider, Stall
from tests.support.stage import MODEL, Trial

KEY = "sk-canary-of-the-provider"
THINKER = "scripted/thinker"
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ScriptedProvider(None, key=KEY) as provider, pytest.MonkeyPatch.context() as patched:
        patched.setenv("SCRIPTED_KEY", KEY)
        settings = provider.settings() | {"timeout": "3s"}
        settings["models"]["thinker"] = settings["models"]["small"]
        providers = Providers.model_validate({"providers": {"scripted": settings}})
        with start(StateFolder(tmp_path_factory.mktemp("state")), providers) as services:
            yield provider, services


@pytest.fixture
def call(served):
    provider, services = served
    provider.key, provider.input_tokens, provider.output_tokens = KEY, 0, 0
    provider.requests.clear()
    stage = SimpleNamespace(
        operator=services.archive,
        client=lambda **claims: client.Archive(services.archive_url, services.token(Claims(**claims))),
    )
    lab = {
        "workflow": "Laboratory",
        "model": MODEL,
        "laboratory": {"stages": [{"name": "plan", "model": THINKER}]},
    }
    trial = Trial(stage, budget={"usd": "0.05"}, lab=lab)
    trial.referee()
    trial.put("Running")
    token = services.token(Claims(role="agent", namespace="team", campaign=trial.uid, agent="lab-0"))
    api = openai.OpenAI(base_url=f"{services.gateway_url}/v1", api_key=token)

    def call(*replies, **request):
        if replies:
            script = chain(replies, repeat(replies[-1]))
            provider.script = lambda request: next(script)
        return api.chat.completions.create(**{"model": MODEL, "messages": HELLO} | request)

    call.provider, call.trial, call.services = provider, trial, services
    return call


def test_a_call_is_capped_given_the_key_and_settled_from_its_usage(call):
    assert call("Good day.").choices[0].message.content == "Good day."
    assert call.provider.requests == [{"model": "small", "messages": HELLO, "max_tokens": 4096}]
    assert call.trial.progress.spent.usd == call.provider.usd() == Decimal("0.000008")


@pytest.mark.parametrize("usage", [True, False])
def test_a_stream_is_metered_whether_or_not_the_caller_asks_for_usage(call, usage):
    chunks = list(call("A reply in several parts.", stream=True, stream_options={"include_usage": usage}))
    assert (
        "".join(choice.delta.content or "" for c in chunks for choice in c.choices)
        == "A reply in several parts."
    )
    assert (chunks[-1].usage is not None) == usage
    assert call.trial.progress.spent.usd == call.provider.usd()


def test_many_callers_at_once_use_the_budget_and_never_pass_it(call):
    call.provider.script = lambda request: Stall(0.02, "word " * 2000)

    def spend(stream):
        with pytest.raises(openai.APIStatusError) as error:
            while True:
                answer = call(max_tokens=1000, stream=stream)
                list(answer)
        return error.value.status_code

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(spend, [True, False] * 8)) <= {402, 409}
    assert Decimal("0.049") <= call.provider.usd() == call.trial.progress.spent.usd <= Decimal("0.05")


def test_refusals_are_tried_again_and_cost_nothing(call):
    assert (
        call(Error(429, headers={"Retry-After": 1}), Error(500), "At last.").choices[0].message.content
        == "At last."
    )
    assert call.trial.progress.spent.usd == call.provider.usd()


@pytest.mark.parametrize("fault", [Malformed(), Malformed(b"<html>"), Cut(), Stall(4)])
def test_an_attempt_that_may_have_been_charged_counts_at_its_most(call, fault):
    assert call(fault, "Whole.").choices[0].message.content == "Whole."
    spent = call.trial.progress.spent
    assert spent.usd > spent.estimated_usd > Decimal("0.008") > call.provider.usd()


def test_a_stream_that_is_cut_ends_in_an_error_and_is_not_begun_again(call):
    with pytest.raises(openai.APIError, match="broke off"):
        list(call(Cut("word " * 100), stream=True))
    assert len(call.provider.requests) == 1
    assert call.trial.progress.spent.estimated_usd > call.provider.usd()


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (Error(429, code="insufficient_quota"), "ProviderOutOfCredit"),
        (Error(404, code="model_not_found"), "UnknownModel"),
        (Error(400, f"Too long for {KEY}."), "InvalidRequest"),
    ],
)
def test_what_no_retry_can_mend_is_reported_at_once(call, fault, code):
    with pytest.raises(openai.APIStatusError) as error:
        call(fault)
    assert (error.value.code, len(call.provider.requests)) == (code, 1)
    assert KEY not in error.value.message


def test_a_provider_that_the_gateway_lacks_is_named_beside_those_it_has(call):
    with pytest.raises(openai.NotFoundError, match=r"no provider .*newer.* \(known: scripted\)"):
        call("Unheard.", model="newer/small")


def test_a_wrong_key_is_named_and_not_quoted(call):
    call.provider.key = "another"
    with pytest.raises(openai.APIStatusError, match="Check the key in SCRIPTED_KEY") as error:
        call("Unheard.")
    assert "canary" not in error.value.message
    metrics = httpx2.get(f"{call.services.gateway_url}/metrics").text
    assert 'collegium_provider_calls_total{provider="scripted",result="ProviderRefusedKey"} 1.0' in metrics


@pytest.mark.parametrize(
    "unbounded",
    [
        {"n": 2},
        {"service_tier": "priority"},
        {"max_tokens": -1},
        {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]},
    ],
)
def test_a_call_whose_cost_has_no_bound_never_reaches_the_provider(call, unbounded):
    with pytest.raises(openai.BadRequestError):
        call("Unheard.", **unbounded)
    assert call.provider.requests == []


@pytest.mark.parametrize(("role", "status"), [(None, 401), ("owner", 403), ("referee", 409)])
def test_only_an_agent_or_a_referee_with_a_lease_may_call(call, role, status):
    token = call.services.token(Claims(role=role, campaign=call.trial.uid, pool="search")) if role else "x"
    with pytest.raises(openai.APIStatusError) as error:
        call("Unheard.", extra_headers={"Authorization": f"Bearer {token}"})
    assert error.value.status_code == status


def test_a_reasoning_model_gets_the_parameters_that_it_takes(call):
    def reasoner(request):
        refused = next((name for name in ("max_tokens", "temperature") if name in request), None)
        return Error(400, code="unsupported_parameter", param=refused) if refused else "Thought."

    call.provider.script = reasoner
    for _ in range(2):
        assert call(model=THINKER, temperature=0.2, max_tokens=99).choices[0].message.content == "Thought."
    assert len(call.provider.requests) == 4
    assert call.provider.requests[-1]["max_completion_tokens"] == 99
