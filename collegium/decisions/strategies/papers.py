"""Agents share through papers alone, as in AgentRxiv."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.decisions.strategies.protocol import HISTORY, Record, Scope, Strategy


class Papers(Strategy):
    needs_words = True

    def scope(self, agent: Agent) -> Scope:
        return Scope(author=agent.name, published=True)

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        """A laboratory remembers nothing but what it reads, so that reading nothing is a true control."""
        if agent.spec.workflow == "Laboratory":
            return Brief(
                action="Experiment",
                reason="It is the baseline.",
                base=record.baseline(),
                from_papers=True,
                uses_record=False,
            )
        own = record.recent(HISTORY, author=agent.name)
        base = record.leaders(1, agent.name)[0]
        return Brief(
            action="Experiment", reason="It is your best so far.", base=base, history=own, from_papers=True
        )
