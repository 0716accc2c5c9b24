"""The state machine of a campaign.

    task pinned ─▶ baseline scored ─▶ search ─▶ closing ─▶ ended ─▶ finalists ─▶ finding ─▶ report
                                        ▲                                │
                                        └──── a budget is raised ────────┘

An event records what happened. `StepDue`, which follows every event, then takes the next step along that line
if it is due. At any point the campaign may fail instead. An event that is refused changes nothing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, assert_never

from collegium.api.base import Reason
from collegium.api.plan import Desired
from collegium.api.record import PLATFORM
from collegium.api.runs import Report
from collegium.api.scalars import format_duration
from collegium.api.status import FINISHED, Scored
from collegium.decisions import budget, verification, warnings
from collegium.decisions.lifecycle import effects, events, leasing, outages, reruns
from collegium.decisions.lifecycle.effects import Effect
from collegium.decisions.lifecycle.events import Event
from collegium.decisions.lifecycle.state import DUPLICATES_IN_A_ROW, CampaignState, Outage, Run
from collegium.decisions.refusals import Conflict, Invalid, NoMoreRuns
from collegium.decisions.strategies import STRATEGIES

ATTENDED_SECONDS = 60
"""A campaign's clock stops when nothing has asked about it for so long, as when it is only being read."""
QUIET_SECONDS = 60
"""How long a closing search waits for agents that have gone silent."""
BEHAVIOURS = 50
MOST_NOTICES = 30
MOST_OPEN_PROBES = 4
"""Of one agent. No budget counts probes, so this keeps them from filling the queue."""
BUDGET_REACHED = {
    "ExperimentsReached": "experiments",
    "UsdReached": "usd",
    "GpuHoursReached": "gpu_hours",
    "PapersReached": "papers",
    "DurationReached": "duration",
}
"""For each reason why a search can end on a budget, the field that raises that budget."""


def decide(state: CampaignState, event: Event, now: float) -> tuple[CampaignState, list[Effect]]:
    step = _Step(state, now)
    match event:
        case events.Applied(desired):
            _apply(step, desired)
        case events.TaskLoaded():
            _pin_task(step, event)
        case events.TaskRefused(trouble):
            _refuse_task(step, trouble)
        case events.Deleted():
            _fail(step, Reason(reason="Deleted", message="It was deleted before its end."))
            step.set(deleted=True)
        case events.Moved(namespace):
            step.set(desired=state.desired.model_copy(update={"namespace": namespace}), deleted=True)

        case events.AgentStarted(agent):
            # A closing search waits for the agents that have started, and for no guest.
            if state.agent(agent):
                step.set_agent(agent, started=True)
        case events.AgentToldToStop(agent):
            step.set_agent(agent, finished=True)
        case events.AgentFailed(agent, failure):
            state.require_searching()
            step.set_agent(agent, failure=failure)
        case events.StageReached(agent, stage):
            state.require_searching()
            step.set_agent(agent, stage=stage)
        case events.Submitted():
            _queue_experiment(step, event)
        case events.DuplicateSubmitted(agent):
            _count_duplicate(step, agent)
        case events.VerificationAsked(agent, commit):
            _require_room(state)
            _measure_noise(step)
            step.queue(Run("verification", agent=agent, subject=commit))
        case events.ProbeAsked():
            _queue_probe(step, event)
        case events.PaperSubmitted():
            _count_paper(step)

        case events.LeaseAsked():
            _lease(step, event)
        case events.RunReported():
            _take_report(step, event)
        case events.BaselineScored():
            _begin_search(step, event)
        case events.ResultRecorded():
            _charge(step, event)

        case events.CallReserved(nano):
            step.set(held_nano=state.held_nano + nano, open_calls=state.open_calls + 1)
        case events.CallCharged(nano, released):
            step.set(spent_nano=state.spent_nano + nano)
            if released is not None:
                step.set(held_nano=state.held_nano - released, open_calls=state.open_calls - 1)
        case events.ProviderAnswered():
            _follow_outage(step, event)
        case events.MoneyRanOut(reason, number):
            if run := state.open_run(number):
                _starve(step, run, reason)
            else:
                step.set(closing=state.closing or reason)
        case events.Noticed(notices):
            step.notice(notices)

        case events.Heard():
            _hear(step, event)
        case events.ArchiveResumed():
            _hear(step, events.Heard(agents_at=now, runs_at={run.id: now for run in state.runs}))
        case events.TimePassed(seconds):
            is_attended = now - state.attended_at < ATTENDED_SECONDS
            is_held_up = outages.is_halted(state, now) or state.waits_for_room
            if state.active and is_attended and not is_held_up:
                step.set(seconds=state.seconds + seconds)
        case events.DeadlinesDue():
            _check_deadlines(step)
        case events.StepDue(is_obstructed):
            _take_step(step, is_obstructed)

        case events.FinalistsChosen():
            _queue_sealed_runs(step, event)
        case events.RepeatsNeeded(runs):
            if state.awaits_finding and state.finalists:
                step.set(finalists=state.finalists.model_copy(update={"rounds": state.finalists.rounds + 1}))
                _queue_in_turns(step, runs)
        case events.Judged(finding):
            if state.awaits_finding:
                step.set(finding=finding)
                step.ask(effects.CloseCalls(), effects.WriteReport())
        case events.ReportWritten(paper):
            step.set(report=paper, finished_at=now)
        case _:
            assert_never(event)
    return step.state, step.effects


@dataclass
class _Step:
    """One decision while it is made. The state is the very same object for as long as nothing has changed."""

    state: CampaignState
    now: float
    effects: list[Effect] = field(default_factory=list)

    def set(self, **changes: Any) -> None:
        if any(getattr(self.state, name) != value for name, value in changes.items()):
            self.state = replace(self.state, **changes)

    def set_agent(self, name: str, **changes: Any) -> None:
        entry = replace(self.state.entry(name), **changes)
        if entry != self.state.agents.get(name):
            self.set(agents={**self.state.agents, name: entry})

    def set_run(self, run: Run, **changes: Any) -> Run:
        changed = replace(run, **changes)
        self.set(runs=tuple(changed if other.id == run.id else other for other in self.state.runs))
        return changed

    def queue(self, run: Run) -> None:
        self.set(runs=(*self.state.runs, run))

    def remove(self, run: Run) -> None:
        self.set(runs=tuple(other for other in self.state.runs if other.id != run.id))

    def notice(self, notices: Iterable[str]) -> None:
        known = tuple(dict.fromkeys([*self.state.notices, *notices]))
        self.set(notices=known[: max(MOST_NOTICES, len(self.state.notices))])

    def ask(self, *asked: Effect) -> None:
        self.effects.extend(asked)


# What the driver asks for.


def _apply(step: _Step, desired: Desired) -> None:
    before = step.state.desired
    if step.state.phase in FINISHED:
        # Only the time to live moves, and the revision, so that the driver sees that it was heard.
        if desired.phase in FINISHED:
            spec = before.spec.model_copy(update={"ttl_after_finished": desired.spec.ttl_after_finished})
            step.set(desired=desired.model_copy(update={"spec": spec, "namespace": before.namespace}))
        return
    if fixed := before.spec.fixed_changes(desired.spec, has_baseline=step.state.baseline is not None):
        raise Conflict("Fixed", f"spec.{fixed[0]} cannot change once a campaign is made. Make a new one.")
    step.set(desired=desired)
    _follow_labs(step)
    if desired.unconfined:
        step.set(unconfined=tuple(sorted({*desired.unconfined, *(step.state.unconfined or ())})))
    if step.state.baseline and (before.spec, before.agents) != (desired.spec, desired.agents):
        step.ask(effects.RecordEdits(before))
    if _has_raised_the_budget_that_was_reached(step.state, before):
        _reopen(step)
    if step.state.lacks_money and (before.spec.budget, before.agents) != (
        desired.spec.budget,
        desired.agents,
    ):
        step.set(closing=None)
    if desired.phase == "Suspended" or before.spec.sandbox.image != desired.spec.sandbox.image:
        # Its sandboxes are about to be removed, and its callers with them.
        for run in step.state.runs:
            _release(step, run)
        step.set(outages={})


def _follow_labs(step: _Step) -> None:
    """An edit of its lab gives a failed agent a new start. Nobody waits for an agent that was removed."""
    revisions = {agent.name: agent.revision for agent in step.state.desired.agents}
    for name, revision in revisions.items():
        if step.state.entry(name).revision != revision:
            step.set_agent(name, revision=revision, failure=None)
    for name in step.state.agents.keys() - revisions.keys():
        step.set_agent(name, started=False)


def _has_raised_the_budget_that_was_reached(state: CampaignState, before: Desired) -> bool:
    reached = state.ended or state.closing
    if reached is None or reached.reason not in BUDGET_REACHED:
        return False
    name = BUDGET_REACHED[reached.reason]
    old, new = getattr(before.spec.budget, name), getattr(state.spec.budget, name)
    return old is not None and (new is None or new > old)


def _reopen(step: _Step) -> None:
    """Until the finding nobody sees a sealed result, so those that are in can be thrown away."""
    if step.state.finalists:
        _cancel_runs(step, "The search goes on.")
        step.ask(effects.DiscardSealedRuns())
    # The driver had not heard of this when it said that every agent has finished.
    desired = step.state.desired.model_copy(update={"ended": None})
    step.set(desired=desired, closing=None, ended=None, finalists=None)
    for name in step.state.agents:
        step.set_agent(name, finished=False)


def _pin_task(step: _Step, task: events.TaskLoaded) -> None:
    """The first task that loads is the campaign's for good."""
    if step.state.loaded is None and step.state.phase not in FINISHED:
        step.set(task=task.digest, loaded=task.blob, task_rules=task.rules, task_trouble=None)
        step.set(solution_fingerprint=task.solution_fingerprint, notices=tuple(task.notices))
        step.ask(effects.HoldTask())


def _refuse_task(step: _Step, trouble: Reason) -> None:
    """A ConfigMap can be mended and a digest pushed. The name of a built-in task cannot be edited."""
    if step.state.loaded:
        return
    if step.state.spec.task.builtin:
        _fail(step, trouble)
    else:
        step.set(task_trouble=trouble)


def _fail(step: _Step, failure: Reason) -> None:
    if step.state.phase in FINISHED:
        return
    _cancel_runs(step, "The campaign ended.")
    step.set(failure=failure, finished_at=step.now)
    step.ask(effects.CloseCalls())
    if step.state.baseline:
        step.ask(effects.WriteReport())


# What agents hand in.


def _require_room(state: CampaignState) -> None:
    state.require_searching()
    if not state.has_room:
        why = f" {state.closing.message}" if state.closing else ""
        raise Conflict("NoExperimentsLeft", f"The budget has no room for another experiment.{why}")


def _queue_experiment(step: _Step, event: events.Submitted) -> None:
    _require_room(step.state)
    step.queue(
        Run(
            "experiment",
            seed=step.state.spec.seed,
            agent=event.agent,
            submission=event.submission,
            fingerprint=event.fingerprint,
        )
    )
    step.set_agent(event.agent, turn=step.state.entry(event.agent).turn + 1, duplicates_in_a_row=0)


def _queue_probe(step: _Step, event: events.ProbeAsked) -> None:
    """A probe is of no use once no experiment can follow it."""
    _require_room(step.state)
    own = [run for run in step.state.runs if run.probe and run.agent == event.agent]
    if len(own) >= MOST_OPEN_PROBES:
        raise Conflict("TooManyProbes", f"You have {len(own)} probes under way. Wait for one to end.")
    step.queue(Run("probe", seed=step.state.spec.seed, agent=event.agent, probe=event.probe))


def _count_duplicate(step: _Step, agent: str) -> None:
    step.state.require_searching()
    entry = step.state.entry(agent)
    step.set(duplicates=step.state.duplicates + 1)
    step.set_agent(agent, turn=entry.turn + 1, duplicates_in_a_row=entry.duplicates_in_a_row + 1)


def _count_paper(step: _Step) -> None:
    step.state.require_searching()
    limit = step.state.spec.budget.papers
    if limit and step.state.papers >= limit:
        raise Conflict("NotSearching", "budget.papers has no room for another paper.")
    step.set(papers=step.state.papers + 1)


def _measure_noise(step: _Step) -> None:
    """Queues the baseline on other seeds, unless that was done before."""
    baseline = step.state.baseline
    if baseline and step.state.baseline_again is None:
        step.set(baseline_again=())
        for _ in range(verification.NOISE_RUNS):
            step.queue(Run("noise", subject=baseline.commit))


# A run, from its lease to its result.


def _lease(step: _Step, asked: events.LeaseAsked) -> None:
    state, runs = step.state, step.state.runs_of(asked.pool)
    # The confirmation's sandboxes stay until the finding, which may ask for repeats.
    gets_no_new_runs = state.ended and asked.pool == "search"
    if state.phase in (*FINISHED, "Suspended") or (gets_no_new_runs and not runs):
        raise NoMoreRuns("PoolClosed", "This pool has no more runs.")
    if any(run.lease_key == asked.key for run in runs):
        return
    run = leasing.next_run(state, asked, step.now)
    if run is None:
        return
    if run.kind == "verification" and asked.is_used:
        step.set_run(run, made_way_at=step.now)
        step.ask(effects.DismissSandbox("Make way for a fresh sandbox, which a verification needs."))
        return
    wall = leasing.wall_seconds(state, asked.pool)
    if wall and leasing.rests_for_outage(state, step.now):
        return
    if shortage := leasing.shortage(state, run, wall):
        # A leased run may use less than it reserved, which would leave room for this one.
        if not any(other.state == "leased" for other in runs):
            _starve(step, run, shortage)
        return
    step.set_run(
        run,
        state="leased",
        epoch=run.epoch + 1,
        lease_key=asked.key,
        leased_at=step.now,
        expires_at=step.now + leasing.SILENCE_SECONDS,
        wall_seconds=wall,
    )


def _release(step: _Step, run: Run) -> Run:
    """Charges a lease's GPU time, and puts its run back in the queue."""
    if run.state != "leased" or run.leased_at is None:
        return run
    held = max(0, step.now - run.leased_at)
    charged = min(held, run.wall_seconds or held)
    step.set(gpu_seconds=step.state.gpu_seconds + step.state.spec.sandbox.resources.gpus * charged)
    return step.set_run(run, state="queued", lease_key=None, expires_at=None, made_way_at=None)


def _take_report(step: _Step, event: events.RunReported) -> None:
    report = event.report
    run = step.state.held_run(event.run, report.epoch)
    if report.outcome == "scored" and report.score is None and run.kind != "probe":
        raise Invalid("InvalidReport", "A scored run needs a score.")
    run = _release(step, run)
    used_its_gpu_time = run.wall_seconds is not None and report.seconds >= run.wall_seconds
    if report.outcome == "timeout" and used_its_gpu_time and event.met_outage:
        # The time went on waiting for the provider, which says nothing of the candidate.
        return
    if report.mishap == "lost":
        _lose(step, run, report.detail)
    elif reruns.after_report(report, run.errors + 1):
        step.set_run(run, errors=run.errors + 1)
    else:
        _finish(step, run, report, event.detectable)


def _lose(step: _Step, run: Run, cause: str) -> None:
    run = step.set_run(run, losses=run.losses + 1)
    if not reruns.after_loss(run.kind, run.losses):
        detail = f"The run was lost {run.losses} times. The last time, {cause}. Are sandboxes being evicted?"
        _finish(step, run, Report(epoch=run.epoch, outcome="error", detail=detail))


def _finish(step: _Step, run: Run, report: Report, detectable: float | None = None) -> None:
    step.remove(run)
    if run.kind == "baseline":
        report = warnings.as_baseline(step.state.rules, report)
    score = report.score if report.outcome == "scored" else None
    if run.kind == "baseline":
        step.ask(effects.RecordBaseline(run, report, detectable))
        if score is None:
            message = f"The task's own solution did not score ({report.outcome}): {report.detail}"
            _fail(step, Reason(reason="BaselineFailed", message=message))
        else:
            least = float(step.state.spec.confirmation.minimum_gain or 0)
            step.notice(warnings.after_baseline(step.state.rules, report, detectable, least))
    elif run.kind in ("experiment", "verification"):
        step.ask(effects.RecordResult(run, report))
    else:
        step.ask(effects.CloseRun(run, report))
        step.notice(f"Not all of a finalist's outputs were kept: {why}." for why in report.unkept)
        if run.kind == "noise" and score is not None:
            step.set(baseline_again=(*(step.state.baseline_again or ()), score))


def _begin_search(step: _Step, event: events.BaselineScored) -> None:
    step.set(baseline=event.baseline, packages=event.packages)
    step.set(allowance=event.allowance, detectable=event.detectable)
    if step.state.spec.continue_from:
        step.ask(effects.CarryOver())
    if STRATEGIES[step.state.spec.strategy].needs_noise:
        _measure_noise(step)


def _charge(step: _Step, event: events.ResultRecorded) -> None:
    state, result = step.state, event.result
    assert result.outcome
    step.set(outcomes={**state.outcomes, result.outcome: state.outcomes.get(result.outcome, 0) + 1})
    if result.outcome != "error":
        step.set_agent(result.author, experiments=state.entry(result.author).experiments + 1)
    if result.kind == "result" and result.score is not None:
        step.set(behaviours=(*state.behaviours, event.behaviour)[-BEHAVIOURS:])
        is_best = state.best is None or state.rules.sign * result.score > state.rules.sign * state.best.score
        if is_best and not result.broken:
            step.set(best=Scored(score=result.score, commit=result.commit, agent=result.author))


def _cut_off(step: _Step, run: Run, why: str) -> None:
    """Ends a run with no result. It is not charged as an experiment."""
    step.remove(_release(step, run))
    step.ask(effects.CloseRun(run, Report(epoch=run.epoch, outcome="error", detail=why)))


def _cancel_runs(step: _Step, why: str) -> None:
    for run in step.state.runs:
        _cut_off(step, run, why)


def _starve(step: _Step, run: Run, reason: Reason) -> None:
    """Ends a run that the budget cannot pay for, and those queued with it. No candidate is blamed."""
    if run.kind == "baseline":
        _finish(step, _release(step, run), Report(epoch=run.epoch, outcome="error", detail=reason.message))
        return
    for other in step.state.runs_of(run.pool):
        if other.id == run.id or other.state == "queued":
            _cut_off(step, other, reason.message)
    if run.pool == "search":
        step.set(closing=reason)


def _follow_outage(step: _Step, answer: events.ProviderAnswered) -> None:
    """An attempt that the provider judged on its merits ends its caller's outage."""
    ongoing = dict(step.state.outages)
    earlier = ongoing.pop(answer.caller, None)
    if answer.failure and answer.failure.kind == "parameter":
        return
    if answer.failure and answer.failure.kind != "own":
        since = earlier.since if earlier else step.now
        ongoing[answer.caller] = Outage(
            model=answer.model, failure=answer.failure, since=since, seen=step.now
        )
    step.set(outages=ongoing)


# What time does.


def _hear(step: _Step, heard: events.Heard) -> None:
    state = step.state
    step.set(
        attended_at=max(state.attended_at, heard.attended_at),
        agents_heard_at=max(state.agents_heard_at, heard.agents_at),
    )
    for run in state.runs:
        if run.state == "leased" and run.id in heard.runs_at:
            renewed = heard.runs_at[run.id] + leasing.SILENCE_SECONDS
            step.set_run(run, expires_at=max(run.expires_at or 0, renewed))


def _check_deadlines(step: _Step) -> None:
    for run in step.state.runs:
        if leasing.has_lapsed(run, step.now):
            _lose(step, _release(step, run), "its sandbox sent no heartbeat")
    state = step.state
    is_idle = not state.open_calls and not state.runs
    is_quiet = step.now - state.agents_heard_at > QUIET_SECONDS
    if state.active and state.closing and not state.lacks_money and is_idle and is_quiet:
        step.set(ended=state.ended or state.closing)


# The next step.


def _take_step(step: _Step, is_obstructed: bool) -> None:
    state = step.state
    if not state.active or state.loaded is None:
        return
    if state.baseline is None:
        _before_baseline(step, is_obstructed)
    elif state.ended is None:
        _during_search(step)
    else:
        _during_confirmation(step)


def _before_baseline(step: _Step, is_obstructed: bool) -> None:
    state = step.state
    if state.seconds > state.spec.budget.duration.total_seconds():
        message = "budget.duration passed before the baseline was scored. Is the sandbox able to start?"
        _fail(step, Reason(reason="DurationReached", message=message))
    elif not state.runs and not is_obstructed:
        step.queue(
            Run("baseline", seed=state.spec.seed, agent=PLATFORM, fingerprint=state.solution_fingerprint)
        )
        step.ask(effects.UseDevelopmentItems())


def _during_search(step: _Step) -> None:
    state = step.state
    experiments = state.spec.budget.experiments
    if state.lacks_money:
        return
    if cut_off := _sudden_end(state):
        _cancel_runs(step, cut_off.message)
        step.set(ended=cut_off)
    elif _only_duplicates_are_left(state):
        message = f"Every agent that is left has submitted {DUPLICATES_IN_A_ROW} duplicates in a row."
        step.set(ended=Reason(reason="OnlyDuplicates", message=message))
    elif state.desired.ended and not state.runs:
        if state.best is None and state.desired.ended.reason == "AgentsFailed":
            _fail(step, state.desired.ended)
        else:
            step.set(ended=state.closing or state.desired.ended)
    elif state.closing is None and experiments and state.experiments >= experiments:
        message = f"The budget of {experiments} experiment{'s' * (experiments > 1)} was spent."
        step.set(closing=Reason(reason="ExperimentsReached", message=message))
    elif state.closing and not any(entry.started and not entry.is_gone for entry in state.agents.values()):
        step.set(ended=state.closing)


def _sudden_end(state: CampaignState) -> Reason | None:
    """The ends after which nothing that an agent is working on can be of use."""
    limits = state.spec.budget
    if state.allowance and state.seconds >= budget.search_seconds(state.spec, state.allowance):
        message = f"The search used its share of {format_duration(limits.duration)}."
        return state.closing or Reason(reason="DurationReached", message=message)
    if limits.papers and state.papers >= limits.papers:
        message = f"The budget of {limits.papers} paper{'s' * (limits.papers > 1)} was reached."
        return Reason(reason="PapersReached", message=message)
    return None


def _only_duplicates_are_left(state: CampaignState) -> bool:
    if state.duplicates < DUPLICATES_IN_A_ROW or state.runs:
        return False
    entries = [state.entry(agent.name) for agent in state.desired.agents]
    left = [entry for entry in entries if not entry.failure]
    return bool(left) and all(entry.only_repeats for entry in left)


def _during_confirmation(step: _Step) -> None:
    """The finding itself takes too long to work out here. `Judged` or `RepeatsNeeded` follows."""
    if step.state.seconds > step.state.spec.budget.duration.total_seconds() + leasing.OVERTIME_SECONDS:
        _cancel_runs(step, "budget.duration ran out.")
    if step.state.finalists is None and not step.state.runs:
        step.ask(effects.ChooseFinalists())


def _queue_sealed_runs(step: _Step, event: events.FinalistsChosen) -> None:
    assert step.state.baseline and step.state.baseline.commit
    baseline = step.state.baseline.commit
    step.set(finalists=event.finalists)
    _queue_in_turns(step, dict.fromkeys((baseline, *event.finalists.commits), event.repeats))


def _queue_in_turns(step: _Step, runs: Mapping[str, int]) -> None:
    """Turns spread a machine's drift evenly, and shuffling each spreads whatever follows from the order."""
    finalists = step.state.finalists
    assert finalists
    rng = Random(f"{step.state.uid}/{finalists.rounds}")
    for turn in range(max(runs.values(), default=0)):
        due = [commit for commit, count in runs.items() if turn < count]
        is_first = turn == 0 and finalists.rounds == 1
        for commit in rng.sample(due, len(due)):
            step.queue(Run("sealed", subject=commit, keep_outputs=is_first and commit in finalists.commits))
