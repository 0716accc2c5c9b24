"""What the archive tells an agent, and what an agent keeps there."""

from typing import Any, Literal

from pydantic import Field

from collegium.api.base import Model, Strict
from collegium.api.plan import Agent
from collegium.api.record import Contribution
from collegium.api.task import TaskRules

Slot = Literal["exploit", "exploreKnown", "exploreNovel"]
Writing = Literal["hypothesis", "proposal", "critique", "orders"]
GUEST_NAME = r"[a-z0-9][-a-z0-9]{0,39}"
GUEST_HEADER = "X-Collegium-Guest"
"""With an owner's token: the name under which a person takes part."""


class Checkpoint(Strict):
    stage: str = Field(pattern=r"^[a-z][a-z-]*$", max_length=40)
    """The stage that the agent is in."""
    state: dict[str, Any] = Field(default_factory=dict)
    """Whatever its workflow needs to resume there."""


class PublicFile(Model):
    size: int
    beginning: str


class Assignment(Model):
    """What stays the same while an agent works."""

    agent: Agent
    seed: int
    namespace: str
    task: str
    """The task's digest."""
    rules: TaskRules
    baseline: Contribution
    public: dict[str, PublicFile]
    packages: list[str]
    """What is installed in the sandbox."""
    subject_model: str | None = None
    context_windows: dict[str, int]
    """In tokens, for each of the lab's models."""
    checkpoint: Checkpoint | None = None


class Activity(Model):
    """A run that is queued or leased."""

    author: str
    description: str
    verifies: str | None = None


class Brief(Model):
    """What an agent should do next."""

    action: Literal["Experiment", "Write", "Verify", "Wait", "Stop"]
    write: Writing | None = None
    reason: str = ""
    goal: str = ""
    turn: int = 0
    """How many submissions this agent has made."""
    base: Contribution | None = None
    """What to build on, or to verify."""
    files: dict[str, str] = Field(default_factory=dict)
    """The base's solution."""
    parents: list[str] = Field(default_factory=list)
    """What else the work answers, such as a proposal. They go after the base among its parents."""
    direction: str = ""
    """What to do, or what to write about."""
    tags: list[str] = Field(default_factory=list)
    suggestions: dict[Slot, str] = Field(default_factory=dict)
    others: list[Activity] = Field(default_factory=list)
    dead_ends: list[str] = Field(default_factory=list)
    wants_hypotheses: bool = False
    staff: int | None = None
    """How many orders to write."""
    from_papers: bool = False
    """Start instead from the code of the best of the nearest papers, if that is better than the base."""
    history: list[Contribution] = Field(default_factory=list)
    """Results and insights that the agent should know of, oldest first."""

    @property
    def parents_of_note(self) -> list[str]:
        """A note has its first parent's files. A critique has no parent but its target."""
        return [self.base.commit, *self.parents] if self.base and self.write != "critique" else self.parents
