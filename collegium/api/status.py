"""A Campaign's status."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from collegium.api.base import Model
from collegium.api.kubernetes import Condition
from collegium.api.scalars import Quantity

Phase = Literal["Pending", "Baselining", "Running", "Suspended", "Confirming", "Completed", "Failed"]
Verdict = Literal["Confirmed", "Reproduced", "NotConfirmed", "NoCandidate", "Inconclusive"]
GAIN_HELD: tuple[Verdict, ...] = ("Confirmed", "Reproduced")
Method = Literal["McNemar", "PairedT", "PairedBootstrap", "Permutation", "ItemsAndRuns"]
Variation = Literal["Steady", "ByItem", "Counted", "Uncounted", "Unknown"]
AgentState = Literal["Waiting", "Running", "Finished", "Failed"]
FINISHED: tuple[Phase, ...] = ("Completed", "Failed")
MAX_AGENT_LINES = 64


class Scored(Model):
    score: float
    """The score on the development items."""
    commit: str | None = None
    """The commit of the campaign's record that holds the code."""
    agent: str | None = None
    """The agent that wrote the code."""


class Forecast(Model):
    experiments: int
    """How many runs the budget should buy, if they cost what the baseline did."""
    detectable: float | None = None
    """About the smallest true gain that the sealed evidence would show four times in five."""


class Interval(Model):
    low: float
    """The lower end."""
    high: float
    """The upper end."""


class Finding(Model):
    verdict: Verdict
    """Confirmed, Reproduced, NotConfirmed, NoCandidate or Inconclusive."""
    message: str = ""
    """The verdict in plain words."""
    commit: str | None = None
    """The commit of the finalist that these figures describe."""
    score: float | None = None
    """The finalist's score on the sealed evidence."""
    baseline: float | None = None
    """The baseline's score on the same evidence."""
    method: Method | None = None
    """The statistical test that was used."""
    interval: Interval | None = None
    """The gain's confidence interval, widened for the number of finalists. Above zero is better."""
    p_value: float | None = None
    """The test's two-sided p-value, after Holm's correction for the number of finalists."""
    detectable: float | None = None
    """The smallest true gain that this evidence would show four times in five."""
    runs: int | None = None
    """How many runs of the finalist the figures rest on."""
    variation: Variation | None = None
    """What repeating a run showed. Steady: the same results. ByItem: only items' own noise. Counted: runs
    vary, and the test counts that. Uncounted: they vary, and it does not. Unknown: none was repeated."""
    sealed_uses: int | None = None
    """How many findings of this library have used these sealed items, this one included."""
    caveats: list[str] = Field(default_factory=list)
    """What weakens the finding, such as a participant who could have read the sealed evidence."""


class Spent(Model):
    usd: Quantity = Decimal(0)
    """What has been paid to model providers, in US dollars."""
    estimated_usd: Quantity | None = None
    """The part of usd that no provider reported, counted at the most that it could have cost."""
    unpriced_calls: int | None = None
    """Calls to models with no known price, which usd leaves out."""
    experiments: int = 0
    """Runs charged to the budget."""
    gpu_hours: Quantity = Decimal(0)
    """GPU time, summed over all runs."""


class ModelStatus(Model):
    name: str
    """The model, as provider/name."""
    usd: Quantity = Decimal(0)
    """What agents' calls to it have cost."""
    experiments: int = 0
    """How many runs its edits have had."""
    improvements: int = 0
    """How many of those runs beat both the solution that they built on and the baseline."""
    gain: float = 0
    """The sum of those improvements' margins, on the development items."""


class AgentStatus(Model):
    name: str
    """The lab's name and the replica's number."""
    state: AgentState = "Waiting"
    """Waiting, Running, Finished or Failed."""
    stage: str | None = None
    """The stage of its workflow that it is in."""
    experiments: int = 0
    """How many of its runs were charged to the budget."""
    reason: str | None = None
    """Why it waits or failed, in one word."""
    message: str | None = None
    """The cause and what to do about it, for people."""


class Rounded(Model):
    baseline: str | None = None
    """The baseline's development score."""
    best: str | None = None
    """The best development score."""
    sealed: str | None = None
    """The finalist's sealed score."""


class CampaignStatus(Model):
    phase: Phase = "Pending"
    """The step of its life that the campaign is in. It is for display: programs should read the
    conditions."""
    observed_generation: int = -1
    """The generation of the spec that this status describes."""
    conditions: list[Condition] = Field(default_factory=list)
    """Complete (whatever the verdict), Failed, Suspended, Stalled, Reconciling and Ready."""
    baseline: Scored | None = None
    """The solution that the campaign started from, and its score."""
    forecast: Forecast | None = None
    """What to expect, worked out from the baseline's run."""
    best: Scored | None = None
    """The best candidate so far. Its score is optimistic, because it was picked for having the best one."""
    finding: Finding | None = None
    """What the sealed evidence showed."""
    rounded: Rounded | None = None
    """The scores as `kubectl get` shows them, with enough digits to tell them apart."""
    spent: Spent = Field(default_factory=Spent)
    """What has been charged to the budget."""
    models: list[ModelStatus] = Field(default_factory=list)
    """Cost and gain, for each model that agents have called."""
    notices: list[str] = Field(default_factory=list)
    """What was assumed, ignored or worked around, such as a parameter that a model does not take."""
    papers: int = 0
    """How many papers agents have published. The platform's report is not counted."""
    duplicates: int = 0
    """How many submissions repeated an earlier one, and so got its result and cost no experiment."""
    diversity: float | None = None
    """The share of the last 50 scored experiments that came out differently from each other."""
    agents: list[AgentStatus] = Field(default_factory=list, max_length=MAX_AGENT_LINES)
    """A line for each of the first 64 agents."""

    def holds(self, condition_type: str) -> Condition | None:
        """The condition of that type, if it is true."""
        return next((c for c in self.conditions if c.type == condition_type and c.status == "True"), None)
