"""The official clients, through the gateway, to a reasoning model in each of the three APIs."""

import json
from decimal import Decimal

import anthropic
import openai
import pytest

from collegium_model_apis.bounds import IMAGE_TOKENS
from tests.gateway.metered import HELLO, KEY
from tests.support.provider import APIS, THOUGHT, Cut, Error, Says

pytestmark = pytest.mark.slow

SYSTEM = "You are exact. " * 100
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
TOOL_CALL = ("shell", {"command": "wc -l train.csv"})
ERRORS = (openai.APIError, anthropic.APIError)


@pytest.fixture
def agent(metered):
    return metered("reasoner")


def chat(agent, stream, **more):
    """Each of these three gives the reply's text and its tool calls, as the client has read them."""
    request = {
        "model": agent.model,
        "messages": [{"role": "system", "content": SYSTEM}, *HELLO],
        "tools": [{"type": "function", "function": {"name": "shell", "parameters": SCHEMA}}],
    } | more
    if stream:
        with agent.openai.chat.completions.stream(**request) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = agent.openai.chat.completions.create(**request).choices[0].message
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or []]
    return message.content, calls


def responses(agent, stream, **more):
    tool = {"type": "function", "name": "shell", "parameters": SCHEMA, "strict": False}
    request = {"model": agent.model, "instructions": SYSTEM, "input": "Hello", "tools": [tool]} | more
    if stream:
        with agent.openai.responses.stream(**request) as events:
            answer = events.get_final_response()
    else:
        answer = agent.openai.responses.create(**request)
    calls = [
        (item.name, json.loads(item.arguments)) for item in answer.output if item.type == "function_call"
    ]
    return answer.output_text, calls


def messages(agent, stream, **more):
    request = {
        "model": agent.model,
        "max_tokens": 4000,
        "system": [{"type": "text", "text": SYSTEM, "cache_control": {"type": "ephemeral"}}],
        "messages": HELLO,
        "tools": [{"name": "shell", "input_schema": SCHEMA}],
    } | more
    if stream:
        with agent.anthropic.messages.stream(**request) as events:
            answer = events.get_final_message()
    else:
        answer = agent.anthropic.messages.create(**request)
    text = "".join(block.text for block in answer.content if block.type == "text")
    return text, [(block.name, block.input) for block in answer.content if block.type == "tool_use"]


CLIENTS = dict(zip(APIS, (chat, responses, messages), strict=True))
each_api = pytest.mark.parametrize("api", APIS)
streamed_or_not = pytest.mark.parametrize("stream", [False, True])


@each_api
@streamed_or_not
def test_a_call_is_answered_settled_at_the_providers_bill_and_recorded_whole(agent, api, stream):
    agent.script(Says("I will <count> the rows.", tool=TOOL_CALL))
    for _ in range(2):
        assert CLIENTS[api](agent, stream) == ("I will <count> the rows.", [TOOL_CALL])
    assert agent.provider.served[-1].read == len(SYSTEM) // 4
    assert agent.trial.progress.spent.usd == agent.provider.usd()
    assert agent.trial.progress.spent.estimated_usd is None
    page = agent.page()
    for part in ("You are exact.", "Hello", THOUGHT, "I will &lt;count&gt; the rows.", "wc -l train.csv"):
        assert part in page
    assert "(375 cached)" in page and "(300 thinking)" in page


@each_api
@streamed_or_not
def test_a_parameter_that_the_model_refuses_is_left_out_remembered_and_recorded(agent, api, stream):
    agent.script("Fine.")
    for _ in range(3):
        assert CLIENTS[api](agent, stream, extra_body={"temperature": 0})[0] == "Fine."
    assert sum("temperature" in request for request in agent.provider.requests) <= 2
    assert "temperature" not in agent.provider.requests[-2]
    (notice,) = agent.trial.progress.notices
    assert notice.startswith(f"{agent.model} does not take `temperature`")
    assert notice in agent.page()


@each_api
@streamed_or_not
def test_the_client_raises_with_the_cause(agent, api, stream):
    agent.script(Error(400, "Your credit balance is too low."))
    with pytest.raises(ERRORS, match="Provider reasoner says that the account has no credit"):
        CLIENTS[api](agent, stream)


@each_api
def test_a_stream_that_is_cut_is_an_error_for_the_client_and_an_estimate_in_the_ledger(agent, api):
    agent.script(Cut("word " * 400))
    with pytest.raises(ERRORS, match="broke off"):
        CLIENTS[api](agent, True)
    assert agent.trial.progress.spent.estimated_usd > agent.provider.usd()


@pytest.mark.parametrize(
    ("api", "field"),
    [
        ("responses", {"previous_response_id": "resp_1"}),
        ("responses", {"conversation": "conv_1"}),
        ("responses", {"background": True}),
        ("responses", {"tools": [{"type": "web_search"}]}),
        ("responses", {"tools": [{"type": "mcp", "server_label": "x", "server_url": "https://a.invalid"}]}),
        ("responses", {"tools": [{"type": "namespace", "tools": [{"type": "code_interpreter"}]}]}),
        ("responses", {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}),
        ("responses", {"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]}),
        ("responses", {"input": [{"id": "msg_1"}]}),
        ("responses", {"input": [{"role": "user", "content": [{"type": "input_file", "file_url": "x"}]}]}),
        (
            "responses",
            {
                "input": [
                    {"type": "function_call_output", "output": [{"type": "input_image", "file_id": "f"}]}
                ]
            },
        ),
        ("responses", {"service_tier": "priority"}),
        ("responses", {"prompt_cache_options": {"ttl": "12h"}}),
        ("responses", {"reasoning": {"mode": "pro"}}),
        ("messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        ("messages", {"tools": [{"type": "code_execution_20250825", "name": "code_execution"}]}),
        ("messages", {"mcp_servers": [{"type": "url", "url": "https://a.invalid", "name": "x"}]}),
        ("messages", {"container": "container_1"}),
        ("messages", {"speed": "fast"}),
        ("messages", {"context_management": {"edits": [{"type": "compact_20260112"}]}}),
        (
            "messages",
            {
                "messages": [
                    {"role": "user", "content": [{"type": "image", "source": {"type": "url", "url": "x"}}]}
                ]
            },
        ),
        (
            "messages",
            {
                "messages": [
                    {
                        "role": "user",
                        "content": [{"type": "document", "source": {"type": "base64", "data": ""}}],
                    }
                ]
            },
        ),
    ],
)
def test_what_would_escape_the_reservation_or_the_sandbox_never_reaches_the_provider(agent, api, field):
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match=r"refuses|no known price"):
        CLIENTS[api](agent, False, extra_body=field)
    assert agent.provider.requests == []


def test_a_tools_result_and_the_thinking_before_it_may_be_sent_back(agent):
    agent.script(Says(tool=TOOL_CALL), "Done.", Says(tool=TOOL_CALL), "Done.")
    first = agent.openai.responses.create(model=agent.model, input=HELLO)
    result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "531 rows"}
    assert responses(agent, False, input=[*HELLO, *first.output, result])[0] == "Done."
    assert agent.provider.requests[-1]["store"] is False

    first = agent.anthropic.messages.create(model=agent.model, max_tokens=999, messages=HELLO)
    result = {"type": "tool_result", "tool_use_id": first.content[-1].id, "content": "532 rows"}
    history = [*HELLO, {"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}]
    assert messages(agent, False, messages=history)[0] == "Done."
    page = agent.page()
    assert "531 rows" in page and "532 rows" in page


def test_an_inline_image_is_reserved_at_the_most_that_any_image_costs(metered):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    seeing = [{"role": "user", "content": [image]}]
    assert metered("reasoner")("A dot.", messages=seeing).choices[0].message.content == "A dot."
    with pytest.raises(openai.APIStatusError, match="buys no more calls"):
        metered("reasoner", usd=str(Decimal(IMAGE_TOKENS) / 10**6))("A dot.", messages=seeing)


def test_a_budget_for_thinking_is_lowered_with_the_cap_and_the_beta_headers_pass(metered):
    agent = metered("reasoner", usd="0.02")
    agent.script("Fine.")
    request = {"model": agent.model, "messages": HELLO, "max_tokens": 32_000, "betas": ["a-beta"]}
    request["extra_query"] = {"beta": "true"}
    with agent.anthropic.beta.messages.stream(
        thinking={"type": "enabled", "budget_tokens": 31_999}, **request
    ) as events:
        assert events.get_final_text() == "Fine."
    (sent,) = agent.provider.requests
    assert sent["thinking"]["budget_tokens"] < sent["max_tokens"] < 10_000
    assert agent.provider.paths[-1] == "/v1/messages?beta=true"
    assert (agent.provider.headers[-1]["anthropic-beta"], agent.provider.headers[-1]["x-api-key"]) == (
        "a-beta",
        KEY,
    )


def test_a_long_reply_is_streamed_from_anthropic_and_given_whole_to_a_caller_that_did_not_ask(agent):
    agent.script(Cut("word " * 100), Says("Whole.", tool=TOOL_CALL))
    assert messages(agent, False, max_tokens=64_000, timeout=60) == ("Whole.", [TOOL_CALL])
    assert [request["stream"] for request in agent.provider.requests] == [True, True]


def test_tokens_are_counted_for_nothing_and_only_for_a_model_of_the_lab(agent):
    assert agent.anthropic.messages.count_tokens(model=agent.model, messages=HELLO).input_tokens == 2
    assert agent.trial.progress.spent.usd == 0
    with pytest.raises(anthropic.NotFoundError, match="may not call reasoner/m199"):
        agent.anthropic.messages.count_tokens(model="reasoner/m199", messages=HELLO)


def test_both_clients_list_the_models_that_the_token_may_call(agent):
    for client, kind in ((agent.openai, openai.types.Model), (agent.anthropic, anthropic.types.ModelInfo)):
        assert [model.id for model in client.models.list()] == [agent.model]
        assert kind.model_validate(client.models.retrieve(agent.model).to_dict()).id == agent.model
    with pytest.raises(openai.NotFoundError):
        agent.openai.models.retrieve("reasoner/m199")


def test_an_api_that_the_provider_lacks_is_named_with_the_mend(metered):
    with pytest.raises(openai.NotFoundError, match=r"add responses to providers\.scripted\.apis"):
        responses(metered(), False)
