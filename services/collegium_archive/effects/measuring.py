"""What the platform works out about a result, beyond its score."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from collegium.api.record import Contribution, Judgement, Signal, Submission
from collegium.api.runs import Report
from collegium.decisions import signals, verification
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium_archive.queries.agent_view import AgentView, author_of
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.coverage import CoverageStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.totals import TotalStore

MOST_GAIN = 1e308
MOST_CREDIT = 1e290
"""So that a sum of many stays finite."""


def score_of(report: Report) -> float | None:
    return report.score if report.outcome == "scored" else None


def broken_by(campaign: CampaignState, report: Report) -> list[str]:
    return campaign.rules.broken_by(report.metrics) if report.outcome == "scored" else []


@dataclass(frozen=True)
class Measurer:
    record: RecordStore
    coverage: CoverageStore
    calls: CallStore
    totals: TotalStore

    def measure(self, campaign: CampaignState, run: Run, report: Report) -> dict[str, Any]:
        """An experiment's `signals`, its `gain` over its parent, and the `model` that wrote it."""
        assert run.submission
        view = AgentView(self.record, campaign, author_of(campaign, run))
        sign, score = campaign.rules.sign, score_of(report)
        parents = [view.get(parent) for parent in run.submission.parents]
        shown = self._signals(campaign, view, run.submission, parents[0], report)
        base = next((parent.score for parent in parents if parent.score is not None), None)
        gain = None
        if score is not None and base is not None:
            gain = max(-MOST_GAIN, min(sign * (score - base), MOST_GAIN))
        is_allowed = not broken_by(campaign, report)
        if score is not None and is_allowed and sign * score > sign * (view.leaders(1)[0].score or 0):
            shown = ["best", *shown]
        model = self._credit_model(campaign, view.reader.name, report, gain if is_allowed else None)
        return {"signals": shown, "gain": gain, "model": model}

    def judge(self, campaign: CampaignState, commit: str, report: Report) -> Judgement | None:
        """Whether a verification bears out the score that the commit had."""
        if report.outcome == "error":
            return None
        view, sign, score = self.record.view(campaign.uid), campaign.rules.sign, score_of(report)
        claimed = sign * (view.get(commit).score or 0)
        baseline = sign * (view.baseline().score or 0)
        return verification.judge(claimed, None if score is None else sign * score, baseline, campaign.noise)

    def _signals(
        self,
        campaign: CampaignState,
        view: AgentView,
        submission: Submission,
        parent: Contribution,
        report: Report,
    ) -> list[Signal]:
        uid, owner, sign = campaign.uid, view.scope.author or "", campaign.rules.sign
        values, baseline = [], []
        if score_of(report) is not None and report.values:
            values = [sign * value for value in report.values]
            baseline = [sign * value for value in self.record.item_values(uid, view.baseline().commit)]
        frontier = (self.coverage.frontier(uid, owner) or baseline) if values else []
        known = signals.Known(baseline, frontier, partial(self.coverage.is_first, uid, owner), view.noise)
        shown = signals.signals(report, values, parent, submission.predicted, known)
        if "newItems" in shown:
            self.coverage.push(uid, owner, list(map(max, frontier, values)))
        return shown

    def _credit_model(
        self, campaign: CampaignState, author: str, report: Report, gain: float | None
    ) -> str | None:
        """Climbing back up to the baseline earns a model nothing."""
        call = self.calls.last_answered(campaign.uid, author)
        if call is None:
            return None
        credit = 0.0
        if gain is not None and report.score is not None and campaign.baseline:
            over_baseline = campaign.rules.sign * (report.score - campaign.baseline.score)
            credit = max(0, min(gain, over_baseline, MOST_CREDIT))
        if credit:
            self.calls.set_gain(call, credit)
        if report.outcome != "error":
            self.totals.credit(call, credit)
        return call.model
