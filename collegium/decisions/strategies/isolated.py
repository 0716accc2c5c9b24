"""Every agent builds on its own best, and sees no other's work."""

from collegium.api.plan import Agent
from collegium.decisions.strategies.greedy import Greedy
from collegium.decisions.strategies.protocol import Scope


class Isolated(Greedy):
    def scope(self, agent: Agent) -> Scope:
        return Scope(author=agent.name)
