"""What a strategy is asked, and what it may ask of the record."""

from dataclasses import dataclass
from random import Random
from typing import Protocol

from collegium.api.agents import Brief
from collegium.api.base import Reason
from collegium.api.plan import Agent
from collegium.api.record import Contribution, Kind, Submission

HISTORY = 12


@dataclass(frozen=True)
class Scope:
    """What a reader may see: contributions, papers, and earlier submissions that make one a duplicate."""

    author: str | None = None
    """Only this agent's work, and the baseline. None for everyone's."""
    published: bool = False
    """With `author`: also other agents' papers, and the results that they are about."""


class Record(Protocol):
    """Indexed queries over one campaign's contributions, within one scope."""

    def baseline(self) -> Contribution: ...

    def leaders(self, limit: int, author: str | None = None) -> list[Contribution]:
        """Scored contributions, the baseline among them: the best first, and the earlier of two equals."""

    def recent(self, limit: int, kinds: tuple[Kind, ...] = ("result", "insight")) -> list[Contribution]:
        """The latest contributions, oldest first."""


class Strategy(Protocol):
    needs_words: bool = False
    """Whether it is of no use to a campaign that has only Mutate labs."""

    def scope(self, agent: Agent) -> Scope:
        return Scope()

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        """The archive adds the goal and the base's files."""

    def admit(self, record: Record, submission: Submission) -> Reason | None:
        """Why the submission may not spend an experiment."""
        return None
