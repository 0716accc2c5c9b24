"""What an agent sits out. The scripted provider stands where the gateway does."""

import pytest

from collegium_agent.errors import GiveUp
from collegium_agent.gateway import Gateway
from tests.support.provider import Error, ScriptedProvider


def ask_after(error):
    replies = iter([error, "Done."])
    with ScriptedProvider(lambda request: next(replies)) as provider:
        gateway = Gateway(provider.url.removesuffix("/v1"), "token", proven=False)
        return gateway.complete("small", "edit", "Be brief.", "Hello", max_tokens=10).text


@pytest.mark.parametrize(
    ("status", "code"), [(404, "UnknownProvider"), (403, "ProviderNotAllowed"), (403, "UnknownPrice")]
)
def test_an_agent_waits_while_the_providers_are_being_changed(status, code):
    assert ask_after(Error(status, code=code)) == "Done."


@pytest.mark.parametrize("code", ["ProviderRefusedKey", "UnknownModel"])
def test_an_agent_gives_up_at_what_the_provider_itself_refuses(code):
    with pytest.raises(GiveUp) as error:
        ask_after(Error(424, code=code))
    assert error.value.failure.reason == code
