"""Builds every part of the archive, and gives each the parts that it uses."""

import shutil
import time
from pathlib import Path

from sqlalchemy import URL

from collegium.providers import Providers
from collegium_archive.commands.ablations import AblationCommands
from collegium_archive.commands.agents import AgentCommands
from collegium_archive.commands.announcements import AnnouncementCommands
from collegium_archive.commands.approvals import ApprovalCommands
from collegium_archive.commands.backups import BackupCommands
from collegium_archive.commands.campaigns import CampaignCommands
from collegium_archive.commands.findings import FindingCommands
from collegium_archive.commands.group_commit import GroupCommit
from collegium_archive.commands.inbox import Inbox
from collegium_archive.commands.indexing import IndexCommands
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.commands.loaded_tasks import LoadedTaskCommands
from collegium_archive.commands.logins import LoginCommands
from collegium_archive.commands.messages import MessageCommands
from collegium_archive.commands.papers import PaperCommands
from collegium_archive.commands.probes import ProbeCommands
from collegium_archive.commands.purges import PurgeCommands
from collegium_archive.commands.reservations import ReservationCommands
from collegium_archive.commands.runs import RunCommands
from collegium_archive.commands.settlements import SettlementCommands
from collegium_archive.commands.submissions import SubmissionCommands
from collegium_archive.commands.tenants import TenantCommands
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
from collegium_archive.papers.editions import Editions
from collegium_archive.papers.manuscript import ManuscriptSources
from collegium_archive.queries.ablations import AblationQuery
from collegium_archive.queries.backups import BackupAge
from collegium_archive.queries.briefs import BriefQuery
from collegium_archive.queries.circumstances import Circumstances
from collegium_archive.queries.earlier import EarlierCampaigns
from collegium_archive.queries.failures import FailureQuery
from collegium_archive.queries.leases import LeaseQuery
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.queries.obstacles import Obstacles
from collegium_archive.queries.progress import ProgressQuery
from collegium_archive.queries.quotas import StorageQuotas
from collegium_archive.queries.small_budgets import SmallBudgets
from collegium_archive.queries.standing import StandingQuery
from collegium_archive.queries.transcripts import Transcripts
from collegium_archive.stores.approvals import ApprovalStore
from collegium_archive.stores.blob_bucket import BlobBucket
from collegium_archive.stores.blob_files import BlobFiles, BlobFolder
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.checkpoints import CheckpointStore
from collegium_archive.stores.coverage import CoverageStore
from collegium_archive.stores.database import sqlite_url
from collegium_archive.stores.item_uses import ItemUseStore
from collegium_archive.stores.leadership import Leadership
from collegium_archive.stores.migrations import open_database
from collegium_archive.stores.milestones import MilestoneStore
from collegium_archive.stores.overruns import OverrunStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.purges import PurgeStore
from collegium_archive.stores.record.clusters import ClusterStore
from collegium_archive.stores.record.objects import GitObjectStore
from collegium_archive.stores.record.repositories import Repositories
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.search.embedder import Embedder
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.stores.search.vectors import QdrantServer
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.stores.tenants import TenantStore
from collegium_archive.stores.totals import TotalStore
from collegium_archive.system import Clock
from collegium_archive.system.api_server import Reviewer
from collegium_archive.system.heartbeats import Heartbeats
from collegium_archive.system.live_output import LiveOutput
from collegium_archive.system.lock import lock
from collegium_archive.system.peers import Peers, PostgresPeers
from collegium_archive.system.settings import ArchiveSettings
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
        watched: Path | None = None,
        database_url: URL | None = None,
        blobs_url: str | None = None,
        settings: ArchiveSettings | None = None,
        reviewer: Reviewer | None = None,
        workers: WorkerPool | None = None,
        clock: Clock = time.time,
        has_driver: bool = True,
    ) -> None:
        self._lock = lock(folder, "archive")
        self._folder = folder
        self._staging = folder / "staging"
        self._clock = clock
        self._providers = providers
        shutil.rmtree(self._staging, ignore_errors=True)
        self._staging.mkdir()
        (folder / "index").mkdir(exist_ok=True)

        self.settings = settings or ArchiveSettings()
        files = (
            BlobBucket.at(blobs_url, self._staging)
            if blobs_url
            else BlobFolder(self._staging, folder / "blobs")
        )
        self.database = open_database(database_url or sqlite_url(folder / "state.db"), folder)
        self.peers = PostgresPeers(self.database.driver_arguments) if database_url else Peers()
        self.signals = Signals(self.peers)
        self.heartbeats = Heartbeats(self.peers, clock)
        self.live_output = LiveOutput(self.peers, clock)
        self.workers = workers or WorkerPool()
        self._build_stores(qdrant_url, files)
        self._build_queries(has_driver)
        self._build_lifecycle()
        # Another folder's archive on the same server may have a driver.
        self._build_commands(Arxiv(arxiv_url) if arxiv_url else None, has_driver or database_url is not None)
        self._build_upkeep(reviewer or Reviewer(), has_driver)
        self.inbox = Inbox([folder / "uploads", *([watched] if watched else [])], self.upload_commands)
        self.index_commands.index_missing()

    def close(self) -> None:
        self.workers.close()
        self.search.close()
        self.embedder.close()
        self.database.close()
        self._lock.close()

    def _build_stores(self, qdrant_url: str | None, files: BlobFiles) -> None:
        database, folder = self.database, self._folder
        self.blobs = BlobStore(database, files)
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
        self.purges = PurgeStore(database)
        self.tenants = TenantStore(database)
        self.milestones = MilestoneStore(database)
        self.leadership = Leadership(database, self._clock)
        self.objects = objects = GitObjectStore(database)
        self.record = RecordStore(database, objects, self.tasks, self._clock)
        self.repositories = Repositories(folder / "git", self._staging, self.record, objects, self.tasks)
        self.embedder = Embedder()
        server = QdrantServer(qdrant_url, self.settings.qdrant_collection) if qdrant_url else None
        self.search = SearchIndex(self.papers, folder / "index", self.embedder, server)
        self.clusters = ClusterStore(database, self.embedder)

    def _build_queries(self, has_driver: bool) -> None:
        record, tasks, blobs, providers = self.record, self.tasks, self.blobs, self._providers
        self.quotas = StorageQuotas(self.settings, self.campaigns, blobs, self.objects, self._clock)
        self.backup_age = BackupAge(self.milestones, self._clock, since=self._clock())
        self.obstacles = Obstacles(providers, self._folder, self.quotas)
        self.progress = ProgressQuery(
            self.totals, self.approvals, self.obstacles, providers, self.settings, self._clock
        )
        self.standing = StandingQuery(self.progress, self.approvals, self.heartbeats, self._clock, has_driver)
        self.small_budgets = SmallBudgets(self.obstacles, self.totals, tasks)
        self.failures = FailureQuery(record)
        self.circumstances = Circumstances(record, tasks, self.calls, providers)
        self.briefs = BriefQuery(record, tasks, blobs, self.checkpoints, self.circumstances, providers)
        self.earlier = EarlierCampaigns(self.campaigns, record)
        self.ablations = AblationQuery(self.replies, blobs.files, self.workers)
        self.editions = Editions(self.papers, self.campaigns, self.ablations)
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
            results, self.sealing, self.billing, self.publisher, self.runs, record, self.earlier, tasks
        )
        self.lifecycle = Lifecycle(
            self.database, self.campaigns, effects, self.obstacles, self.purges, self.signals, self._clock
        )

    def _build_commands(self, arxiv: Arxiv | None, has_driver: bool) -> None:
        lifecycle, database, campaigns, record = self.lifecycle, self.database, self.campaigns, self.record
        runs, tasks, calls, papers, replies = self.runs, self.tasks, self.calls, self.papers, self.replies
        files, workers, heartbeats, clock = self.blobs.files, self.workers, self.heartbeats, self._clock
        sources = ManuscriptSources(record, tasks, papers, calls, self._providers)

        self.campaign_commands = CampaignCommands(
            lifecycle, campaigns, tasks, self.earlier, files, self.quotas, workers
        )
        self.loaded_task_commands = LoadedTaskCommands(lifecycle, campaigns, files, workers)
        self.ablation_commands = AblationCommands(database, record, replies, clock)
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
            lifecycle,
            campaigns,
            runs,
            calls,
            tasks,
            self.blobs,
            self.leases,
            self.sealing,
            heartbeats,
            workers,
        )
        self.reservation_commands = ReservationCommands(
            lifecycle,
            campaigns,
            calls,
            self.totals,
            self.overruns,
            self._providers,
            self.small_budgets,
            heartbeats,
            clock,
        )
        self.settlement_commands = SettlementCommands(lifecycle, calls, self.billing, heartbeats, clock)
        self.group_commit = GroupCommit(self.database)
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
        self.upload_commands = UploadCommands(database, papers, self.blobs, self.quotas, self.search, clock)
        self.finding_commands = FindingCommands(
            lifecycle, campaigns, record, runs, calls, tasks, self.item_uses, workers
        )
        self.index_commands = IndexCommands(database, campaigns, record, self.search)
        self.tick_commands = TickCommands(
            lifecycle, database, campaigns, calls, self.billing, self.obstacles, heartbeats, clock, has_driver
        )

    def _build_upkeep(self, reviewer: Reviewer, has_driver: bool) -> None:
        lifecycle, campaigns, papers, tasks = self.lifecycle, self.campaigns, self.papers, self.tasks
        blobs, settings, clock = self.blobs, self.settings, self._clock
        self.backup_commands = BackupCommands(
            self._folder,
            self.database,
            blobs.files,
            campaigns,
            papers,
            self.purges,
            self.milestones,
            self.index_commands,
            self.tick_commands,
            self.signals,
        )
        self.purge_commands = PurgeCommands(
            lifecycle,
            campaigns,
            papers,
            tasks,
            self.totals,
            blobs,
            self.purges,
            self.repositories,
            self.search,
            self.quotas,
            settings,
            self._folder,
            has_driver,
        )
        self.tenant_commands = TenantCommands(
            lifecycle, self.tenants, campaigns, papers, tasks, self.item_uses, blobs, self.quotas
        )
        self.login_commands = LoginCommands(settings, reviewer, self.tenant_commands, self.tenants, clock)
        self.housekeeping = Housekeeping(
            self.tick_commands,
            self.finding_commands,
            self.purge_commands,
            AnnouncementCommands(settings, self.standing, self.milestones, clock),
            self.leadership,
            self.peers,
            campaigns,
            blobs,
            self.repositories,
            self.search,
            self.clusters,
            self.signals,
            clock,
        )
