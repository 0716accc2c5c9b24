"""A campaign in words."""

from collegium.api.campaign import Campaign
from collegium.api.scalars import format_quantity
from collegium.api.status import CampaignStatus, Finding, ModelStatus, Scored, Spent
from collegium.figures import apart
from collegium_cli.output import columns, figure


def summary(campaign: Campaign, is_stopped: bool = False) -> str:
    """`is_stopped` says that its `collegium run` was killed, and so could not write that in its status."""
    status = campaign.status
    verdict = f", {status.finding.verdict}" if status.finding else ""
    headline = next(
        filter(None, map(status.holds, ("Stalled", "Complete", "Suspended", "Reconciling"))), None
    )
    said = f"{headline.reason}: " * (headline.type == "Stalled") + headline.message if headline else ""
    rows = [*_scores(status), ("Spent", spend(status.spent))]
    rows += [("Models" if place == 0 else "", _model(model)) for place, model in enumerate(status.models)]
    if status.diversity is not None:
        variety = f"{status.diversity:.0%} of the latest results differ"
        rows.append(("Search", f"{variety}, duplicates avoided: {status.duplicates}"))
    if status.papers:
        rows.append(("Papers", str(status.papers)))
    caveats = status.finding.caveats if status.finding else []
    weakened = "".join(f"\n- {caveat}" for caveat in caveats)
    notes = f"\n\nWhat weakens this finding:{weakened}" if caveats else ""
    others = "".join(f"\nNote: {notice}" for notice in status.notices if notice not in caveats)
    notes += "\n" * bool(caveats and others) + others
    phase = "Stopped" if is_stopped else _phase(status)
    said = f"It was {status.phase} when `collegium run` ended." if is_stopped else said
    return f"Campaign {campaign.metadata.name}: {phase}{verdict}\n{said}\n\n{columns(rows)}{notes}"


def one_line(campaign: Campaign) -> str:
    status, limit = campaign.status, campaign.spec.budget.experiments
    parts = [f"{campaign.metadata.name}: {_phase(status)}"]
    if status.baseline:
        parts.append(f"{status.spent.experiments}{f'/{limit}' if limit else ''} experiments")
        parts.append(_development(status.baseline, status.best))
    if status.papers:
        parts.append(f"{status.papers} paper{'s' * (status.papers > 1)}")
    if status.spent.usd:
        parts.append(f"${status.spent.usd:.4f}")
    return ", ".join(parts)


def agents(status: CampaignStatus) -> str:
    rows = [(a.name, a.state, a.stage or "-", a.experiments, a.message or "") for a in status.agents]
    return columns([("AGENT", "STATE", "STAGE", "EXPERIMENTS", ""), *rows])


def spend(spent: Spent) -> str:
    parts = [
        f"{spent.experiments} experiment{'s' * (spent.experiments != 1)}",
        f"${format_quantity(spent.usd)}",
    ]
    if spent.estimated_usd:
        parts[-1] += f" (${format_quantity(spent.estimated_usd)} of it estimated)"
    if spent.unpriced_calls:
        parts.append(f"{spent.unpriced_calls} calls with no known price")
    if spent.gpu_hours:
        parts.append(f"{format_quantity(spent.gpu_hours)} GPU hours")
    return ", ".join(parts)


def _phase(status: CampaignStatus) -> str:
    is_stalled = status.holds("Stalled") and status.phase != "Failed"
    return f"{status.phase} (Stalled)" if is_stalled else status.phase


def _model(model: ModelStatus) -> str:
    improved = f"{model.improvements} of {model.experiments} edits improved"
    return f"{model.name}: ${model.usd:.4f}, {improved}, gain {model.gain:.3g}"


def _development(baseline: Scored, best: Scored | None) -> str:
    if best is None:
        return f"baseline {figure(baseline.score)}"
    old, new = apart(baseline.score, best.score)
    return f"baseline {old}, best candidate {new} by {best.agent}"


def _scores(status: CampaignStatus) -> list[tuple[str, str]]:
    rows = []
    if status.baseline:
        scores = _development(status.baseline, status.best)
        rows.append(("Development", f"{scores} (optimistic)" if status.best else scores))
    return rows + (_finding(status.finding) if status.finding else [])


def _finding(finding: Finding) -> list[tuple[str, str]]:
    if finding.interval is None or finding.baseline is None or finding.score is None:
        return []
    old, new = apart(finding.baseline, finding.score)
    interval = f"{finding.interval.low:.3g} to {finding.interval.high:.3g}"
    gain = f"{interval}; {finding.method}, p = {finding.p_value:.2g}"
    return [
        ("Sealed", f"baseline {old}, finalist {new}"),
        ("Gain", gain + (f"; detectable from {finding.detectable:.2g}" if finding.detectable else "")),
    ]
