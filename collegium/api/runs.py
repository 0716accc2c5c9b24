"""Runs: what passes between the archive and a referee."""

from typing import Annotated, Literal

from pydantic import Field

from collegium.api.base import Model, Strict
from collegium.api.calls import ApiName
from collegium.api.scalars import FilePath
from collegium.api.task import Content, Item, TaskRules

Pool = Literal["search", "confirmation"]
RunKind = Literal["baseline", "noise", "experiment", "verification", "sealed", "probe"]
Outcome = Literal["scored", "invalid", "crashed", "timeout", "error"]
SeededLibrary = Literal["random", "NumPy", "PyTorch", "JAX"]
MAX_TEXT = 16_384
MAX_OUTPUT_BYTES = 8 * 2**30
Short = Annotated[str, Field(max_length=200)]


class Bundle(Model):
    """A task as one pool's referees get it: with the development items or the sealed ones, never both."""

    rules: TaskRules
    public: dict[str, Content]
    hidden: dict[str, Content]
    items: list[Item]
    """Empty when evaluate() is called once, with None."""
    subject_model: str | None = None
    subject_api: ApiName = "chat"
    gpus: int = 0
    """How many the cell must be able to use."""


class Lease(Model):
    run: int
    epoch: int
    """Rises each time that the run is leased. Only the newest lease may report."""
    kind: RunKind
    solution: dict[str, str]
    seed: int
    """Seeds the candidate's process."""
    reseed: bool = False
    """Whether `seed` is also mixed into each seed that the candidate's code sets."""
    heartbeat_seconds: float
    """The lease ends when three heartbeats in a row are missed."""
    wall_seconds: float | None = None
    """The GPU time that was reserved: the run ends then, even while it waits for a provider."""
    resamples: int = 0
    """How many bootstrap resamples to report, if the evaluator has an `aggregate`."""
    resample_seconds: float | None = None
    """For a forecast, which needs only a few: no more are begun after this time."""
    resample_seed: int = 0
    """Runs with one seed resample the same groups, which pairs them."""
    keep_outputs: bool = False
    best_values: list[float] | None = None
    """With best_curve: the best run's, for a task that stops hopeless experiments early."""
    best_curve: list[float] | None = None
    command: str | None = None
    """For a probe: what to run on `solution`, in place of the evaluator."""


class Report(Strict):
    epoch: int
    outcome: Outcome
    mishap: Literal["lost", "killed"] | None = None
    """`lost`: the sandbox or the gateway went away. `killed`: a signal ended the candidate though it had
    passed no limit, or paused a process of a run that was then late."""
    score: float | None = None
    exit_status: int | None = None
    """A probe that ran to its end is reported as `scored`, with this in place of a score."""
    values: list[float] | None = None
    """Each item's score, in the bundle's order. None without items, or with an `aggregate`."""
    resamples: list[float | None] | None = None
    """The aggregate of each bootstrap resample, None where it is undefined. None without an `aggregate`."""
    curve: list[float] | None = Field(default=None, max_length=10_000)
    """What the task's `progress` pattern matched, in order."""
    metrics: dict[Short, float] = Field(default_factory=dict, max_length=64)
    """The means of the evaluator's other numbers."""
    averaged: list[Short] = Field(default_factory=list, max_length=64)
    """Those whose mean is the score, for an OpenEvolve evaluator that gave none."""
    feedback: str = Field(default="", max_length=MAX_TEXT)
    """The evaluator's words."""
    detail: str = Field(default="", max_length=MAX_TEXT)
    """What went wrong, in words that an agent can act on."""
    output: str = Field(default="", max_length=MAX_TEXT)
    """The beginning and the end of what the candidate printed."""
    seconds: float = Field(default=0, ge=0)
    hardware: Short = ""
    packages: list[Short] = Field(default_factory=list, max_length=2000)
    """For the baseline: Python and the installed packages, each as `name version`."""
    pins: list[Short] = Field(default_factory=list, max_length=2000)
    """For the baseline: what was installed for the task's requirements, each as `name==version`."""
    reseeded: list[SeededLibrary] = Field(default_factory=list, max_length=4)
    """The libraries in which the code set a seed, and the run's own was mixed into it."""
    unkept: list[Annotated[str, Field(max_length=500)]] = Field(default_factory=list, max_length=20)
    """Why outputs were not kept. It names no file, since a sealed run chooses the names."""


class Heartbeat(Strict):
    epoch: int
    output: str = Field(default="", max_length=MAX_TEXT)
    """The last whole lines that the run has printed. Empty for a sealed run."""
    printed: int = Field(default=0, ge=0)
    """How many bytes it had printed at the end of `output`."""


class OpenRun(Model):
    """A run of the search that a sandbox is working on."""

    run: int
    epoch: int
    kind: RunKind
    author: str
    description: str
    seconds: float
    output: str = ""
    printed: int = 0
    """With `output`, as in its last heartbeat."""


class Probe(Strict):
    """A command to run in a sandbox. It is not scored, and is no experiment."""

    command: str = Field(min_length=1, max_length=MAX_TEXT, pattern=r"^[^\x00]*$")
    files: dict[FilePath, str]
    """What lies beside the task's public files."""


class ProbeResult(Model):
    finished: bool
    exit_status: int | None = None
    """None if the command was stopped, or never ran. `detail` then says why."""
    detail: str = ""
    output: str = ""
    seconds: float = 0
    hardware: str = ""


class Texts(Strict):
    texts: list[Annotated[str, Field(max_length=100_000)]] = Field(min_length=1, max_length=256)


class Vectors(Model):
    vectors: list[list[float]]
