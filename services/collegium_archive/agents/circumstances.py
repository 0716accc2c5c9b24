"""What a brief says besides the strategy's choice: the model, the budget left, and how the base did."""

import heapq
import json
from random import Random
from typing import Any

from collegium.api.agents import Brief, BudgetLeft, Program, ScoredItem
from collegium.api.plan import Agent
from collegium.clipping import clip
from collegium.decisions import budget, model_choice
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.queue.measuring import item_values
from collegium_archive.record.views import View

FIELD_CHARACTERS, ROW_CHARACTERS = 700, 2000


def circumstances(
    archive: Archive, campaign: Campaign, agent: Agent, record: View, brief: Brief, rng: Random
) -> dict[str, Any]:
    """More fields for the brief."""
    fields: dict[str, Any] = {
        "model": _model(archive, campaign, agent, rng),
        "left": _left(archive, campaign),
        "noise": campaign.state.noise if campaign.state.baseline_again else None,
    }
    if brief.action == "Experiment" and brief.base:
        fields["worst_items"] = _worst_items(archive, campaign, brief.base.commit, rng)
        if (leader := brief.suggestions.get("exploit")) not in (None, brief.base.commit):
            assert leader
            files = archive.record.solution(campaign.uid, leader)
            fields["leader"] = Program(contribution=record.get(leader), files=files)
    return fields


def _model(archive: Archive, campaign: Campaign, agent: Agent, rng: Random) -> str | None:
    if len(agent.spec.choices or ()) < 2:
        return agent.spec.first_model
    calls = archive.calls.recent(campaign.uid, agent.lab, model_choice.RECENT_CALLS)
    # A useless reply ends no turn, so the turn's seed alone would choose its model again and again.
    seed = f"{rng.random()}/{len(calls)}/{sum(call.cost for call in calls)}"
    return model_choice.choose(agent.spec.model_choices, calls, Random(seed))


def _left(archive: Archive, campaign: Campaign) -> BudgetLeft | None:
    spec, state = campaign.spec, campaign.state
    if state.allowance is None:
        return None
    money = budget.search_nano(spec, state.allowance)
    spent = 0 if money is None else archive.calls.totals(campaign.uid).cost
    return BudgetLeft(
        usd=None if money is None else budget.to_usd(max(0, money - spent)),
        experiments=spec.budget.experiments and spec.budget.experiments - state.experiments,
        seconds=max(0, budget.search_seconds(spec, state.allowance) - campaign.seconds),
    )


def _worst_items(archive: Archive, campaign: Campaign, commit: str, rng: Random) -> list[ScoredItem]:
    """Ties are broken by chance, so that each brief shows other failures."""
    rules = archive.tasks.rules(campaign)
    if rules.evidence != "items" or not rules.shown_items:
        return []
    values = item_values(archive, campaign.uid, commit)
    merits = [rules.sign * value for value in values]
    best = max(merits, default=0)
    # Where every item scored alike, only a score of nothing says that they failed.
    all_failed = rules.sign > 0 and not any(values)
    failed = [place for place, merit in enumerate(merits) if merit < best or all_failed]
    worst = heapq.nsmallest(rules.shown_items, failed, key=lambda place: (merits[place], rng.random()))
    items = archive.tasks.of(campaign).development
    return [ScoredItem(row=_written(items[place].row), score=values[place]) for place in worst]


def _written(row: dict[str, Any]) -> str:
    short = {
        name: clip(value, FIELD_CHARACTERS) if isinstance(value, str) else value
        for name, value in row.items()
    }
    return clip(json.dumps(short, ensure_ascii=False), ROW_CHARACTERS)
