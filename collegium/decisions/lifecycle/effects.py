"""What the machine asks the archive to do, in the transaction of the event that caused it."""

from dataclasses import dataclass

from collegium.api.plan import Desired
from collegium.api.runs import Report
from collegium.decisions.lifecycle.state import Run


@dataclass(frozen=True)
class RecordBaseline:
    """Makes the first commit. If it has a score, the answer is `BaselineScored`."""

    run: Run
    report: Report
    detectable: float | None = None


@dataclass(frozen=True)
class RecordResult:
    """Makes the commit of an experiment or a verification. The answer is `ResultRecorded`."""

    run: Run
    report: Report


@dataclass(frozen=True)
class CloseRun:
    """Keeps the report of a run that makes no commit: a sealed run, a noise run, a probe, or one cut off."""

    run: Run
    report: Report


@dataclass(frozen=True)
class HoldTask:
    """Keeps the task's blobs from being deleted."""


@dataclass(frozen=True)
class UseDevelopmentItems:
    """Notes that the library has shown these items to agents, so that they never count as sealed."""


@dataclass(frozen=True)
class CarryOver:
    """Adds the results and notes of the campaign in spec.continueFrom to this one's record."""


@dataclass(frozen=True)
class RecordEdits:
    before: Desired


@dataclass(frozen=True)
class ChooseFinalists:
    """The answer is `FinalistsChosen`."""


@dataclass(frozen=True)
class DiscardSealedRuns:
    pass


@dataclass(frozen=True)
class CloseCalls:
    """Counts each open model call as spent. The answers are `CallCharged`."""


@dataclass(frozen=True)
class WriteReport:
    """The answer is `ReportWritten`."""


@dataclass(frozen=True)
class DismissSandbox:
    """Tells the referee that asked for a lease to exit."""

    message: str


Effect = (
    RecordBaseline
    | RecordResult
    | CloseRun
    | HoldTask
    | UseDevelopmentItems
    | CarryOver
    | RecordEdits
    | ChooseFinalists
    | DiscardSealedRuns
    | CloseCalls
    | WriteReport
    | DismissSandbox
)
