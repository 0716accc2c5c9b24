"""Runs manifests on this machine."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.manifests import Manifests, read_manifests
from collegium.providers import Providers
from collegium_cli import exporting
from collegium_cli.local import applying, machine
from collegium_cli.local.driver import Driver, drive
from collegium_cli.local.machine import Machine
from collegium_cli.local.progress import ProgressPrinter
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from collegium_cli.output import tell
from collegium_gateway.check import check


def run(
    paths: Sequence[Path],
    task: str | None,
    folder: StateFolder,
    here: Machine,
    providers: Providers,
    flags: list[str],
) -> list[Campaign]:
    """The campaigns as they ended. The winning code of each is put in the state folder's results."""
    files = applying.read_task(task) if task else None
    manifests = read_manifests(paths, None if files is None else {"digest": applying.digest(files)})
    if not manifests.campaigns:
        raise CollegiumError(f"There is no Campaign in {', '.join(map(str, paths))}.")
    config_maps = {name: _check(campaign, manifests, here) for name, campaign in manifests.campaigns.items()}
    _check_models(manifests, folder, providers)
    here.require_confinement()

    with start(folder, providers, flags=flags) as services, ProgressPrinter() as print_progress:
        drivers = []
        for name, written in manifests.campaigns.items():
            if files is not None:
                services.archive.push_task(written.metadata.namespace, files)
            campaign = applying.apply(services, written, config_maps[name])
            if campaign.status.phase == "Completed":
                tell(f"{name} has completed before. To run it anew, rename it or choose another --state.")
            drivers.append(Driver(services, here, campaign, manifests.labs, config_maps[name]))
        drive(drivers, print_progress)
        for driver in drivers:
            progress, results = driver.progress, folder.results(driver.campaign)
            if (
                progress
                and progress.finding
                and progress.finding.commit
                and not (results / "solution").exists()
            ):
                exporting.write_winner(services.archive, progress.uid, progress.finding.commit, results)
        return [driver.campaign for driver in drivers]


def _check_models(manifests: Manifests, folder: StateFolder, providers: Providers) -> None:
    """So that a wrong key or name is told at once, and not after the baseline has run."""
    models = set()
    for name, campaign in manifests.campaigns.items():
        stored, spec = folder.campaign(name), campaign.spec
        if not spec.suspend and not (stored and stored.status.phase == "Completed"):
            labs = [manifests.labs[lab.name].spec for lab in spec.labs if lab.name in manifests.labs]
            models |= {model for lab in labs if lab.replicas for model in lab.models}
            models |= {spec.subject_model} if spec.subject_model else set()
    for model in sorted(models):
        # The archive explains a provider that is missing.
        if model.partition("/")[0] in providers.providers:
            check(providers, model)


def _check(campaign: Campaign, manifests: Manifests, here: Machine) -> Mapping[str, bytes] | None:
    """Gives the files of the campaign's ConfigMap, if it has one."""
    sandbox, reference = campaign.spec.sandbox, campaign.spec.task.config_map_ref
    here.require_data(sandbox)
    if ignored := machine.ignored(sandbox):
        tell(f"Note: without a cluster, these fields of spec.sandbox are ignored: {', '.join(ignored)}.")
    if reference is None:
        return None
    if reference.name not in manifests.config_maps:
        raise CollegiumError(
            f"Campaign {campaign.metadata.name} takes its task from ConfigMap {reference.name}, "
            "which is in none of the files. Add it, or give the task's folder with --task DIR."
        )
    return manifests.config_maps[reference.name].files
