"""Puts a campaign's document in its library and in its record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from collegium.api.papers import Document, Paper, Source
from collegium.api.record import PLATFORM, Contribution
from collegium.decisions import budget
from collegium.decisions.lifecycle.events import ReportWritten
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.papers.formats.markdown import markdown
from collegium_archive.papers.report import report
from collegium_archive.papers.sections import PlatformSections
from collegium_archive.queries.progress import spent
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.stores.totals import TotalStore


@dataclass(frozen=True)
class Publisher:
    papers: PaperStore
    record: RecordStore
    tasks: TaskStore
    blobs: BlobStore
    calls: CallStore
    totals: TotalStore

    def publish_report(self, campaign: CampaignState) -> ReportWritten:
        view, finding = self.record.view(campaign.uid), campaign.finding
        winner = view.get(finding.commit) if finding and finding.commit else view.baseline()
        platform = PlatformSections(self.record, campaign, self.tasks.of(campaign))
        document = report(platform, winner, spent(campaign, self.totals.of_campaign(campaign.uid)))
        return ReportWritten(self.publish(campaign, PLATFORM, document, winner, [], {}).id)

    def publish(
        self,
        campaign: CampaignState,
        author: str,
        document: Document,
        result: Contribution,
        builds_on: list[str],
        attachments: dict[str, bytes],
        cited: Sequence[Source] = (),
    ) -> Paper:
        """`cited` are those of the document's references that its author cited."""
        text = markdown(document)
        source = document.model_dump_json(exclude_defaults=True, indent=1).encode()
        listing = self._listing(campaign, author, document, result, cited)
        paper = self.papers.add(listing, text, self.blobs.put(source, Holder.campaign(campaign)))
        contribution = self.record.add(
            campaign,
            "report",
            author,
            [result.commit, *builds_on],
            document.title,
            attachments=attachments | {"paper.md": text.encode(), "paper.json": source},
            paper=paper.id,
            usd=budget.to_usd(self.calls.unattributed_cost(campaign.uid, author)),
        )
        self.calls.attribute(campaign.uid, author, contribution.commit)
        return paper

    def _listing(
        self,
        campaign: CampaignState,
        author: str,
        document: Document,
        result: Contribution,
        cited: Sequence[Source],
    ) -> Paper:
        trust = "Measured" if campaign.rules.shape == "native" else "SelfReported"
        keys = [source.key for source in cited]
        return Paper(
            kind="report" if author == PLATFORM else "paper",
            namespace=campaign.namespace,
            library=campaign.spec.library,
            title=document.title,
            abstract=document.abstract,
            author=author,
            created=datetime.fromtimestamp(self.record.clock(), UTC),
            campaign=campaign.uid,
            task=campaign.task,
            commit=result.commit,
            metric=campaign.rules.metric,
            score=result.score,
            baseline=campaign.baseline and campaign.baseline.score,
            verification="Unmeasured" if result.score is None else trust,
            cites=[int(key.removeprefix("paper:")) for key in keys if key.startswith("paper:")],
        )
