"""Fetches a campaign's change from its archive, with all that it takes to score it again."""

from dataclasses import dataclass

from collegium.api.base import CollegiumError
from collegium.api.campaign import CampaignSpec
from collegium.api.plan import Progress
from collegium.api.record import Contribution
from collegium.api.task import Task
from collegium.client import Archive
from collegium.decisions import parts
from collegium.decisions.ablation import Study, Variant, default_budget
from collegium.decisions.parts import Part
from collegium_cli.exporting import winner
from collegium_cli.reproducing import pinned_development


@dataclass(frozen=True)
class WinningChange:
    campaign: Progress
    spec: CampaignSpec
    task: Task
    """Its solution is the baseline, and its requirements are pinned."""
    baseline: Contribution
    result: Contribution
    parts: list[Part]
    cosmetic: set[int]

    def study(self, keep: float, repeats: int, budget: int | None) -> Study:
        sizes = {index: part.size for index, part in enumerate(self.parts) if index not in self.cosmetic}
        budget = budget or default_budget(len(sizes))
        return Study(sizes, parts.linked(self.parts), self.task.rules.sign, keep, repeats, budget)

    def files(self, variant: Variant) -> dict[str, str]:
        return parts.apply(self.task.solution, self.parts, variant)


def fetch(archive: Archive, progress: Progress, commit: str | None) -> WinningChange:
    """Without `commit`, the finding's finalist or else the best so far."""
    name, uid = progress.name, progress.uid
    if progress.baseline is None or progress.baseline.commit is None:
        raise CollegiumError(
            f"{name} has no winner, nor even a scored baseline. `collegium status` says why."
        )
    chosen = commit or winner(progress) or (progress.best and progress.best.commit)
    if not chosen:
        raise CollegiumError(
            f"{name} has no winner, since no candidate has beaten the baseline. "
            "To take another contribution apart, give --commit; `collegium view` lists them."
        )
    result = archive.contribution(uid, chosen)
    development = pinned_development(archive, progress)
    task = development.task
    divided = parts.divide(task.solution, archive.solution(uid, result.commit))
    cosmetic = parts.cosmetic(task.solution, divided)
    if len(cosmetic) == len(divided):
        apart_from = ", apart from comments and layout" if divided else ""
        raise CollegiumError(
            f"{result.commit[:8]} has the baseline's code{apart_from}, so there is nothing to undo. "
            "Name another contribution with --commit; `collegium view` lists them."
        )
    baseline = archive.contribution(uid, progress.baseline.commit)
    return WinningChange(progress, development.spec, task, baseline, result, divided, cosmetic)
