"""Grants a model call only if the most that it could cost fits every limit."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from collegium.api.base import Reason
from collegium.api.calls import Call, Grant
from collegium.api.lab import STAGES
from collegium.decisions import budget
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.queue import leases
from collegium_archive.queue.runs import Run
from collegium_archive.queue.submissions import require_searching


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

    if run and not _is_under_run_cap(archive, campaign, run):
        return None
    cost = _most_cost(archive, call)
    month = f"{datetime.fromtimestamp(archive.clock(), UTC):%Y-%m}"
    tokens = archive.providers.output_tokens(call.model, call.output_tokens)
    callers, reserved = _callers(archive, campaign), cost(tokens)
    for limit in _limits(archive, campaign, call.model, month, run):
        least = budget.LEAST_REPLY
        if reserved > limit.left // callers:
            # Each caller gets an even share of a tight budget, unless that would cut its reply short.
            shortest, longest = archive.calls.reply_sizes(campaign.uid, call.model, lab)
            least = max(least, call.least_output_tokens or shortest)
            enough = min(tokens, max(least, budget.enough_tokens(longest)))
            tokens = budget.affordable(cost, tokens, enough, limit.left // callers) or enough
            reserved = cost(tokens)
        if reserved <= limit.left - (limit.held or 0):
            continue
        if limit.held is not None:
            return None
        shorter = budget.affordable(cost, tokens, least, limit.left)
        if shorter is None:
            needed = budget.dollars(cost(min(tokens, least)))
            message = f"{limit.reached.message} The next call needed room for {needed}."
            if beyond := sum(archive.overruns.of(call.model, archive.clock())):
                message += (
                    f" That allows for {call.model} having billed {beyond:,} tokens beyond a call's cap."
                )
            if call.least_output_tokens and not run:
                # Only this reply's longer second try is too dear. The money may still buy others.
                raise Refusal(402, limit.reached.reason, message)
            raise _exhausted(archive, campaign, run, Reason(reason=limit.reached.reason, message=message))
        tokens, reserved = shorter, cost(shorter)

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
        priced=archive.providers.tariff(call.model) is not None,
        reserved=reserved,
        prompt_bound=call.input_tokens,
        granted_tokens=tokens,
    )
    return Grant(output_tokens=tokens)


def callable_models(campaign: Campaign, agent: str | None) -> list[str]:
    """Without `agent`, those of the campaign's candidates."""
    if agent is None:
        return [campaign.spec.subject_model] if campaign.spec.subject_model else []
    found = campaign.agent(agent)
    return sorted(found.spec.models) if found and campaign.searching else []


def _most_cost(archive: Archive, call: Call) -> Callable[[int], int]:
    """What the call may cost, for a cap on its reply."""
    tariff = archive.providers.tariff(call.model)
    if tariff is None:
        return lambda output_tokens: 0
    if not tariff.knows(call.tier):
        asked = " and ".join(f"`{name}: {value[:40]}`" for name, value in call.tier.items())
        raise Refusal(400, "InvalidRequest", f"{call.model} has no known price with {asked}. Leave that out.")
    overrun = archive.overruns.of(call.model, archive.clock())
    input_tokens = call.input_tokens + overrun.input_tokens
    return lambda output_tokens: tariff.most(
        input_tokens, output_tokens + overrun.output_tokens, call.tier, call.caches_for_an_hour
    )


def _callers(archive: Archive, campaign: Campaign) -> int:
    """How many calls the campaign may want to have open at once."""
    agents = sum(agent.spec.has_words for agent in campaign.desired.agents) if campaign.searching else 0
    if campaign.spec.subject_model is None:
        return max(1, agents)
    return agents + campaign.spec.sandbox.parallelism * archive.tasks.rules(campaign).concurrency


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
    return run


def _is_under_run_cap(archive: Archive, campaign: Campaign, run: Run) -> bool:
    """False while its open calls might use up its cap. So a run passes the cap by one call at the most."""
    cap = campaign.state.allowance and campaign.state.allowance.run_cap_nano
    if cap and run.kind == "sealed":
        task = archive.tasks.of(campaign)
        cap = round(cap * len(task.sealed) / len(task.development)) if task.sealed else cap
    if not cap:
        return True
    calls = archive.calls.of_run(run.id, run.epoch)
    if calls.cost >= cap:
        message = f"The run used up its cost cap of {budget.dollars(cap)}. Make fewer or shorter model calls."
        raise Refusal(402, "CostCap", message)
    return calls.cost + calls.held < cap


def _limits(archive: Archive, campaign: Campaign, model: str, month: str, run: Run | None) -> list[_Limit]:
    limits, allowance, is_sealed = [], campaign.state.allowance, run is not None and run.kind == "sealed"
    if (usd := campaign.spec.budget.usd) is not None:
        aside = allowance.aside_nano if allowance and not is_sealed else 0
        left = budget.to_nano(usd) - aside - archive.calls.totals(campaign.uid).cost
        reached = Reason(reason="UsdReached", message="What is left of budget.usd buys no more calls.")
        limits.append(_Limit(left, archive.calls.reserved(campaign.uid), reached))
    if (cap := archive.providers.of(model).monthly_usd) is not None:
        provider = model.partition("/")[0]
        spent, held = archive.calls.of_month(campaign.namespace, provider, month)
        aside = 0 if is_sealed else _set_aside_with(archive, campaign.namespace, provider)
        message = f"Namespace {campaign.namespace} has reached its monthly cap with {provider}."
        limits.append(
            _Limit(
                budget.to_nano(cap) - spent - aside, held, Reason(reason="MonthlyCapReached", message=message)
            )
        )
    return limits


def _set_aside_with(archive: Archive, namespace: str, provider: str) -> int:
    """What the namespace's campaigns will need of a provider to confirm their results."""
    return sum(
        campaign.state.allowance.aside_nano
        for campaign in archive.campaigns.active()
        if campaign.namespace == namespace
        and campaign.state.allowance
        and (campaign.spec.subject_model or "").partition("/")[0] == provider
    )


def _exhausted(archive: Archive, campaign: Campaign, run: Run | None, reason: Reason) -> Refusal:
    if run:
        leases.starve(archive, campaign, run, reason)
    elif campaign.state.closing is None:
        with archive.changing(campaign.uid):
            archive.campaigns.update(campaign.uid, closing=reason)
    return Refusal(402, reason.reason, reason.message)
