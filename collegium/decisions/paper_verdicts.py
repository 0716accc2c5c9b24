"""What a campaign's end adds to the listing of each of its papers."""

from collegium.api.papers import Paper
from collegium.api.status import FINISHED
from collegium.decisions.lifecycle.state import CampaignState

UNTRIED = ", not yet tried on sealed evidence"
"""In the sentence with which the platform begins an abstract."""


def with_verdict(paper: Paper, campaign: CampaignState) -> Paper:
    """For people only. An agent must not learn what sealed evidence showed."""
    finding = campaign.finding
    changes: dict[str, object] = {}
    if finding and finding.commit == paper.commit and finding.verdict not in ("Inconclusive", "NoCandidate"):
        changes["verification"] = finding.verdict
    if paper.kind == "paper" and campaign.phase in FINISHED:
        abstract = f"{paper.abstract.replace(UNTRIED, '', 1)} {in_a_sentence(campaign, paper)}"
        changes |= {"version": 2, "abstract": abstract}
    return paper.model_copy(update=changes)


def in_a_sentence(campaign: CampaignState, paper: Paper) -> str:
    finding = campaign.finding
    if finding is None:
        return "Its campaign failed, so sealed evidence never judged this result."
    if finding.commit == paper.commit:
        return f"Verdict: {finding.verdict}. {finding.message.partition('. ')[0].rstrip('.')}."
    if finding.commit is None:
        return "Its campaign had no finalist, so sealed evidence never judged this result."
    if campaign.finalists and paper.commit in campaign.finalists.commits:
        return "This result was a finalist, but the verdict is about another finalist."
    return "This result was no finalist, so sealed evidence never judged it."
