"""The gateway reserves the most that a model call could cost, before it makes the call."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from collegium.api.base import Reason
from collegium.api.calls import Call, Grant
from collegium.api.lab import STAGES
from collegium.decisions import budget, reservations
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium.decisions.refusals import Conflict, Forbidden, OverBudget, Unpriced
from collegium.decisions.reservations import Granted, MoneyLimit, Unaffordable, Wish
from collegium.providers import Providers
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.commands.settlements import CALL_SILENCE_SECONDS
from collegium_archive.queries.small_budgets import SmallBudgets
from collegium_archive.stores.calls import CallEntry, CallStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.overruns import OverrunStore
from collegium_archive.stores.totals import TotalStore
from collegium_archive.system import Clock
from collegium_archive.system.heartbeats import Heartbeats


@dataclass(frozen=True)
class ReservationCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    calls: CallStore
    totals: TotalStore
    overruns: OverrunStore
    providers: Providers
    small_budgets: SmallBudgets
    heartbeats: Heartbeats
    clock: Clock

    def reserve(self, key: str, call: Call) -> Grant | None:
        """None while the call must wait for others to settle."""
        self.heartbeats.about_campaign(call.campaign)
        with self.lifecycle.changing(call.campaign) as change:
            if known := self.calls.find(key):
                return Grant(output_tokens=known.granted_tokens)
            campaign = change.campaign
            run = _run_of(campaign, call) if call.agent is None else None
            lab = "" if run else _lab_of(campaign, call)
            answer = self._decide(campaign, call, lab, run)
            if answer is None:
                return None
            if isinstance(answer, Granted):
                self.calls.add(self._entry(key, campaign, call, lab, run, answer))
                change.apply(events.CallReserved(answer.nano))
                return Grant(output_tokens=answer.tokens)
            reason = self.small_budgets.with_mend(campaign, call, run, self._explain(call, answer))
            # When only a reply's longer second try is too dear, the money may still buy the agent others.
            if run or not call.least_output_tokens:
                change.apply(events.MoneyRanOut(reason, call.run if run else None))
        raise OverBudget(reason.reason, reason.message)

    def _decide(
        self, campaign: CampaignState, call: Call, lab: str, run: Run | None
    ) -> Granted | Unaffordable | None:
        needs_a_price = campaign.spec.budget.usd is not None
        if trouble := self.providers.obstacle(call.model, campaign.namespace, needs_a_price):
            raise Forbidden(trouble.reason, trouble.message)
        if run and not self._is_under_run_cap(campaign, run):
            return None
        wish = Wish(
            cost=self._most_cost(call),
            tokens=self.providers.output_tokens(call.model, call.output_tokens),
            least_tokens=call.least_output_tokens,
            reply_sizes=partial(self.totals.reply_sizes, campaign.uid, call.model, lab),
        )
        limits = (reservations.campaign_limit(campaign, run), self._monthly_limit(campaign, call.model, run))
        return reservations.grant(wish, [limit for limit in limits if limit], reservations.callers(campaign))

    def _is_under_run_cap(self, campaign: CampaignState, run: Run) -> bool:
        """False while its open calls might use up its cap. So a run passes it by one call at the most."""
        cap = reservations.run_cap(campaign, run)
        if not cap:
            return True
        calls = self.calls.of_lease(run.id, run.epoch)
        if calls.cost >= cap:
            message = (
                f"The run used up its cost cap of {budget.dollars(cap)}. Make fewer or shorter model calls."
            )
            raise OverBudget("CostCap", message)
        return calls.cost + calls.held < cap

    def _most_cost(self, call: Call) -> Callable[[int], int]:
        """What the call may cost, for a cap on its reply."""
        tariff = self.providers.tariff(call.model)
        if tariff is None:
            return lambda output_tokens: 0
        if not tariff.knows(call.tier):
            asked = " and ".join(f"`{name}: {value[:40]}`" for name, value in call.tier.items())
            raise Unpriced("InvalidRequest", f"{call.model} has no known price with {asked}. Leave that out.")
        overrun = self.overruns.of(call.model, self.clock())
        input_tokens = call.input_tokens + overrun.input_tokens
        return lambda output_tokens: tariff.most(
            input_tokens, output_tokens + overrun.output_tokens, call.tier, call.caches_for_an_hour
        )

    def _monthly_limit(self, campaign: CampaignState, model: str, run: Run | None) -> MoneyLimit | None:
        """What the provider's monthlyUsd leaves the namespace."""
        cap = self.providers.of(model).monthly_usd
        if cap is None:
            return None
        namespace, provider, month = campaign.namespace, _provider(model), self._month()
        aside = 0 if run and run.kind == "sealed" else self._set_aside_with(namespace, provider)
        message = f"Namespace {namespace} has reached its monthly cap with {provider}."
        self.lifecycle.database.lock(f"month {namespace} {provider}")
        # In this order, a call that another replica settles meanwhile is counted twice, and not missed.
        held = self.calls.held_in_month(namespace, provider, month)
        return MoneyLimit(
            left=budget.to_nano(cap) - self.totals.of_month(namespace, provider, month) - aside,
            held=held,
            reached=Reason(reason="MonthlyCapReached", message=message),
        )

    def _set_aside_with(self, namespace: str, provider: str) -> int:
        """What the namespace's campaigns will need of a provider to confirm their results."""
        return sum(
            other.allowance.aside_nano
            for other in self.campaigns.found(self.campaigns.active_uids(namespace))
            if other.allowance and _provider(other.spec.subject_model or "") == provider
        )

    def _explain(self, call: Call, short: Unaffordable) -> Reason:
        message = (
            f"{short.reached.message} The next call needed room for {budget.dollars(short.needed_nano)}."
        )
        if beyond := sum(self.overruns.of(call.model, self.clock())):
            message += f" That allows for {call.model} having billed {beyond:,} tokens beyond a call's cap."
        return Reason(reason=short.reached.reason, message=message)

    def _entry(
        self, key: str, campaign: CampaignState, call: Call, lab: str, run: Run | None, granted: Granted
    ) -> CallEntry:
        stage = call.stage if call.stage in STAGES else "other"
        return CallEntry(
            id=key,
            campaign=campaign.uid,
            namespace=campaign.namespace,
            month=self._month(),
            provider=_provider(call.model),
            model=call.model,
            lab=lab,
            stage=run.kind if run else stage,
            agent=call.agent,
            episode=None if run else call.episode,
            run=run.id if run else None,
            epoch=run.epoch if run else None,
            priced=self.providers.tariff(call.model) is not None,
            reserved=granted.nano,
            prompt_bound=call.input_tokens,
            granted_tokens=granted.tokens,
            expires_at=self.clock() + CALL_SILENCE_SECONDS,
        )

    def _month(self) -> str:
        return f"{datetime.fromtimestamp(self.clock(), UTC):%Y-%m}"


def _provider(model: str) -> str:
    return model.partition("/")[0]


def _lab_of(campaign: CampaignState, call: Call) -> str:
    agent = campaign.agent(call.agent)
    if agent is None:
        raise Forbidden("Dismissed", f"The campaign has no agent {call.agent}.")
    if call.model not in agent.spec.models:
        allowed = ", ".join(sorted(agent.spec.models)) or "none"
        raise Forbidden(
            "ModelNotAllowed", f"Lab {agent.lab} may not call {call.model}. Its models: {allowed}."
        )
    campaign.require_searching()
    return agent.lab


def _run_of(campaign: CampaignState, call: Call) -> Run:
    run = campaign.open_run(call.run)
    if run is None or run.pool != call.pool:
        raise Conflict("StaleLease", "A referee may call a model only for a run that it holds.")
    campaign.held_run(run.id, call.epoch)
    if call.model != campaign.spec.subject_model:
        raise Forbidden("ModelNotAllowed", f"Candidates may call only spec.subjectModel, not {call.model}.")
    return run
