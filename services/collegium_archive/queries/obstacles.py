"""What a person must mend before a campaign goes on. Its clock stands still meanwhile."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from collegium.api.base import Reason
from collegium.api.status import FINISHED
from collegium.decisions import budget, first_experiment
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.strategies import STRATEGIES
from collegium.providers import Providers
from collegium_archive.queries.quotas import StorageQuotas

LEAST_FREE_BYTES = 2**20
DISK_FULL = Reason(
    reason="DiskFull", message="The archive's disk is full. Make room, and work goes on where it stopped."
)


@dataclass(frozen=True)
class Obstacles:
    providers: Providers
    folder: Path
    quotas: StorageQuotas

    def of(self, campaign: CampaignState) -> Reason | None:
        if campaign.phase in FINISHED:
            return None
        if shutil.disk_usage(self.folder).free < LEAST_FREE_BYTES:
            return DISK_FULL
        if campaign.ended:
            return None
        if full := self.quotas.exceeded(campaign.namespace):
            return full
        if campaign.loaded is None:
            return campaign.task_trouble
        return (
            _missing_model(campaign) or self._unusable_model(campaign) or self._too_small_a_budget(campaign)
        )

    def enough_usd(self, campaign: CampaignState, allowed: budget.Allowance, prompt: int = 0) -> str:
        """A budget.usd that should buy an experiment. `prompt` is the tokens of an agent's call, if known."""
        for_agents = first_experiment.agents_nano(campaign.desired.agents, self.most_cost, prompt)
        return first_experiment.enough_usd(campaign.spec, allowed, for_agents)

    def most_cost(self, model: str, prompt: int, reply: int) -> int:
        is_known = model.partition("/")[0] in self.providers.providers
        tariff = self.providers.tariff(model) if is_known else None
        return tariff.most(prompt, reply) if tariff else 0

    def _too_small_a_budget(self, campaign: CampaignState) -> Reason | None:
        """Once an experiment has run, a budget that runs out ends the search instead."""
        if campaign.lacks_money:
            return campaign.closing
        if campaign.outcomes:
            return None
        lease_seconds = campaign.rules.timeout.total_seconds() + budget.LEASE_SLACK
        allowed = campaign.allowance or budget.Allowance(lease_seconds=lease_seconds)
        return budget.shortfall(campaign.spec, allowed, lambda: self.enough_usd(campaign, allowed))

    def _unusable_model(self, campaign: CampaignState) -> Reason | None:
        needs_a_price = campaign.spec.budget.usd is not None
        for model in campaign.desired.models:
            if trouble := self.providers.obstacle(model, campaign.namespace, needs_a_price):
                return trouble
        return None


def _missing_model(campaign: CampaignState) -> Reason | None:
    spec = campaign.spec
    if campaign.rules.asks and spec.subject_model is None:
        message = (
            "The task's solution calls a model. Make the campaign anew, naming one in spec.subjectModel."
        )
        return Reason(reason="NoSubjectModel", message=message)
    has_words = {agent.spec.has_words for agent in campaign.desired.agents}
    if STRATEGIES[spec.strategy].needs_words and has_words == {False}:
        message = (
            f"The {spec.strategy} strategy works through words, and Mutate has none. Add a lab with a model."
        )
        return Reason(reason="StrategyNeedsWords", message=message)
    return None
