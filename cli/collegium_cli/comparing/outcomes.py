"""What one trial came to."""

from typing import get_args

from collegium.api.base import Model
from collegium.api.record import Signal
from collegium.client import Archive
from collegium_cli.comparing.arms import Trial


class Outcome(Model):
    arm: str
    campaign: str
    verdict: str
    """Or Failed."""
    gain: float | None
    """On sealed evidence, whatever the verdict. Above zero is better. Zero with no finalist."""
    experiments: int
    usd: float
    hours: float
    duplicates: int
    diversity: float | None
    signals: dict[Signal, float]
    """The share of the first half of its results that showed each."""


def outcome(archive: Archive, trial: Trial, uid: str) -> Outcome:
    progress = archive.progress(uid)
    assert progress
    results = [one for one in archive.history(uid) if one.kind == "result"]
    finding, gain = progress.finding, None
    if finding and finding.score is not None and finding.baseline is not None:
        # The finalist beat the baseline in development, which shows the way in which the metric improves.
        assert progress.best and progress.baseline
        gain = (finding.score - finding.baseline) * (
            1 if progress.best.score > progress.baseline.score else -1
        )
    elif finding and finding.verdict != "Inconclusive":
        gain = 0
    early = results[: len(results) // 2]
    return Outcome(
        arm=trial.arm,
        campaign=progress.name,
        verdict=finding.verdict if finding else "Failed",
        gain=gain,
        experiments=progress.spent.experiments,
        usd=float(progress.spent.usd),
        hours=progress.seconds / 3600,
        duplicates=progress.duplicates,
        diversity=progress.diversity,
        signals={
            signal: sum(signal in one.signals for one in early) / max(1, len(early))
            for signal in get_args(Signal)
        },
    )
