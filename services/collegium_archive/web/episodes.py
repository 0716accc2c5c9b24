"""The pages of episodes: each is one conversation in which a model works with tools."""

import asyncio

from fastapi import APIRouter, Response

from collegium.decisions.refusals import NotFound
from collegium_archive.queries.standing import StandingQuery
from collegium_archive.queries.transcripts import Exchange, Transcripts
from collegium_archive.routes.access import AsOwner
from collegium_archive.routes.parts import Given
from collegium_archive.stores.calls import CallEntry, CallStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.web.paging import ROWS, Paging, Start
from collegium_archive.web.rendering import page

router = APIRouter()


@router.get("/campaigns/{uid}/episodes")
async def episodes(
    campaign: AsOwner, calls: Given[CallStore], standing: Given[StandingQuery], start: Start = 0
) -> Response:
    found = calls.episodes(campaign.uid, start, ROWS + 1)
    paging = Paging(start, start + len(found), is_counted=False)
    return page(
        "episodes", campaign=campaign, standing=standing.of(campaign), episodes=found[:ROWS], paging=paging
    )


@router.get("/campaigns/{uid}/episodes/{episode}")
async def episode(
    campaign: AsOwner,
    episode: str,
    calls: Given[CallStore],
    transcripts: Given[Transcripts],
    record: Given[RecordStore],
    standing: Given[StandingQuery],
) -> Response:
    made = calls.of_episode(campaign.uid, episode)
    if not made:
        raise NotFound("EpisodeNotFound", f"The campaign has no episode {episode}.")
    steps = []
    for call in made:
        steps.append((call, transcripts.of(call)))
        # A long episode has megabytes to read the first time, and other requests should not wait for that.
        await asyncio.sleep(0)
    agent, view = campaign.agent(made[0].agent), record.view(campaign.uid)
    commits = dict.fromkeys(call.contribution for call in made if call.contribution)
    is_latest = not campaign.ended and agent and calls.latest_episode(campaign.uid, agent) == episode
    return page(
        "episode",
        campaign=campaign,
        first=made[0],
        steps=_with_results(steps),
        results=[view.get(commit) for commit in commits],
        activity=standing.of(campaign).activity(agent.name) if agent and is_latest else None,
    )


def _with_results(steps: list[tuple[CallEntry, Exchange]]) -> list[tuple[CallEntry, Exchange, list[str]]]:
    """A tool's result comes with the next call. This moves it to the step that asked for it."""
    paired: list[tuple[CallEntry, Exchange, list[str]]] = []
    for call, exchange in steps:
        results = [turn.text for turn in exchange.turns if turn.role == "tool"]
        asked = paired[-1][1].turns[-1].tool_calls if paired and paired[-1][1].turns else ()
        if results and len(results) == len(asked):
            paired[-1][2].extend(results)
            exchange = Exchange([turn for turn in exchange.turns if turn.role != "tool"], exchange.notices)
        paired.append((call, exchange, []))
    return paired
