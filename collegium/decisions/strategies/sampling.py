"""Every experiment starts from the baseline, and the best of them is kept."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.decisions.strategies.protocol import Record, Strategy


class Sampling(Strategy):
    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        return Brief(
            action="Experiment",
            reason="Each try starts afresh, so be bold.",
            base=record.baseline(),
            allows_repair=False,
            uses_record=False,
        )
