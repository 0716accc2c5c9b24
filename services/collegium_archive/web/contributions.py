"""The page of one contribution."""

import json
from typing import Any

from fastapi import APIRouter, Response

from collegium.api.record import Contribution, Kind
from collegium.decisions.budget import to_usd
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.queue.measuring import item_values
from collegium_archive.routes.access import AsOwner, Visit
from collegium_archive.web.rendering import page
from collegium_model_apis import APIS
from collegium_model_apis.api import MALFORMED, Turn
from collegium_model_apis.reading import read

router = APIRouter()
MOST_DIFF_LINES = 2000
FOLLOWERS: tuple[Kind, ...] = ("result", "insight", "critique", "hypothesis")
MOST_ITEMS = 30
MOST_CALLS = 40


@router.get("/campaigns/{uid}/contributions/{commit}")
async def contribution(owner: AsOwner, commit: str, against: str | None = None) -> Response:
    archive, uid = owner.archive, owner.campaign.uid
    record = archive.record.of(uid, Scope())
    node = record.node(commit)
    made, parents = node.contribution, [record.get(parent) for parent in node.contribution.parents]
    old = record.get(against) if against else next(iter(parents), None)
    patch = archive.record.patch(uid, old.commit, commit).decode() if old else ""
    lines = [line for line in patch.splitlines() if not line.startswith(("diff --git ", "index "))]
    return page(
        "contribution",
        campaign=owner.campaign,
        rules=archive.tasks.rules(owner.campaign),
        node=node,
        made=made,
        parents=parents,
        old=old,
        baseline=record.baseline(),
        diff=lines[:MOST_DIFF_LINES],
        lines_left_out=max(0, len(lines) - MOST_DIFF_LINES),
        files={} if old else archive.record.solution(uid, commit),
        items=_item_changes(owner, old, made) if old else None,
        verifications=record.children(commit, "verification"),
        reports=record.children(commit, "report"),
        children=[child for kind in FOLLOWERS for child in record.children(commit, kind)[:10]],
        calls=_calls(owner, commit),
    )


def _item_changes(owner: Visit, old: Contribution, new: Contribution) -> dict[str, Any] | None:
    before, after = (item_values(owner.archive, owner.campaign.uid, one.commit) for one in (old, new))
    if not before or not after:
        return None
    task = owner.archive.tasks.of(owner.campaign)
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


def _calls(owner: Visit, commit: str) -> list[dict[str, Any]]:
    calls = []
    for call in owner.archive.calls.of_contribution(owner.campaign.uid, commit)[-MOST_CALLS:]:
        transcript = json.loads(owner.archive.blobs.get(call["transcript"])) if call["transcript"] else {}
        shown = {
            "usd": to_usd(call["cost"]),
            "turns": _turns(transcript),
            "notices": transcript.get("notices", []),
        }
        calls.append({**call, **shown})
    return calls


def _turns(transcript: dict[str, Any]) -> list[Turn]:
    if not transcript:
        return []
    try:
        if "api" not in transcript:
            # Format version 1 kept a chat's messages, with the reply as the last.
            return APIS["chat"].turns(transcript)
        api = APIS[transcript["api"]]
        reply = read(api, transcript["answer"])
        role = "assistant" if reply.ending == "whole" else f"assistant ({reply.ending})"
        return [*api.turns(transcript["request"]), Turn(role, reply.text, reply.thinking, reply.tool_calls)]
    except MALFORMED:
        return [Turn("as recorded", json.dumps(transcript, indent=2, ensure_ascii=False))]
