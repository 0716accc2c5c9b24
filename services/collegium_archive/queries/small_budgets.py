"""What to tell a person whose budget.usd refuses a call before it has bought anything."""

from dataclasses import dataclass

from collegium.api.base import Reason
from collegium.api.calls import Call
from collegium.decisions import budget
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium_archive.queries.obstacles import Obstacles
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.stores.totals import TotalStore


@dataclass(frozen=True)
class SmallBudgets:
    obstacles: Obstacles
    totals: TotalStore
    tasks: TaskStore

    def with_mend(self, campaign: CampaignState, call: Call, run: Run | None, refusal: Reason) -> Reason:
        """The refusal as it is, unless it is of the baseline's call or of the agents' first."""
        if refusal.reason != "UsdReached":
            return refusal
        if run and run.kind == "baseline":
            enough = self.obstacles.enough_usd(campaign, self._expected_allowance(campaign, call))
            mend = (
                f"Start anew with a budget.usd of {enough}, which should do if each item takes one such call."
            )
            return Reason(reason=refusal.reason, message=f"{refusal.message} {mend}")
        if run is None and campaign.allowance and not self._has_bought_something(campaign):
            enough = self.obstacles.enough_usd(campaign, campaign.allowance, call.input_tokens)
            mend = f"Raise budget.usd to {enough}, which should buy an experiment and its confirmation."
            return Reason(reason=budget.TOO_SMALL, message=f"{refusal.message} {mend}")
        return refusal

    def _has_bought_something(self, campaign: CampaignState) -> bool:
        has_submitted = any(run.kind == "experiment" for run in campaign.runs)
        has_paid = any(part.lab and part.cost for part in self.totals.of_campaign(campaign.uid))
        return bool(campaign.outcomes) or has_submitted or has_paid

    def _expected_allowance(self, campaign: CampaignState, call: Call) -> budget.Allowance:
        task = self.tasks.of(campaign)
        each = self.obstacles.most_cost(call.model, call.input_tokens, budget.AMPLE_REPLY)
        items = max(1, len(task.development))
        if task.rules.evidence == "items":
            repeats, ratio = 1, len(task.sealed) / items
        else:
            repeats, ratio = campaign.spec.confirmation.repeats, 1
        cost = budget.BaselineCost(items * each, each, seconds=0)
        return budget.allowance(campaign.spec, task.rules.timeout.total_seconds(), cost, repeats, ratio)
