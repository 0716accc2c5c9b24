"""An agent asks a person to approve a stage, and the person decides."""

from dataclasses import dataclass

from collegium.api.approvals import Approval, ApprovalRequest, Decision
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Conflict, NotFound
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.stores.approvals import ApprovalStore
from collegium_archive.stores.campaigns import CampaignStore


@dataclass(frozen=True)
class ApprovalCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    approvals: ApprovalStore

    def ask(self, uid: str, agent: str, key: str, request: ApprovalRequest) -> None:
        """Asking again with the same key changes nothing."""
        with self.lifecycle.changing(uid) as change:
            change.campaign.require_searching()
            if self.approvals.find(uid, agent=agent, key=key) is None:
                self.approvals.add(uid, key, Approval(agent=agent, stage=request.stage, work=request.work))
                change.is_news = True

    def decided(self, uid: str, agent: str, key: str) -> Approval | None:
        """None until the person has decided."""
        self.campaigns.get(uid).require_searching()
        approval = self.approvals.find(uid, agent=agent, key=key)
        return approval if approval and approval.decision else None

    def waiting(self, campaign: CampaignState) -> list[Approval]:
        return [approval for approval in self.approvals.open(campaign.uid) if campaign.awaits(approval.agent)]

    def all_decided(self, uid: str) -> list[Approval]:
        return self.approvals.decided(uid)

    def decide(self, uid: str, number: int, decision: Decision, user: str | None = None) -> None:
        with self.lifecycle.changing(uid) as change:
            approval = self.approvals.find(uid, id=number)
            if approval is None:
                raise NotFound("ApprovalNotFound", f"The campaign has no approval {number}.")
            if approval.decision is None and (change.campaign.ended or change.campaign.failure):
                raise Conflict(
                    "NotSearching", f"The search is over, so {approval.agent} would not hear of it."
                )
            if approval.decision not in (None, decision):
                raise Conflict(
                    "AlreadyDecided", f"The {approval.stage} of {approval.agent} is decided already."
                )
            if approval.decision is None:
                self.approvals.close(approval.model_copy(update={"decision": decision, "decided_by": user}))
                change.is_news = True
