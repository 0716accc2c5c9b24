"""Papers as a given reader may see them."""

from dataclasses import dataclass

from collegium.api.papers import Hit, Paper, Reading, Source
from collegium.api.plan import Agent
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.preprints.papers import not_found
from collegium_archive.preprints.vectors import Where

MAX_READING = 200_000


@dataclass(frozen=True)
class Library:
    archive: Archive
    where: Where

    @classmethod
    def of_agent(cls, archive: Archive, campaign: Campaign, agent: Agent) -> "Library":
        scope = STRATEGIES[campaign.spec.strategy].scope(agent)
        among = None
        if scope.author and not scope.published:
            among = archive.papers.own_and_uploaded(campaign.namespace, campaign.uid, agent.name)
        return cls(archive, Where(campaign.namespace, campaign.spec.library, among))

    def shows(self, paper: Paper) -> bool:
        where = self.where
        in_library = paper.namespace == where.namespace and where.library in (None, paper.library)
        return in_library and (where.among is None or paper.id in where.among)

    def get(self, number: int) -> Paper:
        paper = self.archive.papers.get(number)
        if not self.shows(paper):
            raise not_found(number)
        return self.judged(paper)

    async def search(self, query: str, limit: int) -> list[Hit]:
        found = await self.archive.search.find(query, self.where, limit)
        return [Hit(paper=self.get(number), similarity=similarity) for number, similarity in found]

    def read(self, campaign: Campaign, agent: Agent, number: int) -> Reading:
        paper = self.get(number)
        source = Source(
            key=f"paper:{number}", title=paper.title, authors=[paper.author], year=paper.created.year
        )
        self.archive.papers.note_reading(campaign.uid, agent.name, source)
        files = None
        if paper.campaign and paper.commit and paper.task == campaign.state.task:
            files = self.archive.record.solution(paper.campaign, paper.commit)
        return Reading(
            source=source, text=self.archive.papers.text(paper)[:MAX_READING], paper=paper, files=files
        )

    def judged(self, paper: Paper) -> Paper:
        """With the verdict that its campaign has since reached on its result."""
        finding = self.archive.campaigns.get(paper.campaign).state.finding if paper.campaign else None
        if (
            finding
            and finding.commit == paper.commit
            and finding.verdict in ("Confirmed", "Reproduced", "NotConfirmed")
        ):
            return paper.model_copy(update={"verification": finding.verdict})
        return paper
