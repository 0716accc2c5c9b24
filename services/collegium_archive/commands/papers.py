"""An agent reads a paper, has its draft checked, or publishes it."""

import json
from dataclasses import dataclass

from collegium.api.papers import Draft, Objections, Paper, Reading, Source
from collegium.api.plan import Agent
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.vetting import vet
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.effects.publishing import Publisher
from collegium_archive.papers.arxiv_search import Arxiv
from collegium_archive.papers.manuscript import Manuscript, ManuscriptSources
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.system.workers import WorkerPool

MOST_CHARACTERS_READ = 200_000


@dataclass(frozen=True)
class PaperCommands:
    """An agent may cite only what it has read, so each reading is stored."""

    lifecycle: Lifecycle
    campaigns: CampaignStore
    papers: PaperStore
    record: RecordStore
    replies: ReplyStore
    library: LibraryQuery
    sources: ManuscriptSources
    publisher: Publisher
    workers: WorkerPool
    arxiv: Arxiv | None

    def read(self, campaign: CampaignState, agent: Agent, number: int) -> Reading:
        paper = self.library.get(number, self.library.seen_by(campaign, agent))
        authors = [] if paper.kind == "upload" else [paper.author]
        source = Source(key=f"paper:{number}", title=paper.title, authors=authors, year=paper.created.year)
        self.papers.note_reading(campaign.uid, agent.name, source)
        files = None
        if paper.campaign and paper.commit and paper.task == campaign.task:
            files = self.record.solution(self.campaigns.get(paper.campaign), paper.commit)
        text = self.papers.text(paper)[:MOST_CHARACTERS_READ]
        return Reading(source=source, text=text, paper=paper, files=files)

    async def read_arxiv(self, uid: str, agent: Agent, words: str, limit: int) -> list[Reading]:
        """Empty unless the administrator allows arXiv."""
        readings = await self.arxiv.search(words, limit) if self.arxiv else []
        with self.lifecycle.changing(uid):
            for reading in readings:
                self.papers.note_reading(uid, agent.name, reading.source)
        return readings

    async def check(self, campaign: CampaignState, agent: Agent, draft: Draft) -> Objections:
        support = await Manuscript(self.sources, campaign, agent, draft).support(self.workers)
        vetted = await self.workers.run(vet, draft, support)
        return Objections(
            claims=[claim.sentence for claim in vetted.removed_claims],
            figures=[claim.figures for claim in vetted.removed_claims],
            citations=vetted.removed_citations,
            text=vetted.as_text(),
        )

    async def publish(self, campaign: CampaignState, agent: Agent, draft: Draft, key: str) -> Paper:
        uid = campaign.uid
        manuscript = Manuscript(self.sources, campaign, agent, draft)
        support = await manuscript.support(self.workers)
        vetted = await self.workers.run(vet, draft, support)
        with self.lifecycle.changing(uid) as change:
            if earlier := self.replies.find(uid, agent.name, key, Paper):
                return earlier
            change.apply(events.PaperSubmitted())
            document = manuscript.document(vetted, support)
            reviews = json.dumps([review.to_json() for review in vetted.reviews], indent=1).encode()
            paper = self.publisher.publish(
                change.campaign,
                agent.name,
                document,
                manuscript.result,
                manuscript.cited_results(vetted),
                {"reviews.json": reviews},
                vetted.references,
            )
            self.replies.keep(uid, agent.name, key, paper)
        return paper
