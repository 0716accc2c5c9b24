"""What an agent works with: its assignment, the archive and its models."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from collegium.api.agents import Brief, Checkpoint
from collegium.api.base import Reason
from collegium.api.lab import Stage
from collegium.api.record import Contribution, Note, Receipt, Submission
from collegium.client import Archive
from collegium_agent.errors import Interrupted
from collegium_agent.workspace import Connect, Workspace

if TYPE_CHECKING:
    from collegium_agent.conversation import Conversation
    from collegium_agent.gateway import Gateway

SMALL_WINDOW = 8192
"""The context window that is assumed for a model whose provider was missing when the agent started."""
State = TypeVar("State", bound=BaseModel)
log = logging.getLogger(__name__)


class AgentContext:
    def __init__(self, archive: Archive, uid: str, gateway_url: str, token: str, connect: Connect) -> None:
        self.archive = archive
        self.uid = uid
        self.assignment = archive.assignment(uid)
        self.name = self.assignment.agent.name
        self.lab = self.assignment.agent.spec
        self.rules = self.assignment.rules
        self.workspace = Workspace(connect, archive, uid, self.assignment)
        self.models_without_tools: set[str] = set()
        """Those whose providers have refused a call for offering tools."""
        self._gateway_url = gateway_url
        self._token = token

    def next_brief(self) -> Brief:
        """Waits until the archive has work for this agent, or tells it to stop."""
        while True:
            brief = self.archive.brief(self.uid)
            if brief.action != "Wait":
                return brief

    def submit(
        self, submission: Submission, key: str | None = None, answers: Sequence[str] = ()
    ) -> Contribution:
        """As `send`, for a caller that cannot go on without the result."""
        result = self.send(submission, key, answers).contribution
        if result is None:
            raise Interrupted("The search ended before the run did.")
        return result

    def send(self, submission: Submission, key: str | None = None, answers: Sequence[str] = ()) -> Receipt:
        """Has a candidate scored, and waits for its result.

        `key` makes it safe to repeat. `answers` are the commits, such as a proposal, that the brief
        asked the candidate to carry out.
        """
        receipt = self.archive.submit(self.uid, submission, key)
        if (result := receipt.contribution) is None:
            return receipt
        if receipt.duplicate and answers:
            # A duplicate adds nothing to the record, so a note tells the strategy that the brief is done.
            text = f"That had been tried before, as {result.commit[:8]}."
            note_key = f"{key}-duplicate" if key else None
            self.archive.note(self.uid, Note(parents=list(answers), text=text), note_key)
        suffix = " (a duplicate)" if receipt.duplicate else ""
        log.info("%s: %s %s%s", submission.description[:100], result.outcome, result.score, suffix)
        return receipt

    def do_without_tools(self, model: str, refusal: str) -> None:
        self.models_without_tools.add(model)
        notice = Reason(reason="NoTools", message=f"{model} works without tools, as under Iterate. {refusal}")
        self.archive.notify(self.uid, notice)

    def signed_score(self, score: float | None) -> float:
        """The score with its sign set so that more is better. No score at all is the worst."""
        if score is None:
            return float("-inf")
        return self.rules.sign * score

    def save(self, stage: str, state: BaseModel | None) -> None:
        saved = state.model_dump(mode="json") if state else {}
        self.archive.save(self.uid, Checkpoint(stage=stage, state=saved))

    def saved(self, kind: type[State]) -> State | None:
        """What the last process saved, unless the lab has since been given another workflow."""
        checkpoint = self.assignment.checkpoint
        if not checkpoint or not checkpoint.state:
            return None
        try:
            return kind.model_validate(checkpoint.state)
        except ValidationError:
            return None

    def conversation(
        self, purpose: str, brief: Brief, stage: Stage | None = None, **shared: Any
    ) -> "Conversation":
        """Its cost is counted under `purpose`. `shared` goes to every template of the conversation."""
        from collegium_agent.conversation import Conversation
        from collegium_model_apis import APIS

        assignment = self.assignment
        settings = self.lab.call_settings(brief.model, stage)
        api = APIS[assignment.apis.get(settings.name, "chat")]
        window = assignment.context_windows.get(settings.name, SMALL_WINDOW)
        context = {
            "brief": brief,
            "assignment": assignment,
            "rules": self.rules,
            "lab": self.lab,
            "stage": stage,
        }

        def messages() -> list[Contribution]:
            """A laboratory works on one brief for many calls."""
            return self.archive.news(self.uid).messages if stage else brief.messages

        return Conversation(self._gateway, api, settings, window, purpose, context | shared, messages)

    @cached_property
    def _gateway(self) -> "Gateway":
        """Made late, so that an agent with no model imports nothing that calls one."""
        from collegium_agent.gateway import Gateway

        return Gateway(self._gateway_url, self._token)
