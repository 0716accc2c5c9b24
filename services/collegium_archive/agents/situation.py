"""The record as a strategy sees it: one agent's view, and what is going on around it."""

from datetime import UTC, datetime

from collegium.api.agents import Activity
from collegium.api.lab import AgentContainer, LabSpec
from collegium.api.plan import Agent
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.record.views import View


def guest(name: str) -> Agent:
    """A person who takes part, or an agent that has left. No lab can give an agent an underscore."""
    return Agent(name=name, lab="guests", spec=LabSpec(agent=AgentContainer(command=["guest"])))


class Situation(View):
    def __init__(self, archive: Archive, campaign: Campaign, agent: Agent) -> None:
        super().__init__(archive.record.index, campaign.uid, STRATEGIES[campaign.spec.strategy].scope(agent))
        self.reader = agent
        self.now = datetime.fromtimestamp(archive.clock(), UTC)
        self.noise = campaign.state.noise
        self._archive = archive
        self._campaign = campaign
        self._peers: list[str] | None = None

    def peers(self) -> list[str]:
        """One whose pod has yet to start counts. If it never does, a strategy's patience runs out."""
        if self._peers is None:
            states = self._archive.roster.all(self._campaign.uid)
            gone = {name for name, state in states.items() if state.finished or state.failure}
            self._peers = sorted(
                a.name for a in self._campaign.desired.agents if a.spec.has_words and a.name not in gone
            )
        return self._peers

    def in_flight(self) -> list[Activity]:
        runs = self._archive.runs
        return [
            Activity(author=run.agent, description=runs.description(run), verifies=run.subject)
            for run in runs.open(self._campaign.uid, "search")
            if run.agent and self.scope.author in (None, run.agent)
        ]
