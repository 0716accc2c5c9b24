"""Prometheus metrics. They are read from the stores at each scrape, so a restart changes none."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from collegium.api.runs import Outcome, Pool
from collegium.api.status import FINISHED, Phase
from collegium.decisions.budget import NANO
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.queries.progress import ProgressQuery, budgets
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.totals import TotalStore

Sample = tuple[str, float, dict[str, str]]
DESCRIPTIONS = {
    "campaign_phase": "1 for the phase that the campaign is in.",
    "campaign_verdict": "1 for the campaign's verdict.",
    "campaign_obstacle": "1 while something that a person or a provider must mend holds the campaign up.",
    "cost_usd_total": "Paid to providers, in US dollars.",
    "estimated_cost_usd_total": "The part of the cost that no provider reported.",
    "unpriced_calls_total": "Calls to models with no known price.",
    "tokens_total": "Tokens that providers reported.",
    "budget_limit": "Each budget that is set: usd, experiments, papers, seconds and gpu_hours.",
    "budget_left": "What is left of each budget that is set.",
    "score": "The baseline's and the best development score, and the finding's sealed scores.",
    "experiments_total": "Runs of agents' candidates. Those with outcome error are not charged.",
    "duplicates_total": "Submissions that shared an earlier one's result.",
    "diversity": "The share of the last 50 scored experiments that came out differently from each other.",
    "open_runs": "Runs that are queued or leased.",
    "gpu_seconds_total": "GPU time, summed over all runs.",
    "papers_total": "Papers by agents.",
    "failed_agents": "Agents that have reported a failure.",
    "waiting_approvals": "Stages that wait for a person's approval.",
}


class CampaignMetrics(Collector):
    def __init__(
        self, campaigns: CampaignStore, totals: TotalStore, progress: ProgressQuery, namespace: str | None
    ) -> None:
        self._namespace = namespace
        self._campaigns = campaigns
        self._totals = totals
        self._progress = progress

    def collect(self) -> Iterator[Metric]:
        families = {
            name: Metric(
                f"collegium_{name.removesuffix('_total')}",
                text,
                "counter" if name.endswith("_total") else "gauge",
            )
            for name, text in DESCRIPTIONS.items()
        }
        # Of two campaigns that have had one name, the later is shown.
        latest = {
            (c.namespace, c.desired.name): c for c in self._campaigns.all(self._namespace) if not c.deleted
        }
        watched = {_library(campaign) for campaign in latest.values() if _has_a_program_at_work(campaign)}
        for (namespace, name), campaign in latest.items():
            scores = _scores(campaign, with_sealed=_library(campaign) not in watched)
            for family, value, labels in (*self._samples(campaign), *scores):
                labels = {"namespace": namespace, "campaign": name} | labels
                families[family].add_sample(f"collegium_{family}", labels, value)
        yield from families.values()

    def _samples(self, campaign: CampaignState) -> Iterator[Sample]:
        now = self._progress.of(campaign)
        for phase in get_args(Phase):
            yield "campaign_phase", phase == campaign.phase, {"phase": phase}
        if campaign.finding:
            yield "campaign_verdict", 1, {"verdict": campaign.finding.verdict}
        if obstacle := now.obstacle or now.outage:
            yield "campaign_obstacle", 1, {"reason": obstacle.reason}
        for outcome in get_args(Outcome):
            yield "experiments_total", campaign.outcomes.get(outcome, 0), {"outcome": outcome}
        for pool in get_args(Pool):
            for waiting in ("queued", "leased"):
                count = sum(run.state == waiting for run in campaign.runs_of(pool))
                yield "open_runs", count, {"pool": pool, "state": waiting}
        yield "duplicates_total", campaign.duplicates, {}
        if campaign.diversity is not None:
            yield "diversity", campaign.diversity, {}
        yield "gpu_seconds_total", campaign.gpu_seconds, {}
        yield "papers_total", campaign.papers, {}
        yield "failed_agents", sum(agent.failure is not None for agent in now.agents.values()), {}
        yield "waiting_approvals", sum(agent.waiting is not None for agent in now.agents.values()), {}
        yield from self._costs(campaign)
        yield from _budgets(campaign)

    def _costs(self, campaign: CampaignState) -> Iterator[Sample]:
        for totals in self._totals.of_campaign(campaign.uid):
            labels = {"lab": totals.lab, "model": totals.model, "stage": totals.stage}
            yield "cost_usd_total", totals.cost / NANO, labels
            yield "estimated_cost_usd_total", totals.estimated / NANO, labels
            yield "unpriced_calls_total", totals.unpriced, labels
            yield "tokens_total", totals.input_tokens, labels | {"direction": "input"}
            yield "tokens_total", totals.output_tokens, labels | {"direction": "output"}


def _library(campaign: CampaignState) -> tuple[str, str]:
    return campaign.namespace, campaign.spec.library


def _has_a_program_at_work(campaign: CampaignState) -> bool:
    """An agent.command can ask for any path of the archive, and the metrics may need no token."""
    is_at_work = campaign.phase not in FINISHED and not campaign.ended
    return is_at_work and any(agent.spec.command for agent in campaign.desired.agents)


def _scores(campaign: CampaignState, with_sealed: bool) -> Iterator[Sample]:
    finding = campaign.finding if with_sealed else None
    scores = {
        "baseline": campaign.baseline.score if campaign.baseline else None,
        "best": campaign.best.score if campaign.best else None,
        "sealed": finding.score if finding else None,
        "sealed_baseline": finding.baseline if finding else None,
    }
    yield from (("score", score, {"kind": kind}) for kind, score in scores.items() if score is not None)


def _budgets(campaign: CampaignState) -> Iterator[Sample]:
    for name, limit, used in budgets(campaign):
        yield "budget_limit", limit, {"budget": name}
        yield "budget_left", max(0, limit - used), {"budget": name}
