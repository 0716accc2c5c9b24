"""The report with which every campaign ends."""

from textwrap import shorten

from collegium.api.papers import Document, Section
from collegium.api.record import PLATFORM
from collegium.api.scalars import format_quantity
from collegium.api.status import Finding
from collegium.decisions.claims import plain
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.archive import Archive
from collegium_archive.campaigns.progress import spent
from collegium_archive.campaigns.store import Campaign
from collegium_archive.preprints import evidence, posting
from collegium_archive.preprints.evidence import figure


def post(archive: Archive, campaign: Campaign) -> None:
    """Call it inside a transaction. It completes the campaign, unless that has failed."""
    state, record = campaign.state, archive.record.of(campaign.uid, Scope())
    baseline = record.baseline()
    winner = record.get(state.finding.commit) if state.finding and state.finding.commit else baseline
    ending = state.finding.message if state.finding else "The campaign failed, and has no finding."
    sections = [
        Section(
            heading="Task",
            paragraphs=[plain(part) for part in archive.tasks.rules(campaign).description.split("\n\n")],
        ),
        *([_finding(state.finding, campaign)] if state.finding else []),
        _search(archive, campaign),
    ]
    if winner != baseline:
        lineage = [step for step in record.lineage(winner.commit) if step.outcome]
        said = "Each row built on the one above it. The scores are development scores."
        sections.append(
            Section(heading="Lineage", paragraphs=[said], table=evidence.table(archive, campaign, lineage))
        )
        sections.append(evidence.code(archive, campaign, baseline, winner))
    sections.append(_cost(archive, campaign))
    if state.notices:
        sections.append(Section(heading="Notices", paragraphs=[plain(notice) for notice in state.notices]))
    goal = plain(campaign.spec.goal)
    document = Document(
        title=f"Report of {campaign.desired.name}: {shorten(goal, 160, placeholder='…').rstrip('.')}",
        byline=posting.byline(archive, campaign, "Written by Collegium from the record"),
        abstract=f"The goal: {shorten(goal, 1000, placeholder='…').rstrip('.')}. {ending}",
        sections=sections,
    )
    paper = posting.post(archive, campaign, PLATFORM, document, winner, [], {})
    archive.campaigns.update(campaign.uid, report=paper.id)


def _finding(finding: Finding, campaign: Campaign) -> Section:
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
    return Section(heading="Finding", paragraphs=[finding.message], table=[["Measure", "Value"], *table])


def _search(archive: Archive, campaign: Campaign) -> Section:
    state, record = campaign.state, archive.record.of(campaign.uid, Scope())
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in sorted(state.outcomes.items())) or "none"
    agents = len(campaign.desired.agents)
    said = [
        f"Strategy: {campaign.spec.strategy}. Agents: {agents}. Runs: {outcomes}. "
        f"Duplicates, which cost no run: {state.duplicates}.",
        evidence.basis(archive, campaign),
        f"The baseline scored {figure(record.baseline().score)}.",
    ]
    if state.best:
        said.append(
            f"The best candidate scored {figure(state.best.score)}, which is optimistic: it was chosen by it."
        )
    ended = state.failure or state.ended
    plot = evidence.plot(archive, campaign, record.scores(), "Every scored experiment, and the best so far.")
    return Section(
        heading="Search", paragraphs=[" ".join(said), *([plain(ended.message)] if ended else [])], plot=plot
    )


def _cost(archive: Archive, campaign: Campaign) -> Section:
    cost = spent(archive, campaign)
    said = (
        f"Experiments: {cost.experiments}. Model calls: ${format_quantity(cost.usd)}. "
        f"GPU hours: {format_quantity(cost.gpu_hours)}. Running time: {campaign.seconds:,.0f} s."
    )
    if cost.unpriced_calls:
        said += f" Calls with no known price, which the sum leaves out: {cost.unpriced_calls}."
    return Section(heading="Cost", paragraphs=[said])
