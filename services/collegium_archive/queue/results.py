"""What a finished run leaves behind: a contribution and its charge, or a sealed result."""

import asyncio
import json
import secrets

from collegium.api.base import Reason
from collegium.api.record import PLATFORM, Contribution, Judgement, Kind, Moment
from collegium.api.runs import Report
from collegium.api.status import Scored
from collegium.api.task import Task
from collegium.decisions import budget, signals, verdict, verification
from collegium.decisions.strategies import STRATEGIES
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.agents.situation import Situation, guest
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.queue.measuring import measure
from collegium_archive.queue.runs import Run

BEHAVIOURS = 50
MOST_GAIN = 1e290
"""So that a sum of gains stays finite."""


def finish(archive: Archive, run: Run, report: Report, detectable: float | None = None) -> None:
    """Call it inside a transaction."""
    if run.kind == "sealed":
        archive.runs.update(run, state="done", outcome=report.outcome, report=report.model_dump_json())
        return
    campaign = archive.campaigns.get(run.campaign)
    if run.kind == "noise":
        archive.runs.update(run, state="done", outcome=report.outcome)
        if report.outcome == "scored":
            archive.campaigns.update(
                run.campaign, baseline_again=[*(campaign.state.baseline_again or []), report.score]
            )
        return
    contribution = _contribute(archive, campaign, run, report)
    archive.runs.update(
        run, state="done", outcome=report.outcome, result=contribution.commit, submission=None
    )
    if run.kind != "baseline":
        _charge(archive, campaign, contribution, report)
    elif contribution.score is None:
        message = f"The task's own solution did not score ({report.outcome}): {report.detail}"
        archive.campaigns.update(campaign.uid, failure=Reason(reason="BaselineFailed", message=message))
    else:
        archive.campaigns.update(
            campaign.uid,
            baseline=Scored(score=contribution.score, commit=contribution.commit),
            packages=archive.blobs.put(json.dumps(report.packages).encode()),
            allowance=_allowance(archive, campaign, run, report),
            detectable=detectable,
        )
        if STRATEGIES[campaign.spec.strategy].needs_noise:
            measure_noise(archive, archive.campaigns.get(campaign.uid))


def measure_noise(archive: Archive, campaign: Campaign) -> None:
    """Queues the baseline on other seeds, unless that was done before. Call it inside a transaction."""
    baseline = campaign.state.baseline
    if campaign.state.baseline_again is None and baseline and baseline.commit:
        archive.campaigns.update(campaign.uid, baseline_again=[])
        for _ in range(verification.NOISE_RUNS):
            archive.runs.again(campaign, "noise", baseline.commit, secrets.randbelow(2**31))


def conclude_hypotheses(archive: Archive, campaign: Campaign) -> None:
    """What is concluded changes the record, so asking again draws nothing twice."""
    record = Situation(archive, campaign, guest(PLATFORM))
    if any(result.hypothesis for result in record.recent(1, ("result",))):
        for drawn in STRATEGIES[campaign.spec.strategy].conclude(record):
            with archive.changing(campaign.uid):
                archive.record.add(
                    campaign.uid,
                    "insight",
                    PLATFORM,
                    [drawn.hypothesis],
                    drawn.text,
                    judgement=drawn.judgement,
                )


def situation_of(archive: Archive, campaign: Campaign, run: Run) -> Situation:
    return Situation(archive, campaign, campaign.agent(run.agent) or guest(run.agent or PLATFORM))


def cut_off(archive: Archive, run: Run, why: str) -> None:
    """Ends a run uncharged and unrecorded."""
    report = Report(epoch=run.epoch, outcome="error", detail=why)
    archive.runs.update(run, state="done", outcome="error", report=report.model_dump_json())


def sealed_repeats(campaign: Campaign, task: Task) -> int:
    """How many sealed runs the baseline and each finalist get."""
    asked = campaign.spec.confirmation
    if task.rules.evidence == "repeats":
        return verdict.repeats_needed(asked.repeats, asked.finalists, float(asked.alpha))
    return 1


async def forecast_detectable(archive: Archive, campaign: Campaign, report: Report) -> float | None:
    if report.outcome != "scored":
        return None
    task, asked = archive.tasks.of(campaign), campaign.spec.confirmation
    sealed = (
        archive.item_uses.unseen(campaign, task.sealed)
        if task.rules.evidence == "items"
        else task.development
    )
    groups = len({item.group for item in sealed})
    developed = len({item.group for item in task.development})
    return await asyncio.to_thread(
        verdict.detectable, task.rules, report, groups, asked.finalists, float(asked.alpha), developed
    )


def _contribute(archive: Archive, campaign: Campaign, run: Run, report: Report) -> Contribution:
    uid, author, attachments = campaign.uid, run.agent or PLATFORM, {}
    if report.values is not None:
        items = archive.tasks.of(campaign).development
        by_item = [[item.id, value] for item, value in zip(items, report.values, strict=False)]
        attachments["items.json"] = json.dumps(by_item, separators=(",", ":")).encode()
    if report.curve:
        attachments["curve.json"] = json.dumps(report.curve).encode()
    facts = report.model_dump(
        include={"outcome", "metrics", "feedback", "detail", "output", "seconds", "hardware"}
    )
    facts["score"] = report.score if report.outcome == "scored" else None
    facts["usd"] = budget.to_usd(archive.calls.unattributed(uid, author, run.id))
    charged = run.kind != "baseline" and report.outcome != "error"
    spent = budget.to_usd(archive.calls.totals(uid).cost)
    facts["at"] = Moment(
        experiments=campaign.state.experiments + charged, usd=spent, seconds=round(campaign.seconds, 1)
    )
    if run.subject:
        facts["judgement"] = (
            _judge(archive, campaign, run.subject, facts["score"]) if report.outcome != "error" else None
        )
        said = f"{facts['judgement'] or 'Not judged'}: a re-run of {run.subject[:8]}"
        contribution = archive.record.add(
            uid, "verification", author, [run.subject], said, None, attachments, **facts
        )
    else:
        submission = archive.runs.submission(run)
        facts |= {"tags": submission.tags, "predicted": submission.predicted}
        if run.kind == "experiment":
            facts |= measure(archive, campaign, situation_of(archive, campaign, run), submission, report)
            facts["model"] = _credit_model(archive, campaign, author, report, facts.get("gain"))
        kind: Kind = "setup" if run.kind == "baseline" else "result"
        contribution = archive.record.add(
            uid,
            kind,
            author,
            submission.parents,
            submission.description,
            submission.files,
            attachments,
            **facts,
        )
    archive.calls.attribute(uid, author, run.id, contribution.commit)
    return contribution


def _credit_model(
    archive: Archive, campaign: Campaign, author: str, report: Report, gain: float | None
) -> str | None:
    """The model that wrote an experiment. Climbing back up to the baseline earns it nothing."""
    call, baseline = archive.calls.last_answered(campaign.uid, author), campaign.state.baseline
    if call is None:
        return None
    margin = 0.0
    if gain is not None and report.score is not None and baseline:
        over_baseline = archive.tasks.rules(campaign).sign * (report.score - baseline.score)
        margin = max(0, min(gain, over_baseline, MOST_GAIN))
    if report.outcome != "error":
        archive.calls.credit(call, margin)
    return str(call["model"])


def _judge(archive: Archive, campaign: Campaign, target: str, score: float | None) -> Judgement:
    record = archive.record.of(campaign.uid, Scope())
    sign = archive.tasks.rules(campaign).sign
    claimed, baseline = (sign * (one.score or 0) for one in (record.get(target), record.baseline()))
    return verification.judge(
        claimed, None if score is None else sign * score, baseline, campaign.state.noise
    )


def _charge(archive: Archive, campaign: Campaign, result: Contribution, report: Report) -> None:
    uid, state = campaign.uid, campaign.state
    assert result.outcome
    outcomes = state.outcomes | {result.outcome: state.outcomes.get(result.outcome, 0) + 1}
    behaviours = state.behaviours
    best, merit = state.best, archive.record.merit(campaign, result)
    if merit is not None and result.score is not None:
        behaviours = [*behaviours, signals.behaviour(report)][-BEHAVIOURS:]
        if best is None or merit > archive.tasks.rules(campaign).sign * best.score:
            best = Scored(score=result.score, commit=result.commit, agent=result.author)
    archive.campaigns.update(uid, outcomes=outcomes, best=best, behaviours=behaviours)
    if result.outcome != "error":
        experiments = archive.roster.get(uid, result.author).experiments + 1
        archive.roster.update(uid, result.author, experiments=experiments)


def _allowance(archive: Archive, campaign: Campaign, run: Run, report: Report) -> budget.Allowance:
    task = archive.tasks.of(campaign)
    ratio = len(task.sealed) / len(task.development) if task.rules.evidence == "items" else 1
    calls, subject = archive.calls.of_run(run.id, run.epoch), campaign.spec.subject_model
    largest = calls.largest_reservation
    if largest and subject and (tariff := archive.providers.tariff(subject)):
        # The baseline's calls had all the room that they liked. A sealed run's need only enough.
        largest = min(
            largest, tariff.most(calls.largest_prompt_bound, budget.enough_tokens(calls.longest_reply))
        )
    held = archive.clock() - run.leased_at if run.leased_at else 0
    baseline = budget.BaselineCost(calls.cost, largest, max(held, report.seconds))
    timeout = task.rules.timeout.total_seconds()
    return budget.allowance(campaign.spec, timeout, baseline, sealed_repeats(campaign, task), ratio)
