"""Prices, caps and APIs, for models as they are published and as an administrator describes them."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collegium.api.base import EXAMPLE_MODEL, CollegiumError
from collegium.api.calls import Usage
from collegium.api.lab import LabSpec
from collegium.decisions.budget import to_usd
from collegium.providers import Providers
from collegium_model_apis import APIS

OWN = {"input": 1, "output": 2, "cacheRead": "0.1", "cacheWrite": 3, "cacheWriteHour": 5, "reasoning": 7}
PROVIDERS = Providers.model_validate(
    {
        "providers": {
            "openai": {"url": "https://api.openai.com/v1"},
            "anthropic": {"url": "https://api.anthropic.com/v1"},
            "own": {
                "url": "http://127.0.0.1:1/v1",
                "models": {
                    "m": {"prices": OWN | {"longContext": {"above": 1000, "input": 10, "output": 20}}}
                },
            },
        }
    }
)
SOL, SONNET = "openai/gpt-6.2-sol", "anthropic/claude-sonnet-5-5"


@pytest.mark.parametrize(
    ("model", "api", "answer", "usd"),
    [
        (
            SOL,
            "chat",
            {
                "usage": {
                    "prompt_tokens": 20_000,
                    "completion_tokens": 500,
                    "prompt_tokens_details": {"cache_write_tokens": 20_000},
                }
            },
            "0.055",
        ),
        (
            SOL,
            "responses",
            {
                "usage": {
                    "input_tokens": 20_000,
                    "output_tokens": 500,
                    "input_tokens_details": {"cached_tokens": 10_000},
                }
            },
            "0.026",
        ),
        (SOL, "responses", {"usage": {"input_tokens": 300_000, "output_tokens": 0}}, "1.2"),
        (
            SOL,
            "responses",
            {"usage": {"input_tokens": 1000, "output_tokens": 0}, "service_tier": "priority"},
            "0.004",
        ),
        (
            SOL,
            "chat",
            {"usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 2000}},
            "0.012",
        ),
        (
            SOL,
            "chat",
            {
                "usage": {
                    "prompt_tokens": 1000,
                    "completion_tokens": 100,
                    "completion_tokens_details": {"reasoning_tokens": 900},
                }
            },
            "0.012",
        ),
        (
            SOL,
            "chat",
            {
                "usage": {
                    "prompt_tokens": 1000,
                    "completion_tokens": 0,
                    "prompt_tokens_details": {"cached_tokens": 5000},
                }
            },
            "0.0001",
        ),
        (
            SONNET,
            "messages",
            {
                "usage": {
                    "input_tokens": 1000,
                    "output_tokens": 100,
                    "cache_read_input_tokens": 10_000,
                    "cache_creation_input_tokens": 3000,
                    "cache_creation": {"ephemeral_1h_input_tokens": 1000},
                }
            },
            "0.013",
        ),
    ],
)
def test_an_answers_usage_is_charged_at_the_published_prices(model, api, answer, usd):
    assert to_usd(PROVIDERS.tariff(model)(Usage(**APIS[api].usage(answer)))) == Decimal(usd)


def test_an_administrators_prices_cover_each_kind_of_token_and_a_long_context():
    tariff = PROVIDERS.tariff("own/m")
    parts = {
        "cached_tokens": 100,
        "cache_write_tokens": 300,
        "cache_write_hour_tokens": 100,
        "reasoning_tokens": 10,
    }
    assert (
        tariff(Usage(input_tokens=1000, output_tokens=30, **parts)) == (600 + 10 + 600 + 500 + 40 + 70) * 1000
    )
    assert tariff(Usage(input_tokens=1001, output_tokens=30, **parts)) == (10_010 + 600) * 1000


@given(
    st.sampled_from([SOL, SONNET, "anthropic/claude-haiku-5-5", "own/m"]),
    st.lists(st.integers(0, 400_000), min_size=8, max_size=8),
    st.booleans(),
)
def test_no_usage_within_a_calls_bounds_costs_more_than_was_reserved(model, counts, hour):
    spare_in, spare_out, prompt, output, read, written, long, thought = counts
    usage = Usage(
        input_tokens=prompt,
        output_tokens=output,
        cached_tokens=read // 4,
        cache_write_tokens=written,
        cache_write_hour_tokens=long * hour,
        reasoning_tokens=thought,
    )
    tariff = PROVIDERS.tariff(model)
    assert tariff(usage) <= tariff.most(
        prompt + spare_in % 9, output + spare_out % 9, caches_for_an_hour=hour
    )


def test_a_tier_is_allowed_only_where_its_price_is_known():
    tariff = PROVIDERS.tariff(SOL)
    assert tariff.knows({"service_tier": "priority"}) and not tariff.knows({"service_tier": "scale"})
    assert tariff.most(1000, 1000, {"service_tier": "priority"}) == 2 * tariff.most(1000, 1000)


def test_big_hosts_are_called_in_their_own_api_and_any_other_in_chat(monkeypatch):
    assert [PROVIDERS.apis(model)[0] for model in (SOL, SONNET, "own/m")] == ["responses", "messages", "chat"]
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:2/")
    found = Providers().with_environment()
    assert (found.apis(SOL), found.apis(SONNET)) == (["chat"], ["messages"])
    assert found.of(SONNET).url == "http://127.0.0.1:2/v1"


def test_the_default_cap_leaves_room_to_think():
    assert [PROVIDERS.output_tokens(model, None) for model in (SOL, "own/m", "own/unpriced")] == [
        32_000,
        32_000,
        8192,
    ]
    assert PROVIDERS.notices(SOL) == []


def test_every_model_that_the_project_suggests_is_priced_and_not_being_shut_down():
    import anthropic.types.model
    import openai.types.shared.chat_model

    root = Path(__file__).parents[1]
    files = [
        root / "README.md",
        *(path for folder in ("docs", "examples", "charts", "cli") for path in (root / folder).rglob("*")),
    ]
    texts = [
        path.read_text()
        for path in files
        if path.suffix in (".md", ".yaml", ".j2", ".py") and path.name != "agentrxiv.md"
    ]
    named = {EXAMPLE_MODEL, *re.findall(r"(?:openai/gpt|anthropic/claude)-[\w.-]*\w", "\n".join(texts))}
    for model in named:
        module = openai.types.shared.chat_model if model.startswith("openai") else anthropic.types.model
        source, name = Path(module.__file__).read_text(), model.partition("/")[2]
        assert f'"{name}",' in source and not re.search(rf'"{name}[-\d]*":', source), model
        assert PROVIDERS.tariff(model) and not PROVIDERS.notices(model), model


def test_a_stages_settings_outrank_a_models_which_outrank_the_labs():
    stages = [{"name": "plan", "reasoningEffort": "max"}, {"name": "writing", "model": "p/writer"}]
    models = ["p/a", {"name": "p/b", "weight": 3, "reasoningEffort": "low"}]
    written = {"workflow": "Laboratory", "models": models, "reasoningEffort": "high", "temperature": "0.7"}
    lab = LabSpec.parse(written | {"laboratory": {"stages": stages}}, "lab")

    def settings(chosen, stage=None):
        found = lab.call_settings(chosen, stage and lab.laboratory.stage(stage))
        return found.name, found.reasoning_effort, found.temperature

    warm = Decimal("0.7")
    assert [settings("p/a"), settings("p/b"), settings("p/b", "plan"), settings("p/b", "writing")] == [
        ("p/a", "high", warm),
        ("p/b", "low", warm),
        ("p/b", "max", warm),
        ("p/writer", "high", warm),
    ]
    assert lab.models == {"p/a", "p/b", "p/writer"}
    assert LabSpec.model_validate(lab.to_json()) == lab


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"model": "p/a", "models": ["p/b"]}, "not both"),
        ({"models": ["p/a", {"name": "p/a"}]}, "one model twice"),
        ({"models": ["small"]}, r"models\[0\].name: write a model as provider/name"),
        ({"models": [{"name": "p/a", "wieght": 2}]}, "did you mean 'weight'"),
        ({"models": [{"name": "p/a", "weight": 0}]}, "weight"),
        ({"model": "p/a", "reasoningEffort": "lots"}, "'xhigh' or 'max'"),
        ({"model": "p/a", "reasoning_effort": "low"}, "as reasoningEffort"),
        ({"model": "p/a", "temperature": 3}, "temperature"),
    ],
)
def test_a_labs_models_are_checked(written, cause):
    with pytest.raises(CollegiumError, match=cause):
        LabSpec.parse(written, "lab")


def test_usual_mistakes_in_a_provider_are_named():
    def parsed(**settings):
        return Providers.parse({"providers": {"p": {"url": "http://127.0.0.1:1/v1"} | settings}}, "file")

    with pytest.raises(CollegiumError, match="name that in keyEnv") as error:
        parsed(apiKey="sk-secret")
    assert "sk-secret" not in str(error.value)
    by_token = parsed(models={"m": {"prices": {"input": 0.000002, "output": 0.00001}, "contextWindow": 9999}})
    assert by_token.notices("p/m") == [
        "The prices of p/m look like those of one token. Give those of a million."
    ]
