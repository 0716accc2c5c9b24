"""Closes a call's reservation, and takes note of what the call showed of its provider."""

import json
from sqlite3 import Row

from collegium.api.calls import HEARTBEAT_SECONDS, Settlement, Usage
from collegium.decisions.budget import dollars
from collegium_archive.archive import Archive
from collegium_archive.errors import Refusal
from collegium_archive.ledger.outages import RUNS
from collegium_archive.ledger.overruns import Overrun

MOST_NOTICES = 30
_NOTHING = Usage(input_tokens=0, output_tokens=0)


def settle(archive: Archive, key: str, settlement: Settlement) -> None:
    call = archive.calls.find(key)
    if call is None:
        raise Refusal(404, "CallNotFound", f"Call {key} was never reserved.")
    if call["agent"]:
        archive.pulses.beat(("agents", call["campaign"]))
    if call["state"] == "settled":
        return
    with archive.changing(call["campaign"]):
        _close(archive, call, settlement)
        caller, now = call["agent"] or RUNS, archive.clock()
        archive.outages.follow(call["campaign"], caller, call["model"], settlement.failure, now)
        _notify(archive, call["campaign"], settlement.notices)


def lapse_silent(archive: Archive) -> None:
    """A call whose gateway has died may have been served, so all that it reserved counts as spent."""
    for call in archive.calls.open():
        if archive.pulses.silence(("call", call["id"])) > 3 * HEARTBEAT_SECONDS:
            _close(archive, call, Settlement())


def lapse_all(archive: Archive, uid: str) -> None:
    """So that a campaign's last word on its cost leaves out no call that may have been served."""
    for call in archive.calls.open():
        if call["campaign"] == uid:
            _close(archive, call, Settlement())


def _close(archive: Archive, call: Row, settlement: Settlement) -> None:
    usage, transcript = settlement.usage, None
    failure = settlement.failure.reason if settlement.failure else None
    is_known = call["provider"] in archive.providers.providers
    tariff = archive.providers.tariff(call["model"]) if is_known else None
    with archive.changing(call["campaign"]):
        if settlement.transcript and call["agent"]:
            transcript = archive.blobs.put_in_transaction(json.dumps(settlement.transcript).encode())
        if usage and is_known:
            cost = tariff(usage) if tariff else 0
            archive.calls.settle(call, "settled", cost, usage, transcript, failure)
            _note_overrun(archive, call, usage, cost)
        else:
            cost = call["reserved"]
            if tariff and settlement.most_output_tokens is not None:
                cost = min(cost, tariff.most(call["prompt_bound"], settlement.most_output_tokens))
            archive.calls.settle(call, "estimated", cost, _NOTHING, transcript, failure)
    archive.pulses.forget(("call", call["id"]))


def _note_overrun(archive: Archive, call: Row, usage: Usage, cost: int) -> None:
    # A call that was reserved under format version 1 has no bound on its prompt.
    prompt_bound = call["prompt_bound"] or usage.input_tokens
    overrun = Overrun(
        max(0, usage.input_tokens - prompt_bound), max(0, usage.output_tokens - call["granted_tokens"])
    )
    if any(overrun) and archive.overruns.add(call["model"], overrun, archive.clock()):
        notice = (
            f"{call['model']} billed {sum(overrun):,} tokens more than a call allowed it, which cost "
            f"{dollars(cost)} where {dollars(call['reserved'])} was reserved. "
            "Later calls reserve room for that."
        )
        _notify(archive, call["campaign"], [notice])


def _notify(archive: Archive, uid: str, notices: list[str]) -> None:
    known = archive.campaigns.get(uid).state.notices if notices else []
    if new := [notice for notice in dict.fromkeys(notices) if notice not in known]:
        archive.campaigns.update(uid, notices=known + new[: max(0, MOST_NOTICES - len(known))])
