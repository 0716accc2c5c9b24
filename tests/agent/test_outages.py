"""What an agent sits out. The scripted provider stands where the gateway does."""

import pytest

from collegium_agent.errors import GiveUp
from collegium_agent.gateway import Gateway
from collegium_model_apis import APIS
from collegium_model_apis.api import Question
from collegium_model_apis.reading import read
from tests.support.provider import Error, ScriptedProvider

pytestmark = pytest.mark.slow


def ask_after(error):
    replies = iter([error, "Done."])
    with ScriptedProvider(lambda request: next(replies)) as provider:
        gateway = Gateway(provider.url.removesuffix("/v1"), "token")
        question = Question("small", [{"role": "user", "content": "Hello"}], max_tokens=10)
        return read(APIS["chat"], gateway.ask(APIS["chat"], question, {})).text


@pytest.mark.parametrize(
    ("status", "code"), [(404, "UnknownProvider"), (403, "ProviderNotAllowed"), (403, "UnknownPrice")]
)
def test_an_agent_waits_while_the_providers_are_being_changed(status, code):
    assert ask_after(Error(status, code=code)) == "Done."


@pytest.mark.parametrize("code", ["ProviderRefusedKey", "UnknownModel"])
def test_an_agent_waits_for_a_person_to_mend_what_the_provider_refuses(code):
    assert ask_after(Error(424, code=code)) == "Done."


@pytest.mark.parametrize(("status", "code"), [(400, "InvalidRequest"), (403, "ModelNotAllowed")])
def test_an_agent_does_not_wait_on_an_error_of_its_own(status, code):
    with pytest.raises(GiveUp) as error:
        ask_after(Error(status, code=code))
    assert error.value.failure.reason == code
