"""Builds every part of the archive, and gives each the parts that it uses."""

import shutil
import time
from pathlib import Path

from sqlalchemy import URL

from collegium.providers import Providers
from collegium_archive.commands.agents import AgentCommands
from collegium_archive.commands.approvals import ApprovalCommands
from collegium_archive.commands.backups import BackupCommands
from collegium_archive.commands.campaigns import CampaignCommands
from collegium_archive.commands.findings import FindingCommands
from collegium_archive.commands.indexing import IndexCommands
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.commands.messages import MessageCommands
from collegium_archive.commands.papers import PaperCommands
from collegium_archive.commands.probes import ProbeCommands
from collegium_archive.commands.reservations import ReservationCommands
from collegium_archive.commands.runs import RunCommands
from collegium_archive.commands.settlements import SettlementCommands
from collegium_archive.commands.submissions import SubmissionCommands
from collegium_archive.commands.ticks import TickCommands
from collegium_archive.commands.uploads import UploadCommands
from collegium_archive.effects.billing import Billing
from collegium_archive.effects.dispatch import EffectDispatcher
from collegium_archive.effects.measuring import Measurer
from collegium_archive.effects.publishing import Publisher
from collegium_archive.effects.results import ResultRecorder
from collegium_archive.effects.sealing import Sealing
from collegium_archive.housekeeping import Housekeeping
from collegium_archive.papers.arxiv_search import Arxiv
from collegium_archive.papers.manuscript import ManuscriptSources
from collegium_archive.queries.briefs import BriefQuery
from collegium_archive.queries.circumstances import Circumstances
from collegium_archive.queries.earlier import EarlierCampaigns
from collegium_archive.queries.leases import LeaseQuery
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.queries.obstacles import Obstacles
from collegium_archive.queries.progress import ProgressQuery
from collegium_archive.queries.transcripts import Transcripts
from collegium_archive.stores.approvals import ApprovalStore
from collegium_archive.stores.blobs import BlobFolder, BlobStore
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.checkpoints import CheckpointStore
from collegium_archive.stores.coverage import CoverageStore
from collegium_archive.stores.database import sqlite_url
from collegium_archive.stores.item_uses import ItemUseStore
from collegium_archive.stores.migrations import open_database
from collegium_archive.stores.overruns import OverrunStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.record.clusters import ClusterStore
from collegium_archive.stores.record.objects import GitObjectStore
from collegium_archive.stores.record.repositories import Repositories
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.search.embedder import Embedder
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.stores.totals import TotalStore
from collegium_archive.system import Clock
from collegium_archive.system.heartbeats import Heartbeats
from collegium_archive.system.live_output import LiveOutput
from collegium_archive.system.lock import lock
from collegium_archive.system.signals import Signals
from collegium_archive.system.workers import WorkerPool


class ArchiveService:
    """Each attribute is of another class, by which a route asks for it."""

    def __init__(
        self,
        folder: Path,
        providers: Providers,
        *,
        qdrant_url: str | None = None,
        arxiv_url: str | None = None,
        database_url: URL | None = None,
        workers: WorkerPool | None = None,
        clock: Clock = time.time,
    ) -> None:
        self._lock = lock(folder, "archive")
        self._folder = folder
        self._staging = folder / "staging"
        self._clock = clock
        self._providers = providers
        shutil.rmtree(self._staging, ignore_errors=True)
        self._staging.mkdir()
        (folder / "index").mkdir(exist_ok=True)

        self.signals = Signals()
        self.heartbeats = Heartbeats(clock)
        self.live_output = LiveOutput(clock)
        self.workers = workers or WorkerPool()
        self.database = open_database(database_url or sqlite_url(folder / "state.db"), folder)
        self._build_stores(qdrant_url)
        self._build_queries()
        self._build_lifecycle()
        self._build_commands(Arxiv(arxiv_url) if arxiv_url else None)
        self.index_commands.index_missing()

    def close(self) -> None:
        self.workers.close()
        self.search.close()
        self.embedder.close()
        self.database.close()
        self._lock.close()

    def _build_stores(self, qdrant_url: str | None) -> None:
        database, folder = self.database, self._folder
        self.blobs = BlobStore(database, BlobFolder(folder / "blobs", self._staging))
        self.tasks = TaskStore(database, self.blobs)
        self.runs = RunStore(database)
        self.campaigns = CampaignStore(database, self.runs)
        self.item_uses = ItemUseStore(database)
        self.replies = ReplyStore(database)
        self.checkpoints = CheckpointStore(database)
        self.approvals = ApprovalStore(database)
        self.coverage = CoverageStore(database)
        self.calls = CallStore(database)
        self.totals = TotalStore(database)
        self.overruns = OverrunStore(database)
        self.papers = PaperStore(database, self.blobs)
        objects = GitObjectStore(database)
        self.record = RecordStore(database, objects, self.tasks, self._clock)
        self.repositories = Repositories(folder / "git", self._staging, self.record, objects, self.tasks)
        self.embedder = Embedder()
        self.search = SearchIndex(self.papers, folder / "index", self.embedder, qdrant_url)
        self.clusters = ClusterStore(database, self.embedder)

    def _build_queries(self) -> None:
        record, tasks, blobs, providers = self.record, self.tasks, self.blobs, self._providers
        self.obstacles = Obstacles(providers, self._folder)
        self.progress = ProgressQuery(self.totals, self.approvals, self.obstacles, providers, self._clock)
        self.circumstances = Circumstances(record, tasks, self.calls, providers)
        self.briefs = BriefQuery(record, tasks, blobs, self.checkpoints, self.circumstances, providers)
        self.earlier = EarlierCampaigns(self.campaigns, record)
        self.transcripts = Transcripts(blobs)
        self.leases = LeaseQuery(record, tasks, blobs, providers, self.workers)
        self.library = LibraryQuery(self.papers, self.campaigns, self.search)

    def _build_lifecycle(self) -> None:
        record, tasks, blobs, calls, totals = self.record, self.tasks, self.blobs, self.calls, self.totals
        self.billing = Billing(calls, totals, self.overruns, blobs, self._providers, self._clock)
        self.sealing = Sealing(record, tasks, self.item_uses, blobs)
        self.publisher = Publisher(self.papers, record, tasks, blobs, calls, totals)
        measurer = Measurer(record, self.coverage, calls, totals)
        results = ResultRecorder(record, self.runs, tasks, calls, blobs, measurer, self._providers)
        effects = EffectDispatcher(
            results, self.sealing, self.billing, self.publisher, self.runs, record, self.earlier
        )
        self.lifecycle = Lifecycle(
            self.database, self.campaigns, effects, self.obstacles, self.signals, self._clock
        )

    def _build_commands(self, arxiv: Arxiv | None) -> None:
        lifecycle, database, campaigns, record = self.lifecycle, self.database, self.campaigns, self.record
        runs, tasks, calls, papers, replies = self.runs, self.tasks, self.calls, self.papers, self.replies
        files, workers, heartbeats, clock = self.blobs.folder, self.workers, self.heartbeats, self._clock
        sources = ManuscriptSources(record, tasks, papers, calls, self._providers)

        self.campaign_commands = CampaignCommands(lifecycle, campaigns, tasks, self.earlier, files, workers)
        self.message_commands = MessageCommands(lifecycle, record, replies)
        self.probe_commands = ProbeCommands(lifecycle, campaigns, runs, tasks, replies)
        self.agent_commands = AgentCommands(
            lifecycle, campaigns, record, replies, self.checkpoints, self.briefs
        )
        self.approval_commands = ApprovalCommands(lifecycle, campaigns, self.approvals)
        self.submission_commands = SubmissionCommands(
            lifecycle, campaigns, record, runs, tasks, replies, workers
        )
        self.run_commands = RunCommands(
            lifecycle, campaigns, runs, calls, tasks, files, self.leases, self.sealing, heartbeats, workers
        )
        self.reservation_commands = ReservationCommands(
            lifecycle, campaigns, calls, self.totals, self.overruns, self._providers, heartbeats, clock
        )
        self.settlement_commands = SettlementCommands(lifecycle, calls, self.billing, heartbeats, clock)
        self.paper_commands = PaperCommands(
            lifecycle,
            campaigns,
            papers,
            record,
            replies,
            self.library,
            sources,
            self.publisher,
            workers,
            arxiv,
        )
        self.upload_commands = UploadCommands(
            database, papers, files, self.search, self._folder / "uploads", clock
        )
        self.finding_commands = FindingCommands(
            lifecycle, campaigns, record, runs, tasks, self.item_uses, workers
        )
        self.index_commands = IndexCommands(database, campaigns, record, self.search)
        self.tick_commands = ticks = TickCommands(
            lifecycle, database, campaigns, calls, self.billing, self.obstacles, heartbeats, clock
        )
        self.backup_commands = BackupCommands(
            self._folder, self._staging, database, campaigns, papers, self.index_commands, ticks, self.signals
        )
        self.housekeeping = Housekeeping(
            ticks,
            self.finding_commands,
            campaigns,
            self.blobs,
            self.repositories,
            self.search,
            self.clusters,
            self.signals,
            clock,
        )
