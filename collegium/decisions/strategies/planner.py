"""One agent plans for all: each round, it gives every agent an order."""

import re
from datetime import timedelta
from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.api.record import ORDERS, Contribution
from collegium.decisions.strategies.greedy import Greedy
from collegium.decisions.strategies.protocol import Record, Strategy

PLANNING_HISTORY = 40
PATIENCE = timedelta(minutes=2)
"""If the planner has given no orders for so long, an agent that has none plans in its place."""


class Planner(Strategy):
    needs_words = True

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        greedy = Greedy().brief(record, agent, rng)
        if not agent.spec.has_words:
            return greedy
        staff = sorted({*record.peers(), agent.name})
        orders = next(
            (wip for wip in reversed(record.recent(2 * len(staff), ("wip",))) if ORDERS in wip.tags), None
        )
        if orders and agent.name not in _done(record, orders):
            lines = re.findall(r"(?m)^\d+\. (.+)", orders.description) or [orders.description]
            direction = f"The planner's order: {lines[staff.index(agent.name) % len(lines)]}"
            return greedy.model_copy(
                update={"parents": [orders.commit], "direction": direction, "others": record.in_flight()}
            )
        if agent.name != staff[0] and record.now - (orders or record.baseline()).created < PATIENCE:
            return Brief(action="Wait", reason="The planner has no order for you yet.")
        history = record.recent(PLANNING_HISTORY)
        return Brief(
            action="Write",
            write="orders",
            base=greedy.base,
            history=history,
            others=record.in_flight(),
            staff=len(staff),
        )


def _done(record: Record, orders: Contribution) -> set[str]:
    return {
        use.author
        for use in record.children(orders.commit, "result") + record.children(orders.commit, "insight")
    }
