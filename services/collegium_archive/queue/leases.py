"""Lends runs to referees, with the GPU time that they may use, and takes them back."""

import json
from hashlib import sha256
from typing import Any

from collegium.api.base import Reason
from collegium.api.runs import Lease, Pool, Report
from collegium.api.status import FINISHED
from collegium.decisions import budget, verdict
from collegium.decisions.lifecycle import reruns
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.ledger.outages import RUNS
from collegium_archive.queue import results
from collegium_archive.queue.measuring import item_values
from collegium_archive.queue.runs import Run

HEARTBEAT_SECONDS = 5.0
MAKE_WAY_SECONDS = 30
OUTAGE_REST_SECONDS = 300
"""While its provider is failing, a run that would be charged GPU time for the wait is tried this often."""
_GPU_REACHED = Reason(reason="GpuHoursReached", message="budget.gpuHours has no room for another run.")
_USD_REACHED = Reason(reason="UsdReached", message="budget.usd has no room for another run.")


def lease(
    archive: Archive, uid: str, pool: Pool, key: str, is_used: bool, has_tenure: bool = False
) -> Lease | None:
    """The pool's oldest queued run, or the one that `key` was given before."""
    campaign = archive.campaigns.get(uid)
    runs = archive.runs.open(uid, pool)
    over = campaign.state.ended if pool == "search" else campaign.state.frozen
    if campaign.phase in (*FINISHED, "Suspended") or (over and not runs):
        raise Refusal(410, "PoolClosed", "This pool has no more runs.")
    if given := next((run for run in runs if run.state == "leased" and run.lease_key == key), None):
        return _describe(archive, campaign, given)
    run = _next(archive, runs, is_used, has_tenure)
    if run is None:
        return None

    leased = [other for other in runs if other.state == "leased"]
    wall = _wall_seconds(archive, campaign, pool)
    outage = archive.outages.of(uid).get(RUNS) if wall else None
    if outage and archive.clock() - outage.seen < OUTAGE_REST_SECONDS:
        return None
    if short := _shortage(archive, campaign, run, wall, leased):
        if not leased:
            starve(archive, campaign, run, short)
        return None
    with archive.changing(uid):
        run = archive.runs.update(
            run,
            state="leased",
            epoch=run.epoch + 1,
            lease_key=key,
            leased_at=archive.clock(),
            wall_seconds=wall,
        )
    archive.pulses.beat(("run", run.id))
    return _describe(archive, campaign, run)


def require_held(run: Run, epoch: int | None) -> None:
    if run.state != "leased" or run.epoch != epoch:
        raise Refusal(409, "StaleLease", f"The lease on run {run.id} has ended.")


def report(archive: Archive, run: Run, report: Report, detectable: float | None = None) -> None:
    if run.state == "done" and run.epoch == report.epoch and run.outcome == report.outcome:
        return
    require_held(run, report.epoch)
    if report.outcome == "scored" and report.score is None:
        raise Refusal(422, "InvalidReport", "A scored run needs a score.")
    with archive.changing(run.campaign):
        _release(archive, run)
        if _was_held_up(archive, run, report):
            return
        if report.mishap == "lost":
            _lose(archive, run, report.detail)
        elif reruns.after_report(report, run.errors + 1):
            archive.runs.update(run, errors=run.errors + 1)
        else:
            results.finish(archive, run, report, detectable)


def lapse_silent(archive: Archive, campaign: Campaign) -> None:
    grace = 3 * HEARTBEAT_SECONDS
    for run in archive.runs.open(campaign.uid):
        if run.state != "leased" or run.leased_at is None:
            continue
        overdue = run.wall_seconds is not None and archive.clock() - run.leased_at > run.wall_seconds + grace
        if overdue or archive.pulses.silence(("run", run.id)) > grace:
            with archive.changing(campaign.uid):
                _release(archive, run)
                _lose(archive, run, "its sandbox sent no heartbeat")


def take_back(archive: Archive, campaign: Campaign) -> None:
    """Queues the leased runs again, as their sandboxes are about to be removed."""
    for run in archive.runs.open(campaign.uid):
        _release(archive, run)


def cancel(archive: Archive, campaign: Campaign, why: str) -> None:
    for run in archive.runs.open(campaign.uid):
        with archive.changing(campaign.uid):
            _release(archive, run)
            results.cut_off(archive, run, why)


def starve(archive: Archive, campaign: Campaign, run: Run, reason: Reason) -> None:
    """Ends a run that the budget cannot pay for. That is no fault of the candidate's."""
    with archive.changing(campaign.uid):
        for victim in archive.runs.open(campaign.uid, run.pool):
            if victim.id == run.id or victim.state == "queued":
                _release(archive, victim)
                if victim.kind == "baseline":
                    report = Report(epoch=victim.epoch, outcome="error", detail=reason.message)
                    results.finish(archive, victim, report)
                else:
                    results.cut_off(archive, victim, reason.message)
        if run.pool == "search":
            archive.campaigns.update(campaign.uid, closing=reason)


def _lose(archive: Archive, run: Run, cause: str) -> None:
    losses = run.lapses + 1
    archive.runs.update(run, lapses=losses)
    if not reruns.after_loss(run.kind, losses):
        detail = f"The run was lost {losses} times. The last time, {cause}. Are sandboxes being evicted?"
        results.finish(archive, run, Report(epoch=run.epoch, outcome="error", detail=detail))


def _was_held_up(archive: Archive, run: Run, report: Report) -> bool:
    """Whether its GPU time ran out while a provider was failing. That says nothing of the candidate."""
    is_late = report.outcome == "timeout" and report.seconds >= (run.wall_seconds or float("inf"))
    return is_late and archive.calls.of_run(run.id, run.epoch).were_held_up


def _next(archive: Archive, runs: list[Run], is_used: bool, has_tenure: bool) -> Run | None:
    """A verification waits for the baseline's noise, and for a sandbox that has run nothing else.

    A new pod costs seconds of a GPU's time, so one that will be replaced anyway first does its other work.
    """
    queued = [run for run in runs if run.state == "queued"]
    other = next((run for run in queued if run.kind != "verification"), None)
    check = next((run for run in queued if run.kind == "verification"), None)
    if check is None or any(run.kind == "noise" for run in runs):
        return other
    if not is_used:
        return check
    if (other and has_tenure) or archive.pulses.heard(("made way", check.id), MAKE_WAY_SECONDS):
        return other
    archive.pulses.beat(("made way", check.id))
    raise Refusal(410, "PoolClosed", "Make way for a fresh sandbox, which a verification needs.")


def _release(archive: Archive, run: Run) -> None:
    """Charges a lease's GPU time, and returns its run to the queue."""
    if run.state != "leased" or run.leased_at is None:
        return
    campaign = archive.campaigns.get(run.campaign)
    if gpus := campaign.spec.sandbox.resources.gpus:
        held = max(0, archive.clock() - run.leased_at)
        seconds = min(held, run.wall_seconds or held)
        archive.campaigns.update(run.campaign, gpu_seconds=campaign.state.gpu_seconds + gpus * seconds)
    archive.runs.update(run, state="queued", lease_key=None)
    archive.pulses.forget(("made way", run.id))
    archive.pulses.forget(("run", run.id))


def _wall_seconds(archive: Archive, campaign: Campaign, pool: Pool) -> float | None:
    spec, state = campaign.spec, campaign.state
    gpus = spec.sandbox.resources.gpus
    if spec.budget.gpu_hours is None or not gpus:
        return None
    if state.allowance:
        return state.allowance.lease_seconds * (state.allowance.sealed_scale if pool == "confirmation" else 1)
    least = archive.tasks.rules(campaign).timeout.total_seconds() + budget.LEASE_SLACK
    left = (float(spec.budget.gpu_hours) * 3600 - state.gpu_seconds) / gpus
    return max(least, left / 2) if spec.subject_model else least


def _shortage(
    archive: Archive, campaign: Campaign, run: Run, wall: float | None, leased: list[Run]
) -> Reason | None:
    spec, state = campaign.spec, campaign.state
    allowance = state.allowance if run.pool == "search" else None
    if wall is not None and spec.budget.gpu_hours is not None:
        limit = budget.search_gpu_seconds(spec, allowance) if allowance else None
        limit = float(spec.budget.gpu_hours) * 3600 if limit is None else limit
        reserved = wall + sum(other.wall_seconds or wall for other in leased)
        if state.gpu_seconds + spec.sandbox.resources.gpus * reserved > limit:
            return _GPU_REACHED
    if allowance and allowance.run_nano and (money := budget.search_nano(spec, allowance)) is not None:
        expected = allowance.run_nano * (1 + len(leased))
        if archive.calls.totals(campaign.uid).cost + expected > money:
            return _USD_REACHED
    return None


def _describe(archive: Archive, campaign: Campaign, run: Run) -> Lease:
    files = (
        archive.record.solution(run.campaign, run.subject)
        if run.subject
        else archive.runs.submission(run).files
    )
    return Lease(
        run=run.id,
        epoch=run.epoch,
        kind=run.kind,
        solution=files,
        seed=run.seed,
        heartbeat_seconds=HEARTBEAT_SECONDS,
        wall_seconds=run.wall_seconds,
        resamples=verdict.RESAMPLES if run.kind in ("sealed", "baseline") else 0,
        resample_seed=int.from_bytes(sha256(campaign.uid.encode()).digest()[:3]),
        keep_outputs=bool(run.keep_outputs),
        **_pace(archive, campaign, run),
    )


def _pace(archive: Archive, campaign: Campaign, run: Run) -> dict[str, Any]:
    """The best run that its author may see, by which a hopeless one is known early."""
    if run.kind != "experiment" or not archive.tasks.rules(campaign).stop_early:
        return {}
    best = results.situation_of(archive, campaign, run).leaders(1)[0].commit
    curve = archive.record.attachment(run.campaign, best, "curve.json")
    return {
        "best_values": item_values(archive, run.campaign, best) or None,
        "best_curve": json.loads(curve or b"null"),
    }
