"""What the archive tells an agent, and what an agent keeps there."""

from decimal import Decimal
from typing import Any, Literal

from pydantic import Field

from collegium.api.base import Model, Strict
from collegium.api.calls import ApiName
from collegium.api.plan import Agent
from collegium.api.record import Contribution
from collegium.api.scalars import Quantity
from collegium.api.task import TaskRules

Slot = Literal["exploit", "exploreKnown", "exploreNovel"]
Writing = Literal["hypothesis", "proposal", "critique", "orders"]
GUEST_NAME = r"[a-z0-9][-a-z0-9]{0,39}"
GUEST_SUFFIX = "_guest"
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
    apis: dict[str, ApiName] = Field(default_factory=dict)
    """The API by which each of them is best called."""
    item_count: int = 0
    """How many development items, or seeds, a run is scored on."""
    detectable: float | None = None
    """About the smallest true gain that confirmation would show. It follows from the baseline's run."""
    checkpoint: Checkpoint | None = None


class Activity(Model):
    """A run that is queued or leased."""

    author: str
    description: str
    verifies: str | None = None


class BudgetLeft(Model):
    """What the search may still use, of each budget that is set."""

    usd: Quantity | None = None
    experiments: int | None = None
    seconds: float


class ScoredItem(Model):
    row: str
    """The development item as JSON, with its long fields shortened."""
    score: float


class Program(Model):
    contribution: Contribution
    files: dict[str, str]


class DigestEntry(Model):
    commit: str
    text: str
    gain: float | None = None
    times: int = 1
    """How many contributions that say nearly the same it stands for."""


class RecordDigest(Model):
    """What the record has taught so far, in short."""

    worked: list[DigestEntry] = Field(default_factory=list)
    failed: list[DigestEntry] = Field(default_factory=list)
    notes: list[DigestEntry] = Field(default_factory=list)
    scripts: list[DigestEntry] = Field(default_factory=list)


class News(Model):
    """What an agent should know between one brief and the next."""

    messages: list[Contribution] = Field(default_factory=list)
    """The owner's latest, oldest first."""
    left: BudgetLeft | None = None
    call_needs_usd: Quantity = Decimal(0)
    """What must be left for a call like its last to be reserved. That is far more than the call costs."""
    is_over: bool = False
    """No further experiment will be taken."""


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
    allows_repair: bool = True
    """Whether it is good for more than one experiment, such as the repair of an edit that failed."""
    uses_record: bool = True
    """False under a control that keeps agents from learning by the record."""
    model: str | None = None
    """Which of the lab's models should do this work."""
    left: BudgetLeft | None = None
    noise: float | None = None
    """The standard deviation of the baseline's score over repeated runs, once that has been measured."""
    worst_items: list[ScoredItem] = Field(default_factory=list)
    """A few of the development items on which the base did worst."""
    leader: Program | None = None
    """The best program that the agent may see, if the strategy suggests it and the base is another."""
    inspirations: list[Program] = Field(default_factory=list)
    """Other good programs, of other lines of descent. One that is among `parents` is to be combined."""
    digest: RecordDigest | None = None
    messages: list[Contribution] = Field(default_factory=list)
    """The owner's latest, oldest first."""

    @property
    def parents_of_note(self) -> list[str]:
        """A note has its first parent's files. A critique has no parent but its target."""
        return [self.base.commit, *self.parents] if self.base and self.write != "critique" else self.parents
