"""What happens with nobody asking: clocks run, silent leases and calls lapse, campaigns conclude."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from collegium_archive.archive import Archive
from collegium_archive.campaigns import confirmation, lifecycle, waiting
from collegium_archive.campaigns.progress import obstacle
from collegium_archive.campaigns.store import Campaign
from collegium_archive.ledger import settlements
from collegium_archive.queue import leases
from collegium_archive.signals import ANY

TICK_SECONDS = 1.0
ATTENDED_SECONDS = 60
FLUSH_SECONDS = 10
"""Until commits and transcripts are files on the disk, state.db keeps them."""
EMBEDDING_SECONDS = 60
"""A search or a view catches up by itself. Until then, a short campaign need not load the model."""
log = logging.getLogger(__name__)


def tick(archive: Archive, elapsed: float) -> None:
    archive.record.catch_up()
    settlements.lapse_silent(archive)
    campaigns = archive.campaigns.active()
    running = [campaign.uid for campaign in campaigns if _is_running(archive, campaign)]
    archive.campaigns.add_running_time(running, elapsed)
    for campaign in campaigns:
        try:
            leases.lapse_silent(archive, campaign)
            lifecycle.advance(archive, campaign.uid)
        except Exception:
            log.exception("Campaign %s could not be advanced", campaign.uid)


async def conclude(archive: Archive, uids: list[str] | None = None) -> None:
    campaigns = archive.campaigns.active() if uids is None else map(archive.campaigns.get, uids)
    for campaign in [campaign for campaign in campaigns if confirmation.is_due(archive, campaign)]:
        try:
            await confirmation.conclude(archive, campaign)
        except Exception:
            log.exception("Campaign %s could not be concluded", campaign.uid)


async def keep_house(archive: Archive) -> None:
    last, cursor = archive.clock(), None

    async def clock() -> None:
        nonlocal last
        now, before = archive.clock(), last
        last = now
        # A longer gap is a machine that slept, not time in which anyone worked.
        tick(archive, min(max(0, now - before), 10 * TICK_SECONDS))

    async def findings() -> None:
        nonlocal cursor
        changed, cursor = archive.signals.since(cursor), archive.signals.cursor
        await conclude(archive, changed or None)
        if cursor == archive.signals.cursor:
            await archive.signals.wait(ANY, 5)

    async def embeddings() -> None:
        await archive.search.catch_up()
        for campaign in archive.campaigns.active():
            if campaign.spec.strategy == "Graph" and campaign.searching:
                await archive.clusters.catch_up(campaign.uid)

    await asyncio.gather(
        _repeat(clock, TICK_SECONDS),
        _repeat(findings, 0.05),
        _repeat(archive.record.make_durable, FLUSH_SECONDS),
        _repeat(archive.blobs.write_pending, FLUSH_SECONDS),
        _repeat(embeddings, EMBEDDING_SECONDS),
    )


async def _repeat(work: Callable[[], Awaitable[None]], pause: float) -> None:
    while True:
        await asyncio.sleep(pause)
        try:
            await work()
        except Exception:
            log.exception("Housekeeping failed, and will try again")


def _is_running(archive: Archive, campaign: Campaign) -> bool:
    """An archive that is only being read, as under `collegium serve`, spends nobody's duration."""
    attended = any(archive.pulses.heard(("attended", uid), ATTENDED_SECONDS) for uid in (campaign.uid, ANY))
    return attended and not obstacle(archive, campaign) and not waiting.is_halted(archive, campaign)
