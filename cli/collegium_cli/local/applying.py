"""What `kubectl apply` does, for a state folder: a campaign is made, edited or left as it is."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from collegium import tasks
from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.status import CampaignStatus
from collegium.api.task import TaskFiles
from collegium_cli.local.services import Services


def read_task(task: str) -> dict[str, bytes]:
    """A folder, or the name of a built-in task."""
    if Path(task).exists():
        return tasks.read_folder(Path(task))
    if task not in tasks.builtin_names():
        known = ", ".join(tasks.builtin_names())
        raise CollegiumError(f"There is no folder {task}, and no built-in task of that name ({known}).")
    return tasks.builtin_files(task)


def digest(files: Mapping[str, bytes]) -> str:
    return f"sha256:{sha256(TaskFiles(files=dict(files)).packed()).hexdigest()}"


def apply(services: Services, written: Campaign, config_map: Mapping[str, bytes] | None = None) -> Campaign:
    """A stored campaign goes on, so that what it has spent still counts.

    It is made anew if it failed, or if something that cannot be edited has changed before its baseline.
    """
    stored, name = services.folder.campaign(written.metadata.name), written.metadata.name
    progress = services.archive.progress(stored.metadata.uid) if stored else None
    goes_on = False
    if stored and progress and progress.task and progress.phase != "Failed":
        fixed = [f"spec.{field}" for field in stored.spec.fixed_changes(written.spec)]
        fixed += ["namespace"] * (stored.metadata.namespace != written.metadata.namespace)
        fixed += ["ConfigMap"] * (config_map is not None and digest(config_map) != progress.task)
        if fixed and progress.baseline:
            raise CollegiumError(
                f"Campaign {name} in {services.folder.given} began with another {fixed[0]}, "
                "which cannot change. Give this one another name, or another folder with --state."
            )
        goes_on = not fixed
    if stored and progress and goes_on:
        generation = stored.metadata.generation + (stored.spec != written.spec)
        identity, status = {"uid": stored.metadata.uid, "generation": generation}, stored.status
        if progress.phase == "Completed":
            written = written.model_copy(update={"spec": stored.spec})
            identity["generation"] = stored.metadata.generation
    else:
        if stored:
            services.archive.abandon(stored.metadata.uid)
        identity, status = {"uid": str(uuid4()), "generation": 1}, CampaignStatus()
    campaign = written.model_copy(
        update={"metadata": written.metadata.model_copy(update=identity), "status": status}
    )
    services.folder.keep(campaign)
    return campaign
