"""The report with which every campaign ends."""

from textwrap import shorten

from collegium.api.papers import Document, Section
from collegium.api.record import Contribution
from collegium.api.scalars import format_quantity
from collegium.api.status import Finding, Spent
from collegium.decisions.claims import plain
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.papers.sections import PlatformSections, figure


def report(platform: PlatformSections, winner: Contribution, spent: Spent) -> Document:
    """`winner` is the finding's commit, or else the baseline."""
    campaign = platform.campaign
    view, finding = platform.record.view(campaign.uid), campaign.finding
    description = [plain(part) for part in campaign.rules.description.split("\n\n")]
    sections = [Section(heading="Task", paragraphs=description)]
    if finding:
        sections.append(_finding(finding, campaign))
    sections.append(_search(platform))
    if winner != view.baseline():
        lineage = [step for step in view.lineage(winner.commit) if step.outcome]
        said = "Each row built on the one above it. The scores are development scores."
        sections.append(Section(heading="Lineage", paragraphs=[said], table=platform.table(lineage)))
        sections.append(platform.code(view.baseline(), winner))
    sections.append(_cost(campaign, spent))
    if campaign.notices:
        sections.append(Section(heading="Notices", paragraphs=[plain(notice) for notice in campaign.notices]))
    goal = plain(campaign.spec.goal)
    ending = finding.message if finding else "The campaign failed, and has no finding."
    return Document(
        title=f"Report of {campaign.desired.name}: {shorten(goal, 160, placeholder='…').rstrip('.')}",
        byline=platform.byline("Written by Collegium from the record"),
        abstract=f"The goal: {shorten(goal, 1000, placeholder='…').rstrip('.')}. {ending}",
        sections=sections,
    )


def _finding(finding: Finding, campaign: CampaignState) -> Section:
    interval = finding.interval and f"{figure(finding.interval.low)} to {figure(finding.interval.high)}"
    rows = {
        "Verdict": finding.verdict,
        "Finalist": finding.commit and finding.commit[:8],
        "Its sealed score": finding.score,
        "The baseline's sealed score": finding.baseline,
        "Interval of the gain": interval,
        "Test": finding.method,
        f"Corrected p-value (alpha {format_quantity(campaign.spec.confirmation.alpha)})": finding.p_value,
        "Smallest gain that would show reliably": finding.detectable,
        "Uses of these sealed items": finding.sealed_uses,
    }
    table = [
        [name, figure(v) if isinstance(v, float) else str(v)] for name, v in rows.items() if v is not None
    ]
    said = [finding.message, *map(plain, finding.caveats)]
    return Section(heading="Finding", paragraphs=said, table=[["Measure", "Value"], *table])


def _search(platform: PlatformSections) -> Section:
    campaign = platform.campaign
    view = platform.record.view(campaign.uid)
    outcomes = (
        ", ".join(f"{count} {outcome}" for outcome, count in sorted(campaign.outcomes.items())) or "none"
    )
    agents = len(campaign.desired.agents)
    said = [
        f"Strategy: {campaign.spec.strategy}. Agents: {agents}. Runs: {outcomes}. "
        f"Duplicates, which cost no run: {campaign.duplicates}.",
        platform.basis(),
        f"The baseline scored {figure(view.baseline().score)}.",
    ]
    if campaign.best:
        said.append(
            f"The best candidate scored {figure(campaign.best.score)}. "
            "That is optimistic, since it was chosen for that score."
        )
    ended = campaign.failure or campaign.ended
    plot = platform.plot(view.scores(), "Every scored experiment, and the best so far.")
    return Section(
        heading="Search", paragraphs=[" ".join(said), *([plain(ended.message)] if ended else [])], plot=plot
    )


def _cost(campaign: CampaignState, spent: Spent) -> Section:
    said = (
        f"Experiments: {spent.experiments}. Model calls: ${format_quantity(spent.usd)}. "
        f"GPU hours: {format_quantity(spent.gpu_hours)}. Running time: {campaign.seconds:,.0f} s."
    )
    if spent.unpriced_calls:
        said += f" Calls with no known price, which the sum leaves out: {spent.unpriced_calls}."
    return Section(heading="Cost", paragraphs=[said])
