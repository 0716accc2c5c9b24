from pathlib import Path

import pytest

from collegium.api.base import CollegiumError
from collegium.api.calls import Usage
from collegium.manifests import read_manifests
from collegium.providers import Providers

EXAMPLES = Path(__file__).parents[1] / "examples"
CLEAN = (EXAMPLES / "quickstart.yaml").read_text()


def read(tmp_path, content):
    (tmp_path / "m.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_manifests([tmp_path / "m.yaml"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        f"---\n{CLEAN}\n---\n# end\n",
    ],
)
def test_a_manifest_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == read_manifests([EXAMPLES / "quickstart.yaml"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("replicas", "replica", "spec: unknown field 'replica'; did you mean 'replicas'"),
        ("  goal", "  minimumGain: '1'\n  goal", "'minimumGain'; it belongs under 'confirmation'"),
        ("---\n", "", "'apiVersion' appears twice"),
        ("  goal", "\tgoal", "line 15: not valid YAML: found a tab"),
        ("kind: Campaign", "kind:\u00a0Campaign", "Line 11 has a no-break space in column 6"),
        ("replicas: 2", "replicas:\u00a02", "Line 8 has a no-break space in column 12"),
        ("  replicas", "\u00a0\u00a0replicas", "Line 8 has a no-break space in column 1"),
        ("Mutate\n", "Mutate\u200b\n", "Line 7 has a zero width space in column 19"),
        ("# Two", "```yaml\n# Two", "line 1: .* remove the code fence"),
        ("  name: tuners\nspec", "spec", "metadata: it is empty"),
        ("kind: Campaign", "kind: campaign", "found kind 'campaign'"),
        ("Mutate", "Iterate", "needs a model"),
        ("experiments: 60", "usd: $5", "not a quantity"),
        ("experiments: 60", "duration: 8", "give it a unit"),
        ("name: quickstart", "name: Quick Start", "lower-case letters"),
        ("workflow: Mutate", "model: gpt-4o-mini", "provider/name"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, cause):
    with pytest.raises(CollegiumError, match=cause):
        read(tmp_path, CLEAN.replace(old, new))


def test_a_no_break_space_is_kept_in_prose(tmp_path):
    manifests = read(tmp_path, CLEAN.replace("with a lower log loss.", "thus:\u00a0well.\u00a0"))
    assert manifests.campaigns["quickstart"].spec.goal.endswith("thus:\u00a0well.\u00a0")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "providers.yaml is empty"),
        ("providers: {acme: {url: http://acme/v1\u200b}}", "zero width space in column 39"),
        ("providers: {acme: {url: http://acme, models: {big\u00a0: {}}}}", "no-break space in column 50"),
        ("providers: {acme: {url: http://acme, keyEnv: $KEY}}", "keyEnv: give the name of a variable"),
    ],
)
def test_a_mistake_in_a_file_of_providers_is_named(tmp_path, content, cause):
    (tmp_path / "providers.yaml").write_bytes(content.encode())
    with pytest.raises(CollegiumError, match=cause):
        Providers.read(tmp_path / "providers.yaml")


def test_published_prices_apply_unless_the_administrator_gives_others(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    providers, usage = Providers().with_environment(), Usage(input_tokens=10**6, output_tokens=10**6)
    own = Providers(
        providers={
            "openai": {
                "url": "http://x",
                "models": {"gpt-4o-mini": {"prices": {"input": 0, "output": "0.5"}}},
            }
        }
    )
    assert [known.tariff("openai/gpt-4o-mini")(usage) for known in (providers, own)] == [
        750_000_000,
        500_000_000,
    ]
    assert providers.tariff("openai/unheard-of") is None
    assert "canary" not in str(providers.to_json())
