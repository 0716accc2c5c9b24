"""Papers as a given reader may see them."""

from contextlib import suppress
from dataclasses import dataclass, replace

from collegium.api.papers import Hit, Paper, SearchResult
from collegium.api.plan import Agent
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.paper_verdicts import with_verdict
from collegium.decisions.refusals import NotFound
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.papers import PaperStore, not_found, withdrawn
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
        return self.for_agents(Where(campaign.namespace, campaign.spec.library, among))

    def for_agents(self, where: Where) -> Where:
        """A report has sealed figures, and the same sealed items may judge the reader's campaign."""
        return replace(where, besides=self.papers.reports(where.namespace), with_verdicts=False)

    def get(self, number: int, where: Where) -> Paper:
        paper = self.papers.get(number)
        is_in_library = paper.namespace == where.namespace and where.library in (None, paper.library)
        is_chosen = (where.among is None or number in where.among) and number not in (where.besides or ())
        if not is_in_library or not is_chosen:
            raise not_found(number)
        if paper.withdrawn:
            raise withdrawn(number)
        return self._with_verdict(paper) if where.with_verdicts else paper

    async def search(self, words: str, where: Where, limit: int) -> SearchResult:
        found = await self.index.find(words, where, limit)
        hits = []
        for one in found.papers:
            # While the search was under way, an upload may have been withdrawn, or a report written.
            with suppress(NotFound):
                paper = self.get(one.paper, where)
                if where.with_verdicts or paper.kind != "report":
                    hits.append(
                        Hit(
                            paper=paper, similarity=one.similarity, passage=one.passage, is_match=one.is_match
                        )
                    )
        return SearchResult(hits=hits, searched_by=found.searched_by)

    def of_campaign(self, uid: str, latest: int | None = None) -> list[Paper]:
        """Oldest first."""
        return [self._with_verdict(paper) for paper in self.papers.of_campaign(uid, latest)]

    def latest(self, namespace: str, limit: int, before: int | None) -> list[Paper]:
        return [self._with_verdict(paper) for paper in self.papers.latest(namespace, limit, before)]

    def _with_verdict(self, paper: Paper) -> Paper:
        """Its campaign may have judged its result since it was written."""
        return with_verdict(paper, self.campaigns.get(paper.campaign)) if paper.campaign else paper
