"""The record as a strategy sees it: what one agent may read, and what is going on around that agent."""

from datetime import UTC, datetime

from collegium.api.agents import Activity
from collegium.api.lab import AgentContainer, LabSpec
from collegium.api.plan import Agent
from collegium.api.record import PLATFORM
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.record.views import RecordView


def guest(name: str) -> Agent:
    """A person who takes part, or an agent that has left. No lab can give an agent an underscore."""
    return Agent(name=name, lab="guests", spec=LabSpec(agent=AgentContainer(command=["guest"])))


def author_of(campaign: CampaignState, run: Run) -> Agent:
    return campaign.agent(run.agent) or guest(run.agent or PLATFORM)


class AgentView(RecordView):
    def __init__(self, record: RecordStore, campaign: CampaignState, agent: Agent) -> None:
        super().__init__(record.database, campaign.uid, STRATEGIES[campaign.spec.strategy].scope(agent))
        self.reader = agent
        self.now = datetime.fromtimestamp(record.clock(), UTC)
        self.noise = campaign.noise
        self._campaign = campaign

    def peers(self) -> list[str]:
        """One whose pod has yet to start counts. If it never does, a strategy's patience runs out."""
        with_words = [agent.name for agent in self._campaign.desired.agents if agent.spec.has_words]
        return sorted(name for name in with_words if not self._campaign.entry(name).is_gone)

    def in_flight(self) -> list[Activity]:
        return [
            Activity(
                author=run.agent,
                description=run.submission.description if run.submission else "",
                verifies=run.subject,
            )
            for run in self._campaign.runs_of("search")
            if run.agent and not run.probe and self.scope.author in (None, run.agent)
        ]
