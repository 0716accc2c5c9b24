"""Everyone who deals with one campaign in a MemoryArchive: its owner, driver, agents, sandboxes and provider.

Each thing that may happen at any moment is a method. The class notes what the archive acknowledged and what
was really used, so that a test need not take the state machine's word for either.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from collegium.api.base import Reason
from collegium.api.calls import CallFailure
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.record import Submission
from collegium.api.runs import Probe, Report
from collegium.api.task import TaskRules
from collegium.decisions import reservations
from collegium.decisions.lifecycle import events, outages
from collegium.decisions.lifecycle.state import DUPLICATES_IN_A_ROW, Run
from collegium.decisions.plan import plan
from collegium.decisions.refusals import Refusal
from tests.support.memory_archive import MemoryArchive

AGENTS = ("lab-0", "lab-1")
MODEL = "acme/big"
GPUS = 2
RULES = TaskRules(description="", metric="score", editable=["a.py"], entry="a.py", timeout="20s")
SUBMISSION = Submission(parents=["0" * 40], description="An edit", files={"a.py": ""})
WHY = Reason(reason="Because", message="It went wrong.")
WISH = reservations.Wish(
    cost=lambda tokens: 10_000 * (1000 + tokens),  # from about one cent to ten
    tokens=9000,
    least_tokens=None,
    reply_sizes=lambda: (300, 600),
)
REPORTS = {
    "scored": {"outcome": "scored"},
    "crashed": {"outcome": "crashed"},
    "timeout": {"outcome": "timeout"},
    "error": {"outcome": "error"},
    "lost": {"outcome": "error", "mishap": "lost"},
    "killed": {"outcome": "crashed", "mishap": "killed"},
}


@dataclass(frozen=True)
class Sandbox:
    """A referee that believes that it holds a run."""

    key: str
    run: Run


class Participants:
    def __init__(self, budget, strategy="Graph", runs_call_a_model=False, runs_vary=False):
        self.runs_vary = runs_vary
        self.labs = {"lab": lab("")}
        self.campaign = Campaign(
            metadata={"name": "campaign"},
            spec={
                "goal": "Score more.",
                "labs": [{"name": "lab"}],
                "task": {"configMapRef": {"name": "task"}},
                "strategy": strategy,
                "subjectModel": MODEL if runs_call_a_model else None,
                "budget": budget,
                "confirmation": {"finalists": 1},
                "sandbox": {"parallelism": 2, "resources": {"limits": {"nvidia.com/gpu": str(GPUS)}}},
            },
        )
        self.last_plan = self._plan(None)
        self.archive = MemoryArchive(self.last_plan)
        self.sandboxes: list[Sandbox] = []
        self.sent_reports: list[events.RunReported] = []
        self.acknowledged: list[events.RunReported] = []
        self.papers = 0
        self.gpu_seconds = 0.0
        self.failing_callers: set[str] = set()
        self._numbers = count(1)

    @property
    def state(self):
        return self.archive.state

    def gpu_seconds_within(self, seconds=math.inf):
        """What the leased runs may use from now on. A referee stops its run when its GPU time is up."""
        leased = [run for run in self.state.runs if run.state == "leased" and run.wall_seconds]
        left = [max(0, run.leased_at + run.wall_seconds - self.archive.now) for run in leased]
        return GPUS * sum(min(seconds, one) for one in left)

    # The owner and the driver.

    def reconcile(self):
        self.last_plan = self._plan(self.archive.progress())
        self.repeat_the_last_plan()

    def repeat_the_last_plan(self):
        self._send(events.Applied(self.last_plan))

    def load_task(self):
        self._send(events.TaskLoaded("digest", "blob", RULES, "fingerprint"))

    def refuse_task(self):
        self._send(events.TaskRefused(WHY))

    def obstruct(self, is_obstructed):
        self.archive.is_obstructed = is_obstructed

    def suspend(self, is_suspended):
        self._edit(suspend=is_suspended)

    def double_budget(self, name):
        budget = self.campaign.spec.budget
        if limit := getattr(budget, name):
            self._edit(budget=budget.model_copy(update={name: 2 * limit}))

    def edit_lab(self):
        self.labs = {"lab": lab(f"Edit {next(self._numbers)}")}
        self.reconcile()

    def delete(self):
        self._send(events.Deleted())

    # Agents.

    def ask_for_brief(self, agent):
        if self.state.ended or self.state.closing or self.state.entry(agent).only_repeats:
            self._send(events.AgentToldToStop(agent))
        elif self.state.searching:
            self._send(events.AgentStarted(agent))

    def submit(self, agent):
        self._send(events.Submitted(agent, SUBMISSION, f"fingerprint {next(self._numbers)}"))

    def submit_only_duplicates(self, agent):
        for _ in range(DUPLICATES_IN_A_ROW):
            if not self._send(events.DuplicateSubmitted(agent)):
                return

    def ask_for_verification(self, agent):
        if self.state.best:
            self._send(events.VerificationAsked(agent, self.state.best.commit))

    def probe(self, agent):
        self._send(events.ProbeAsked(agent, Probe(command="true", files={})))

    def submit_paper(self):
        self.papers += self._send(events.PaperSubmitted())

    def fail(self, agent):
        self._send(events.AgentFailed(agent, WHY))

    # Sandboxes.

    def lease(self, is_used=False):
        pool = "confirmation" if self.state.finalists else "search"
        key = f"key {next(self._numbers)}"
        self._send(events.LeaseAsked(pool, key, is_used))
        self.sandboxes += [Sandbox(key, run) for run in self.state.runs if run.lease_key == key]

    def repeat_the_last_lease(self):
        """Its answer was lost on the way, so the sandbox holds whatever it is told now."""
        if self.sandboxes:
            last = self.sandboxes.pop()
            self._send(events.LeaseAsked(last.run.pool, last.key))
            self.sandboxes += [Sandbox(last.key, run) for run in self.state.runs if run.lease_key == last.key]

    def report(self, kind, score=None):
        """The sandbox that has worked longest reports, whether or not its lease still holds."""
        if not self.sandboxes:
            self.lease()
        if not self.sandboxes:
            return
        run = self.sandboxes.pop(0).run
        seconds = (run.wall_seconds or 20) if kind == "timeout" else 5
        report = Report(epoch=run.epoch, score=score, seconds=seconds, **REPORTS[kind])
        met_outage = outages.RUNS in self.failing_callers
        self.sent_reports.append(events.RunReported(run.id, report, met_outage))
        self.repeat_the_last_report()

    def repeat_the_last_report(self):
        if self.sent_reports and self._send(self.sent_reports[-1]):
            self.acknowledged.append(self.sent_reports[-1])

    def evict_a_sandbox(self):
        del self.sandboxes[:1]

    # The gateway and the provider.

    def call_from_agent(self):
        if self.state.searching:
            self.archive.reserve(WISH)

    def call_from_run(self):
        if self.sandboxes and self.state.spec.subject_model:
            run = self.sandboxes[-1].run
            with suppress(Refusal):
                self.archive.reserve(WISH, self.state.held_run(run.id, run.epoch))

    def settle(self, share):
        """The oldest open call costs this share of its reservation, or else the last one is corrected."""
        if calls := self.archive.open_calls() or self.archive.calls[-1:]:
            call = calls[0]
            most = call.reserved if call.charged is None else call.charged
            self.archive.settle(call, round(most * share))

    def provider_fails(self, caller, kind):
        self.failing_callers.add(caller)
        failure = CallFailure(kind=kind, reason="ProviderFailing", message="It does not answer.")
        self._send(events.ProviderAnswered(caller, MODEL, failure))

    def provider_recovers(self):
        while self.failing_callers:
            self._send(events.ProviderAnswered(self.failing_callers.pop(), MODEL, None))

    # The archive's own work.

    def wait(self, seconds, silent=False):
        """If `silent`, no agent and no sandbox is heard meanwhile. The driver always is."""
        self._let_time_pass(seconds)
        now = self.archive.now
        beats = {sandbox.run.id: now for sandbox in self.sandboxes}
        heard = events.Heard(attended_at=now) if silent else events.Heard(now, now, beats)
        self.archive.tick(seconds, heard)

    def pause_the_archive(self, seconds):
        self._let_time_pass(seconds)
        self._send(events.ArchiveResumed())

    def judge(self):
        """If runs vary, the finalists and the baseline are repeated once before there is a finding."""
        if self.runs_vary and self.state.finalists and self.state.finalists.rounds == 1:
            self.archive.ask_for_repeats()
        self.archive.judge()

    # All together.

    def work(self):
        """One round in which everyone does their job, and every candidate beats those before it."""
        self.begin_work()
        self.wait(5)
        while self.archive.open_calls():
            self.settle(0.1)
        while self.sandboxes:
            self.report("scored", score=next(self._numbers))

    def begin_work(self):
        """The first half of a round, which leaves runs leased and their calls open."""
        self.load_task()
        self.reconcile()
        self.judge()
        for agent in AGENTS:
            self.ask_for_brief(agent)
            if not self.state.entry(agent).is_gone and len(self.state.runs) < len(AGENTS):
                self.call_from_agent()
                self.settle(0.5)
                self.submit(agent)
        for _ in range(self.state.spec.sandbox.parallelism):
            self.lease()
            self.call_from_run()

    def mend_everything(self):
        """Does all that a campaign may wait for without its clock running."""
        self.obstruct(False)
        self.provider_recovers()
        self.load_task()
        self.suspend(False)

    def _send(self, event):
        """Whether the archive acknowledged it."""
        before = self.state
        try:
            self.archive.handle(event)
        except Refusal:
            assert self.state is before, f"{event} was refused after it had changed the campaign."
            return False
        return True

    def _plan(self, progress):
        return plan(self.campaign, self.labs, progress, [], datetime(2030, 1, 1, tzinfo=UTC)).desired

    def _edit(self, **changes):
        self.campaign = self.campaign.model_copy(
            update={"spec": self.campaign.spec.model_copy(update=changes)}
        )
        self.reconcile()

    def _let_time_pass(self, seconds):
        self.gpu_seconds += self.gpu_seconds_within(seconds)
        self.archive.now += seconds


def lab(instructions):
    spec = {"model": MODEL, "replicas": len(AGENTS), "instructions": instructions}
    return ResearchLab(metadata={"name": "lab"}, spec=spec)
