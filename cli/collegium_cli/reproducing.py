"""Scores a contribution again on this machine, with the task and the settings that its campaign had."""

from pathlib import Path

from collegium.api.ablation import Development
from collegium.api.base import CollegiumError
from collegium.api.plan import Progress
from collegium.api.record import Contribution
from collegium.client import Archive, Refused
from collegium.providers import Providers
from collegium_cli.local.machine import Machine, ignored
from collegium_cli.local.scoring import Score, scorer
from collegium_cli.output import figure, tell
from collegium_cli.place import Place


def reproduce(place: Place, name: str | None, commit: str, machine: Machine, providers: Path | None) -> Score:
    with place.archive() as (archive, namespace):
        campaigns = archive.campaigns(place.namespace if place.folder else namespace)
        progress, recorded = _find(archive, [one for one in campaigns if name in (None, one.name)], commit)
        development = pinned_development(archive, progress)
        task = development.task.model_copy(
            update={"solution": archive.solution(progress.uid, recorded.commit)}
        )
    spec = development.spec
    machine = machine.hiding(place.folder.path if place.folder else None)
    machine.require_data(spec.sandbox)
    if fields := ignored(spec.sandbox):
        tell(f"Note: it runs on this machine, so without the sandbox's {', '.join(fields)}.")
    if recorded.outcome:
        result = recorded.outcome if recorded.score is None else figure(recorded.score)
        tell(f"The result that {progress.name} recorded: {result}")
    known = Providers.read(providers).with_environment() if spec.subject_model else None
    with scorer(machine, known) as task_scorer:
        sandbox = spec.sandbox.to_json() | {"parallelism": 1}
        return task_scorer.score(task, seed=spec.seed, subjectModel=spec.subject_model, sandbox=sandbox)


def pinned_development(archive: Archive, progress: Progress) -> Development:
    """Its requirements are the versions that the campaign's runs had, once those are known."""
    development = archive.development(progress.uid)
    if progress.baseline is None:
        return development
    packages, task = archive.packages(progress.uid), development.task
    rules = task.rules.model_copy(update={"requirements": packages.requirements + packages.pins})
    return development.model_copy(update={"task": task.model_copy(update={"rules": rules})})


def _find(archive: Archive, campaigns: list[Progress], commit: str) -> tuple[Progress, Contribution]:
    """A name may have been used again, so the commit says which campaign is meant."""
    if not campaigns:
        raise CollegiumError("There is no such campaign here. `collegium status` lists those that there are.")
    for progress in reversed(campaigns):
        try:
            return progress, archive.contribution(progress.uid, commit)
        except Refused as refusal:
            if refusal.reason != "ContributionNotFound":
                raise
    names = ", ".join(sorted({progress.name for progress in campaigns}))
    raise CollegiumError(f"There is no contribution {commit} in {names}. `collegium view` lists them.")
