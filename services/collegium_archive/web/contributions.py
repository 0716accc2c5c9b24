"""The pages of one contribution, and of its lineage."""

import json
from typing import Any

from fastapi import APIRouter, Response

from collegium.api.record import Kind
from collegium.api.task import Task
from collegium_archive.queries.transcripts import Transcripts
from collegium_archive.routes.access import AsOwner
from collegium_archive.routes.parts import Given
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.web.paging import Paging, Start
from collegium_archive.web.rendering import page

router = APIRouter()
MOST_DIFF_LINES = 2000
FOLLOWERS: tuple[Kind, ...] = ("result", "insight", "critique", "hypothesis")
MOST_ITEMS = 30
MOST_CALLS = 40
MOST_CHILDREN = 30


@router.get("/campaigns/{uid}/contributions/{commit}")
async def contribution(
    campaign: AsOwner,
    commit: str,
    record: Given[RecordStore],
    tasks: Given[TaskStore],
    calls: Given[CallStore],
    transcripts: Given[Transcripts],
    against: str | None = None,
) -> Response:
    uid, view = campaign.uid, record.view(campaign.uid)
    node = view.node(commit)
    parents = [view.get(parent) for parent in node.contribution.parents]
    old = view.get(against) if against else next(iter(parents), None)
    patch, items = "", None
    if old:
        patch = record.patch(campaign, old.commit, commit).decode()
        before, after = record.item_values(uid, old.commit), record.item_values(uid, commit)
        items = _item_changes(tasks.of(campaign), before, after) if before and after else None
    # Not `splitlines`, which also breaks at a form feed or a carriage return within a line of the code.
    lines = patch.removesuffix("\n").split("\n") if patch else []
    made_by = calls.of_contribution(uid, commit)
    children = [child for kind in FOLLOWERS for child in view.children(commit, kind)]
    return page(
        "contribution",
        campaign=campaign,
        rules=campaign.rules,
        node=node,
        made=node.contribution,
        parents=parents,
        old=old,
        baseline=view.baseline(),
        diff=lines[:MOST_DIFF_LINES],
        lines_left_out=max(0, len(lines) - MOST_DIFF_LINES),
        files={} if old else record.solution(campaign, commit),
        items=items,
        verifications=view.children(commit, "verification"),
        reports=view.children(commit, "report"),
        children=children[:MOST_CHILDREN],
        children_left_out=len(children[MOST_CHILDREN:]),
        script=record.script(uid, node.contribution),
        calls=[(call, transcripts.of(call)) for call in made_by[-MOST_CALLS:]],
        calls_left_out=len(made_by[:-MOST_CALLS]),
    )


@router.get("/campaigns/{uid}/contributions/{commit}/lineage")
async def lineage(campaign: AsOwner, commit: str, record: Given[RecordStore], start: Start = 0) -> Response:
    steps = record.view(campaign.uid).lineage(commit)
    paging = Paging(start, len(steps))
    return page("lineage", campaign=campaign, last=steps[-1], steps=steps[paging.rows], paging=paging)


def _item_changes(task: Task, before: list[float], after: list[float]) -> dict[str, Any]:
    sign = task.rules.sign
    changed = [
        (item, a, b, sign * (b - a))
        for item, a, b in zip(task.development, before, after, strict=False)
        if a != b
    ]
    # Losses first: they are fewer, and they are what a reader would not expect.
    changed.sort(key=lambda change: (change[3] > 0, -abs(change[3])))
    return {
        "better": sum(gain > 0 for *_, gain in changed),
        "worse": sum(gain < 0 for *_, gain in changed),
        "same": len(after) - len(changed),
        "rows": [
            (json.dumps(item.row, ensure_ascii=False)[:200], a, b, gain)
            for item, a, b, gain in changed[:MOST_ITEMS]
        ],
    }
