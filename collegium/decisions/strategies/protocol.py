"""What a strategy is asked, and what it may ask of the record."""

from dataclasses import dataclass
from datetime import datetime
from random import Random
from typing import Protocol

from collegium.api.agents import Activity, Brief
from collegium.api.base import Reason
from collegium.api.plan import Agent
from collegium.api.record import Contribution, Judgement, Kind, Node, Submission

HISTORY = 12


@dataclass(frozen=True)
class Scope:
    """What a reader may see: contributions, papers, and earlier submissions that make one a duplicate."""

    author: str | None = None
    """Only this agent's work, and the baseline. None for everyone's."""
    published: bool = False
    """With `author`: also other agents' papers, and the results that they are about."""


@dataclass(frozen=True)
class Conclusion:
    """What measured results have shown of a hypothesis. The platform adds it to the record."""

    hypothesis: str
    judgement: Judgement
    text: str


class Record(Protocol):
    """Indexed queries over one campaign's contributions, within one agent's scope."""

    reader: Agent
    now: datetime
    noise: float
    """The spread of the baseline's score over repeated runs. Zero until it has been measured."""

    def peers(self) -> list[str]:
        """The agents that have words and are at work, by name."""

    def in_flight(self) -> list[Activity]:
        """The runs that are queued or leased."""

    def baseline(self) -> Contribution: ...

    def find(self, commit: str) -> Contribution | None: ...

    def leaders(self, limit: int, author: str | None = None) -> list[Contribution]:
        """Scored contributions, the baseline among them: the best first, and the earlier of two equals."""

    def recent(
        self,
        limit: int,
        kinds: tuple[Kind, ...] = ("result", "insight"),
        author: str | None = None,
        hypothesis: str | None = None,
    ) -> list[Contribution]:
        """The latest contributions, oldest first."""

    def children(self, commit: str, kind: Kind) -> list[Contribution]:
        """Oldest first."""

    def frontier(self, limit: int) -> list[Node]:
        """The best so many runs and the latest so many, from the best to those with no score."""

    def open_hypotheses(self) -> list[Node]:
        """Those neither falsified nor retired, oldest first."""


class Strategy(Protocol):
    needs_words: bool = False
    """Whether it is of no use to a campaign that has only Mutate labs."""
    needs_noise: bool = False
    """Whether the baseline's noise is measured at the start, and not only for the first verification."""
    needs_clusters: bool = False
    """Whether results that say the same must be grouped even in a campaign whose agents do not read."""

    def scope(self, agent: Agent) -> Scope:
        return Scope()

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        """The archive adds the goal and the base's files."""

    def admit(self, record: Record, submission: Submission) -> Reason | None:
        """Why the submission may not spend an experiment."""
        return None

    def conclude(self, record: Record) -> list[Conclusion]:
        """Asked after each result that tested a hypothesis."""
        return []
