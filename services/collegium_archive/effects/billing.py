"""Works out what a model call cost, and writes that in the ledger."""

import json
from dataclasses import dataclass, replace

from collegium.api.calls import CallFailure, Settlement
from collegium.decisions.budget import dollars
from collegium.decisions.lifecycle.events import CallCharged, Event, Noticed
from collegium.providers import Providers
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.calls import CallEntry, CallStore
from collegium_archive.stores.overruns import Overrun, OverrunStore
from collegium_archive.stores.totals import TotalStore
from collegium_archive.system import Clock

NEVER_SETTLED = CallFailure(kind="passing", reason="NeverSettled", message="Its gateway went silent.")


@dataclass(frozen=True)
class Billing:
    calls: CallStore
    totals: TotalStore
    overruns: OverrunStore
    blobs: BlobStore
    providers: Providers
    clock: Clock

    def close(self, call: CallEntry, settlement: Settlement) -> list[Event]:
        """A call that was counted as an estimate may be closed again, when its usage arrives late."""
        failure = settlement.failure.reason if settlement.failure else None
        closed = replace(self._priced(call, settlement), failure=failure)
        if settlement.transcript and call.agent:
            content, holder = (
                json.dumps(settlement.transcript).encode(),
                Holder(call.namespace, call.campaign),
            )
            closed = replace(closed, transcript=self.blobs.put(content, holder, transcribed_at=self.clock()))
        self.calls.close(closed)
        self.totals.add(call, closed)
        released = call.reserved if call.state == "open" else None
        return [CallCharged(closed.cost - call.cost, released), *self._note_overrun(closed)]

    def estimate(self, call: CallEntry) -> list[Event]:
        """For a call that may have been served, though its gateway never said. It costs all it reserved."""
        return self.close(call, Settlement(failure=NEVER_SETTLED))

    def estimate_open_calls(self, uid: str) -> list[Event]:
        return [event for call in self.calls.open(uid) for event in self.estimate(call)]

    def _priced(self, call: CallEntry, settlement: Settlement) -> CallEntry:
        usage = settlement.usage
        is_known = call.provider in self.providers.providers
        tariff = self.providers.tariff(call.model) if is_known else None
        if usage and is_known:
            return replace(
                call,
                state="settled",
                cost=tariff(usage) if tariff else 0,
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                cached_tokens=usage.cached_tokens,
                reasoning_tokens=usage.reasoning_tokens,
            )
        cost = call.reserved
        if tariff and settlement.most_output_tokens is not None:
            cost = min(cost, tariff.most(call.prompt_bound, settlement.most_output_tokens))
        return replace(call, state="estimated", cost=cost)

    def _note_overrun(self, call: CallEntry) -> list[Event]:
        # A call that was reserved under format version 1 has no bound on its prompt.
        prompt_bound = call.prompt_bound or call.input_tokens
        overrun = Overrun(
            input_tokens=max(0, call.input_tokens - prompt_bound),
            output_tokens=max(0, call.output_tokens - call.granted_tokens),
        )
        if not any(overrun) or not self.overruns.add(call.model, overrun, self.clock()):
            return []
        notice = (
            f"{call.model} billed {sum(overrun):,} tokens more than a call allowed it, which cost "
            f"{dollars(call.cost)} where {dollars(call.reserved)} was reserved. "
            "Later calls reserve room for that."
        )
        return [Noticed([notice])]
