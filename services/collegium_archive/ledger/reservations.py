"""Grants a model call only if the most that it could cost fits every limit, and settles it afterwards."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from sqlite3 import Row

from collegium.api.base import Reason
from collegium.api.calls import HEARTBEAT_SECONDS, Call, Grant, Settlement, Usage
from collegium.api.lab import STAGES
from collegium.decisions import budget
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.queue import leases
from collegium_archive.queue.runs import Run
from collegium_archive.queue.submissions import require_searching

_NOTHING = Usage(input_tokens=0, output_tokens=0)


@dataclass(frozen=True)
class _Limit:
    left: int
    """Before the open calls."""
    held: int | None
    reached: Reason


def reserve(archive: Archive, key: str, call: Call) -> Grant | None:
    """None while the call must wait for others to settle."""
    if known := archive.calls.find(key):
        return Grant(output_tokens=known["granted_tokens"])
    campaign = archive.campaigns.get(call.campaign)
    run = _run_of(archive, campaign, call) if call.agent is None else None
    lab = "" if run else _lab_of(campaign, call)
    if trouble := archive.providers.obstacle(
        call.model, campaign.namespace, campaign.spec.budget.usd is not None
    ):
        raise Refusal(403, trouble.reason, trouble.message)

    tariff = archive.providers.tariff(call.model)

    def cost(output_tokens: int) -> int:
        return tariff(Usage(input_tokens=call.input_tokens, output_tokens=output_tokens)) if tariff else 0

    month = f"{datetime.fromtimestamp(archive.clock(), UTC):%Y-%m}"
    tokens = archive.providers.output_tokens(call.model, call.output_tokens)
    for limit in _limits(archive, campaign, call.model, month, run):
        if cost(tokens) <= limit.left - (limit.held or 0):
            continue
        if limit.held is not None:
            return None
        # A shorter reply serves an agent. For a candidate it would silently change the score.
        shorter = None if run else budget.affordable(cost, tokens, limit.left)
        if shorter is None:
            least = budget.dollars(cost(tokens if run else min(tokens, budget.LEAST_REPLY)))
            message = f"{limit.reached.message} The next call needed room for {least}."
            raise _exhausted(archive, campaign, run, Reason(reason=limit.reached.reason, message=message))
        tokens = shorter

    archive.calls.reserve(
        id=key,
        campaign=campaign.uid,
        namespace=campaign.namespace,
        month=month,
        provider=call.model.partition("/")[0],
        model=call.model,
        lab=lab,
        stage=run.kind if run else call.stage if call.stage in STAGES else "other",
        agent=call.agent,
        run=run and run.id,
        epoch=run and run.epoch,
        priced=tariff is not None,
        reserved=cost(tokens),
        granted_tokens=tokens,
    )
    return Grant(output_tokens=tokens)


def settle(archive: Archive, key: str, settlement: Settlement) -> None:
    call = archive.calls.find(key)
    if call is None:
        raise Refusal(404, "CallNotFound", f"Call {key} was never reserved.")
    if call["agent"]:
        archive.pulses.beat(("agents", call["campaign"]))
    if call["state"] != "settled":
        _close(archive, call, settlement)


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
    with archive.changing(call["campaign"]):
        if settlement.transcript and call["agent"]:
            transcript = archive.blobs.put_in_transaction(json.dumps(settlement.transcript).encode())
        if usage is None or call["provider"] not in archive.providers.providers:
            archive.calls.settle(call, "estimated", call["reserved"], _NOTHING, transcript)
        else:
            tariff = archive.providers.tariff(call["model"])
            archive.calls.settle(call, "settled", tariff(usage) if tariff else 0, usage, transcript)
    archive.pulses.forget(("call", call["id"]))


def _lab_of(campaign: Campaign, call: Call) -> str:
    agent = campaign.agent(call.agent)
    if agent is None:
        raise Refusal(403, "Dismissed", f"The campaign has no agent {call.agent}.")
    if call.model not in agent.spec.models:
        allowed = ", ".join(sorted(agent.spec.models)) or "none"
        raise Refusal(
            403, "ModelNotAllowed", f"Lab {agent.lab} may not call {call.model}. Its models: {allowed}."
        )
    require_searching(campaign)
    return agent.lab


def _run_of(archive: Archive, campaign: Campaign, call: Call) -> Run:
    run = next((run for run in archive.runs.open(campaign.uid) if run.id == call.run), None)
    if run is None or run.pool != call.pool:
        raise Refusal(409, "StaleLease", "A referee may call a model only for a run that it holds.")
    leases.require_held(run, call.epoch)
    if call.model != campaign.spec.subject_model:
        raise Refusal(
            403, "ModelNotAllowed", f"Candidates may call only spec.subjectModel, not {call.model}."
        )
    cap = campaign.state.allowance and campaign.state.allowance.run_cap_nano
    if cap and run.kind == "sealed":
        task = archive.tasks.of(campaign)
        cap = round(cap * len(task.sealed) / len(task.development)) if task.sealed else cap
    if cap and archive.calls.of_run(run.id, run.epoch)[0] >= cap:
        message = f"The run used up its cost cap of {budget.dollars(cap)}. Make fewer or shorter model calls."
        raise Refusal(402, "CostCap", message)
    return run


def _limits(archive: Archive, campaign: Campaign, model: str, month: str, run: Run | None) -> list[_Limit]:
    limits, allowance = [], campaign.state.allowance
    if (usd := campaign.spec.budget.usd) is not None:
        aside = allowance.aside_nano if allowance and not (run and run.kind == "sealed") else 0
        left = budget.to_nano(usd) - aside - archive.calls.totals(campaign.uid).cost
        reached = Reason(reason="UsdReached", message="What is left of budget.usd buys no more calls.")
        limits.append(_Limit(left, archive.calls.reserved(campaign.uid), reached))
    if (cap := archive.providers.of(model).monthly_usd) is not None:
        provider = model.partition("/")[0]
        spent, held = archive.calls.of_month(campaign.namespace, provider, month)
        message = f"Namespace {campaign.namespace} has reached its monthly cap with {provider}."
        limits.append(
            _Limit(budget.to_nano(cap) - spent, held, Reason(reason="MonthlyCapReached", message=message))
        )
    return limits


def _exhausted(archive: Archive, campaign: Campaign, run: Run | None, reason: Reason) -> Refusal:
    if run:
        leases.starve(archive, campaign, run, reason)
    elif campaign.state.closing is None:
        with archive.changing(campaign.uid):
            archive.campaigns.update(campaign.uid, closing=reason)
    return Refusal(402, reason.reason, reason.message)
