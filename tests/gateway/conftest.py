from itertools import count

import pytest

from collegium.providers import Providers
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from tests.gateway.metered import KEY, Metered
from tests.support.provider import APIS, ScriptedProvider

MODELS = 200
"""The gateway remembers what a model refused, so each test has a model of its own."""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with (
        ScriptedProvider(None, key=KEY) as plain,
        ScriptedProvider(None, key=KEY, thinks=300, apis=list(APIS)) as reasoner,
        pytest.MonkeyPatch.context() as patched,
    ):
        patched.setenv("SCRIPTED_KEY", KEY)
        settings = {
            "scripted": plain.settings() | {"timeout": "3s"},
            "reasoner": reasoner.settings(),
            "narrow": plain.settings() | {"concurrency": 1},
        }
        for one in settings.values():
            one["models"] = {f"m{number}": one["models"]["small"] for number in range(MODELS)}
        providers = Providers.model_validate({"providers": settings})
        with start(StateFolder(tmp_path_factory.mktemp("state")), providers) as services:
            yield {"scripted": plain, "reasoner": reasoner, "narrow": plain}, services, count()


@pytest.fixture
def metered(served):
    providers, services, numbers = served
    for provider in providers.values():
        provider.key = KEY
        provider.requests.clear()
        provider.served.clear()
    return lambda name="scripted", usd="10": Metered(
        providers[name], services, f"{name}/m{next(numbers)}", usd
    )
