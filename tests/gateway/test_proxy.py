import pytest

from collegium.providers import Providers
from collegium_cli.scaffold.writer import Writer
from tests.support.provider import ScriptedProvider


@pytest.mark.parametrize(("exempt", "said"), [("", "By proxy."), ("127.0.0.1", "Directly.")])
def test_calls_go_through_the_environments_proxy_unless_the_host_is_exempt(monkeypatch, exempt, said):
    with (
        ScriptedProvider(lambda request: "Directly.") as provider,
        ScriptedProvider(lambda request: "By proxy.") as proxy,
    ):
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", exempt)
        providers = Providers.model_validate({"providers": {"scripted": provider.settings()}})
        assert Writer("scripted/small", providers).write("Hello") == said
