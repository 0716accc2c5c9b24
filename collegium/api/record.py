"""The record: contributions, and what agents send to add one."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from collegium.api.base import Model, Strict
from collegium.api.runs import MAX_TEXT, Outcome
from collegium.api.scalars import Commit, FilePath, Quantity

NoteKind = Literal["insight", "hypothesis", "critique", "wip", "endorsement"]
Kind = Literal["setup", "result", "verification", "report", NoteKind]
Judgement = Literal["Confirmed", "Partly", "Failed", "Accept", "Reject", "Supported", "Falsified", "Retired"]
"""Three of a verification, two of a critique, and three of the platform's insight into a hypothesis."""
Signal = Literal["best", "newItems", "newPattern", "newError", "pastError", "surprise"]
Tag = Annotated[str, Field(pattern=r"^[a-z0-9][-a-z0-9]*$", max_length=40)]
PROPOSAL, ORDERS = "proposal", "orders"
"""The first tag of a wip under Teams, and under Planner."""
MESSAGE = "message"
"""The tag of a setup contribution that holds the owner's words to the agents."""
SCRIPT = "script"
"""The tag of a note that has a script."""
EARLIER = "earlier"
"""The tag of an insight that stands for a result or a note of the campaign in spec.continueFrom."""
PLATFORM = "collegium"
"""The author of a campaign's setup and final report. An agent's name always ends in a number."""


class Moment(Model):
    """What the campaign had spent when a contribution was made."""

    experiments: int = 0
    usd: Quantity = Decimal(0)
    seconds: float = 0


class Contribution(Model):
    """One Git commit's facts."""

    commit: str = ""
    """Empty inside the commit itself."""
    number: int
    """Its place in the campaign's record, from 0."""
    kind: Kind
    author: str
    parents: list[str]
    """What it built on."""
    description: str
    tags: list[str] = Field(default_factory=list)
    predicted: float | None = None
    """With the description and tags, its author's words. The rest is the platform's measurement."""
    created: datetime
    hypothesis: str | None = None
    """The hypothesis under which it was made."""
    judgement: Judgement | None = None
    gain: float | None = None
    """Over what it built on. Above zero is better."""
    signals: list[Signal] = Field(default_factory=list)
    outcome: Outcome | None = None
    score: float | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    broken: list[str] = Field(default_factory=list)
    """The task's constraints that it breaks. It is then never the best, or a finalist."""
    feedback: str = ""
    detail: str = ""
    output: str = ""
    seconds: float | None = None
    hardware: str = ""
    usd: Quantity = Decimal(0)
    """The model calls that made it, and those of its run."""
    model: str | None = None
    """The model that its author called last."""
    paper: int | None = None
    script: str | None = None
    """The name of a note's script."""
    at: Moment | None = None
    """For a run."""

    @property
    def tests(self) -> str | None:
        """The hypothesis under which whatever builds on this is made."""
        return {"hypothesis": self.commit, "wip": self.hypothesis}.get(self.kind)


class Node(Model):
    """A contribution, and what has become of it."""

    contribution: Contribution
    merit: float | None = None
    """Its score, signed so that more is better."""
    evidence: int = 0
    """From other authors' use and verification."""
    follow_ups: int = 0
    """The results that built on it."""
    fruitful: int = 0
    """Those of them that showed a signal."""
    confirmations: int = 0
    failures: int = 0
    """With confirmations: each verifier's latest word."""
    standing: Judgement | None = None
    """For a hypothesis."""
    cluster: int | None = None
    near_duplicates: int = 0

    @property
    def is_refuted(self) -> bool:
        return self.failures > self.confirmations


class Tally(Model):
    """A tag's, a contributor's or a cluster's contributions."""

    name: str
    count: int
    evidence: int
    best: float | None = None


class Match(Model):
    """A contribution that a search found."""

    contribution: Contribution
    similarity: float


class Solution(Model):
    files: dict[str, str]


class Submission(Strict):
    parents: list[Commit] = Field(min_length=1, max_length=8)
    description: str = Field(max_length=MAX_TEXT)
    files: dict[FilePath, str]
    """The whole solution, changed or not."""
    tags: list[Tag] = Field(default_factory=list, max_length=8)
    predicted: float | None = None
    """The score that its author expects."""


class Receipt(Model):
    duplicate: bool
    """An equal submission came earlier, and this one shares its result for free."""
    finished: bool
    contribution: Contribution | None = None
    """The result. None until it is finished, and for a run that the end of the search cut off."""


class Script(Strict):
    """A program that others may reuse. It is no part of a solution."""

    name: str = Field(pattern=r"^\w[\w.-]*$", max_length=100)
    text: str = Field(min_length=1, max_length=100_000)


class OwnersMessage(Strict):
    """What the campaign's owner tells its agents."""

    text: str = Field(max_length=4000, pattern=r"\S")


class Note(Strict):
    """A contribution that is not run."""

    kind: NoteKind = "insight"
    parents: list[Commit] = Field(min_length=1, max_length=8)
    text: str = Field(min_length=1, max_length=MAX_TEXT)
    tags: list[Tag] = Field(default_factory=list, max_length=8)
    judgement: Literal["Accept", "Reject"] | None = None
    script: Script | None = None

    @model_validator(mode="after")
    def _only_a_critique_judges(self) -> Self:
        if (self.kind == "critique") != (self.judgement is not None) or (
            self.judgement and len(self.parents) > 1
        ):
            raise ValueError(
                "a critique has one parent and a judgement, Accept or Reject; no other note has one"
            )
        return self
