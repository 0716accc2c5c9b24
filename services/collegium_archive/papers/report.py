"""The report with which every campaign ends."""

from textwrap import shorten

from collegium.api.papers import Document, Section
from collegium.api.record import Contribution
from collegium.api.scalars import format_quantity
from collegium.api.status import Finding, Spent
from collegium.decisions.claims import plain
from collegium.decisions.lifecycle.state import CampaignState
from collegium.figures import apart
from collegium_archive.papers.sections import PlatformSections, figure


def report(platform: PlatformSections, winner: Contribution, spent: Spent) -> Document:
    """`winner` is the finding's commit, or else the baseline."""
    campaign = platform.campaign
    view, finding = platform.record.view(campaign.uid), campaign.finding
    description = [plain(part) for part in campaign.rules.description.split("\n\n")]
    sections = [Section(heading="Task", paragraphs=description)]
    if finding:
        sections += finding_sections("Finding", finding, campaign, [])
    sections.append(_search(platform))
    if winner != view.baseline():
        lineage = [step for step in view.lineage(winner.commit) if step.outcome]
        said = "Each row built on the one above it. The scores are development scores."
        sections.append(Section(heading="Lineage", paragraphs=[said], table=platform.table(lineage)))
        sections.append(platform.code(view.baseline(), winner))
    sections.append(_cost(campaign, spent))
    if notices := [notice for notice in campaign.notices if not finding or notice not in finding.caveats]:
        sections.append(Section(heading="Notices", paragraphs=list(map(plain, notices))))
    goal = plain(campaign.spec.goal)
    ending = finding.message if finding else "The campaign failed, and has no finding."
    return Document(
        title=f"Report of {campaign.desired.name}: {shorten(goal, 160, placeholder='…').rstrip('.')}",
        byline=platform.byline("Written by Collegium from the record"),
        abstract=f"The goal: {shorten(goal, 1000, placeholder='…').rstrip('.')}. {ending}",
        sections=sections,
    )


def finding_sections(
    heading: str, finding: Finding, campaign: CampaignState, lead: list[str]
) -> list[Section]:
    """`lead` are paragraphs to put before it."""
    interval = finding.interval and f"{finding.interval.low:.3g} to {finding.interval.high:.3g}"
    score, baseline = None, None if finding.baseline is None else figure(finding.baseline)
    if finding.score is not None and finding.baseline is not None:
        score, baseline = apart(finding.score, finding.baseline)
    rows = {
        "Verdict": finding.verdict,
        "Finalist": finding.commit and finding.commit[:8],
        "Its sealed score": score,
        "The baseline's sealed score": baseline,
        "Runs that the test used": finding.runs,
        "Interval of the gain": interval,
        "Test": finding.method,
        f"Corrected p-value (alpha {format_quantity(campaign.spec.confirmation.alpha)})": finding.p_value,
        "Smallest gain that would show reliably": finding.detectable,
        "Uses of these sealed items": finding.sealed_uses,
    }
    table = [
        [name, f"{v:.3g}" if isinstance(v, float) else str(v)] for name, v in rows.items() if v is not None
    ]
    sections = [
        Section(heading=heading, paragraphs=[*lead, finding.message], table=[["Measure", "Value"], *table]),
        Section(heading="What weakens it", paragraphs=list(map(plain, finding.caveats))),
    ]
    return [section for section in sections if section.paragraphs]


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
    ]
    if campaign.best and campaign.baseline:
        old, new = apart(campaign.baseline.score, campaign.best.score)
        said.append(
            f"The baseline scored {old}. The best candidate scored {new}. "
            "That is optimistic, since it was chosen for that score."
        )
    else:
        said.append(f"The baseline scored {figure(view.baseline().score)}.")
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
