"""Turns a finished run into a commit."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from collegium.api.record import PLATFORM, Contribution, Kind, Moment
from collegium.api.runs import Report
from collegium.api.status import Scored
from collegium.decisions import budget, signals
from collegium.decisions.lifecycle.effects import RecordBaseline
from collegium.decisions.lifecycle.events import BaselineScored, ResultRecorded
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium.decisions.strategies import STRATEGIES
from collegium.providers import Providers
from collegium_archive.effects.measuring import Measurer, broken_by, score_of
from collegium_archive.effects.sealing import sealed_repeats
from collegium_archive.queries.agent_view import AgentView, guest
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.record.store import PINS_FILE, RecordStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.tasks import TaskStore

REPORTED_FACTS = {"outcome", "metrics", "feedback", "detail", "output", "seconds", "hardware"}


@dataclass(frozen=True)
class ResultRecorder:
    record: RecordStore
    runs: RunStore
    tasks: TaskStore
    calls: CallStore
    blobs: BlobStore
    measurer: Measurer
    providers: Providers

    def record_result(self, campaign: CampaignState, run: Run, report: Report) -> ResultRecorded:
        if run.submission:
            result = self._record_experiment(campaign, run, report)
        else:
            result = self._record_verification(campaign, run, report)
        return ResultRecorded(result, signals.behaviour(report))

    def record_baseline(self, campaign: CampaignState, effect: RecordBaseline) -> list[BaselineScored]:
        """Empty if it has no score."""
        run, report = effect.run, effect.report
        solution = self.tasks.of(campaign).solution
        baseline = self._commit(campaign, run, report, "setup", [], "The baseline", solution)
        if baseline.score is None:
            return []
        scored = BaselineScored(
            baseline=Scored(score=baseline.score, commit=baseline.commit),
            packages=self.blobs.put(json.dumps(report.packages).encode(), Holder.campaign(campaign)),
            allowance=self._allowance(campaign, run, report),
            detectable=effect.detectable,
        )
        return [scored]

    def _record_experiment(self, campaign: CampaignState, run: Run, report: Report) -> Contribution:
        submission = run.submission
        assert submission
        facts = {"tags": submission.tags, "predicted": submission.predicted}
        facts |= self.measurer.measure(campaign, run, report)
        result = self._commit(
            campaign,
            run,
            report,
            "result",
            submission.parents,
            submission.description,
            submission.files,
            facts,
        )
        if result.hypothesis:
            self._conclude_hypotheses(campaign)
        return result

    def _record_verification(self, campaign: CampaignState, run: Run, report: Report) -> Contribution:
        assert run.subject
        judgement = self.measurer.judge(campaign, run.subject, report)
        said = f"{judgement or 'Not judged'}: a re-run of {run.subject[:8]}"
        facts = {"judgement": judgement}
        return self._commit(campaign, run, report, "verification", [run.subject], said, None, facts)

    def _commit(
        self,
        campaign: CampaignState,
        run: Run,
        report: Report,
        kind: Kind,
        parents: list[str],
        description: str,
        solution: Mapping[str, str] | None,
        facts: Mapping[str, Any] | None = None,
    ) -> Contribution:
        author = run.agent or PLATFORM
        is_charged = run.kind != "baseline" and report.outcome != "error"
        contribution = self.record.add(
            campaign,
            kind,
            author,
            parents,
            description,
            solution,
            self._attachments(campaign, report),
            score=score_of(report),
            broken=broken_by(campaign, report),
            usd=budget.to_usd(self.calls.unattributed_cost(campaign.uid, author, run.id)),
            at=Moment(
                experiments=campaign.experiments + is_charged,
                usd=budget.to_usd(campaign.spent_nano),
                seconds=round(campaign.seconds, 1),
            ),
            **report.model_dump(include=REPORTED_FACTS),
            **facts or {},
        )
        self.calls.attribute(campaign.uid, author, contribution.commit, run.id)
        self.runs.close(run, report.outcome, result=contribution.commit)
        return contribution

    def _attachments(self, campaign: CampaignState, report: Report) -> dict[str, bytes]:
        attachments = {}
        if report.values is not None:
            items = self.tasks.of(campaign).development
            by_item = [[item.id, value] for item, value in zip(items, report.values, strict=False)]
            attachments["items.json"] = json.dumps(by_item, separators=(",", ":")).encode()
        if report.pins:
            attachments[PINS_FILE] = "".join(f"{pin}\n" for pin in report.pins).encode()
        if report.curve:
            attachments["curve.json"] = json.dumps(report.curve).encode()
        return attachments

    def _conclude_hypotheses(self, campaign: CampaignState) -> None:
        """Each conclusion changes the record, so the strategy draws none twice."""
        strategy, view = STRATEGIES[campaign.spec.strategy], AgentView(self.record, campaign, guest(PLATFORM))
        while conclusions := strategy.conclude(view):
            for drawn in conclusions:
                self.record.add(
                    campaign, "insight", PLATFORM, [drawn.hypothesis], drawn.text, judgement=drawn.judgement
                )

    def _allowance(self, campaign: CampaignState, run: Run, report: Report) -> budget.Allowance:
        """What later runs may use follows from what the baseline's did."""
        task, subject = self.tasks.of(campaign), campaign.spec.subject_model
        calls = self.calls.of_lease(run.id, run.epoch)
        largest = calls.largest_reservation
        if largest and subject and (tariff := self.providers.tariff(subject)):
            # The baseline's calls had all the room that they liked. A sealed run's need only enough.
            enough = tariff.most(calls.largest_prompt_bound, budget.enough_tokens(calls.longest_reply))
            largest = min(largest, enough)
        held = self.record.clock() - run.leased_at if run.leased_at else 0
        cost = budget.BaselineCost(calls.cost, largest, max(held, report.seconds))
        ratio = len(task.sealed) / len(task.development) if task.rules.evidence == "items" else 1
        timeout = task.rules.timeout.total_seconds()
        return budget.allowance(campaign.spec, timeout, cost, sealed_repeats(campaign), ratio)
