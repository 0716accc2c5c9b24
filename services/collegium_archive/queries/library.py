"""Papers as a given reader may see them."""

from dataclasses import dataclass

from collegium.api.papers import Hit, Paper
from collegium.api.plan import Agent
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.papers import PaperStore, not_found
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.stores.search.vectors import Where


@dataclass(frozen=True)
class LibraryQuery:
    """A `Where` says which papers a reader may see."""

    papers: PaperStore
    campaigns: CampaignStore
    index: SearchIndex

    def seen_by(self, campaign: CampaignState, agent: Agent) -> Where:
        scope = STRATEGIES[campaign.spec.strategy].scope(agent)
        among = None
        if scope.author and not scope.published:
            among = self.papers.own_and_uploaded(campaign.namespace, campaign.uid, agent.name)
        return Where(campaign.namespace, campaign.spec.library, among)

    def get(self, number: int, where: Where) -> Paper:
        paper = self.papers.get(number)
        is_in_library = paper.namespace == where.namespace and where.library in (None, paper.library)
        if not is_in_library or (where.among is not None and number not in where.among):
            raise not_found(number)
        return self._with_verdict(paper)

    async def search(self, words: str, where: Where, limit: int) -> list[Hit]:
        found = await self.index.find(words, where, limit)
        return [Hit(paper=self.get(number, where), similarity=similarity) for number, similarity in found]

    def of_campaign(self, uid: str, latest: int | None = None) -> list[Paper]:
        """Oldest first."""
        return [self._with_verdict(paper) for paper in self.papers.of_campaign(uid, latest)]

    def latest(self, namespace: str, limit: int, before: int | None) -> list[Paper]:
        return [self._with_verdict(paper) for paper in self.papers.latest(namespace, limit, before)]

    def _with_verdict(self, paper: Paper) -> Paper:
        """Its campaign may have judged its result since it was written."""
        finding = self.campaigns.get(paper.campaign).finding if paper.campaign else None
        if finding is None or finding.commit != paper.commit:
            return paper
        if finding.verdict not in ("Confirmed", "Reproduced", "NotConfirmed"):
            return paper
        return paper.model_copy(update={"verification": finding.verdict})
