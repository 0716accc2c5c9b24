"""The least that the lifecycle's state machine needs around it: an archive for one campaign, in memory."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count

from collegium.api.plan import AgentProgress, Progress
from collegium.api.record import Contribution
from collegium.api.runs import Report
from collegium.api.status import Finding, Scored
from collegium.decisions import budget, reservations
from collegium.decisions.lifecycle import effects, events
from collegium.decisions.lifecycle.machine import decide
from collegium.decisions.lifecycle.state import CampaignState, Finalists, Run

MOST_STEPS = 20
SEALED_REPEATS = 1


@dataclass(frozen=True)
class EndedRun:
    run: Run
    report: Report


@dataclass
class ModelCall:
    run: Run | None
    reserved: int
    charged: int | None = None
    """None while it is open."""


class MemoryArchive:
    def __init__(self, desired):
        self.state = CampaignState("uid", desired)
        self.now = 1_000_000.0
        self.is_obstructed = False
        self.queued: list[int] = []
        """The id of every run that there has been."""
        self.ended: list[EndedRun] = []
        self.discarded: set[int] = set()
        """The sealed runs that were thrown away when a budget was raised."""
        self.calls: list[ModelCall] = []
        self.reports = 0
        self._ids = count(1)
        self.handle(events.Applied(desired))

    def handle(self, event):
        """One transaction. A Refusal comes from `decide` before anything is stored, so it changes nothing."""
        self._apply(event)
        for _ in range(MOST_STEPS):
            before = self.state
            self._apply(events.StepDue(self.is_obstructed))
            if self.state is before:
                return
        raise AssertionError(f"The steps that follow {event} never come to rest.")

    def tick(self, seconds, heard):
        self.handle(heard)
        self.handle(events.TimePassed(seconds))
        self.handle(events.DeadlinesDue())

    def judge(self):
        if self.state.awaits_finding:
            self.handle(events.Judged(Finding(verdict="NotConfirmed")))

    def ask_for_repeats(self):
        """Whether or not the budget can pay for them, since the state machine must hold it anyway."""
        if self.state.awaits_finding and self.state.finalists.commits:
            commits = (self.state.baseline.commit, *self.state.finalists.commits)
            self.handle(events.RepeatsNeeded(dict.fromkeys(commits, 2)))

    def reserve(self, wish, run=None):
        """The call, or None if it must wait or cannot be paid for."""
        limit = reservations.campaign_limit(self.state, run)
        answer = reservations.grant(wish, [limit] if limit else [], reservations.callers(self.state))
        if isinstance(answer, reservations.Unaffordable):
            self.handle(events.MoneyRanOut(answer.reached, run and run.id))
        if not isinstance(answer, reservations.Granted):
            return None
        # What the provider may bill follows from the cap on the reply, whatever the grant says that it costs.
        call = ModelCall(run, reserved=wish.cost(answer.tokens))
        self.calls.append(call)
        self.handle(events.CallReserved(answer.nano))
        return call

    def settle(self, call, nano):
        """A call that was closed by an estimate is corrected."""
        estimate, call.charged = call.charged, nano
        if estimate is None:
            self.handle(events.CallCharged(nano, call.reserved))
        else:
            self.handle(events.CallCharged(nano - estimate, None))

    def open_calls(self):
        return [call for call in self.calls if call.charged is None]

    def results(self):
        """The experiments and verifications that are in the record."""
        return [
            ended
            for ended in self.ended
            if ended.run.kind in ("experiment", "verification") and ended.report.outcome != "error"
        ]

    def progress(self):
        """As much as `plan` needs to choose the phase."""
        state = self.state
        return Progress(
            uid=state.uid,
            namespace=state.namespace,
            name=state.desired.name,
            revision="",
            phase=state.phase,
            task=state.task,
            failure=state.failure,
            ended=state.ended,
            baseline=state.baseline,
            finding=state.finding,
            report=state.report,
            agents={
                name: AgentProgress(finished=entry.finished, failure=entry.failure)
                for name, entry in state.agents.items()
            },
        )

    def _apply(self, event):
        state, asked = decide(self.state, event, self.now)
        if any(run.id == 0 for run in state.runs):
            state = replace(state, runs=tuple(run if run.id else self._store(run) for run in state.runs))
        self.state = state
        for effect in asked:
            for answer in self._carry_out(effect):
                self._apply(answer)

    def _store(self, run):
        number = next(self._ids)
        self.queued.append(number)
        return replace(run, id=number, seed=number if run.seed is None else run.seed)

    def _carry_out(self, effect):
        match effect:
            case effects.RecordBaseline(run, report):
                self.ended.append(EndedRun(run, report))
                if report.outcome == "scored":
                    baseline = Scored(score=report.score, commit=commit_of(run))
                    yield events.BaselineScored(baseline, "packages", self._allowance(run, report), None)
            case effects.RecordResult(run, report):
                self.ended.append(EndedRun(run, report))
                yield events.ResultRecorded(self._contribution(run, report), behaviour=str(report.score))
            case effects.CloseRun(run, report):
                self.ended.append(EndedRun(run, report))
            case effects.ChooseFinalists():
                best = self.state.best
                commits = [best.commit] if best and best.score > self.state.baseline.score else []
                finalists = Finalists(commits=commits, items="items")
                yield events.FinalistsChosen(finalists, SEALED_REPEATS if commits else 0)
            case effects.DiscardSealedRuns():
                self.discarded |= {ended.run.id for ended in self.ended if ended.run.kind == "sealed"}
            case effects.CloseCalls():
                for call in self.open_calls():
                    call.charged = call.reserved
                    yield events.CallCharged(call.reserved, call.reserved)
            case effects.WriteReport():
                self.reports += 1
                yield events.ReportWritten(self.reports)

    def _allowance(self, run, report):
        calls = [call for call in self.calls if call.run and call.run.id == run.id]
        cost = budget.BaselineCost(
            nano=sum(call.charged or 0 for call in calls),
            largest_reservation=max((call.reserved for call in calls), default=0),
            seconds=report.seconds,
        )
        timeout = self.state.rules.timeout.total_seconds()
        return budget.allowance(self.state.spec, timeout, cost, SEALED_REPEATS, sealed_ratio=1)

    def _contribution(self, run, report):
        return Contribution(
            commit=commit_of(run),
            number=len(self.ended),
            kind="result" if run.kind == "experiment" else "verification",
            author=run.agent,
            parents=[],
            description="",
            created=datetime.fromtimestamp(self.now, UTC),
            outcome=report.outcome,
            score=report.score,
        )


def commit_of(run):
    return f"{run.id:040x}"
