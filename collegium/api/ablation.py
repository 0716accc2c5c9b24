"""An ablation: what each part of a change adds to its gain, on development evidence."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from collegium.api.base import Model
from collegium.api.campaign import CampaignSpec
from collegium.api.scalars import Commit, Quantity
from collegium.api.task import Direction, Task

Effect = Literal[
    "Helps", "Hurts", "NoEffect", "WithinNoise", "NeededToRun", "NeededForConstraint", "Cosmetic", "NotTried"
]
"""What undoing one part alone showed."""


class Development(Model):
    """What it takes to repeat a campaign's development runs elsewhere."""

    spec: CampaignSpec
    task: Task
    """As the campaign loaded it, with its baseline for a solution, and with no sealed item."""


class AblatedPart(Model):
    number: int
    """From 1."""
    path: str
    line: int | None = None
    """In the changed file. None for a part that is about the whole file."""
    change: str
    """In one line. A model may have written it."""
    effect: Effect
    score: float | None = None
    """That of the change without this part."""
    shown_score: str = ""
    """That score, with enough digits to tell it from the whole change's."""
    share: float | None = None
    """How much of the gain is lost without it. None where noise could explain the difference."""
    remark: str = ""
    """The share, or what stands in its place, in words."""

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"


class SmallestPatch(Model):
    parts: list[int]
    score: float
    share: float
    """How much of the gain it keeps."""
    message: str
    """What it has and keeps, in plain words."""
    confirmed: Literal[False] = False
    """An ablation confirms nothing."""
    is_the_finalist: bool = False
    """Whether it is the whole change that the campaign's finding judged, so that the finding holds for it."""
    label: str
    """That it is not confirmed and how to have it confirmed, or else that it is the finalist."""
    text: str
    """For `git apply` on the baseline's files. It begins with the label."""


class Ablation(Model):
    commit: Commit
    baseline_commit: Commit
    metric: str
    direction: Direction
    baseline: float | None = None
    score: float | None = None
    """With `baseline`: as measured for this ablation, and the mean where runs vary."""
    noise: float = 0
    """The standard deviation between runs of the same code."""
    shows_gain: bool
    message: str
    """Whether the gain showed again, in plain words."""
    keep: float = Field(gt=0, le=1)
    """The share of the gain that the smallest patch had to keep."""
    parts: list[AblatedPart]
    smallest: SmallestPatch | None = None
    complete: bool
    """False if it ended before the search did. The notes then say what was not tried."""
    notes: list[str] = Field(default_factory=list)
    experiments: int
    budget: int
    usd: Quantity = Decimal(0)
    created: datetime | None = None
    """When the archive got it."""
