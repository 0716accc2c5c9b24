"""Notes in the record that a running campaign's manifest was edited."""

from collegium.api.plan import Desired
from collegium.api.record import PLATFORM
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.record.store import RecordStore


def record_edits(record: RecordStore, campaign: CampaignState, before: Desired) -> None:
    spec = campaign.spec.model_dump(mode="json", exclude_none=True)
    edits = []
    for path in before.spec.changes(campaign.spec):
        section, _, field = path.partition(".")
        value = spec[section].get(field) if field else spec.get(section)
        edits.append(f"{path} is now {value}")
    old_agents = {(agent.name, agent.revision) for agent in before.agents}
    new_agents = {(agent.name, agent.revision) for agent in campaign.desired.agents}
    if changed := sorted({name for name, _ in old_agents ^ new_agents}):
        edits.append(f"agents added, edited or removed: {', '.join(changed)}")
    if edits:
        baseline = record.view(campaign.uid).baseline()
        record.add(campaign, "setup", PLATFORM, [baseline.commit], f"Edited: {'; '.join(edits)}")
