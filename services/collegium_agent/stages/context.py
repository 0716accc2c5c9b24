"""What a stage works with: the agent, the notebook, and a conversation with the stage's model."""

from collections.abc import Callable
from typing import Any

from collegium.api.record import Contribution
from collegium_agent import replies
from collegium_agent.context import AgentContext
from collegium_agent.editor import Editor
from collegium_agent.errors import GiveUp, UnusableReply
from collegium_agent.stages.notebook import Notebook

DIALOGUE_ROUNDS = 2


class StageContext:
    def __init__(self, agent: AgentContext, editor: Editor, notebook: Notebook) -> None:
        self.agent = agent
        self.editor = editor
        self.notebook = notebook
        self.settings = agent.lab.laboratory
        stage = self.settings.stage(notebook.stage)
        self.conversation = agent.conversation(stage.name, notebook.brief, stage, notebook=notebook)

    def save(self) -> None:
        self.agent.save(self.notebook.stage, self.notebook)

    def say(self, role: str, template: str, read: Callable[[str], str] = replies.words, **values: Any) -> str:
        try:
            return self.conversation.ask(role, template, read, **values)
        except UnusableReply as unusable:
            message = f"{self.conversation.model} gave nothing usable in the {self.notebook.stage} stage."
            raise GiveUp("UselessReplies", f"{message} {unusable.advice} It was told: {unusable}") from None

    def dialogue(
        self, opener: str, closer: str, template: str, conclusion: str, opening: str = "", **values: Any
    ) -> str:
        """Two roles take turns until `closer` gives its conclusion. In the last round it must.

        `opening` is the first turn, if `opener` has had it already.
        """
        turns: list[tuple[str, str]] = []
        for number in range(1, DIALOGUE_ROUNDS + 1):
            for role in (opener, closer):
                turn: dict[str, Any] = {
                    "closes": role == closer,
                    "last": number == DIALOGUE_ROUNDS,
                    "conclusion": conclusion,
                }
                said = (
                    opening
                    if opening and not turns
                    else self.say(role, template, turns=turns, **turn, **values)
                )
                turns.append((role, said))
            if concluded := replies.passage(said, conclusion):
                return concluded
        return said

    def code(self, contribution: Contribution) -> dict[str, str]:
        return self.agent.archive.solution(self.agent.uid, contribution.commit)

    def ranked(self, results: list[Contribution]) -> list[Contribution]:
        """The best first, and each commit once."""
        distinct = {result.commit: result for result in results}.values()
        return sorted(distinct, key=lambda result: -self.agent.signed_score(result.score))
