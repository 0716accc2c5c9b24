"""Kubernetes Events, which tell `kubectl describe` how a campaign got where it is."""

import logging
from dataclasses import dataclass
from datetime import datetime

from collegium.api.approvals import AWAITING_APPROVAL
from collegium.api.status import CampaignStatus
from collegium_operator.api_server import EVENTS, ApiError, ApiServer, Object

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    warning: bool = False


def between(old: CampaignStatus, new: CampaignStatus) -> list[Event]:
    events = []
    was_stalled, stalled, failed = old.holds("Stalled"), new.holds("Stalled"), new.holds("Failed")
    if stalled and not failed and (not was_stalled or was_stalled.reason != stalled.reason):
        events.append(Event(stalled.reason, stalled.message, warning=True))
    if was_stalled and not stalled:
        events.append(Event("Unstalled", f"{was_stalled.reason} is over."))
    if new.baseline and not old.baseline:
        events.append(Event("Baselined", f"The baseline scored {new.baseline.score:.6g}."))
    waited = {(agent.name, agent.stage) for agent in old.agents if agent.reason == AWAITING_APPROVAL}
    for agent in new.agents:
        if agent.reason == AWAITING_APPROVAL and (agent.name, agent.stage) not in waited:
            events.append(Event(AWAITING_APPROVAL, f"{agent.name}: {agent.message}"))
    if new.phase != old.phase:
        cause = failed or new.holds("Complete") or new.holds("Suspended") or new.holds("Reconciling")
        message = cause.message if cause else ""
        events.append(Event(new.phase, message or f"The campaign is {new.phase}.", warning=bool(failed)))
    return events


def post(api: ApiServer, campaign: Object, event: Event, now: datetime) -> None:
    metadata = campaign["metadata"]
    time = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    body = {
        "metadata": {
            "generateName": f"{metadata['name'][:50].rstrip('-.')}-",
            "namespace": metadata["namespace"],
        },
        "involvedObject": {
            "apiVersion": campaign["apiVersion"],
            "kind": campaign["kind"],
            **{key: metadata[key] for key in ("namespace", "name", "uid")},
        },
        "type": "Warning" if event.warning else "Normal",
        "reason": event.reason,
        "message": event.message[:1024],
        "source": {"component": "collegium"},
        "firstTimestamp": time,
        "lastTimestamp": time,
        "count": 1,
    }
    log.info("Campaign %s/%s: %s: %s", metadata["namespace"], metadata["name"], event.reason, event.message)
    try:
        api.create(EVENTS, body)
    except ApiError as error:
        log.warning("An Event was lost; the status says the same: %s", error)
