"""A metered call. Each attempt is reserved and settled by itself, since each may be charged."""

import asyncio
import json
import logging
import random
from collections.abc import Awaitable, Callable
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram

from collegium.api.calls import Call, Settlement
from collegium.providers import Providers
from collegium_gateway.chat import Chat
from collegium_gateway.errors import Failure
from collegium_gateway.ledger import Ledger
from collegium_gateway.upstream import Attempt, Emit, Upstream

ATTEMPTS = 5
FIRST_PAUSE_SECONDS = 0.25
RESULTS = (
    "ok",
    "ProviderUnavailable",
    "ProviderRefusedKey",
    "ProviderOutOfCredit",
    "UnknownModel",
    "InvalidRequest",
)
log = logging.getLogger(__name__)


class Calls:
    def __init__(self, providers: Providers, ledger: Ledger, registry: CollectorRegistry) -> None:
        self._ledger = ledger
        self._upstreams = {name: Upstream(name, provider) for name, provider in providers.providers.items()}
        self._attempts = Counter(
            "collegium_provider_calls",
            "Attempts at providers, by result.",
            ["provider", "result"],
            registry=registry,
        )
        self._seconds = Histogram(
            "collegium_provider_call_seconds",
            "How long providers took.",
            ["provider"],
            buckets=(0.25, 1, 2.5, 5, 10, 30, 60, 120, 300),
            registry=registry,
        )
        for name in self._upstreams:
            for result in RESULTS:
                self._attempts.labels(name, result)

    async def make(
        self, call: Call, chat: Chat, emit: Emit, is_abandoned: Callable[[], Awaitable[bool]]
    ) -> dict[str, Any]:
        provider = chat.model.partition("/")[0]
        upstream = self._upstreams.get(provider)
        if upstream is None:
            message = (
                f"The gateway has no provider {provider!r} (known: {', '.join(self._upstreams) or 'none'}). "
                "Write the model as provider/name. If the provider is new, see that the gateway's "
                "Deployment has rolled out."
            )
            raise Failure(404, "UnknownProvider", message)
        emitted = False

        def relay(data: str) -> None:
            nonlocal emitted
            emitted = True
            emit(data)

        number = 0
        while True:
            async with upstream.slots:
                attempt = await self._attempt(upstream, call, chat, relay)
            number += 1
            if attempt.failure is None:
                return attempt.answer or {}
            log.warning(
                "Attempt %d at %s for campaign %s: %s", number, chat.model, call.campaign, attempt.failure
            )
            if attempt.retry_after is None or number == ATTEMPTS or emitted or await is_abandoned():
                raise attempt.failure
            await asyncio.sleep(
                max(attempt.retry_after, FIRST_PAUSE_SECONDS * 2 ** (number - 1) * random.uniform(1, 2))
            )

    async def _attempt(self, upstream: Upstream, call: Call, chat: Chat, emit: Emit) -> Attempt:
        reservation = await self._ledger.reserve(call)
        attempt = Attempt(usage=None)
        try:
            with self._seconds.labels(upstream.name).time():
                attempt = await upstream.attempt(chat, reservation.output_tokens, emit)
        finally:
            transcript = _transcript(chat, attempt.answer) if call.agent and attempt.answer else None
            await self._ledger.settle(reservation, Settlement(usage=attempt.usage, transcript=transcript))
        self._attempts.labels(upstream.name, attempt.failure.code if attempt.failure else "ok").inc()
        return attempt


def _transcript(chat: Chat, answer: dict[str, Any]) -> dict[str, Any]:
    """A reply that was cut in the middle of a character must not keep its call from being settled."""
    whole = {"messages": [*chat.body["messages"], answer["choices"][0]["message"]]}
    mended: dict[str, Any] = json.loads(json.dumps(whole, ensure_ascii=False).encode(errors="replace"))
    return mended
