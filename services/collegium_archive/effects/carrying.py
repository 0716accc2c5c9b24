"""Carries an earlier campaign's results and notes into the record of the one that continues it.

Each becomes an insight with its code and its figures. So agents can read, search and check it out, while only
what this campaign has measured itself can lead or be a finalist.
"""

from collegium.api.record import EARLIER, PLATFORM, Contribution
from collegium.decisions.lifecycle.events import Event, Noticed
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Refusal
from collegium_archive.queries.earlier import EarlierCampaigns
from collegium_archive.stores.record.store import SCRIPT_FILE, RecordStore

BEST, LATEST = 20, 150
"""It carries so many of the best results, of the latest results, and of the latest notes."""
_FACTS = {
    "outcome",
    "score",
    "gain",
    "signals",
    "metrics",
    "broken",
    "feedback",
    "detail",
    "seconds",
    "script",
}


def carry_over(record: RecordStore, earlier: EarlierCampaigns, campaign: CampaignState) -> list[Event]:
    try:
        source, _ = earlier.start_of(campaign)
    except Refusal as refusal:
        # Another campaign has taken the name since the task was loaded.
        return [Noticed([f"Nothing but the code was carried over from spec.continueFrom: {refusal}"])]
    view, baseline = record.view(source.uid), record.view(campaign.uid).baseline()
    found = (
        view.leaders(BEST) + view.recent(LATEST, ("result",)) + view.recent(LATEST, ("insight", "hypothesis"))
    )
    by_number = {one.number: one for one in found if _is_worth_carrying(one)}
    for _, one in sorted(by_number.items()):
        script = record.script(source.uid, one)
        record.add(
            campaign,
            "insight",
            one.author,
            [baseline.commit],
            one.description,
            record.solution(source, one.commit) if one.outcome else None,
            {SCRIPT_FILE: script.text.encode()} if script else None,
            tags=list(dict.fromkeys([EARLIER, *one.tags])),
            **one.model_dump(include=_FACTS),
        )
    return []


def _is_worth_carrying(one: Contribution) -> bool:
    return one.author != PLATFORM and one.outcome != "error"
