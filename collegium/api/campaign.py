"""The Campaign resource: on what labs work, how they share, and for how much."""

from datetime import timedelta
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from collegium.api.base import Strict
from collegium.api.kubernetes import Metadata, PodOptions, Reference, Resources, Toleration, Variable
from collegium.api.scalars import Digest, Duration, ModelName, Name, NameOrCommit, Quantity
from collegium.api.status import CampaignStatus
from collegium.api.task import TaskOverrides

StrategyName = Literal[
    "Graph", "Agora", "Papers", "Teams", "Fuzz", "Planner", "Log", "Greedy", "Isolated", "Sampling"
]

# Everything else is fixed when a campaign is made: by CEL rules on a cluster, by `fixed_changes` locally.
EDITABLE = ("goal", "labs", "budget", "suspend", "notify", "ttlAfterFinished")
EDITABLE_IN_SANDBOX = (
    "parallelism",
    "nodeSelector",
    "tolerations",
    "runtimeClassName",
    "imagePullSecrets",
    "queueName",
    "priorityClassName",
    "affinity",
    "labels",
    "annotations",
)
EDITABLE_BEFORE_BASELINE = ("image",)
"""In the sandbox, too. Once the baseline is scored, its rivals must run where it did."""


class TaskSource(Strict):
    builtin: Name | None = None
    """The name of a task that comes with Collegium."""
    config_map_ref: Reference | None = None
    """A ConfigMap whose keys are the task's files."""
    digest: Digest | None = None
    """The digest of a stored task, as `collegium task push` printed it."""
    overrides: TaskOverrides | None = None
    """Replaces some settings of the task's task.yaml, for this campaign only."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.builtin, self.config_map_ref, self.digest].count(None) != 2:
            raise ValueError("give exactly one of builtin, configMapRef and digest")
        return self


class Budget(Strict):
    usd: Quantity | None = Field(default=None, le=10**9)
    """The most to pay providers, in US dollars. Quote a decimal: "0.05"."""
    experiments: int | None = Field(default=None, ge=1, le=10**9)
    """The most runs of agents' candidates. The baseline, duplicates and confirmation are not counted."""
    papers: int | None = Field(default=None, ge=1, le=10**9)
    """The most papers that agents may publish."""
    duration: Duration = timedelta(hours=24)
    """The longest running time. Time spent pending or suspended is not counted."""
    gpu_hours: Quantity | None = None
    """The most GPU time, summed over all runs."""


class Confirmation(Strict):
    finalists: int = Field(default=3, ge=1, le=20)
    """How many of the best candidates are tried on sealed evidence."""
    alpha: Quantity = Decimal("0.05")
    """The accepted chance of confirming a gain that is not there, from "0.0001" to "0.5"."""
    repeats: int = Field(default=5, ge=5, le=100)
    """How often each finalist and the baseline are run, if scores vary between runs or the task has neither
    items nor seeds."""
    minimum_gain: Quantity | None = None
    """A gain must be above this, in the metric's own units, such as "0.005". The default is a ten-millionth
    of the baseline's score."""

    @field_validator("alpha")
    @classmethod
    def _is_a_chance(cls, alpha: Decimal) -> Decimal:
        if not Decimal("0.0001") <= alpha <= Decimal("0.5"):
            raise ValueError('must be from "0.0001" to "0.5"')
        return alpha


class SandboxData(Strict):
    public: Name | None = None
    """A PersistentVolumeClaim that candidates and the evaluator read at $DATA."""
    private: Name | None = None
    """A PersistentVolumeClaim that only the evaluator reads, at $PRIVATE_DATA."""


class Sandbox(PodOptions):
    parallelism: int = Field(default=1, ge=1, le=256)
    """How many candidates may run at once, each in a sandbox of its own."""
    resources: Resources = Field(default_factory=Resources)
    """The CPU, memory and GPUs of the container in which a candidate runs. The evaluator gets no GPU."""
    check_gpus: bool = True
    """Stops a baseline that was given GPUs and cannot use them. Turn it off for a card that is neither
    NVIDIA's nor AMD's."""
    image: str | None = Field(default=None, min_length=1, max_length=512)
    """The image in which candidates and the evaluator run: any with Python 3.9 or later. The default is
    Collegium's own, or its CUDA build if the sandbox asks for an NVIDIA GPU."""
    env: list[Variable] = Field(default_factory=list, max_length=64)
    """Environment variables for candidates."""
    runtime_class_name: Name | None = None
    """The pods' RuntimeClass."""
    node_selector: dict[str, str] = Field(default_factory=dict)
    """The pods' node selector."""
    tolerations: list[Toleration] = Field(default_factory=list, max_length=32)
    """The pods' tolerations."""
    image_pull_secrets: list[Reference] = Field(default_factory=list, max_length=8)
    """Secrets for pulling the image."""
    queue_name: Name | None = None
    """The Kueue LocalQueue that admits the sandboxes."""
    network: Literal["None", "Loopback"] = "None"
    """Loopback lets a candidate's processes talk over TCP, as in torchrun. Each run then has its own pod."""
    data: SandboxData = Field(default_factory=SandboxData)
    """Volumes with data too large for the task, mounted read-only."""


class CampaignSpec(Strict):
    goal: str = Field(min_length=1, max_length=16_384)
    """What the agents should achieve, in words."""
    labs: list[Reference] = Field(min_length=1, max_length=16)
    """The ResearchLabs that work on it."""
    task: TaskSource
    """The problem, its starting solution (the baseline) and its evaluator. Give exactly one of builtin,
    configMapRef and digest."""
    subject_model: ModelName | None = None
    """The model that candidates may call, as provider/name, if the task needs one."""
    strategy: StrategyName = "Graph"
    """How agents share: through a Graph of contributions, that graph by Agora's published rules, Papers,
    Teams around hypotheses, or a Fuzz corpus. Planner, Log, Greedy, Isolated and Sampling are controls."""
    budget: Budget = Field(default_factory=Budget)
    """Hard limits. The search ends with the first that is reached."""
    confirmation: Confirmation = Field(default_factory=Confirmation)
    """The test on sealed evidence that ends the campaign."""
    sandbox: Sandbox = Field(default_factory=Sandbox)
    """Where candidates run."""
    suspend: bool = False
    """Stops the campaign's pods and its clock, until it is false again."""
    start_from: NameOrCommit | None = None
    """The name of an earlier campaign in this namespace, whose best solution becomes the baseline. Or a
    contribution's commit id, of seven characters or more."""
    continue_from: NameOrCommit | None = None
    """Like startFrom, but the earlier campaign must have finished, and its results and notes are carried over
    too. Give only one of the two."""
    library: Name = "default"
    """The set of papers that this campaign reads and adds to, within its namespace."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Seeds the agents' random choices."""
    notify: list[Name] = Field(default_factory=list, max_length=8)
    """Where to send a message when the campaign ends, stalls or waits for an approval. Each is a name from
    the chart's notifications."""
    ttl_after_finished: Duration | None = None
    """How long to keep the campaign once it has finished. It is then deleted, with its record and papers. By
    default it is kept."""

    @field_validator("labs")
    @classmethod
    def _names_each_lab_once(cls, labs: list[Reference]) -> list[Reference]:
        if len({lab.name for lab in labs}) < len(labs):
            raise ValueError("a lab is named twice; raise its replicas instead")
        return labs

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.start_from and self.continue_from:
            raise ValueError("give startFrom or continueFrom, not both")
        return self

    def changes(self, other: "CampaignSpec") -> list[str]:
        """The fields in which `other` differs."""
        old, new = self.model_dump(mode="json"), other.model_dump(mode="json")
        old_sandbox, new_sandbox = old.pop("sandbox"), new.pop("sandbox")
        return [name for name in old if old[name] != new[name]] + [
            f"sandbox.{name}" for name in old_sandbox if old_sandbox[name] != new_sandbox[name]
        ]

    def fixed_changes(self, other: "CampaignSpec", has_baseline: bool = True) -> list[str]:
        """The fields in which `other` differs, although they may not change."""
        in_sandbox = EDITABLE_IN_SANDBOX + (() if has_baseline else EDITABLE_BEFORE_BASELINE)
        editable = {*EDITABLE, *(f"sandbox.{name}" for name in in_sandbox)}
        return [name for name in self.changes(other) if name not in editable]


class Campaign(Strict):
    """Labs search for a better solution to one task, within a budget; sealed evidence then judges it."""

    api_version: Literal["collegium.dev/v1alpha1"] = "collegium.dev/v1alpha1"
    kind: Literal["Campaign"] = "Campaign"
    metadata: Metadata
    spec: CampaignSpec
    """On what the labs work, how they share, and for how much."""
    status: CampaignStatus = Field(default_factory=CampaignStatus)
    """Where the campaign stands. Its history is in the archive."""
