"""The sum to name when budget.usd buys no experiment.

A call is granted by the most that it could cost, and an agent makes several before it submits. So the least
sum that gets past one refusal would only lead to the next. These estimates are generous instead.
"""

from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, Context

from collegium.api.campaign import CampaignSpec
from collegium.api.plan import Agent
from collegium.decisions import budget

USUAL_PROMPT = 8000
"""In tokens, for agents that have made no call yet."""
CALLS_FOR_AN_EDIT, CALLS_WITH_TOOLS = 3, 15
"""How many calls an agent is expected to make before its first submission."""

MostCost = Callable[[str, int, int], int]
"""The most that a model's call may cost, for the tokens of its prompt and of its reply."""


def agents_nano(agents: Sequence[Agent], most_cost: MostCost, prompt: int = 0) -> int:
    """Agents work side by side, so all of them spend until the first has submitted."""
    total = 0
    for agent in agents:
        costs = [
            most_cost(model, max(prompt, USUAL_PROMPT), budget.FIRST_REPLY) for model in agent.spec.models
        ]
        is_slow = agent.spec.has_workspace or agent.spec.command
        total += max(costs, default=0) * (CALLS_WITH_TOOLS if is_slow else CALLS_FOR_AN_EDIT)
    return total


def enough_usd(spec: CampaignSpec, allowed: budget.Allowance, for_agents: int) -> str:
    """For the baseline, the agents, the dearest run that is allowed, and the confirmation."""
    runs = allowed.run_nano * (1 + budget.RUN_CAP)
    # The budget that was given has proved too small, whatever the estimate says.
    nano = max(
        allowed.aside_nano + runs + for_agents, 2 * budget.to_nano(spec.budget.usd or budget.to_usd(0))
    )
    rounded_up = Context(prec=2, rounding=ROUND_CEILING).create_decimal(nano)
    return budget.dollars(int(rounded_up))
