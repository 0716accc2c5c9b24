"""Failures in the forms that providers give them, and the kind of each."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from collegium.providers import Provider
from collegium_gateway.failures import Classifier, ErrorResponse
from collegium_gateway.quirks import Quirks

SENT = {
    "model": "small",
    "messages": [],
    "max_tokens": 32000,
    "temperature": 0.2,
    "top_p": 0.9,
    "seed": 7,
    "stop": ["\n"],
    "reasoning_effort": "minimal",
    "thinking": {"type": "adaptive", "display": "summarized"},
    "output_config": {"effort": "high"},
    "reasoning": {"effort": "low", "summary": "auto"},
}


def classify(status, said, /, headers=(), sent=SENT, **fields):
    body = {"error": {"message": said} | fields} if isinstance(said, str) else said
    classifier = Classifier("acme", Provider(url="https://acme.invalid/v1"), "sk-secret")
    return classifier.classify(ErrorResponse.read(status, body, dict(headers)), sent)


@pytest.mark.parametrize(
    ("status", "said", "fields"),
    [
        (429, "Rate limit reached for requests.", {"code": "rate_limit_exceeded"}),
        (
            429,
            "You exceeded your current quota, please check your plan and billing details.",
            {"status": "RESOURCE_EXHAUSTED"},
        ),
        (429, "Too many tokens, please wait before trying again.", {}),
        (500, "The server had an error.", {}),
        (503, "The model small is not found on any healthy worker.", {}),
        (529, "Overloaded", {"type": "overloaded_error"}),
        (None, "Overloaded", {"type": "overloaded_error"}),
        (None, "Upstream failed.", {"code": 502}),
        (None, "Slow down.", {"code": "rate_limit_exceeded"}),
    ],
)
def test_these_pass(status, said, fields):
    assert classify(status, said, **fields).kind == "passing"


@pytest.mark.parametrize(
    ("status", "said", "fields", "reason"),
    [
        (401, "Incorrect API key provided: sk-se***et.", {}, "ProviderRefusedKey"),
        (400, "API key not valid. Please pass a valid API key.", {}, "ProviderRefusedKey"),
        (403, "Country, region, or territory not supported", {}, "ProviderRefusedKey"),
        (
            400,
            "Your credit balance is too low to access the API.",
            {"type": "invalid_request_error"},
            "ProviderOutOfCredit",
        ),
        (400, "You have reached your specified API usage limits.", {}, "ProviderOutOfCredit"),
        (429, "You exceeded your current quota.", {"code": "insufficient_quota"}, "ProviderOutOfCredit"),
        (402, "This request requires more credits, or fewer max_tokens.", {}, "ProviderOutOfCredit"),
        (None, "Add funds.", {"code": 402}, "ProviderOutOfCredit"),
        (403, "Project p does not have access to model `small`", {"code": "model_not_found"}, "UnknownModel"),
        (404, "model: small", {"type": "not_found_error"}, "UnknownModel"),
        (400, "Model Not Exist", {}, "UnknownModel"),
        (400, "The model `small` has been decommissioned and is no longer supported.", {}, "UnknownModel"),
        (400, "Your organization must be verified to use this.", {}, "ProviderRefusedRequest"),
        (
            400,
            "This organization has been disabled.",
            {"type": "invalid_request_error"},
            "ProviderRefusedRequest",
        ),
        (400, "Your role lacks the permission for this.", {}, "ProviderRefusedRequest"),
        (
            400,
            "Unsupported value: 'messages[0].role' does not support 'system' with this model.",
            {},
            "ProviderRefusedRequest",
        ),
        (418, "Short and stout.", {}, "ProviderRefusedRequest"),
        (301, "Moved.", {}, "ProviderRefusedRequest"),
    ],
)
def test_these_need_a_person_as_does_whatever_is_not_recognised(status, said, fields, reason):
    failure = classify(status, said, **fields)
    assert (failure.kind, failure.code) == ("needsPerson", reason)
    assert str(failure).startswith("Provider acme") and "sk-se" not in str(failure)


@pytest.mark.parametrize(
    ("said", "fields", "changes"),
    [
        ("`temperature` is deprecated for this model.", {"param": None}, {"temperature": None}),
        (
            "Unsupported value: 'temperature' does not support 0.2 with this model.",
            {"param": "temperature"},
            {"temperature": None},
        ),
        ("`temperature` may only be set to 1 when thinking is enabled.", {}, {"temperature": None}),
        ("`temperature` and `top_p` cannot both be specified for this model.", {}, {"temperature": None}),
        ("Unrecognized request argument supplied: reasoning_effort", {}, {"reasoning_effort": None}),
        ('Invalid JSON payload received. Unknown name "seed": Cannot find field.', {}, {"seed": None}),
        ("seed: Extra inputs are not permitted", {}, {"seed": None}),
        ("Argument not supported on this model: stop", {}, {"stop": None}),
        ("adaptive thinking is not supported on this model", {}, {"thinking": None}),
        ("This model does not support the effort parameter.", {}, {"output_config": None}),
        ("thinking.adaptive.display: Extra inputs are not permitted", {}, {"thinking": {"type": "adaptive"}}),
        (
            "Your organization must be verified to generate reasoning summaries.",
            {"param": "reasoning.summary", "code": "unsupported_value"},
            {"reasoning": {"effort": "low"}},
        ),
        (
            "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
            {"param": "max_tokens"},
            {"max_tokens": None, "max_completion_tokens": 32000},
        ),
    ],
)
def test_a_refused_parameter_is_left_out_and_nothing_else_is(said, fields, changes):
    failure, quirks = classify(400, said, **fields), Quirks()
    assert failure.kind == "parameter"
    quirks.learn(failure.mend)
    assert quirks.apply(SENT)[0] == {n: v for n, v in (SENT | changes).items() if v is not None}


def test_a_value_that_one_caller_was_refused_does_not_take_the_parameter_from_others():
    quirks = Quirks()
    quirks.learn(classify(400, "Unsupported value: 'reasoning_effort' does not support 'minimal'.").mend)
    assert "reasoning_effort" not in quirks.apply(SENT)[0]
    assert quirks.apply(SENT | {"reasoning_effort": "high"})[0]["reasoning_effort"] == "high"


@pytest.mark.parametrize(
    ("status", "said", "tokens"),
    [
        (400, "max_tokens is too large: 32000. This model supports at most 16384 completion tokens.", 16384),
        (400, "max_tokens: 32000 > 8192, which is the maximum allowed for small-20241022", 8192),
        (400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192),
        (400, "`max_completion_tokens` must be less than or equal to `16,384`", 16384),
        (
            400,
            "This model's maximum context length is 9000. You requested 32500 (32000 in the completion).",
            16000,
        ),
        (429, "Request too large on tokens per min (TPM): Limit 30000, Requested 33000.", 16000),
        (413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 33000.", 16000),
    ],
)
def test_a_cap_that_is_too_high_is_lowered(status, said, tokens):
    assert classify(status, said).mend.tokens == tokens


@pytest.mark.parametrize(
    ("status", "said", "fields"),
    [
        (400, "Your input exceeds the context window of this model.", {"code": "context_length_exceeded"}),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", {}),
        (400, "The input token count (2000000) exceeds the maximum number of tokens allowed.", {}),
        (500, "the request exceeds the available context size", {}),
        (413, "Request exceeds the maximum size", {"type": "request_too_large"}),
        (
            400,
            "Your prompt was flagged as potentially violating our usage policy.",
            {"code": "invalid_prompt"},
        ),
        (400, "The response was filtered.", {"code": "content_filter"}),
        (403, "Your input was flagged for violence.", {}),
        (400, "messages.0: all messages must have non-empty content", {}),
        (400, "Invalid value: 'wizard'.", {"param": "messages[0].role"}),
        (400, "Invalid 'temperature': decimal above maximum value.", {"param": "temperature"}),
        (400, "temperature: range: 0..1", {}),
    ],
)
def test_these_are_the_requests_own(status, said, fields):
    failure = classify(status, said, **fields)
    assert (failure.kind, failure.status) == ("own", 400)


def test_a_prompt_that_is_too_long_beside_even_a_small_cap_is_the_requests_own():
    said = "The maximum context length is 9000. You requested 9500 (400 in the completion)."
    assert classify(400, said, sent=SENT | {"max_tokens": 400}).kind == "own"


@pytest.mark.parametrize(
    ("said", "headers", "seconds"),
    [
        ("Wait.", {"retry-after": "90"}, 90),
        ("Wait.", {"retry-after": "1.5"}, 1.5),
        ("Wait.", {"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ("Wait.", {"retry-after": "soon"}, 0),
        ("Wait.", {"retry-after": "99999999"}, 3600),
        ("Please try again in 1m30.5s.", {}, 90.5),
        ([{"error": {"message": "Quota.", "details": [{"retryDelay": "55s"}]}}], {}, 55),
    ],
)
def test_the_delay_is_the_one_that_the_provider_asks_for(said, headers, seconds):
    assert classify(429, said, headers).delay == seconds


def test_a_delay_may_be_a_date():
    then = format_datetime(datetime.now(UTC) + timedelta(seconds=600), usegmt=True)
    assert 500 < classify(429, "Wait.", {"retry-after": then}).delay <= 600


@pytest.mark.parametrize(
    "body", [None, 5, [], [3], {}, {"error": 5}, {"error": {"message": ["a"]}}, {"detail": [{}]}]
)
def test_a_body_of_any_shape_has_a_kind(body):
    assert classify(400, body).kind == "needsPerson"


@pytest.mark.parametrize(
    ("field", "asked", "given"),
    [
        ("reasoning_effort", "max", "xhigh"),
        ("reasoning_effort", "minimal", "low"),
        ("reasoning", {"effort": "max"}, {"effort": "xhigh"}),
    ],
)
def test_an_effort_that_the_model_lacks_becomes_the_nearest_that_it_lists(field, asked, given):
    sent, quirks = {"model": "small", field: asked}, Quirks()
    said = "Unsupported value. Supported values are: 'none', 'low', 'medium', 'high', and 'xhigh'."
    quirks.learn(
        classify(400, said, sent=sent, param="reasoning.effort" if field == "reasoning" else field).mend
    )
    assert quirks.apply(sent)[0][field] == given


def test_a_missing_route_and_a_missing_variable_are_told_from_a_wrong_name_and_a_wrong_key():
    assert "usually ends in /v1" in str(classify(404, "404 page not found"))
    keyless = Classifier("acme", Provider(url="https://acme.invalid/v1", key_env="ACME_KEY"), "")
    assert "ACME_KEY, which should hold it, is not set" in str(
        keyless.classify(ErrorResponse(401, "No."), {})
    )
