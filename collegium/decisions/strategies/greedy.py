"""Every agent builds on the best so far."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.decisions.strategies.protocol import HISTORY, Record, Strategy


class Greedy(Strategy):
    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        return Brief(
            action="Experiment",
            reason="It has the best score so far.",
            base=record.leaders(1)[0],
            history=record.recent(HISTORY),
        )
