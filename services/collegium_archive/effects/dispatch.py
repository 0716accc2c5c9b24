"""Who carries out each effect."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from collegium.decisions.lifecycle import effects
from collegium.decisions.lifecycle.effects import Effect
from collegium.decisions.lifecycle.events import Event
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.effects.billing import Billing
from collegium_archive.effects.carrying import carry_over
from collegium_archive.effects.edits import record_edits
from collegium_archive.effects.publishing import Publisher
from collegium_archive.effects.results import ResultRecorder
from collegium_archive.effects.sealing import Sealing
from collegium_archive.queries.earlier import EarlierCampaigns
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.tasks import TaskStore


@dataclass(frozen=True)
class EffectDispatcher:
    results: ResultRecorder
    sealing: Sealing
    billing: Billing
    publisher: Publisher
    runs: RunStore
    record: RecordStore
    earlier: EarlierCampaigns
    tasks: TaskStore

    def carry_out(self, effect: Effect, campaign: CampaignState) -> Sequence[Event]:
        """Gives the events that answer it."""
        match effect:
            case effects.RecordBaseline():
                return self.results.record_baseline(campaign, effect)
            case effects.RecordResult(run, report):
                return [self.results.record_result(campaign, run, report)]
            case effects.ChooseFinalists():
                return [self.sealing.choose_finalists(campaign)]
            case effects.CloseCalls():
                return self.billing.estimate_open_calls(campaign.uid)
            case effects.WriteReport():
                return [self.publisher.publish_report(campaign)]
            case effects.CarryOver():
                return carry_over(self.record, self.earlier, campaign)
            case effects.CloseRun(run, report):
                self.runs.close(run, report.outcome, report=report)
            case effects.HoldTask():
                self.tasks.hold(campaign)
            case effects.UseDevelopmentItems():
                self.sealing.use_development_items(campaign)
            case effects.DiscardSealedRuns():
                self.runs.discard_sealed(campaign.uid)
            case effects.RecordEdits(before):
                record_edits(self.record, campaign, before)
            case effects.DismissSandbox():
                pass  # `RunCommands.lease` tells the referee, once the transaction is committed.
            case _:
                assert_never(effect)
        return []
