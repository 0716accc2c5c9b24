"""Calls the model that drafts a task. There is no campaign yet, so no ledger: the rounds bound the cost."""

import asyncio
import json

from collegium.api.base import CollegiumError
from collegium.api.calls import Call, Settlement, Usage
from collegium.decisions.budget import dollars
from collegium.providers import Providers
from collegium_agent.conversation import whole_text
from collegium_cli.output import tell
from collegium_gateway.calls import Calls
from collegium_gateway.errors import Failure
from collegium_gateway.ledger import Reservation
from collegium_gateway.metrics import Metrics
from collegium_gateway.request import ModelRequest
from collegium_gateway.upstream import FREE
from collegium_model_apis import APIS
from collegium_model_apis.api import Json, Question
from collegium_model_apis.reading import read

MOST_FAILURES = 5
"""A person is waiting, so an outage is not sat out."""


class Writer:
    """It is also the gateway's Meter for its own calls."""

    def __init__(self, model: str, providers: Providers) -> None:
        self._model = model
        self._providers = providers
        self._usage: list[Usage | None] = []
        self._failures: list[str] = []

    def write(self, prompt: str) -> str:
        api, self._failures = APIS[self._providers.apis(self._model)[0]], []
        body = api.request(Question(self._model, [{"role": "user", "content": prompt}]))
        request = ModelRequest.parse(api, json.dumps(body).encode())
        call = Call(campaign="draft", model=self._model, input_tokens=request.input_tokens)
        try:
            answer = asyncio.run(self._answer(call, request))
        except Failure as failure:
            raise CollegiumError(
                self._failures[-1] if failure.code == "Abandoned" else str(failure)
            ) from None
        return whole_text(read(api, answer))

    def cost(self) -> str:
        tariff, known = self._providers.tariff(self._model), [usage for usage in self._usage if usage]
        if tariff is None or len(known) < len(self._usage):
            return f"Drafting took {len(self._usage)} calls, whose cost is not known."
        return f"Drafting cost {dollars(sum(map(tariff, known)))}, besides any calls by the baseline."

    async def reserve(self, call: Call) -> Reservation:
        return Reservation("", self._providers.output_tokens(call.model, call.output_tokens))

    try_to_reserve = reserve

    async def settle(self, reservation: Reservation, settlement: Settlement) -> None:
        if settlement.usage != FREE:
            self._usage.append(settlement.usage)
        if settlement.failure and settlement.failure.kind == "passing":
            self._failures.append(settlement.failure.message)
            tell(settlement.failure.message)

    async def _answer(self, call: Call, request: ModelRequest) -> Json:
        calls = Calls(self._providers, self, Metrics())
        try:
            return await calls.make(call, request, lambda event: None, self._has_given_up)
        finally:
            await calls.close()

    async def _has_given_up(self) -> bool:
        return len(self._failures) >= MOST_FAILURES
