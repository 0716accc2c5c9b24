"""What a budget still buys. Money is counted in whole nanodollars, so that sums are exact."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from collegium.api.base import Model, Reason
from collegium.api.campaign import CampaignSpec
from collegium.api.scalars import format_quantity

NANO = 10**9
RUN_CAP = 5
"""A run may cost this many times what the baseline's did."""
LEAST_REPLY = 256
"""A call that cannot afford this many tokens of reply is not worth making."""
FIRST_REPLY, AMPLE_REPLY = 8192, 1024
"""Room that is kept for a reply while none has been seen, and the least that is kept afterwards."""
REPEATS_SHARE = 0.25
"""Runs may turn out not to vary, so repeats never raise what is set aside beyond this share of a budget."""
TOO_SMALL = "BudgetTooSmall"
LEASE_SLACK = 10.0
"""Seconds that a lease has beyond the task's timeout, to start and clean up."""


def to_nano(usd: Decimal) -> int:
    return int(usd * NANO)


def to_usd(nano: int) -> Decimal:
    return Decimal(nano) / NANO


def dollars(nano: int) -> str:
    return f"${format_quantity(to_usd(nano))}"


def enough_tokens(longest_reply: int) -> int:
    """A cap that a model is unlikely to reach, going by its longest reply so far."""
    return max(2 * longest_reply, AMPLE_REPLY) if longest_reply else FIRST_REPLY


def affordable(cost: Callable[[int], int], wanted: int, least: int, left: int) -> int | None:
    """The longest reply, from `least` to `wanted` tokens, whose `cost` is within what is `left`."""
    if cost(wanted) <= left:
        return wanted
    low, high = min(wanted, least), wanted
    if cost(low) > left:
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if cost(middle) <= left else (low, middle)
    return low


@dataclass(frozen=True)
class BaselineCost:
    nano: int
    largest_reservation: int
    seconds: float


class Allowance(Model):
    """What one run may use, and what is set aside for confirmation. It follows from the baseline's run."""

    run_nano: int = 0
    run_seconds: float = 0
    run_cap_nano: int | None = None
    lease_seconds: float
    sealed_ratio: float = 1
    """How many sealed items there are for each development item."""
    aside_nano: int = 0
    aside_seconds: float = 0
    """Of one sandbox: times its GPUs for GPU time, and shared among parallel sandboxes for wall time."""
    repeats_seconds: float = 0
    """In place of aside_seconds, if runs turn out to vary."""

    @property
    def sealed_scale(self) -> float:
        """A sealed run has this many times the time of another, where it has more items."""
        return max(1, self.sealed_ratio)


def allowance(
    spec: CampaignSpec, timeout: float, baseline: BaselineCost, repeats: int, sealed_ratio: float
) -> Allowance:
    """`repeats` sealed runs are due for each finalist and the baseline, each `sealed_ratio` times as long."""
    # Waits for a provider are outside the timeout, yet they hold the GPU.
    waits = RUN_CAP * baseline.seconds if spec.subject_model else 0
    longest = max(timeout, waits)
    cap = RUN_CAP * baseline.nano or None
    if cap is None and spec.subject_model and spec.budget.usd:
        cap = to_nano(spec.budget.usd) // (10 * spec.confirmation.finalists * max(1, repeats))
    scale = repeats * sealed_ratio
    finalists = spec.confirmation.finalists
    # A model's runs are seldom repeated, and what is kept for dear finalists leaves room for that.
    all_repeats = 0 if spec.subject_model else spec.confirmation.repeats * (finalists + 1) * sealed_ratio
    money = scale * (finalists * (cap or 0) + baseline.nano)
    return Allowance(
        run_nano=baseline.nano,
        run_seconds=baseline.seconds,
        run_cap_nano=cap,
        lease_seconds=longest + LEASE_SLACK,
        sealed_ratio=sealed_ratio,
        aside_nano=round(money) + baseline.largest_reservation if money else 0,
        aside_seconds=scale * (finalists * min(longest, RUN_CAP * baseline.seconds) + baseline.seconds),
        repeats_seconds=all_repeats * baseline.seconds,
    )


def search_nano(spec: CampaignSpec, allowed: Allowance) -> int | None:
    return None if spec.budget.usd is None else to_nano(spec.budget.usd) - allowed.aside_nano


def search_gpu_seconds(spec: CampaignSpec, allowed: Allowance) -> float | None:
    """The last sealed run needs room for a whole lease, however short it turns out."""
    gpus = spec.sandbox.resources.gpus
    if spec.budget.gpu_hours is None or not gpus:
        return None
    last_lease = allowed.lease_seconds * allowed.sealed_scale
    whole = float(spec.budget.gpu_hours) * 3600
    aside = _aside_seconds(allowed, whole / gpus - last_lease)
    return whole - gpus * (aside + last_lease if aside else 0)


def search_seconds(spec: CampaignSpec, allowed: Allowance) -> float:
    duration = spec.budget.duration.total_seconds()
    sandboxes = spec.sandbox.parallelism
    return duration - min(_aside_seconds(allowed, duration * sandboxes) / sandboxes, duration / 2)


def _aside_seconds(allowed: Allowance, whole: float) -> float:
    return max(allowed.aside_seconds, min(allowed.repeats_seconds, REPEATS_SHARE * whole))


def shortfall(spec: CampaignSpec, allowed: Allowance, enough_usd: Callable[[], str]) -> Reason | None:
    """Why the budget cannot pay for the baseline, one experiment and confirmation."""
    money, gpu = search_nano(spec, allowed), search_gpu_seconds(spec, allowed)
    if money is not None and money < 2 * allowed.run_nano:
        field, least = "usd", enough_usd()
    elif gpu is not None and spec.budget.gpu_hours is not None:
        lacking = spec.sandbox.resources.gpus * (allowed.run_seconds + allowed.lease_seconds) - gpu
        if lacking <= 0:
            return None
        # A share of whatever is added may be set aside for repeats.
        more = lacking / (1 - REPEATS_SHARE) if allowed.repeats_seconds else lacking
        field, least = "gpuHours", f"{float(spec.budget.gpu_hours) + more / 3600 + 0.001:.3f}"
        if not allowed.run_seconds:
            least += " for the baseline alone, whose run will show how much more the rest needs"
    else:
        return None
    return Reason(
        reason=TOO_SMALL,
        message=f"budget.{field} does not cover one experiment and the confirmation. Raise it above {least}.",
    )


def expected_experiments(spec: CampaignSpec, allowed: Allowance) -> int:
    """How many runs the budget buys if each costs what the baseline did, and agents' calls nothing."""
    seconds = max(allowed.run_seconds, 0.01)
    counts = [search_seconds(spec, allowed) * spec.sandbox.parallelism / seconds]
    if spec.budget.experiments:
        counts.append(spec.budget.experiments)
    if allowed.run_nano and (money := search_nano(spec, allowed)) is not None:
        counts.append(money / allowed.run_nano - 1)
    if (gpu := search_gpu_seconds(spec, allowed)) is not None:
        counts.append(gpu / (spec.sandbox.resources.gpus * seconds) - 1)
    return max(0, int(min(counts)))
