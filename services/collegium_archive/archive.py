"""The stores of one state folder, and the transaction that changes them together."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from collegium.providers import Providers
from collegium_archive.agents.approvals import Approvals
from collegium_archive.agents.replies import Replies
from collegium_archive.agents.roster import Roster
from collegium_archive.blobs import Blobs
from collegium_archive.campaigns.item_uses import ItemUses
from collegium_archive.campaigns.store import Campaigns
from collegium_archive.campaigns.tasks import Tasks
from collegium_archive.database import open_state
from collegium_archive.ledger.calls import Calls
from collegium_archive.ledger.outages import Outages
from collegium_archive.ledger.overruns import Overruns
from collegium_archive.lock import lock
from collegium_archive.preprints.papers import Papers
from collegium_archive.preprints.search import Search
from collegium_archive.queue.coverage import Coverage
from collegium_archive.queue.runs import Runs
from collegium_archive.record.clusters import Clusters
from collegium_archive.record.record import Record
from collegium_archive.signals import Pulses, Signals


class Archive:
    def __init__(
        self,
        folder: Path,
        providers: Providers,
        qdrant_url: str | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.folder = folder
        self.providers = providers
        self.clock = clock
        self._lock = lock(folder, "archive")
        staging, index = folder / "staging", folder / "index"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        index.mkdir(exist_ok=True)

        self.database = open_state(folder / "state.db")
        self.signals = Signals()
        self.pulses = Pulses(clock)
        self.blobs = Blobs(self.database, folder / "blobs", staging)
        self.tasks = Tasks(self.database, self.blobs)
        self.campaigns = Campaigns(self.database)
        self.item_uses = ItemUses(self.database)
        self.roster = Roster(self.database)
        self.replies = Replies(self.database)
        self.approvals = Approvals(self.database)
        self.runs = Runs(self.database)
        self.calls = Calls(self.database)
        self.outages = Outages(self.database)
        self.overruns = Overruns(self.database)
        self.papers = Papers(self.database, self.blobs)
        self.record = Record(self.database, self.campaigns, self.tasks, folder, staging, clock)
        self.search = Search(self.papers, index, qdrant_url)
        self.clusters = Clusters(self.record.index, self.search.embedder)
        self.coverage = Coverage(self.database)
        self.record.recover()

    @contextmanager
    def changing(self, uid: str) -> Iterator[None]:
        """One transaction on a campaign. Once it is committed, Git follows and those who wait are woken."""
        if self.database.in_transaction:
            yield
            return
        with self.database.transaction():
            yield
        try:
            self.record.catch_up()
        finally:
            self.signals.changed(uid)

    def close(self) -> None:
        self.search.close()
        self.record.close()
        self.database.close()
        self._lock.close()
