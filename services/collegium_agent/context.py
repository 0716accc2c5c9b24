"""What an agent works with: its assignment, the archive and its models."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from collegium.api.agents import Brief, Checkpoint
from collegium.api.lab import Stage
from collegium.api.record import Contribution, Note, Submission
from collegium.client import Archive
from collegium_agent.errors import Interrupted

if TYPE_CHECKING:
    from collegium_agent.conversation import Conversation
    from collegium_agent.gateway import Gateway

SMALL_WINDOW = 8192
"""For a model whose provider was missing when the agent started."""
State = TypeVar("State", bound=BaseModel)
log = logging.getLogger(__name__)


class AgentContext:
    def __init__(self, archive: Archive, uid: str, gateway_url: str, token: str) -> None:
        self.archive = archive
        self.uid = uid
        self.assignment = archive.assignment(uid)
        self.name = self.assignment.agent.name
        self.lab = self.assignment.agent.spec
        self.rules = self.assignment.rules
        self._gateway_url = gateway_url
        self._token = token

    def next_brief(self) -> Brief:
        while (brief := self.archive.brief(self.uid)).action == "Wait":
            pass
        return brief

    def submit(
        self, submission: Submission, key: str | None = None, answers: Sequence[str] = ()
    ) -> Contribution:
        """`answers` are the brief's parents."""
        receipt = self.archive.submit(self.uid, submission, key)
        result = receipt.contribution
        if result is None:
            raise Interrupted("The search ended before the run did.")
        if receipt.duplicate and answers:
            # It leaves no result behind, so this is how the strategy learns that the brief was carried out.
            text = f"That had been tried before, as {result.commit[:8]}."
            self.archive.note(self.uid, Note(parents=list(answers), text=text), key and f"{key}-duplicate")
        shared = " (a duplicate)" if receipt.duplicate else ""
        log.info("%s: %s %s%s", submission.description[:100], result.outcome, result.score, shared)
        return result

    def signed_score(self, score: float | None) -> float:
        """More is better, and any score is better than none."""
        if score is None:
            return float("-inf")
        return self.rules.sign * score

    def save(self, stage: str, state: BaseModel | None) -> None:
        saved = state.model_dump(mode="json") if state else {}
        self.archive.save(self.uid, Checkpoint(stage=stage, state=saved))

    def saved(self, kind: type[State]) -> State | None:
        """What the last process saved, unless the lab has since been given another workflow."""
        checkpoint = self.assignment.checkpoint
        try:
            return kind.model_validate(checkpoint.state) if checkpoint and checkpoint.state else None
        except ValidationError:
            return None

    def conversation(
        self, purpose: str, brief: Brief, stage: Stage | None = None, **shared: Any
    ) -> "Conversation":
        """Its cost is counted under `purpose`. `shared` goes to every template of the conversation."""
        from collegium_agent.conversation import Conversation
        from collegium_model_apis import APIS

        assignment, settings = self.assignment, self.lab.call_settings(brief.model, stage)
        api = APIS[assignment.apis.get(settings.name, "chat")]
        window = assignment.context_windows.get(settings.name, SMALL_WINDOW)
        context = {
            "brief": brief,
            "assignment": assignment,
            "rules": self.rules,
            "lab": self.lab,
            "stage": stage,
        }
        return Conversation(self._gateway, api, settings, window, purpose, context | shared)

    @cached_property
    def _gateway(self) -> "Gateway":
        """Made late, so that an agent with no model imports nothing that calls one."""
        from collegium_agent.gateway import Gateway

        return Gateway(self._gateway_url, self._token)
