"""A paper as people get it: with its campaign's verdict once there is one, and with any ablation.

The stored paper never changes, and is what agents read. This version is made from it and the record whenever
it is asked for, so it is as current as they are.
"""

from dataclasses import dataclass

from collegium.api.ablation import Ablation
from collegium.api.papers import Document, Paper, Section
from collegium.decisions.claims import plain
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.paper_verdicts import in_a_sentence, with_verdict
from collegium_archive.papers.report import finding_sections
from collegium_archive.queries.ablations import AblationQuery
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.papers import PaperStore

_AFTER_THE_RESULTS = ("Discussion", "Code", "Cost")


@dataclass(frozen=True)
class Editions:
    papers: PaperStore
    campaigns: CampaignStore
    ablations: AblationQuery

    def document(self, number: int) -> Document:
        stored = self.papers.get(number)
        assert stored.campaign
        campaign, document = self.campaigns.get(stored.campaign), self.papers.document(stored)
        paper, added = with_verdict(stored, campaign), []
        if paper.version > 1:
            byline = f"{document.byline} · version 2, with the verdict"
            document = document.model_copy(update={"abstract": paper.abstract, "byline": byline})
            added += _verdict(campaign, paper)
        ablation = self.ablations.latest(campaign.uid, paper.commit)
        if ablation and ablation.commit == paper.commit:
            added.append(_ablation(ablation))
        later = (place for place, one in enumerate(document.sections) if one.heading in _AFTER_THE_RESULTS)
        place = next(later, len(document.sections))
        sections = [*document.sections[:place], *added, *document.sections[place:]]
        return document.model_copy(update={"sections": sections})


def _verdict(campaign: CampaignState, paper: Paper) -> list[Section]:
    finding, added = campaign.finding, "The platform added this section when the campaign ended."
    if finding is None or finding.commit is None:
        return []
    if finding.commit == paper.commit:
        lead = f"{added} The author wrote the rest without knowing it."
        return finding_sections("Verdict", finding, campaign, [lead])
    other = f"The verdict on another result, commit {finding.commit[:8]}, was {finding.verdict}."
    said = f"{added} {in_a_sentence(campaign, paper)} {other} The campaign's report has it in full."
    return [Section(heading="Verdict", paragraphs=[said])]


def _ablation(ablation: Ablation) -> Section:
    said = [f"Each part of the change was undone alone, on development evidence. {ablation.message}"]
    if smallest := ablation.smallest:
        said.append(smallest.message + " That patch is not confirmed." * (not smallest.is_the_finalist))
    rows = [
        [str(part.number), plain(part.place), plain(part.change), part.shown_score, plain(part.remark)]
        for part in ablation.parts
    ]
    header = ["Part", "Where", "Change", "Without it", "Share of the gain"]
    return Section(
        heading="Ablation",
        paragraphs=list(map(plain, [*said, *ablation.notes])),
        table=[header, *rows] if ablation.shows_gain else [],
    )
