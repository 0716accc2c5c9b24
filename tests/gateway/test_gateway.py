"""The gateway and the archive as processes, between the OpenAI client and a scripted chat server."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from time import monotonic

import httpx2
import openai
import pytest

from collegium.tokens import Claims
from tests.gateway.metered import HELLO, KEY
from tests.support.provider import Cut, Error, HangUp, Malformed, Raw, Says, Stall
from tests.support.workspace import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def call(metered):
    return metered(usd="0.05")


def test_a_call_is_capped_given_the_key_and_settled_from_its_usage(call):
    assert call("Good day.").choices[0].message.content == "Good day."
    assert call.provider.requests == [{"model": call.name, "messages": HELLO, "max_tokens": 16384}]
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
    # What is left would not buy a reply as long as the shortest so far.
    assert Decimal("0.0478") <= call.provider.usd() == call.trial.progress.spent.usd <= Decimal("0.05")


def test_refusals_are_tried_again_and_cost_nothing(call):
    assert (
        call(Error(429, headers={"Retry-After": 1}), Error(500), "At last.").choices[0].message.content
        == "At last."
    )
    assert call.trial.progress.spent.usd == call.provider.usd()


@pytest.mark.parametrize("fault", [Malformed(), Malformed(b"<html>"), Cut(), Stall(4)])
def test_an_attempt_that_may_have_been_charged_counts_at_its_most(call, fault):
    assert call(fault, "Whole.", max_tokens=4096).choices[0].message.content == "Whole."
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
        (Error(400, f"The prompt is too long for {KEY}."), "InvalidRequest"),
        (Error(400, f"Something new about {KEY}."), "ProviderRefusedRequest"),
        (Raw({"error": {"code": 402, "message": "Add funds."}}), "ProviderOutOfCredit"),
    ],
)
def test_what_no_retry_can_mend_is_reported_at_once(call, fault, code):
    with pytest.raises(openai.APIStatusError) as error:
        call(fault)
    assert (error.value.code, len(call.provider.requests)) == (code, 1)
    assert KEY not in error.value.message


def test_a_provider_that_the_gateway_lacks_is_named_beside_those_it_has(call):
    with pytest.raises(openai.NotFoundError, match=r"no provider .*newer.* \(known: scripted, .*\)"):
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
        {"web_search_options": {}},
        {"tools": [{"type": "web_search"}]},
        {"extra_body": {"models": ["dear/large"]}},
        {"modalities": ["audio"]},
        {"messages": [{"role": "user", "content": [{"type": "file", "file": {"file_id": "f"}}]}]},
        {"messages": [{"role": "user", "content": 5}]},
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
        assert call(temperature=0.2, max_tokens=99).choices[0].message.content == "Thought."
    assert len(call.provider.requests) == 4
    assert call.provider.requests[-1]["max_completion_tokens"] == 99


def text(answer):
    return answer.choices[0].message.content


def test_a_field_that_the_gateway_does_not_know_passes_through_unless_it_is_a_cap(call):
    call("Yes.", max_tokens=50, n=1, extra_body={"min_p": 0.1, "n_predict": 5000})
    assert call.provider.requests == [{"model": call.name, "messages": HELLO, "min_p": 0.1, "max_tokens": 50}]


def test_a_delay_that_is_only_in_the_body_is_heeded(call):
    delay = {"error": {"code": 429, "message": "Slow down.", "details": [{"retryDelay": "1.5s"}]}}
    began = monotonic()
    assert text(call(Raw([delay], 429), "Now.")) == "Now."
    assert monotonic() - began >= 1.5


def test_passing_failures_are_waited_out_however_many_there_are(call):
    assert text(call(*[Error(503)] * 5, "At last.")) == "At last."
    assert call.trial.progress.spent.usd == call.provider.usd()


def test_a_provider_that_closes_every_connection_costs_next_to_nothing(call):
    assert text(call(*[HangUp()] * 4, "Back.")) == "Back."
    assert 0 < call.trial.progress.spent.estimated_usd < Decimal("0.01")
    assert len(call.provider.requests) == 5


def test_a_failure_that_needs_a_person_stalls_the_campaign_until_a_call_is_answered(call):
    with pytest.raises(openai.APIStatusError):
        call(Error(400, "Your credit balance is too low to access the API."))
    outage = call.trial.progress.outage
    assert outage.reason == "ProviderOutOfCredit"
    assert "Provider scripted" in outage.message and "credit balance is too low" in outage.message
    call("Paid.")
    assert call.trial.progress.outage is None


def test_a_usage_that_is_not_one_counts_as_an_estimate_and_is_named(call):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Kept."}}
    answer = call(Raw({"choices": [choice], "usage": "n/a"}), max_tokens=100)
    assert (text(answer), answer.usage) == ("Kept.", None)
    progress = call.trial.progress
    assert progress.spent.usd == progress.spent.estimated_usd > 0
    assert "reports no usage" in progress.notices[0]


def test_a_cap_above_the_models_own_limit_is_lowered_and_remembered(call):
    def limited(request):
        said = f"max_tokens is too large: {request['max_tokens']}. This model supports at most 4096."
        return Error(400, said, param="max_tokens") if request["max_tokens"] > 4096 else "Fits."

    call.provider.script = limited
    assert [text(call()) for _ in range(2)] == ["Fits.", "Fits."]
    assert [request["max_tokens"] for request in call.provider.requests] == [16384, 4096, 4096]


def test_a_server_that_counts_the_cap_toward_its_context_does_not_fail_a_prompt_that_fits(call):
    def small(request):
        said = (
            f"This model's maximum context length is 6000 tokens. ({request['max_tokens']} in the completion)"
        )
        return Error(400, said) if request["max_tokens"] > 5000 else "Fits."

    call.provider.script = small
    assert text(call()) == "Fits."
    call("Roomy.")
    assert [request["max_tokens"] for request in call.provider.requests] == [16384, 8192, 4096, 16384]


@pytest.mark.parametrize("hides", [False, True])
def test_a_default_cap_that_thinking_outgrows_is_raised_and_stays_raised(metered, hides):
    call = metered()
    assert [text(call(Says("Done.", thinks=20_000, hides_thinking=hides))) for _ in range(2)] == ["Done."] * 2
    assert [request["max_tokens"] for request in call.provider.requests] == [16384, 24576, 24576]
    assert call.trial.progress.spent.usd == call.provider.usd()


def test_a_callers_own_cap_and_a_reply_that_only_rambles_are_not_given_more(metered):
    call = metered()
    assert call(Says("Done.", thinks=500), max_tokens=100).choices[0].finish_reason == "length"
    assert call("and so on " * 10_000).choices[0].finish_reason == "length"
    assert [request["max_tokens"] for request in call.provider.requests] == [100, 16384]


def test_a_call_that_waits_for_its_budget_keeps_nobody_from_the_providers_only_slot(metered):
    poor, rich = metered("narrow", usd="0.003"), metered("narrow")
    held, _ = poor.trial.reserve(model=poor.model)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(poor, "Served.", max_tokens=1000)
        eventually(waiting.running)
        assert [text(rich("Served.")) for _ in range(5)] == ["Served."] * 5
        assert not waiting.done()
        poor.trial.settle(held, 1, 1)
        assert text(waiting.result()) == "Served."


def test_a_second_try_that_the_budget_cannot_pay_for_does_not_end_the_search(metered):
    call = metered(usd="0.05")
    assert call(Says("Done.", thinks=30_000)).choices[0].finish_reason == "length"
    assert call.trial.brief().action == "Experiment"


def test_half_of_a_character_in_a_reply_or_an_error_keeps_no_call_from_being_settled(call):
    with pytest.raises(openai.APIStatusError):
        call(Error(400, "Odd \ud83d"))
    assert text(call("A smile: \ud83d")) == "A smile: \ud83d"
    assert (call.trial.progress.spent.usd, call.trial.progress.spent.estimated_usd) == (
        call.provider.usd(),
        None,
    )
    assert "A smile: ?" in call.page()
