"""Campaigns, libraries and namespaces are removed for good, because someone asks or because their time is up.

One transaction removes the rows, and notes what is left to do. `finish` does that, also after a crash.
"""

import asyncio
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from collegium.api.papers import Paper
from collegium.api.tenancy import Purge, Purged
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.machine import ATTENDED_SECONDS
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Conflict, NotFound
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.queries.quotas import StorageQuotas
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.local_files import remove_local_files
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.purges import PurgeStore
from collegium_archive.stores.record.repositories import Repositories
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.stores.totals import TotalStore
from collegium_archive.system.settings import ArchiveSettings


@dataclass(frozen=True)
class PurgeCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    papers: PaperStore
    tasks: TaskStore
    totals: TotalStore
    blobs: BlobStore
    purges: PurgeStore
    repositories: Repositories
    search: SearchIndex
    quotas: StorageQuotas
    settings: ArchiveSettings
    folder: Path
    has_driver: bool
    _removed_here: set[str] = field(default_factory=set)

    async def purge(self, namespace: str, asked: Purge) -> Purged:
        campaigns = [one for one in self.campaigns.all(namespace) if _covers_campaign(asked, one)]
        uids = {campaign.uid for campaign in campaigns}
        papers = [one for one in self.papers.of_namespace(namespace) if _covers_paper(asked, one, uids)]
        if asked.whole_namespace and not campaigns and namespace not in self.blobs.namespaces():
            raise NotFound("NotFound", f"No record is named {namespace}. `collegium namespaces` lists them.")
        if not (campaigns or papers or asked.whole_namespace):
            thing = (
                f"campaign {asked.campaign} (for a library, give --library)"
                if asked.campaign
                else f"library {asked.library}"
            )
            raise NotFound("NotFound", f"Namespace {namespace} has no {thing}.{self._hint(namespace, asked)}")
        for campaign in campaigns:
            if self._is_at_work(campaign):
                message = f"Campaign {campaign.desired.name} is at work. Suspend or delete it first."
                raise Conflict("CampaignAtWork", message)
        if not asked.dry_run:
            with self.lifecycle.database.transaction():
                self._remove(campaigns)
                for upload in (paper for paper in papers if paper.campaign is None):
                    self.papers.remove(upload)
                if asked.whole_namespace:
                    self.tasks.remove(namespace)
                self.purges.note()
            await self.finish()
            self.quotas.recount(namespace)
        return Purged(campaigns={one.uid: one.desired.name for one in campaigns}, papers=len(papers))

    def _hint(self, namespace: str, asked: Purge) -> str:
        names = [campaign.desired.name for campaign in self.campaigns.all(namespace)]
        close = get_close_matches(asked.campaign or "", names, n=1)
        return f" Did you mean {close[0]}?" if close else ""

    def expire(self) -> None:
        """Campaigns past their ttlAfterFinished, and transcripts past the installation's retention."""
        now = self.lifecycle.clock()
        expired = self.campaigns.expired(now)
        with self.lifecycle.database.transaction():
            self._remove(expired)
            if retention := self.settings.transcript_retention:
                self.blobs.release_transcripts(before=now - retention.total_seconds())

    async def finish(self) -> None:
        """Every replica does this, since each has its own repositories and index."""
        while self._delete_some_blobs():
            await asyncio.sleep(0)
        self.purges.erase()
        if uids := self.purges.uids() - self._removed_here:
            for uid in uids:
                await self.repositories.remove(uid)
            await asyncio.to_thread(remove_local_files, self.folder, uids)
            self._removed_here.update(uids)
        await self.search.follow_changes()

    def _is_at_work(self, campaign: CampaignState) -> bool:
        """On a server, its driver may be another replica's."""
        is_attended = self.lifecycle.clock() - campaign.attended_at < ATTENDED_SECONDS
        return campaign.active and (
            self.has_driver or (is_attended and not self.lifecycle.database.is_sqlite)
        )

    def _delete_some_blobs(self) -> bool:
        with self.lifecycle.database.transaction():
            return self.blobs.delete_released()

    def _remove(self, campaigns: list[CampaignState]) -> None:
        for campaign in campaigns:
            # This charges its open calls, and locks it.
            self.lifecycle.apply(campaign.uid, events.Deleted())
            for paper in self.papers.of_campaign(campaign.uid):
                self.papers.remove(paper)
            self.totals.keep_spending(campaign.uid)
            self.blobs.release(Holder.campaign(campaign))
            self.purges.remove_campaign(campaign.uid)
            self.lifecycle.database.forget()


def _covers_campaign(asked: Purge, campaign: CampaignState) -> bool:
    return (
        asked.whole_namespace
        or asked.campaign == campaign.desired.name
        or asked.library == campaign.spec.library
    )


def _covers_paper(asked: Purge, paper: Paper, uids: set[str]) -> bool:
    return asked.whole_namespace or asked.library == paper.library or paper.campaign in uids
