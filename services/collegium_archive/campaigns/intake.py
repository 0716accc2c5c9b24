"""Takes in what a driver desires, and pins the campaign's task."""

import asyncio

from collegium import tasks
from collegium.api.base import Reason
from collegium.api.plan import Desired
from collegium.api.record import PLATFORM
from collegium.api.status import FINISHED
from collegium.api.task import Task, TaskFiles
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.archive import Archive
from collegium_archive.campaigns import lifecycle
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.queue import leases


async def put(archive: Archive, uid: str, desired: Desired) -> None:
    old = archive.campaigns.find(uid)
    if old and old.phase in FINISHED:
        # Only the revision moves, so that the driver sees that it was heard.
        if desired.phase in FINISHED:
            with archive.changing(uid):
                archive.campaigns.put(uid, desired.model_copy(update={"spec": old.spec}))
        return
    if old and (fixed := old.spec.fixed_changes(desired.spec)):
        raise Refusal(409, "Fixed", f"spec.{fixed[0]} cannot change once a campaign is made. Make a new one.")
    with archive.changing(uid):
        campaign = archive.campaigns.put(uid, desired)
        archive.roster.follow(campaign)
        if old:
            _note_edits(archive, old, campaign)
            lifecycle.reopen(archive, old, campaign)
        if desired.phase == "Suspended":
            leases.take_back(archive, campaign)
            archive.outages.forget(uid)
    if campaign.state.loaded is None:
        await _find_task(archive, campaign)
    lifecycle.advance(archive, uid)


async def push(archive: Archive, namespace: str, files: TaskFiles) -> str:
    await asyncio.to_thread(tasks.load, files.files)
    digest = await asyncio.to_thread(lambda: archive.blobs.put(files.packed()))
    archive.tasks.grant(namespace, digest)
    waiting = (c for c in archive.campaigns.all(namespace) if c.spec.task.digest == digest)
    for campaign in waiting:
        await pin(archive, campaign, files.files)
    return digest


async def pin(archive: Archive, campaign: Campaign, files: dict[str, bytes]) -> None:
    """The first task that loads is the campaign's for good."""
    if campaign.state.loaded or campaign.phase in FINISHED:
        return
    try:
        digest, loaded, task = await asyncio.to_thread(
            _load, archive, campaign, files, _start(archive, campaign)
        )
    except tasks.TaskError as error:
        _trouble(archive, campaign, Reason(reason="InvalidTask", message=str(error)))
        return
    with archive.changing(campaign.uid):
        if archive.campaigns.get(campaign.uid).state.loaded is None:
            notices = task.notices
            archive.campaigns.update(
                campaign.uid, task=digest, loaded=loaded, notices=notices, task_trouble=None
            )


def abandon(archive: Archive, campaign: Campaign) -> None:
    if campaign.phase not in FINISHED:
        lifecycle.fail(
            archive, campaign.uid, Reason(reason="Deleted", message="It was deleted before its end.")
        )


async def _find_task(archive: Archive, campaign: Campaign) -> None:
    source = campaign.spec.task
    if source.builtin:
        try:
            files = await asyncio.to_thread(tasks.builtin_files, source.builtin)
        except tasks.TaskError as error:
            _trouble(archive, campaign, Reason(reason="TaskNotFound", message=str(error)))
        else:
            await pin(archive, campaign, files)
    elif source.digest and archive.tasks.is_granted(campaign.namespace, source.digest):
        await pin(archive, campaign, await asyncio.to_thread(archive.tasks.files, source.digest))
    elif source.digest:
        message = f"Namespace {campaign.namespace} has no task {source.digest}. Run `collegium task push`."
        _trouble(archive, campaign, Reason(reason="TaskNotFound", message=message))


def _start(archive: Archive, campaign: Campaign) -> dict[str, str] | None:
    commit = campaign.spec.start_from
    if commit is None:
        return None
    for earlier in archive.campaigns.all(campaign.namespace):
        if archive.record.of(earlier.uid, Scope()).find(commit):
            return archive.record.solution(earlier.uid, commit)
    raise tasks.TaskError(
        f"spec.startFrom: no campaign of namespace {campaign.namespace} has a contribution {commit}."
    )


def _load(
    archive: Archive, campaign: Campaign, files: dict[str, bytes], start: dict[str, str] | None
) -> tuple[str, str, Task]:
    task = tasks.load(files, campaign.spec.task.overrides)
    if start is not None:
        if why := tasks.check_solution(task.rules, task.solution, start):
            raise tasks.TaskError(f"The solution of spec.startFrom does not fit this task: {why}")
        task = task.model_copy(update={"solution": start})
    archive.record.git.create(campaign.uid, task.public.values())
    digest = archive.blobs.put(TaskFiles(files=files).packed())
    return digest, archive.blobs.put(task.model_dump_json().encode()), task


def _trouble(archive: Archive, campaign: Campaign, trouble: Reason) -> None:
    """A ConfigMap can be mended and a digest pushed. The name of a built-in task cannot be edited."""
    if campaign.spec.task.builtin:
        lifecycle.fail(archive, campaign.uid, trouble)
    elif campaign.state.task_trouble != trouble:
        with archive.changing(campaign.uid):
            archive.campaigns.update(campaign.uid, task_trouble=trouble)


def _note_edits(archive: Archive, old: Campaign, new: Campaign) -> None:
    baseline = new.state.baseline
    before = {agent.name: agent.revision for agent in old.desired.agents}
    after = {agent.name: agent.revision for agent in new.desired.agents}
    spec = new.spec.model_dump(mode="json", exclude_none=True)
    edits = []
    for path in old.spec.changes(new.spec):
        section, _, field = path.partition(".")
        edits.append(f"{path} is now {spec[section].get(field) if field else spec.get(section)}")
    if changed := sorted({name for name, _ in before.items() ^ after.items()}):
        edits.append(f"agents added, edited or removed: {', '.join(changed)}")
    if edits and baseline and baseline.commit:
        archive.record.add(new.uid, "setup", PLATFORM, [baseline.commit], f"Edited: {'; '.join(edits)}")
