"""What the platform works out about a result, beyond its score."""

import json
from functools import partial
from typing import Any

from collegium.api.record import Submission
from collegium.api.runs import Report
from collegium.decisions import signals
from collegium_archive.agents.situation import Situation
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign


def item_values(archive: Archive, uid: str, commit: str) -> list[float]:
    return [value for _, value in json.loads(archive.record.attachment(uid, commit, "items.json") or b"[]")]


def measure(
    archive: Archive, campaign: Campaign, record: Situation, submission: Submission, report: Report
) -> dict[str, Any]:
    """The result's gain and signals. Call it inside a transaction."""
    uid, owner = campaign.uid, record.scope.author or ""
    sign = archive.tasks.rules(campaign).sign
    score = report.score if report.outcome == "scored" else None
    values = [sign * value for value in report.values or []] if score is not None else []
    baseline = (
        [sign * value for value in item_values(archive, uid, record.baseline().commit)] if values else []
    )
    frontier = archive.coverage.frontier(uid, owner) or baseline
    known = signals.Known(baseline, frontier, partial(archive.coverage.is_first, uid, owner), record.noise)
    parents = [record.get(parent) for parent in submission.parents]
    shown = signals.signals(report, values, parents[0], submission.predicted, known)
    if "newItems" in shown:
        archive.coverage.push(uid, owner, list(map(max, frontier, values)))
    if score is None:
        return {"signals": shown}
    base = next((parent.score for parent in parents if parent.score is not None), None)
    is_best = sign * score > sign * (record.leaders(1)[0].score or 0)
    gain = None if base is None else max(-1e308, min(sign * (score - base), 1e308))
    return {"signals": ["best", *shown] if is_best else shown, "gain": gain}
