"""The record: contributions, and what agents send to add one."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from collegium.api.base import Model, Strict
from collegium.api.runs import MAX_TEXT, Outcome
from collegium.api.scalars import Commit, FilePath, Quantity

Kind = Literal["setup", "result", "insight", "report"]
PLATFORM = "collegium"
"""The author of a campaign's setup and final report. An agent's name always ends in a number."""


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
    """Its author's words. Everything below is the platform's measurement."""
    created: datetime
    outcome: Outcome | None = None
    score: float | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    feedback: str = ""
    detail: str = ""
    output: str = ""
    seconds: float | None = None
    hardware: str = ""
    usd: Quantity = Decimal(0)
    """The model calls that made it, and those of its run."""
    paper: int | None = None


class Solution(Model):
    files: dict[str, str]


class Submission(Strict):
    parents: list[Commit] = Field(min_length=1, max_length=8)
    description: str = Field(max_length=MAX_TEXT)
    files: dict[FilePath, str]
    """The whole solution, changed or not."""


class Receipt(Model):
    duplicate: bool
    """An equal submission came earlier, and this one shares its result for free."""
    finished: bool
    contribution: Contribution | None = None
    """The result. None until it is finished, and for a run that the end of the search cut off."""


class Note(Strict):
    """A contribution of words alone."""

    kind: Literal["insight"] = "insight"
    parents: list[Commit] = Field(min_length=1, max_length=8)
    text: str = Field(min_length=1, max_length=MAX_TEXT)
