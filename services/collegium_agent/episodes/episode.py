"""One episode's tools, and what it has submitted."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from collegium import tools
from collegium.api.agents import Brief
from collegium.api.base import CollegiumError
from collegium.api.record import Contribution, Receipt, Submission
from collegium.tools.base import Checkout, ToolContext, ToolResult
from collegium.tools.writing import TASK_FILE, task_description
from collegium_agent.context import AgentContext
from collegium_agent.conversation import Conversation

LEAST_WINDOW = 8192
"""In a smaller context the tools' descriptions and a few outputs would leave no room for the work."""
_OF_THE_RECORD = ("brief", "view", "show", "checkout", "search", "note")


def can_use_tools(agent: AgentContext, conversation: Conversation) -> bool:
    is_able = conversation.window >= LEAST_WINDOW and conversation.model not in agent.models_without_tools
    return is_able or agent.lab.harness is not None


class Episode(ToolContext):
    def __init__(
        self,
        agent: AgentContext,
        conversation: Conversation,
        brief: Brief,
        base: Contribution,
        files: Mapping[str, str],
        send: Callable[[Submission], Receipt] | None,
        is_enough: Callable[[Sequence[Contribution]], bool] = lambda results: False,
    ) -> None:
        """Without `send` it submits nothing. `is_enough` says of its results whether they end it."""
        offered = [
            *(["shell"] if not agent.lab.harness else []),
            "probe",
            *(["submit"] if send else []),
            *(_OF_THE_RECORD if brief.uses_record else []),
        ]
        super().__init__(agent.archive, agent.uid, agent.workspace, offered)
        self.assignment = agent.assignment
        self.id = uuid4().hex[:12]
        self.agent = agent
        self.conversation = conversation
        self.base = base
        self.results: list[Contribution] = []
        self.has_used_tools = False
        self.lesson = ""
        """The model's last words."""
        self.ending: str | None = None
        """Why it was ended, unless the model ended it."""
        self._brief = brief.model_copy(update={"base": base})
        self._files = dict(files)
        self._send = send
        self._is_enough = is_enough
        laid_out = _encoded(files) | {TASK_FILE: task_description(self).encode()}
        agent.workspace.reset(laid_out, Checkout(parents=[base.commit, *brief.parents], tags=brief.tags))

    @property
    def may_submit(self) -> bool:
        return self._send is not None and not self._is_enough(self.results)

    @property
    def parents(self) -> list[str]:
        """What the files in the workspace build on."""
        assert self.folder.checkout
        return self.folder.checkout.parents

    def brief(self) -> Brief:
        """The one that it began with. A new one could ask for other work, or tell the agent to stop."""
        news = self.archive.news(self.uid)
        return self._brief.model_copy(update={"left": news.left, "messages": news.messages})

    def submit(self, submission: Submission) -> Receipt:
        if not (self._send and self.may_submit):
            raise CollegiumError("This brief is good for no further experiment.")
        if not self.results:
            # The model may have checked out another base. Its work still answers what the brief asked.
            parents = list(dict.fromkeys([*submission.parents, *self._brief.parents]))
            submission = submission.model_copy(update={"parents": parents[:8], "tags": self._brief.tags})
        receipt = self._send(submission)
        if receipt.contribution:
            self.results.append(receipt.contribution)
            self.agent.workspace.keep(_encoded(submission.files), remove=self._files)
            self._files = submission.files
        return receipt

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        self.has_used_tools = True
        return tools.call(self, name, arguments)

    def current_files(self) -> dict[str, str]:
        """The solution as it is now. It starts no workspace that no tool has needed."""
        return self.solution() if self.has_used_tools else self._files

    def has_unsubmitted_changes(self) -> bool:
        try:
            return self.may_submit and self.current_files() != self.archive.solution(
                self.uid, self.parents[0]
            )
        except CollegiumError:
            return False

    def prompt_values(self, role: str) -> dict[str, Any]:
        """What the templates of the opening prompt need."""
        messages = self.archive.news(self.uid).messages
        self.unheard(messages)
        return {"role": role, "tools": self.offered, "messages": messages, "complaint": "", "refused": ""}


def _encoded(files: Mapping[str, str]) -> dict[str, bytes]:
    return {path: text.encode() for path, text in files.items()}
