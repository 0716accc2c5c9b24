"""What is known of a campaign. Money is in nanodollars, and moments are seconds since 1970."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from collegium.api.base import Model, Reason
from collegium.api.calls import CallFailure
from collegium.api.campaign import CampaignSpec
from collegium.api.plan import WAITS_FOR_ROOM, Agent, Desired
from collegium.api.record import Contribution, Submission
from collegium.api.runs import Outcome, Pool, Probe, RunKind
from collegium.api.status import FINISHED, Finding, Phase, Scored
from collegium.api.task import TaskRules
from collegium.decisions import verification
from collegium.decisions.budget import TOO_SMALL, Allowance
from collegium.decisions.refusals import Conflict

DUPLICATES_IN_A_ROW = 50
"""An agent that submits so many duplicates with nothing new between them is told to stop."""


def pool_of(kind: RunKind) -> Pool:
    """Sealed runs have sandboxes of their own, which have run nothing of the search."""
    return "confirmation" if kind == "sealed" else "search"


@dataclass(frozen=True)
class Run:
    """A run that is queued or leased. One that is done leaves the campaign's state."""

    kind: RunKind
    id: int = 0
    """0 until the run is stored."""
    seed: int | None = None
    """None asks for a fresh one, which is drawn when the run is stored."""
    agent: str | None = None
    submission: Submission | None = None
    """What an experiment runs. The baseline runs the task's own solution."""
    fingerprint: str | None = None
    subject: str | None = None
    """The commit that is run again, for a noise run, a verification or a sealed run."""
    keep_outputs: bool = False
    state: Literal["queued", "leased"] = "queued"
    epoch: int = 0
    """How many times it has been leased. Only the newest lease may report."""
    errors: int = 0
    losses: int = 0
    """How many times its sandbox has been shut down or has gone silent."""
    lease_key: str | None = None
    leased_at: float | None = None
    expires_at: float | None = None
    """When the lease ends, unless a heartbeat comes first."""
    wall_seconds: float | None = None
    """How long the lease may hold its GPUs. None where GPU time has no budget."""
    made_way_at: float | None = None
    """When a used sandbox was last sent away, so that a fresh one could take this verification."""
    probe: Probe | None = None

    @property
    def pool(self) -> Pool:
        return pool_of(self.kind)


@dataclass(frozen=True)
class AgentEntry:
    revision: str = ""
    """That of its lab's spec."""
    started: bool = False
    stage: str | None = None
    turn: int = 0
    """How many submissions it has made."""
    experiments: int = 0
    duplicates_in_a_row: int = 0
    finished: bool = False
    """It has been told to stop."""
    failure: Reason | None = None

    @property
    def is_gone(self) -> bool:
        return self.finished or self.failure is not None

    @property
    def only_repeats(self) -> bool:
        return self.duplicates_in_a_row >= DUPLICATES_IN_A_ROW


class Outage(Model):
    """A provider's failure that one caller is waiting out."""

    model: str
    failure: CallFailure
    since: float
    seen: float


class Finalists(Model):
    """What confirmation compares with the baseline, and on what."""

    commits: list[str]
    items: str
    """The blob of the sealed items or seeds."""
    uses: int | None = None
    """Format version 1 counted the items' use when it chose the finalists. Now only a verdict counts."""
    rounds: int = 1
    """How many times sealed runs have been queued for them."""


@dataclass(frozen=True)
class CampaignState:
    uid: str
    desired: Desired
    """What its driver, the operator or the local runner, last asked for."""

    # The task, once it is pinned.
    task: str | None = None
    """The digest of the task's files."""
    loaded: str | None = None
    """The blob of the task as it was loaded and split, so that no upgrade changes a running campaign."""
    task_rules: TaskRules | None = None
    solution_fingerprint: str | None = None
    task_trouble: Reason | None = None

    # What the baseline's runs showed.
    baseline: Scored | None = None
    packages: str | None = None
    """The blob that lists what the sandbox has installed."""
    allowance: Allowance | None = None
    detectable: float | None = None
    baseline_again: tuple[float, ...] | None = None
    """Its scores on other seeds. None until they are asked for."""

    # The search.
    agents: Mapping[str, AgentEntry] = field(default_factory=dict)
    runs: tuple[Run, ...] = ()
    """The open ones, oldest first."""
    best: Scored | None = None
    behaviours: tuple[str, ...] = ()
    """A mark of how each of the latest scored experiments came out."""
    outages: Mapping[str, Outage] = field(default_factory=dict)
    """By caller: an agent's name, or `outages.RUNS`."""
    notices: tuple[str, ...] = ()
    unconfined: tuple[str, ...] | None = None
    """Every agent that has ever been run where it could read the sealed evidence."""

    # Counts.
    outcomes: Mapping[Outcome, int] = field(default_factory=dict)
    duplicates: int = 0
    papers: int = 0
    seconds: float = 0
    """Its running time."""
    gpu_seconds: float = 0
    spent_nano: int = 0
    held_nano: int = 0
    """What the open model calls have reserved."""
    open_calls: int = 0
    attended_at: float = 0
    """When a driver, an agent, a referee or the gateway last asked about it."""
    agents_heard_at: float = 0

    # The end, in the order that it comes.
    closing: Reason | None = None
    """A budget is used up. Agents may still hand in what they have paid for. But see `lacks_money`."""
    ended: Reason | None = None
    """Why the search is over."""
    finalists: Finalists | None = None
    finding: Finding | None = None
    failure: Reason | None = None
    report: int | None = None
    """The id of the platform's paper on it."""
    finished_at: float | None = None
    deleted: bool = False
    """Its resource is gone."""

    @property
    def spec(self) -> CampaignSpec:
        return self.desired.spec

    @property
    def namespace(self) -> str:
        return self.desired.namespace

    @property
    def rules(self) -> TaskRules:
        if self.task_rules is None:
            raise self._no_task()
        return self.task_rules

    @property
    def task_blob(self) -> str:
        if self.loaded is None:
            raise self._no_task()
        return self.loaded

    @property
    def phase(self) -> Phase:
        """The driver's word, until the archive knows that the campaign is over."""
        if self.failure:
            return "Failed"
        return "Completed" if self.report is not None else self.desired.phase

    @property
    def active(self) -> bool:
        return self.phase not in (*FINISHED, "Pending", "Suspended")

    @property
    def searching(self) -> bool:
        return self.phase == "Running" and self.baseline is not None and not self.ended

    @property
    def lacks_money(self) -> bool:
        """The budget bought no agent a call. The search then waits for a larger one, and does not end."""
        return self.closing is not None and self.closing.reason == TOO_SMALL

    @property
    def waits_for_room(self) -> bool:
        """A busy cluster keeps everything from running. That time is not the campaign's."""
        stalled = self.desired.stalled
        if stalled is None or stalled.reason not in WAITS_FOR_ROOM:
            return False
        return not self.open_calls and not any(run.state == "leased" for run in self.runs)

    @property
    def expires_at(self) -> float | None:
        """When it is purged."""
        ttl = self.spec.ttl_after_finished
        return self.finished_at + ttl.total_seconds() if ttl and self.finished_at else None

    @property
    def awaits_finding(self) -> bool:
        return self.active and self.finalists is not None and not self.runs_of("confirmation")

    @property
    def experiments(self) -> int:
        """The runs that were charged. One that ended in an error of the platform's is not."""
        return sum(count for outcome, count in self.outcomes.items() if outcome != "error")

    @property
    def has_room(self) -> bool:
        """Whether another experiment may be queued. Each is reserved while it is open."""
        if self.closing:
            # What agents' own calls have used up does not stop a run that costs nothing.
            runs_are_free = self.allowance is not None and self.allowance.run_cap_nano is None
            if not (runs_are_free and self.closing.reason in ("UsdReached", "MonthlyCapReached")):
                return False
        limit = self.spec.budget.experiments
        reserved = sum(run.kind in ("experiment", "verification") for run in self.runs)
        return limit is None or self.experiments + reserved < limit

    @property
    def noise(self) -> float:
        if self.baseline is None:
            return 0
        return verification.noise(self.baseline.score, *(self.baseline_again or ()))

    @property
    def diversity(self) -> float | None:
        return round(len(set(self.behaviours)) / len(self.behaviours), 3) if self.behaviours else None

    def agent(self, name: str | None) -> Agent | None:
        """None for a guest, and for an agent that has been removed."""
        return next((agent for agent in self.desired.agents if agent.name == name), None)

    def awaits(self, name: str) -> bool:
        """Whether this agent is still there to hear a person's decision."""
        is_there = self.agent(name) is not None and not self.entry(name).is_gone
        seen = self.desired.idle_agents.get(name)
        return self.searching and is_there and (seen is None or seen.state == "Waiting")

    def merit(self, contribution: Contribution) -> float | None:
        """The score of the baseline or of an experiment, signed so that more is better."""
        if contribution.score is None or contribution.kind not in ("setup", "result"):
            return None
        # Everything is measured against the baseline, whatever it breaks.
        if contribution.broken and contribution.kind == "result":
            return None
        return contribution.score * self.rules.sign

    def entry(self, name: str) -> AgentEntry:
        return self.agents.get(name) or AgentEntry()

    def runs_of(self, pool: Pool) -> list[Run]:
        return [run for run in self.runs if run.pool == pool]

    def open_run(self, number: int | None) -> Run | None:
        return next((run for run in self.runs if run.id == number), None)

    def held_run(self, number: int, epoch: int | None) -> Run:
        """The run, if that lease on it still holds."""
        run = self.open_run(number)
        if run is None or run.state != "leased" or run.epoch != epoch:
            raise Conflict("StaleLease", f"The lease on run {number} has ended.")
        return run

    def require_searching(self) -> None:
        if self.ended:
            raise Conflict("NotSearching", f"The search is over. {self.ended.message}")
        if not self.searching:
            raise Conflict("NotSearching", f"The campaign is {self.phase}.")

    def _no_task(self) -> Conflict:
        return Conflict("NoTask", f"The task of campaign {self.desired.name} is not loaded yet.")
