"""What a finished run leaves behind: a contribution and its charge, or a sealed result."""

import asyncio
import json

from collegium.api.base import Reason
from collegium.api.record import PLATFORM, Contribution
from collegium.api.runs import Report
from collegium.api.status import Scored
from collegium.api.task import Task
from collegium.decisions import budget, verdict
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.queue.runs import Run


def finish(archive: Archive, run: Run, report: Report, detectable: float | None = None) -> None:
    """Call it inside a transaction."""
    if run.kind == "sealed":
        archive.runs.update(run, state="done", outcome=report.outcome, report=report.model_dump_json())
        return
    campaign = archive.campaigns.get(run.campaign)
    contribution = _contribute(archive, campaign, run, report)
    archive.runs.update(
        run, state="done", outcome=report.outcome, result=contribution.commit, submission=None
    )
    if run.kind == "experiment":
        _charge(archive, campaign, contribution)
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
    submission, author = archive.runs.submission(run), run.agent or PLATFORM
    attachments = {}
    if report.values is not None:
        items = archive.tasks.of(campaign).development
        by_item = [[item.id, value] for item, value in zip(items, report.values, strict=False)]
        attachments["items.json"] = json.dumps(by_item, separators=(",", ":")).encode()
    contribution = archive.record.add(
        campaign.uid,
        "setup" if run.kind == "baseline" else "result",
        author,
        submission.parents,
        submission.description,
        submission.files,
        attachments,
        score=report.score if report.outcome == "scored" else None,
        usd=budget.to_usd(archive.calls.unattributed(campaign.uid, author, run.id)),
        **report.model_dump(
            include={"outcome", "metrics", "feedback", "detail", "output", "seconds", "hardware"}
        ),
    )
    archive.calls.attribute(campaign.uid, author, run.id, contribution.commit)
    return contribution


def _charge(archive: Archive, campaign: Campaign, result: Contribution) -> None:
    uid, state = campaign.uid, campaign.state
    assert result.outcome
    outcomes = state.outcomes | {result.outcome: state.outcomes.get(result.outcome, 0) + 1}
    best, merit = state.best, archive.record.merit(campaign, result)
    if merit is not None and result.score is not None:
        leader = archive.record.of(uid, Scope()).get(best.commit) if best and best.commit else None
        record = archive.record.merit(campaign, leader) if leader else None
        if record is None or merit > record:
            best = Scored(score=result.score, commit=result.commit, agent=result.author)
    archive.campaigns.update(uid, outcomes=outcomes, best=best)
    if result.outcome != "error":
        experiments = archive.roster.get(uid, result.author).experiments + 1
        archive.roster.update(uid, result.author, experiments=experiments)


def _allowance(archive: Archive, campaign: Campaign, run: Run, report: Report) -> budget.Allowance:
    task = archive.tasks.of(campaign)
    ratio = len(task.sealed) / len(task.development) if task.rules.evidence == "items" else 1
    cost, largest = archive.calls.of_run(run.id, run.epoch)
    held = archive.clock() - run.leased_at if run.leased_at else 0
    baseline = budget.BaselineCost(cost, largest, max(held, report.seconds))
    timeout = task.rules.timeout.total_seconds()
    return budget.allowance(campaign.spec, timeout, baseline, sealed_repeats(campaign, task), ratio)
