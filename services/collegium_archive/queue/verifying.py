"""Queues an agent's re-run of another's result."""

import secrets

from collegium.api.plan import Agent
from collegium_archive.agents.situation import Situation
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.queue import results
from collegium_archive.queue.submissions import Ticket, require_room, require_searching


def verify(archive: Archive, campaign: Campaign, agent: Agent, commit: str, key: str) -> Ticket:
    """It is charged as an experiment, and never shares an earlier result."""
    uid = campaign.uid
    if ticket := archive.replies.find(uid, agent.name, key, Ticket):
        return ticket
    require_searching(campaign)
    record = Situation(archive, campaign, agent)
    target = record.get(commit)
    if target.kind != "result" or target.score is None:
        raise Refusal(422, "NotAResult", f"Only a scored result can be verified, and {commit} is none.")
    if target.author == agent.name:
        raise Refusal(403, "OwnResult", "An agent cannot verify its own result.")
    if any(other.verifies == commit for other in record.in_flight()):
        raise Refusal(409, "BeingVerified", f"{commit} is being verified already.")
    require_room(archive, campaign)
    with archive.changing(uid):
        results.measure_noise(archive, campaign)
        run = archive.runs.again(campaign, "verification", commit, secrets.randbelow(2**31), agent=agent.name)
        ticket = Ticket(run=run, duplicate=False)
        archive.replies.keep(uid, agent.name, key, ticket)
    return ticket
