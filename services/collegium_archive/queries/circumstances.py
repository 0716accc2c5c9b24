"""What a brief says besides the strategy's choice: the model, the news, the digest and the programs."""

import heapq
import json
from dataclasses import dataclass
from random import Random
from typing import Any

from collegium.api.agents import Brief, BudgetLeft, News, Program, ScoredItem
from collegium.api.plan import Agent
from collegium.api.record import MESSAGE, SCRIPT, Contribution
from collegium.clipping import clip
from collegium.decisions import budget, digest, model_choice
from collegium.decisions.lifecycle.state import CampaignState
from collegium.providers import Providers
from collegium_archive.queries.agent_view import AgentView
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore

FIELD_CHARACTERS, ROW_CHARACTERS = 700, 2000
MESSAGES = 5
DIGESTED_RESULTS, DIGESTED_NOTES = 20, 60
"""The digest is of so many of the best and of the latest results, and so many of the latest notes."""


@dataclass(frozen=True)
class Circumstances:
    record: RecordStore
    tasks: TaskStore
    calls: CallStore
    providers: Providers

    def of(self, campaign: CampaignState, view: AgentView, brief: Brief, rng: Random) -> dict[str, Any]:
        """More fields for the brief."""
        fields: dict[str, Any] = {
            "model": self._model(campaign, view.reader, rng),
            "left": _left(campaign),
            "messages": _messages(view),
            "noise": campaign.noise if campaign.baseline_again else None,
        }
        if brief.uses_record and brief.action != "Verify":
            nodes = view.frontier(DIGESTED_RESULTS) + view.latest_insights(DIGESTED_NOTES)
            scripts = [note for note in view.tagged(SCRIPT, digest.SCRIPTS) if note.script]
            fields["digest"] = digest.digest(nodes, scripts)
        if brief.action == "Experiment" and brief.base:
            fields["inspirations"] = [self._program(campaign, one.contribution) for one in brief.inspirations]
            fields["worst_items"] = self.worst_items(campaign, brief.base.commit, rng)
            leader = brief.suggestions.get("exploit")
            if leader and leader != brief.base.commit:
                fields["leader"] = self._program(campaign, view.get(leader))
        return fields

    def news(self, campaign: CampaignState, agent: Agent) -> News:
        view = AgentView(self.record, campaign, agent)
        is_over = not campaign.searching or not campaign.has_room
        needed = budget.to_usd(self._least_reservation(campaign, agent))
        return News(messages=_messages(view), left=_left(campaign), call_needs_usd=needed, is_over=is_over)

    def _least_reservation(self, campaign: CampaignState, agent: Agent) -> int:
        call = self.calls.latest(campaign.uid, agent)
        if call is None or self.providers.obstacle(call.model, campaign.namespace, budgeted=True):
            return 0
        tariff = self.providers.tariff(call.model)
        assert tariff
        return tariff.most(call.prompt_bound, max(budget.LEAST_REPLY, call.output_tokens))

    def _program(self, campaign: CampaignState, result: Contribution) -> Program:
        return Program(contribution=result, files=self.record.solution(campaign, result.commit))

    def _model(self, campaign: CampaignState, agent: Agent, rng: Random) -> str | None:
        if len(agent.spec.choices or ()) < 2:
            return agent.spec.first_model
        calls = self.calls.recent(campaign.uid, agent.lab, model_choice.RECENT_CALLS)
        # A useless reply ends no turn, so the turn's seed alone would choose its model again and again.
        seed = f"{rng.random()}/{len(calls)}/{sum(call.cost for call in calls)}"
        return model_choice.choose(agent.spec.model_choices, calls, Random(seed))

    def worst_items(self, campaign: CampaignState, commit: str, rng: Random) -> list[ScoredItem]:
        """Ties are broken by chance, so that each brief shows other failures."""
        rules = campaign.rules
        if rules.evidence != "items" or not rules.shown_items:
            return []
        values = self.record.item_values(campaign.uid, commit)
        merits = [rules.sign * value for value in values]
        best = max(merits, default=0)
        # Where every item scored alike, only a score of nothing says that they failed.
        all_failed = rules.sign > 0 and not any(values)
        failed = [place for place, merit in enumerate(merits) if merit < best or all_failed]
        worst = heapq.nsmallest(rules.shown_items, failed, key=lambda place: (merits[place], rng.random()))
        items = self.tasks.of(campaign).development
        return [ScoredItem(row=_written(items[place].row), score=values[place]) for place in worst]


def _messages(view: AgentView) -> list[Contribution]:
    """Only the platform writes a setup, so no agent can pass its words off as the owner's."""
    return [one for one in view.recent(10 * MESSAGES, ("setup",)) if MESSAGE in one.tags][-MESSAGES:]


def _left(campaign: CampaignState) -> BudgetLeft | None:
    spec, allowance = campaign.spec, campaign.allowance
    if allowance is None:
        return None
    money = budget.search_nano(spec, allowance)
    return BudgetLeft(
        usd=None if money is None else budget.to_usd(max(0, money - campaign.spent_nano)),
        experiments=spec.budget.experiments and spec.budget.experiments - campaign.experiments,
        seconds=max(0, budget.search_seconds(spec, allowance) - campaign.seconds),
    )


def _written(row: dict[str, Any]) -> str:
    short = {
        name: clip(value, FIELD_CHARACTERS) if isinstance(value, str) else value
        for name, value in row.items()
    }
    return clip(json.dumps(short, ensure_ascii=False), ROW_CHARACTERS)
