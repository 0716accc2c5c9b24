"""What can happen to a campaign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from collegium.api.base import Reason
from collegium.api.calls import CallFailure
from collegium.api.plan import Desired
from collegium.api.record import Contribution, Submission
from collegium.api.runs import Pool, Probe, Report
from collegium.api.status import Finding, Scored
from collegium.api.task import TaskRules
from collegium.decisions.budget import Allowance
from collegium.decisions.lifecycle.state import Finalists

# From the driver.


@dataclass(frozen=True)
class Applied:
    """The driver says what the campaign should be. It may say the same any number of times."""

    desired: Desired


@dataclass(frozen=True)
class TaskLoaded:
    digest: str
    blob: str
    rules: TaskRules
    solution_fingerprint: str
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class TaskRefused:
    trouble: Reason


@dataclass(frozen=True)
class Deleted:
    """Its resource is gone. Its record stays."""


@dataclass(frozen=True)
class Moved:
    """Its record, which is finished, goes to another namespace."""

    namespace: str


# From agents.


@dataclass(frozen=True)
class AgentStarted:
    agent: str


@dataclass(frozen=True)
class AgentToldToStop:
    agent: str


@dataclass(frozen=True)
class AgentFailed:
    agent: str
    failure: Reason


@dataclass(frozen=True)
class StageReached:
    agent: str
    stage: str | None


@dataclass(frozen=True)
class Submitted:
    agent: str
    submission: Submission
    fingerprint: str


@dataclass(frozen=True)
class DuplicateSubmitted:
    agent: str


@dataclass(frozen=True)
class VerificationAsked:
    agent: str
    commit: str


@dataclass(frozen=True)
class ProbeAsked:
    agent: str
    probe: Probe


@dataclass(frozen=True)
class PaperSubmitted:
    pass


# From referees.


@dataclass(frozen=True)
class LeaseAsked:
    pool: Pool
    key: str
    is_used: bool = False
    """Whether the sandbox has run anything yet."""
    has_tenure: bool = False
    """Whether it will soon make way for a fresh one by itself."""


@dataclass(frozen=True)
class RunReported:
    run: int
    report: Report
    met_outage: bool = False
    """Whether any of its model calls had to wait for a failing provider."""
    detectable: float | None = None
    """For the baseline: the smallest gain that the sealed evidence is likely to show."""


# From the gateway.


@dataclass(frozen=True)
class CallReserved:
    nano: int


@dataclass(frozen=True)
class CallCharged:
    nano: int
    """Below zero where a provider's late word replaces a higher estimate."""
    released_nano: int | None
    """What the call had reserved. None if an estimate has closed it already."""


@dataclass(frozen=True)
class ProviderAnswered:
    caller: str
    model: str
    failure: CallFailure | None


@dataclass(frozen=True)
class MoneyRanOut:
    reason: Reason
    run: int | None = None
    """The run whose call could not be paid for. None for an agent's call."""


@dataclass(frozen=True)
class Noticed:
    notices: Sequence[str]


# From the clock.


@dataclass(frozen=True)
class Heard:
    """When each party last showed life."""

    attended_at: float = 0
    agents_at: float = 0
    runs_at: Mapping[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class TimePassed:
    seconds: float


@dataclass(frozen=True)
class DeadlinesDue:
    pass


@dataclass(frozen=True)
class ArchiveResumed:
    """The archive was down or paused, so nobody could have been heard."""


@dataclass(frozen=True)
class StepDue:
    """Follows every other event, until it changes nothing."""

    is_obstructed: bool = False
    """Whether a person must mend something before the baseline may run."""


# In answer to an effect.


@dataclass(frozen=True)
class BaselineScored:
    baseline: Scored
    packages: str
    allowance: Allowance
    detectable: float | None


@dataclass(frozen=True)
class ResultRecorded:
    result: Contribution
    behaviour: str


@dataclass(frozen=True)
class FinalistsChosen:
    finalists: Finalists
    repeats: int
    """How many sealed runs the baseline and each finalist get. 0 if there is nothing to run them on."""


@dataclass(frozen=True)
class RepeatsNeeded:
    runs: Mapping[str, int]
    """How many more sealed runs each commit gets."""


@dataclass(frozen=True)
class Judged:
    finding: Finding


@dataclass(frozen=True)
class ReportWritten:
    paper: int


Event = (
    Applied
    | TaskLoaded
    | TaskRefused
    | Deleted
    | Moved
    | AgentStarted
    | AgentToldToStop
    | AgentFailed
    | StageReached
    | Submitted
    | DuplicateSubmitted
    | VerificationAsked
    | ProbeAsked
    | PaperSubmitted
    | LeaseAsked
    | RunReported
    | CallReserved
    | CallCharged
    | ProviderAnswered
    | MoneyRanOut
    | Noticed
    | Heard
    | TimePassed
    | DeadlinesDue
    | ArchiveResumed
    | StepDue
    | BaselineScored
    | ResultRecorded
    | FinalistsChosen
    | RepeatsNeeded
    | Judged
    | ReportWritten
)
QUIET = (CallReserved, Heard, TimePassed, ArchiveResumed)
"""Nobody waits for what these change, so they wake no long poll."""
