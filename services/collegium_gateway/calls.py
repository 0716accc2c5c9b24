"""A call from its first attempt to its answer. Each attempt is reserved and settled by itself."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Protocol

import tenacity

from collegium.api.calls import Call, Settlement
from collegium.providers import Providers
from collegium_gateway.errors import Failure
from collegium_gateway.failures import ProviderFailure
from collegium_gateway.ledger import Reservation
from collegium_gateway.metrics import Metrics
from collegium_gateway.quirks import LeaveOut, LowerCap, Quirks
from collegium_gateway.request import ModelRequest
from collegium_gateway.upstream import FREE, Attempt, Emit, Upstream
from collegium_model_apis.api import Json
from collegium_model_apis.reading import read

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 10
CHARGED_BACKOFF, LONGEST_CHARGED_PAUSE = 8, 1800
"""Attempts that count as estimates back off far faster, or they would eat the budget."""
GROWTH, LEAST_GROWTH = 4, 1.25
"""A cap that thinking has used up is raised by the first factor, or if money is short by the second."""
MOST_MENDS = 24
log = logging.getLogger(__name__)


class Meter(Protocol):
    """What pays for attempts: the archive's ledger, or for `collegium init` a tally."""

    async def try_to_reserve(self, call: Call) -> Reservation | None: ...

    async def reserve(self, call: Call) -> Reservation: ...

    async def settle(self, reservation: Reservation, settlement: Settlement) -> None: ...


class Calls:
    def __init__(self, providers: Providers, meter: Meter, metrics: Metrics) -> None:
        self.providers = providers
        self.meter = meter
        self.metrics = metrics
        self.quirks: defaultdict[tuple[str, str], Quirks] = defaultdict(Quirks)
        self._upstreams = {name: Upstream(name, provider) for name, provider in providers.providers.items()}

    def upstream(self, request: ModelRequest) -> Upstream:
        name, api = request.provider, request.api
        if name not in self._upstreams:
            message = (
                f"The gateway has no provider {name!r} (known: {', '.join(self._upstreams) or 'none'}). "
                "Write the model as provider/name. If the provider is new, see that the gateway's "
                "Deployment has rolled out."
            )
            raise Failure(404, "UnknownProvider", message)
        if api.name not in (apis := self.providers.apis(request.model)):
            message = (
                f"{request.model} is called through {' or '.join(apis)}, and the gateway does not translate. "
                f"If the provider serves {api.path}, add {api.name} to providers.{name}.apis."
            )
            raise Failure(404, "UnknownApi", message)
        return self._upstreams[name]

    async def make(
        self, call: Call, request: ModelRequest, emit: Emit, is_abandoned: Callable[[], Awaitable[bool]]
    ) -> Json:
        return await _Attempts(self, call, request, emit, is_abandoned).until_answered()

    async def close(self) -> None:
        for upstream in self._upstreams.values():
            await upstream.close()


class _Attempts:
    """Those of one call."""

    def __init__(
        self,
        calls: Calls,
        call: Call,
        request: ModelRequest,
        emit: Emit,
        is_abandoned: Callable[[], Awaitable[bool]],
    ) -> None:
        self._calls = calls
        self._call = call
        self._request = request
        self._emit = emit
        self._is_abandoned = is_abandoned
        self._upstream = calls.upstream(request)
        self._quirks = calls.quirks[request.model, request.api.name]
        providers, asked = calls.providers, request.output_tokens
        self._wanted = providers.output_tokens(request.model, asked)
        self._most = self._wanted if asked else providers.most_output_tokens(request.model)
        self._least: int | None = None
        self._granted = 0
        self._has_emitted = False
        self._failures = self._charged_failures = self._mends = 0

    async def until_answered(self) -> Json:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(self._is_worth_repeating), wait=self._pause, reraise=True
        )
        answer: Json = await retrying(self._attempt)
        while self._raise_cap(answer):
            try:
                answer = await retrying(self._attempt)
            except Failure as failure:
                # An agent can see that its reply was cut. For a candidate that must not pass for its fault.
                if failure.status != 402 or not self._call.agent:
                    raise
                break
        return answer

    def _is_worth_repeating(self, failure: BaseException) -> bool:
        if not isinstance(failure, ProviderFailure) or self._has_emitted:
            return False
        return failure.kind == "passing" or (failure.kind == "parameter" and self._mends < MOST_MENDS)

    def _pause(self, state: tenacity.RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        if not isinstance(failure, ProviderFailure) or failure.kind == "parameter":
            return 0
        usual = min(FIRST_PAUSE * 2.0 ** min(self._failures - 1, 20), LONGEST_PAUSE)
        charged = FIRST_PAUSE * float(CHARGED_BACKOFF) ** min(self._charged_failures - 1, 20)
        return max(failure.delay, max(usual, min(charged, LONGEST_CHARGED_PAUSE)) * random.uniform(0.75, 1))

    def _raise_cap(self, answer: Json) -> bool:
        """Whether the reply was cut at a cap of the gateway's choosing, and a higher one is worth a try."""
        if self._request.stream or self._request.api.reply(answer).ending != "cut":
            return False
        reply = read(self._request.api, answer)
        # A reply that fills a full cap without thinking is going round in circles.
        most = self._limited(self._most if reply.spent_on_thought(self._granted) else self._wanted)
        if most <= self._granted:
            return False
        self._least = min(math.ceil(LEAST_GROWTH * self._granted), most)
        if (raised := min(GROWTH * self._granted, most)) > self._wanted:
            self._wanted = self._quirks.default_output_tokens = raised
        return True

    def _is_cut_for_good(self, answer: Json) -> bool:
        is_highest = self._granted >= self._limited(self._most) and not self._request.output_tokens
        return is_highest and self._request.api.reply(answer).ending == "cut"

    def _limited(self, tokens: int) -> int:
        return min(tokens, self._most, self._quirks.most_output_tokens or tokens)

    async def _attempt(self) -> Json:
        request, upstream = self._request, self._upstream
        if self._failures and await self._is_abandoned():
            raise Failure(499, "Abandoned", "The caller has gone.")
        async with self._reserved() as reservation:
            self._granted = cap = reservation.output_tokens
            body = request.api.prepared(request.body, cap, request.stream or request.api.must_stream(cap))
            body, left_out = self._quirks.apply(body | {"model": request.model.partition("/")[2]})
            attempt = Attempt(usage=None)
            try:
                attempt = await upstream.attempt(request, body, self._relay)
            finally:
                await self._calls.meter.settle(reservation, self._settlement(body, left_out, attempt))
        self._calls.metrics.count(upstream.name, attempt)
        if attempt.failure:
            self._learn(attempt.failure, is_charged=attempt.usage != FREE)
            raise attempt.failure
        return attempt.answer or {}

    @asynccontextmanager
    async def _reserved(self) -> AsyncIterator[Reservation]:
        """With one of the provider's slots. A call that waits for its budget keeps no other from a slot."""
        self._wanted = self._limited(max(self._wanted, self._quirks.default_output_tokens))
        least = self._least and min(self._least, self._wanted)
        call = self._call.model_copy(update={"output_tokens": self._wanted, "least_output_tokens": least})
        meter, slots = self._calls.meter, self._upstream.slots
        async with slots:
            if reservation := await meter.try_to_reserve(call):
                yield reservation
                return
        reservation = await meter.reserve(call)
        async with slots:
            yield reservation

    def _relay(self, event: str) -> None:
        self._has_emitted = True
        self._emit(event)

    def _learn(self, failure: ProviderFailure, is_charged: bool) -> None:
        log.warning("A call to %s for campaign %s: %s", self._request.model, self._call.campaign, failure)
        if failure.mend is None:
            self._failures += 1
            self._charged_failures = self._charged_failures + 1 if is_charged else 0
            return
        self._mends += 1
        self._quirks.learn(failure.mend)
        if isinstance(failure.mend, LowerCap):
            self._most = failure.mend.tokens

    def _settlement(self, body: Json, left_out: list[LeaveOut], attempt: Attempt) -> Settlement:
        model = self._request.model
        notices = [f"{model} {one.described()}" for one in left_out]
        if attempt.answer and attempt.usage is None:
            notices.append(f"{model} reports no usage, so its calls count at the most that they could cost.")
        if attempt.answer and self._is_cut_for_good(attempt.answer):
            notices.append(
                f"Replies of {model} were cut off at {self._granted:,} tokens, the most that it is given."
            )
        transcript = None
        if self._call.agent and attempt.answer:
            whole = {"api": self._request.api.name, "request": body, "answer": attempt.answer}
            transcript = whole | {"notices": notices}
        return Settlement(
            usage=attempt.usage,
            most_output_tokens=attempt.most_output_tokens,
            transcript=transcript,
            failure=attempt.failure.recorded() if attempt.failure else None,
            notices=notices,
        )
