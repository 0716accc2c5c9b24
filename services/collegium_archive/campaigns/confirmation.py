"""Freezes the finalists and the sealed evidence, and turns the sealed runs into the finding."""

import asyncio
import secrets

from pydantic import TypeAdapter

from collegium.api.status import Finding
from collegium.api.task import Item, Task
from collegium.decisions import verdict
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign, Frozen
from collegium_archive.ledger import settlements
from collegium_archive.preprints import report
from collegium_archive.queue import leases
from collegium_archive.queue.results import sealed_repeats

OVERTIME_SECONDS = 600
"""How far confirmation may run past budget.duration before it is given up."""
LEADERS = 200
ITEMS = TypeAdapter(list[Item])


def advance(archive: Archive, campaign: Campaign) -> None:
    if campaign.seconds > campaign.spec.budget.duration.total_seconds() + OVERTIME_SECONDS:
        leases.cancel(archive, campaign, "budget.duration ran out.")
    if campaign.state.frozen is None and not archive.runs.open(campaign.uid, "search"):
        with archive.changing(campaign.uid):
            _freeze(archive, campaign)


def is_due(archive: Archive, campaign: Campaign) -> bool:
    return (
        campaign.active
        and bool(campaign.state.frozen)
        and not archive.runs.open(campaign.uid, "confirmation")
    )


async def conclude(archive: Archive, campaign: Campaign) -> None:
    finding = await _finding(archive, campaign)
    with archive.changing(campaign.uid):
        now = archive.campaigns.get(campaign.uid)
        if is_due(archive, now) and now.state.frozen == campaign.state.frozen:
            finding = finding.model_copy(update={"sealed_uses": _count_use(archive, campaign, finding)})
            settlements.lapse_all(archive, campaign.uid)
            report.post(archive, archive.campaigns.update(campaign.uid, finding=finding))


def sealed_items(archive: Archive, campaign: Campaign) -> list[Item]:
    frozen = campaign.state.frozen
    return ITEMS.validate_json(archive.blobs.get(frozen.items)) if frozen else []


def _count_use(archive: Archive, campaign: Campaign, finding: Finding) -> int | None:
    """Sealed items are used up by what a verdict tells of them, and by nothing else."""
    frozen = campaign.state.frozen
    assert frozen
    if frozen.uses or finding.verdict in ("Inconclusive", "NoCandidate"):
        return frozen.uses
    if archive.tasks.rules(campaign).evidence != "items":
        return None
    return archive.item_uses.seal(campaign, sealed_items(archive, campaign))


def _freeze(archive: Archive, campaign: Campaign) -> None:
    task = archive.tasks.of(campaign)
    record = archive.record.of(campaign.uid, Scope())
    baseline = record.baseline().commit
    leaders = [node for node in record.named("leaders", LEADERS) if not node.is_refuted]
    ranked = [node.contribution.commit for node in leaders[: campaign.spec.confirmation.finalists]]
    # The baseline is the earliest contribution, so whatever ranks above it is strictly better.
    finalists = ranked[: ranked.index(baseline)] if baseline in ranked else ranked
    items = _evidence(archive, campaign, task) if finalists else []
    frozen = Frozen(finalists=finalists, items=archive.blobs.put(ITEMS.dump_json(items)))
    archive.campaigns.update(campaign.uid, frozen=frozen)
    if not finalists or not (items or task.rules.evidence == "repeats"):
        return
    # Taking turns spreads any drift of the machine evenly over the baseline and the finalists.
    for repeat in range(sealed_repeats(campaign, task)):
        for commit in (baseline, *finalists):
            keep_outputs = repeat == 0 and commit != baseline
            archive.runs.again(
                campaign, "sealed", commit, secrets.randbelow(2**31), keep_outputs=keep_outputs
            )


def _evidence(archive: Archive, campaign: Campaign, task: Task) -> list[Item]:
    if task.rules.evidence == "items":
        return archive.item_uses.unseen(campaign, task.sealed)
    used = {item.row["seed"] for item in task.development}
    drawn = secrets.SystemRandom().sample(range(2**31), 2 * len(used))
    fresh = [seed for seed in drawn if seed not in used][: len(used)]
    return [Item(id=str(seed), group=str(seed), row={"seed": seed}) for seed in fresh]


async def _finding(archive: Archive, campaign: Campaign) -> Finding:
    frozen, baseline = campaign.state.frozen, campaign.state.baseline
    assert frozen and baseline and baseline.commit
    reference, *finalists = [
        verdict.Measured(commit, archive.runs.sealed_reports(campaign.uid, commit))
        for commit in (baseline.commit, *frozen.finalists)
    ]
    if finalists and not reference.reports:
        spoiled = bool(archive.tasks.of(campaign).sealed)
        why = "This library has used every sealed item for development" if spoiled else "No item is sealed"
        message = f"{why}, so nothing can judge the best development score, which is optimistic."
        return Finding(verdict="Inconclusive", message=message, commit=frozen.finalists[0])
    groups = [item.group for item in sealed_items(archive, campaign)]
    rules, alpha = archive.tasks.rules(campaign), float(campaign.spec.confirmation.alpha)
    return await asyncio.to_thread(verdict.judge, rules, groups, reference, finalists, alpha)
