"""Whether a model call may be made, and with how long a reply. The most that it could cost must fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from collegium.api.base import Reason
from collegium.decisions import budget
from collegium.decisions.lifecycle.state import CampaignState, Run


@dataclass(frozen=True)
class MoneyLimit:
    left: int
    """Before the open calls are counted."""
    held: int | None
    """What the open calls have reserved. None if no call is open."""
    reached: Reason


@dataclass(frozen=True)
class Wish:
    """What a call would like."""

    cost: Callable[[int], int]
    """The most that it may cost, for a cap on its reply."""
    tokens: int
    least_tokens: int | None
    """For a call whose reply was cut off: a lower cap than this is of no use."""
    reply_sizes: Callable[[], tuple[int, int]]
    """The tokens of its model's shortest and longest reply so far. Asked only when money is tight."""


@dataclass(frozen=True)
class Granted:
    tokens: int
    nano: int


@dataclass(frozen=True)
class Unaffordable:
    reached: Reason
    needed_nano: int


def grant(wish: Wish, limits: Sequence[MoneyLimit], callers: int) -> Granted | Unaffordable | None:
    """None while the call must wait for others to settle."""
    tokens, nano = wish.tokens, wish.cost(wish.tokens)
    for limit in limits:
        least = budget.LEAST_REPLY
        share = limit.left // callers
        if nano > share:
            # Each caller gets an even share of a tight budget, unless that would cut its reply short.
            shortest, longest = wish.reply_sizes()
            least = max(least, wish.least_tokens or shortest)
            enough = min(tokens, max(least, budget.enough_tokens(longest)))
            tokens = budget.affordable(wish.cost, tokens, enough, share) or enough
            nano = wish.cost(tokens)
        if nano <= limit.left - (limit.held or 0):
            continue
        if limit.held is not None:
            return None
        shorter = budget.affordable(wish.cost, tokens, least, limit.left)
        if shorter is None:
            return Unaffordable(limit.reached, wish.cost(min(tokens, least)))
        tokens, nano = shorter, wish.cost(shorter)
    return Granted(tokens, nano)


def campaign_limit(campaign: CampaignState, run: Run | None) -> MoneyLimit | None:
    """What budget.usd leaves. Only a sealed run may use what is set aside for confirmation."""
    usd = campaign.spec.budget.usd
    if usd is None:
        return None
    is_sealed = run is not None and run.kind == "sealed"
    aside = campaign.allowance.aside_nano if campaign.allowance and not is_sealed else 0
    return MoneyLimit(
        left=budget.to_nano(usd) - aside - campaign.spent_nano,
        held=campaign.held_nano if campaign.open_calls else None,
        reached=Reason(reason="UsdReached", message="What is left of budget.usd buys no more calls."),
    )


def run_cap(campaign: CampaignState, run: Run) -> int | None:
    """What one lease's calls may cost. A sealed run's cap is in proportion to its items."""
    allowance = campaign.allowance
    if allowance is None or not allowance.run_cap_nano:
        return None
    return round(allowance.run_cap_nano * (allowance.sealed_ratio if run.kind == "sealed" else 1))


def callers(campaign: CampaignState) -> int:
    """How many calls the campaign may want to have open at once."""
    agents = sum(agent.spec.has_words for agent in campaign.desired.agents) if campaign.searching else 0
    if campaign.spec.subject_model is None:
        return max(1, agents)
    return agents + campaign.spec.sandbox.parallelism * campaign.rules.concurrency


def callable_models(campaign: CampaignState, agent: str | None) -> list[str]:
    """Without `agent`, those of the campaign's candidates."""
    if agent is None:
        return [campaign.spec.subject_model] if campaign.spec.subject_model else []
    found = campaign.agent(agent)
    return sorted(found.spec.models) if found and campaign.searching else []
