"""What `plan` reads and returns. The operator and the local runner both carry a Plan out."""

from datetime import datetime
from hashlib import sha256
from typing import Literal

from pydantic import Field

from collegium.api.base import Model, Reason
from collegium.api.campaign import CampaignSpec
from collegium.api.lab import LabSpec
from collegium.api.runs import Pool
from collegium.api.scalars import Duration, Name
from collegium.api.status import (
    AgentStatus,
    CampaignStatus,
    Finding,
    Forecast,
    ModelStatus,
    Phase,
    Scored,
    Spent,
)
from collegium.api.task import TaskNeeds

WAITS_FOR_ROOM = ("Queued", "WaitingForGpu", "DeviceQuotaExceeded")
"""The stalls that end when others' work does."""


def revision_of(model: Model) -> str:
    return sha256(model.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]


class Agent(Model):
    name: str
    lab: Name
    spec: LabSpec
    """The lab's spec with one replica, so that scaling a lab leaves its other agents as they are."""

    @property
    def revision(self) -> str:
        """Changes when the lab is edited, which gives a failed agent a new start."""
        return revision_of(self.spec)


class Desired(Model):
    """What the archive should hold for a campaign. It goes there as one idempotent PUT."""

    namespace: Name
    name: Name
    spec: CampaignSpec
    agents: list[Agent] = Field(default_factory=list)
    phase: Phase
    ended: Reason | None = None
    """Why the search ended, or the campaign failed."""
    stalled: Reason | None = None
    """What holds it up that only its driver can see, such as a missing lab or a pod that cannot start."""
    idle_agents: dict[str, AgentStatus] = Field(default_factory=dict)
    """By name, the agents whose process has crashed, has exited or cannot start."""
    unconfined: list[str] = Field(default_factory=list)
    """The agents that its driver runs where they could read the sealed evidence."""
    reseeds_all_runs: bool = False
    """For an ablation: a task that is reseeded in confirmation is so in every run."""

    @property
    def revision(self) -> str:
        return revision_of(self)

    @property
    def models(self) -> list[str]:
        """Every model that its agents and its candidates may call."""
        models = {model for agent in self.agents for model in agent.spec.models}
        return sorted(models | ({self.spec.subject_model} if self.spec.subject_model else set()))


class AgentProgress(Model):
    stage: str | None = None
    experiments: int = 0
    finished: bool = False
    """It has been told that the search is over."""
    waiting: Reason | None = None
    """What a person must do before it goes on."""
    failure: Reason | None = None


class Progress(Model):
    """What the archive knows of a campaign."""

    uid: str
    namespace: str
    name: str
    revision: str
    """That of the Desired which the archive holds. A driver skips the PUT when its own is the same."""
    phase: Phase
    task: str | None = None
    """The task's digest, once it is loaded. Until then a driver supplies a ConfigMap's files."""
    needs: TaskNeeds = Field(default_factory=TaskNeeds)
    notices: list[str] = Field(default_factory=list)
    obstacle: Reason | None = None
    """Something that a person must mend before the campaign goes on."""
    outage: Reason | None = None
    """A provider's failure that calls are waiting out. They go on by themselves once it ends."""
    failure: Reason | None = None
    ended: Reason | None = None
    """Why the search is over."""
    baseline: Scored | None = None
    forecast: Forecast | None = None
    best: Scored | None = None
    finding: Finding | None = None
    report: int | None = None
    """The id of the platform's report, which is the last thing that a campaign does."""
    spent: Spent = Field(default_factory=Spent)
    models: list[ModelStatus] = Field(default_factory=list)
    papers: int = 0
    duplicates: int = 0
    diversity: float | None = None
    seconds: float = 0
    """Its running time. The change feed does not wake for it."""
    agents: dict[str, AgentProgress] = Field(default_factory=dict)
    open_runs: dict[Pool, int] = Field(default_factory=dict)
    """Runs that are queued or leased."""
    ttl_after_finished: Duration | None = None
    deleted: bool = False
    """Its resource is gone."""


class Changes(Model):
    """One answer of the change feed."""

    cursor: str
    campaigns: list[Progress]


INSTALLER = "installer-packages"
"""The name of that workload."""


class Workload(Model):
    """A Job, or a local process, that should exist. One that a Plan does not list is removed."""

    name: str
    """Unique in its campaign, and changed by any edit that needs a new process. It may be long."""
    agent: Agent | None = None
    pool: Pool | None = None
    """Set for a sandbox, which takes its runs from this pool."""
    needs: TaskNeeds = Field(default_factory=TaskNeeds)

    @property
    def is_installer(self) -> bool:
        """It installs the task's requirements, before any other starts."""
        return self.agent is None and self.pool is None


class Observed(Model):
    """A Job, or a local process, as it is."""

    name: str
    state: Literal["Waiting", "Running", "Succeeded", "Failed"]
    since: datetime | None = None
    """When it failed."""
    trouble: Reason | None = None
    """Why it failed, or why it will wait until a person acts. An ordinary start has none."""


class Plan(Model):
    status: CampaignStatus
    workloads: list[Workload] = Field(default_factory=list)
    desired: Desired | None = None
    """None when there is nothing to tell the archive."""
