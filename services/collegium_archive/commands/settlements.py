"""The gateway says what a model call used, or that the call is still under way."""

from dataclasses import dataclass

from collegium.api.calls import HEARTBEAT_SECONDS, Settlement
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.outages import RUNS
from collegium.decisions.refusals import NotFound
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.effects.billing import Billing
from collegium_archive.stores.calls import CallStore
from collegium_archive.system import Clock
from collegium_archive.system.heartbeats import Heartbeats

CALL_SILENCE_SECONDS = 3 * HEARTBEAT_SECONDS
"""If its gateway sends no heartbeat for so long, a call is charged all that it reserved."""


@dataclass(frozen=True)
class SettlementCommands:
    lifecycle: Lifecycle
    calls: CallStore
    billing: Billing
    heartbeats: Heartbeats
    clock: Clock

    def settle(self, key: str, settlement: Settlement) -> None:
        call, era = self.calls.find(key), self.lifecycle.database.era
        if call is None:
            raise NotFound("CallNotFound", f"Call {key} was never reserved.")
        if call.agent:
            self.heartbeats.from_agent(call.campaign)
        with self.lifecycle.changing(call.campaign) as change:
            if self.lifecycle.database.era is not era:
                # Another replica may have closed it since it was read.
                call = self.calls.find(key) or call
            if call.state == "settled":
                return
            for event in self.billing.close(call, settlement):
                change.apply(event)
            change.apply(events.ProviderAnswered(call.agent or RUNS, call.model, settlement.failure))
            change.apply(events.Noticed(settlement.notices))

    def keep_open(self, keys: list[str]) -> None:
        self.calls.renew(self.clock() + CALL_SILENCE_SECONDS, keys)
