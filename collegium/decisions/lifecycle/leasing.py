"""Which run a sandbox gets next, for how long, and whether the budget can pay for it."""

from collegium.api.base import Reason
from collegium.api.runs import Pool
from collegium.decisions import budget
from collegium.decisions.lifecycle.events import LeaseAsked
from collegium.decisions.lifecycle.outages import RUNS
from collegium.decisions.lifecycle.state import CampaignState, Run

HEARTBEAT_SECONDS = 5.0
SILENCE_SECONDS = 3 * HEARTBEAT_SECONDS
"""If a sandbox sends no heartbeat for so long, its run goes back in the queue."""
MAKE_WAY_SECONDS = 30
"""How long the fresh sandbox has to come, before another used one is sent away for it."""
OVERTIME_SECONDS = 600
"""How far confirmation may run past budget.duration before it is given up."""
OUTAGE_REST_SECONDS = 300
"""While its provider is failing, a run that would be charged GPU time for the wait is tried this often."""


def next_run(campaign: CampaignState, asked: LeaseAsked, now: float) -> Run | None:
    """The oldest queued run, except that a verification goes first once the baseline's noise is known.

    A verification needs a sandbox that has run nothing else. Returning one to a used sandbox means that the
    sandbox must make way. A new pod costs seconds of a GPU's time, so one that will be replaced anyway first
    does its other work.
    """
    runs = campaign.runs_of(asked.pool)
    queued = [run for run in runs if run.state == "queued"]
    other = next((run for run in queued if run.kind != "verification"), None)
    verification = next((run for run in queued if run.kind == "verification"), None)
    if verification is None or any(run.kind == "noise" for run in runs):
        return other
    if not asked.is_used:
        return verification
    made_way_at = verification.made_way_at
    fresh_one_is_coming = made_way_at is not None and now - made_way_at < MAKE_WAY_SECONDS
    if fresh_one_is_coming or (other and asked.has_tenure):
        return other
    return verification


def wall_seconds(campaign: CampaignState, pool: Pool) -> float | None:
    """How long a lease may hold its GPUs. None where GPU time has no budget."""
    spec, allowance = campaign.spec, campaign.allowance
    gpus = spec.sandbox.resources.gpus
    if spec.budget.gpu_hours is None or not gpus:
        return None
    if allowance:
        return allowance.lease_seconds * (allowance.sealed_scale if pool == "confirmation" else 1)
    least = campaign.rules.timeout.total_seconds() + budget.LEASE_SLACK
    left = (float(spec.budget.gpu_hours) * 3600 - campaign.gpu_seconds) / gpus
    # Nothing says yet how long the baseline will wait for its model.
    return max(least, left / 2) if spec.subject_model else least


def rests_for_outage(campaign: CampaignState, now: float) -> bool:
    outage = campaign.outages.get(RUNS)
    return outage is not None and now - outage.seen < OUTAGE_REST_SECONDS


def shortage(campaign: CampaignState, run: Run, wall: float | None) -> Reason | None:
    """Why the budget has no room for this run beside those that are leased."""
    spec = campaign.spec
    leased = [other for other in campaign.runs_of(run.pool) if other.state == "leased"]
    # The search must leave what is set aside for confirmation.
    allowance = campaign.allowance if run.pool == "search" else None
    if wall is not None and spec.budget.gpu_hours is not None:
        limit = budget.search_gpu_seconds(spec, allowance) if allowance else None
        limit = float(spec.budget.gpu_hours) * 3600 if limit is None else limit
        reserved = wall + sum(other.wall_seconds or wall for other in leased)
        if campaign.gpu_seconds + spec.sandbox.resources.gpus * reserved > limit:
            return Reason(reason="GpuHoursReached", message="budget.gpuHours has no room for another run.")
    if allowance and allowance.run_nano and (money := budget.search_nano(spec, allowance)) is not None:
        expected = allowance.run_nano * (1 + len(leased))
        if campaign.spent_nano + expected > money:
            return Reason(reason="UsdReached", message="budget.usd has no room for another run.")
    return None


def affords_repeats(campaign: CampaignState, seconds: float, nano: int) -> bool:
    """Whether the budget has room for more sealed runs, which take so much in all."""
    limits, sandbox = campaign.spec.budget, campaign.spec.sandbox
    duration = limits.duration.total_seconds()
    # Starting the sandboxes took time that nothing was set aside for.
    deadline = duration + min(OVERTIME_SECONDS / 2, duration / 4)
    if campaign.seconds + seconds / sandbox.parallelism > deadline:
        return False
    wall = wall_seconds(campaign, "confirmation")
    if wall and limits.gpu_hours is not None:
        needed = sandbox.resources.gpus * (seconds + wall)
        if campaign.gpu_seconds + needed > float(limits.gpu_hours) * 3600:
            return False
    return not nano or limits.usd is None or campaign.spent_nano + nano <= budget.to_nano(limits.usd)


def has_lapsed(run: Run, now: float) -> bool:
    """Whether its sandbox has gone silent, or holds on well past its GPU time."""
    if run.leased_at is None or run.expires_at is None:
        return False
    is_overdue = run.wall_seconds is not None and now - run.leased_at > run.wall_seconds + SILENCE_SECONDS
    return run.state == "leased" and (now > run.expires_at or is_overdue)
