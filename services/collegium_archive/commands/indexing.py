"""Rebuilds what can be worked out from the commits and the papers."""

import asyncio
from dataclasses import dataclass

from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.database import Database
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.search.index import SearchIndex


@dataclass(frozen=True)
class IndexCommands:
    database: Database
    campaigns: CampaignStore
    record: RecordStore
    search: SearchIndex

    def index_missing(self) -> None:
        """A migration leaves the contributions' rows to be made from their commits."""
        for uid in self.campaigns.uids():
            if not self.record.is_indexed(uid):
                self._reindex(uid)

    async def reindex(self, namespace: str | None) -> dict[str, int]:
        """It gives the count of contributions and of papers."""
        contributions = 0
        for uid in self.campaigns.uids(namespace):
            self._reindex(uid)
            contributions += self.record.count(uid)
            await asyncio.sleep(0)
        return {"contributions": contributions, "papers": await self.search.reindex(namespace)}

    def _reindex(self, uid: str) -> None:
        with self.database.transaction():
            self.record.reindex(self.campaigns.get(uid, lock=True))
