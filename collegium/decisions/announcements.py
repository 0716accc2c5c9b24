"""What a campaign's people should be told: its end, a stall, and each approval that waits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from collegium.api.approvals import Approval
from collegium.api.base import Reason
from collegium.api.plan import WAITS_FOR_ROOM
from collegium.clipping import clip
from collegium.decisions.lifecycle.state import CampaignState

STALL_AGAIN_SECONDS = 6 * 3600
"""A stall of one kind is told no more often than this."""
MOST_CHARACTERS = 1500


@dataclass(frozen=True)
class Announcement:
    key: str
    title: str
    text: str
    is_trouble: bool = False


def due(
    campaign: CampaignState,
    stall: Reason | None,
    approvals: Sequence[Approval],
    sent: Mapping[str, float],
    now: float,
) -> list[Announcement]:
    """`sent` says when each key was last sent. `stall` is one that has lasted."""
    name = f"{campaign.namespace}/{campaign.desired.name}"
    where = f"{campaign.desired.name} --namespace {campaign.namespace}"
    if campaign.finished_at:
        was_deleted = campaign.failure is not None and campaign.failure.reason == "Deleted"
        return [] if was_deleted or "end" in sent else [_end(campaign, name)]
    found = [
        Announcement(
            f"approval {approval.id}",
            f"{name}: {approval.agent} waits for approval of its {approval.stage}",
            f"To answer: collegium approve {where} --agent {approval.agent}\n\n{_plain(approval.work)}",
        )
        for approval in approvals
        if f"approval {approval.id}" not in sent
    ]
    if stall and stall.reason not in WAITS_FOR_ROOM:
        key = f"stall {stall.reason}"
        if key not in sent or now - sent[key] > STALL_AGAIN_SECONDS:
            found.append(Announcement(key, f"{name} is stalled: {stall.reason}", _plain(stall.message), True))
    return found


def _end(campaign: CampaignState, name: str) -> Announcement:
    if failure := campaign.failure:
        return Announcement("end", f"{name} failed: {failure.reason}", _plain(failure.message), True)
    assert campaign.finding
    text = "\n".join([campaign.finding.message, *campaign.finding.caveats])
    return Announcement("end", f"{name}: {campaign.finding.verdict}", _plain(text))


def _plain(words: str) -> str:
    """Agents and candidates wrote some of these words, and chat services find markup even in plain text.

    A space of no width keeps a mention, a tag or a link's label from being read as one.
    """
    words = clip(words, MOST_CHARACTERS)
    for mark in "@<]":
        words = words.replace(mark, f"{mark}\N{ZERO WIDTH SPACE}")
    return words
