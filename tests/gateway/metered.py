"""An agent of a new campaign, as the gateway sees it."""

from itertools import chain, repeat
from types import SimpleNamespace

import anthropic
import openai

from collegium import client
from collegium.tokens import Claims
from tests.support.stage import Trial

KEY = "sk-canary-of-the-provider"
HELLO = [{"role": "user", "content": "Hello"}]


class Metered:
    def __init__(self, provider, services, model, usd):
        self.provider, self.services, self.model = provider, services, model
        self.name = model.partition("/")[2]
        stage = SimpleNamespace(
            operator=services.archive,
            client=lambda **claims: client.Archive(services.archive_url, services.token(Claims(**claims))),
        )
        self.trial = Trial(stage, agents=1, budget={"usd": usd}, lab={"model": model})
        self.trial.referee()
        self.trial.put("Running")
        token = services.token(Claims(role="agent", namespace="team", campaign=self.trial.uid, agent="lab-0"))
        self.openai = openai.OpenAI(base_url=f"{services.gateway_url}/v1", api_key=token)
        self.anthropic = anthropic.Anthropic(base_url=services.gateway_url, api_key=token)

    def script(self, *replies):
        """The last is repeated."""
        script = chain(replies, repeat(replies[-1]))
        self.provider.script = lambda request: next(script)

    def __call__(self, *replies, **request):
        if replies:
            self.script(*replies)
        return self.openai.chat.completions.create(**{"model": self.model, "messages": HELLO} | request)

    def page(self):
        """That of a result which its calls so far have led to."""
        trial = self.trial
        trial.submit(50)
        trial.referee()
        path = f"/campaigns/{trial.uid}/contributions/{trial.contributions[-1].commit}"
        return self.services.archive.forward("GET", path, {}, b"").text
