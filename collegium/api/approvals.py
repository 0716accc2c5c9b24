"""A stage's work, shown to a person before the agent goes on."""

from typing import Self

from pydantic import Field, model_validator

from collegium.api.base import Model, Reason, Strict
from collegium.api.lab import StageName

AWAITING_APPROVAL = "AwaitingApproval"


class ApprovalRequest(Strict):
    stage: StageName
    work: str = Field(max_length=200_000)


class Decision(Strict):
    approved: bool
    notes: str = Field(default="", max_length=16_384)

    @model_validator(mode="after")
    def _says_what_to_change(self) -> Self:
        if not self.approved and not self.notes.strip():
            raise ValueError("a stage that is sent back needs notes on what to change")
        return self


class Approval(Model):
    id: int = 0
    agent: str
    stage: str
    work: str
    decision: Decision | None = None
    decided_by: str | None = None
    """Their name in Kubernetes. None if they used the namespace's own token."""

    def as_history(self) -> str:
        assert self.decision
        done = "approved" if self.decision.approved else "sent back"
        notes = f" Notes: {self.decision.notes}" if self.decision.notes else ""
        return f"{self.decided_by or 'An owner'} {done} the {self.stage} of {self.agent}.{notes}"

    def as_reason(self) -> Reason:
        message = f"Its {self.stage} stage waits for `collegium approve`."
        return Reason(reason=AWAITING_APPROVAL, message=message)
