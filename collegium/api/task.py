"""Tasks: task.yaml as people write it, and the loaded forms that agents and referees get."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from collegium.api.base import Model, Strict
from collegium.api.scalars import Digest, Duration, FilePath, Quantity

SHOWN_ITEMS = 3
SELF_REPORTED = "The scores are self-reported: the code that is scored could report any number."
"""A task's notice and its finding's caveat. Having the same words, they are shown once."""
Direction = Literal["maximize", "minimize"]
Shape = Literal["native", "openevolve", "shinka", "command"]
Evidence = Literal["items", "seeds", "repeats"]
Content = Annotated[
    bytes,
    BeforeValidator(lambda value: b64decode(value, validate=True) if isinstance(value, str) else value),
    PlainSerializer(lambda value: b64encode(value).decode(), return_type=str, when_used="json"),
]


class HuggingFaceItems(Strict):
    dataset: str = Field(pattern=r"^\w[\w.-]*/\w[\w.-]*$", max_length=200)
    """The data set, as owner/name."""
    config: str | None = Field(default=None, max_length=200)
    """The data set's configuration, if it has several."""
    split: str = Field(default="test", max_length=200)
    """The split that holds the items."""
    revision: str | None = Field(default=None, max_length=200)
    """A commit, branch or tag of the data set. Give a commit to keep the items fixed."""


class ItemOverrides(Strict):
    sealed: Quantity | None = None
    """The share of the items that is sealed, such as "0.5". With 0 there is no sealed evidence."""
    limit: int | None = Field(default=None, ge=1)
    """Uses only this many items, chosen by content hash."""
    seeds: int | None = Field(default=None, ge=2, le=10_000)
    """How many seeds a run has, for a task that has seeds."""
    concurrency: int | None = Field(default=None, ge=1, le=64)
    """How many items are evaluated at once."""


class TaskOverrides(Strict):
    items: ItemOverrides | None = None
    """Replaces settings of the task's items."""
    timeout: Duration | None = None
    """The time limit of one whole run."""
    reseed: bool | None = None
    """Whether confirmation changes the seeds that the code sets, so that a lucky one earns nothing."""


class TaskFiles(Strict):
    """A task's folder, as it is pushed to the archive."""

    files: dict[FilePath, Content]

    def packed(self) -> bytes:
        """The bytes whose SHA-256 is the task's digest."""
        return TaskFiles(files=dict(sorted(self.files.items()))).model_dump_json().encode()


class PushedTask(Model):
    digest: Digest


class Item(Model):
    id: str
    """The hash of the row's normalised content, or the id under which its library first knew it."""
    aliases: list[str] = Field(default_factory=list, exclude_if=lambda aliases: not aliases)
    """Other ids under which its library has known it."""
    group: str
    """Items of one group are never split, and count as one in a test. Twins share one."""
    row: dict[str, Any]


class StopEarly(Strict):
    after: int = Field(default=20, ge=2)
    """No run is stopped before it has scored this many items, or printed this many lines of progress."""
    progress: str | None = None
    """A regular expression that matches a line of progress. Its first group is the metric so far."""


class Constraint(Strict):
    min: float | None = None
    """The lowest value that is allowed."""
    max: float | None = None
    """The highest value that is allowed."""

    @model_validator(mode="before")
    @classmethod
    def _has_fields(cls, given: Any) -> Any:
        if isinstance(given, int | float | str):
            raise ValueError("give min or max, as in {max: 10}")
        return given

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min or max, as in {max: 10}")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so nothing could meet it")
        return self

    def allows(self, value: float) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)

    def __str__(self) -> str:
        bounds = (("at least", self.min), ("at most", self.max))
        return " and ".join(f"{words} {bound:.10g}" for words, bound in bounds if bound is not None)


class TaskNeeds(Model):
    """What a driver must provide for a task, besides its sandboxes."""

    requirements: list[str] = Field(default_factory=list)
    checkpoint: bool = False


class Packages(Model):
    """What a campaign's runs had."""

    requirements: list[str]
    pins: list[str]
    """What was installed for those, each as `name==version`."""
    installed: list[str]
    """Python and every package, the image's own too, each as `name version`."""


class TaskRules(Model):
    """How a task is run and scored. Nothing here is secret."""

    shape: Shape = "native"
    description: str
    metric: str
    direction: Direction = "maximize"
    evidence: Evidence = "repeats"
    """What sealed evidence there is: held-out items, fresh seeds, or only fresh runs."""
    editable: list[str]
    """The paths and globs of task.yaml's `solution`."""
    entry: str
    """The first solution file, for which `candidate` is a proxy."""
    batch: bool = False
    concurrency: int = 1
    shown_items: int = SHOWN_ITEMS
    fail_score: float | None = None
    timeout: Duration = timedelta(seconds=60)
    preload: list[str] = Field(default_factory=list)
    outputs: list[str] = Field(default_factory=list)
    conceal: list[str] = Field(default_factory=list)
    """Files and folders of installed packages that candidates may not read, as `sklearn/datasets/data`."""
    asks: bool = False
    """Whether candidates call the campaign's subjectModel."""
    stop_early: StopEarly | None = None
    command: str | None = None
    score: str | None = None
    """For a command: the pattern whose last match in the output has the score as its first group."""
    features: list[str] = Field(default_factory=list)
    """For OpenEvolve: the numbers that are no part of a mean score."""
    requirements: list[str] = Field(default_factory=list)
    checkpoint: bool = False
    """Whether each run gets a folder at $CHECKPOINT that outlasts its sandbox."""
    data_links: dict[str, str] = Field(default_factory=dict)
    """Paths in a run's folder, or under `~/`, each with the path under $DATA that it leads to."""
    constraints: dict[str, Constraint] = Field(default_factory=dict)
    """On the evaluator's other numbers."""
    reseed: bool = False
    """Whether confirmation mixes each run's fresh seed into the seeds that the code sets."""

    def broken_by(self, metrics: Mapping[str, float]) -> list[str]:
        """The constraints that a scored run breaks. A number that it lacks breaks its constraint."""
        return [
            name
            for name, constraint in self.constraints.items()
            if name not in metrics or not constraint.allows(metrics[name])
        ]

    @property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        return 1 if self.direction == "maximize" else -1


class Task(Model):
    """A task, loaded and split."""

    rules: TaskRules
    solution: dict[str, str]
    public: dict[str, Content] = Field(default_factory=dict)
    hidden: dict[str, Content] = Field(default_factory=dict)
    """The evaluator and its files. The item files are not among them."""
    development: list[Item] = Field(default_factory=list)
    """For a task with seeds, the rows are {"seed": n}."""
    sealed: list[Item] = Field(default_factory=list)
    """Empty unless the evidence is items: sealed seeds are drawn when the search ends."""
    notices: list[str] = Field(default_factory=list)
    """What the person should know, such as settings that were ignored."""
    leaks: list[str] = Field(default_factory=list)
    """Those of the notices that weaken a finding."""
