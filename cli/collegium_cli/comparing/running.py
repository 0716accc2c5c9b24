"""Runs a comparison's trials, a few at a time. Finished ones are not run again."""

import time
from contextlib import closing

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.status import FINISHED
from collegium.providers import Providers
from collegium_cli.comparing.arms import Design, Trial
from collegium_cli.comparing.outcomes import Outcome, outcome
from collegium_cli.local import applying
from collegium_cli.local.driver import Driver, drive
from collegium_cli.local.machine import Machine
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from collegium_cli.output import tell
from collegium_cli.summary import one_line

POLL_SECONDS = 2


def locally(
    design: Design, parallel: int, folder: StateFolder, machine: Machine, providers: Providers
) -> list[Outcome]:
    first = design.trials[0].campaign
    if first.spec.task.config_map_ref:
        raise CollegiumError("The campaign's ConfigMap is in none of the files. Add it, or give --task DIR.")
    machine.require_data(first.spec.sandbox)
    machine.require_confinement()
    with start(folder, providers) as services:
        if design.task_files:
            services.archive.push_task(first.metadata.namespace, design.task_files)
        drivers = []
        for at in range(0, len(design.trials), parallel):
            batch = design.trials[at : at + parallel]
            for trial in batch:
                _check_same(folder.campaign(trial.campaign.metadata.name), trial)
                drivers.append(
                    Driver(services, machine, applying.apply(services, trial.campaign), trial.labs)
                )
            drive(drivers[at:])
            for driver in drivers[at:]:
                _require_end(driver.campaign)
                tell(one_line(driver.campaign))
        uids = [driver.campaign.metadata.uid for driver in drivers]
        return [outcome(services.archive, trial, uid) for trial, uid in zip(design.trials, uids, strict=True)]


def on_cluster(design: Design, parallel: int, namespace: str) -> list[Outcome]:
    from collegium_cli import cluster

    def manifest(resource: dict[str, object], name: str) -> dict[str, object]:
        return {key: resource[key] for key in ("apiVersion", "kind", "spec")} | {"metadata": {"name": name}}

    labs = {name: lab for trial in design.trials for name, lab in trial.labs.items()}
    cluster.apply([manifest(lab.to_json(), name) for name, lab in labs.items()], namespace)
    trials, told = {trial.campaign.metadata.name: trial for trial in design.trials}, set()
    while True:
        made = {c.metadata.name: c for c in cluster.campaigns(namespace) if c.metadata.name in trials}
        for name, campaign in made.items():
            _check_same(campaign, trials[name])
            stalled = campaign.status.holds("Stalled")
            line = one_line(campaign) + (f". {stalled.message}" if stalled else "")
            if (stalled or campaign.status.phase in FINISHED) and line not in told:
                told.add(line)
                tell(line)
        running = sum(campaign.status.phase not in FINISHED for campaign in made.values())
        due = [name for name in trials if name not in made][: max(0, parallel - running)]
        if not running and not due:
            break
        cluster.apply([manifest(trials[name].campaign.to_json(), name) for name in due], namespace)
        if due and design.task_files and not made:
            _push(design, namespace)
        time.sleep(POLL_SECONDS)
    with closing(cluster.connect(namespace)[0]) as archive:
        return [outcome(archive, trial, made[name].metadata.uid) for name, trial in trials.items()]


def _push(design: Design, namespace: str) -> None:
    """The way into the archive appears a moment after a namespace's first lab."""
    from collegium_cli import cluster

    for attempts_left in range(10, -1, -1):
        try:
            with closing(cluster.connect(namespace)[0]) as archive:
                archive.push_task(namespace, design.task_files or {})
            return
        except CollegiumError:
            if not attempts_left:
                raise
            time.sleep(POLL_SECONDS)


def _check_same(earlier: Campaign | None, trial: Trial) -> None:
    if earlier and (changed := earlier.spec.changes(trial.campaign.spec)):
        name = earlier.metadata.name
        raise CollegiumError(
            f"Trial {name} ran with another spec.{changed[0]}. Rename the campaign to compare anew."
        )


def _require_end(campaign: Campaign) -> None:
    """What stalls a trial, or fails it before any search, would do the same to all that follow."""
    status = campaign.status
    if status.phase != "Completed" and not (status.phase == "Failed" and status.baseline):
        why = status.holds("Stalled") or status.holds("Suspended")
        raise CollegiumError(
            f"Trial {campaign.metadata.name} is {status.phase}. {why.message if why else ''}"
        )
