"""Has a model change a solution."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from collegium.api.agents import Brief
from collegium.api.base import CollegiumError
from collegium.api.record import Submission
from collegium.api.scalars import check_path
from collegium.clipping import beginning
from collegium.tasks import check_solution, is_editable
from collegium_agent import edits, replies
from collegium_agent.context import AgentContext
from collegium_agent.errors import GiveUp, UnusableReply

if TYPE_CHECKING:
    from collegium_agent.conversation import Conversation
    from collegium_agent.episodes.episode import Episode

MAX_FAILED_ROUNDS = 3
log = logging.getLogger(__name__)


class Edit(BaseModel):
    files: dict[str, str]
    idea: str
    lesson: str = ""
    hypothesis: str = ""
    predicted: float | None = None

    def submission(self, parents: list[str], brief: Brief) -> Submission:
        parents = list(dict.fromkeys([*parents, *brief.parents]))[
            :7
        ]  # A repair adds one, and 8 is the limit.
        return Submission(
            parents=parents,
            description=self.idea,
            files=self.files,
            tags=brief.tags,
            predicted=self.predicted,
        )


class Editor:
    def __init__(self, agent: AgentContext) -> None:
        self._agent = agent
        self._model = ""
        self._failed_rounds: Counter[str] = Counter()

    def edit(
        self, conversation: "Conversation", role: str, template: str, files: dict[str, str], **values: Any
    ) -> Edit | None:
        """Asks the model for an edit of `files`. None if none of its replies could be used."""
        self._model = conversation.model
        try:
            return self._edit(conversation, role, template, files, values)
        except UnusableReply as unusable:
            self._note_unusable(unusable)
            return None

    def edit_with_tools(self, episode: "Episode", role: str, template: str, **values: Any) -> Edit | None:
        """Has the episode worked through. If the model ended it by replying with an edit, it gives that."""
        from collegium_agent.episodes.driving import drive
        from collegium_agent.episodes.loop import ToolsRefused

        conversation, files = episode.conversation, episode.current_files()
        self._model, entry, room = conversation.model, self._agent.rules.entry, conversation.room // 4
        shown = files if _size(files) <= room else {entry: files[entry]}

        def read(reply: str) -> Edit:
            try:
                current = episode.current_files()
            except CollegiumError as error:
                raise UnusableReply(str(error)) from None
            unseen = frozenset() if episode.has_used_tools else _unseen(files, shown, room)
            return self._read(current, entry, unseen, reply)

        try:
            return drive(
                episode, role, template, values | {"files": files, "shown": shown, "code_room": room}, read
            )
        except ToolsRefused:
            return self.edit(conversation, role, template, files, **values)
        except UnusableReply as unusable:
            episode.ending = f"its replies could not be used. {unusable}"
            if not episode.results:
                self._note_unusable(unusable)
            return None
        finally:
            if episode.results:
                self.note_accepted()

    def note_refused(self, why: str) -> None:
        self._note_unusable(UnusableReply(why))

    def note_accepted(self) -> None:
        self._failed_rounds[self._model] = 0

    def _edit(
        self,
        conversation: "Conversation",
        role: str,
        template: str,
        files: dict[str, str],
        values: dict[str, Any],
    ) -> Edit:
        room = conversation.room // 2
        shown = files
        if _size(files) > room:
            shown = self._choose(conversation, role, files, room, values)
        default_path = next(iter(shown)) if len(shown) == 1 else self._agent.rules.entry
        read = partial(self._read, files, default_path, _unseen(files, shown, room))
        return conversation.ask(role, template, read, files=files, shown=shown, code_room=room, **values)

    def _note_unusable(self, unusable: UnusableReply) -> None:
        """Counts a failed round. The agent gives up once each of its lab's models has had too many."""
        self._failed_rounds[self._model] += 1
        log.warning("No usable edit from %s: %s", self._model, unusable)
        chosen = {choice.name for choice in self._agent.lab.model_choices}
        models = sorted(chosen if self._model in chosen else {self._model})
        if all(self._failed_rounds[model] >= MAX_FAILED_ROUNDS for model in models):
            message = f"{' and '.join(models)} gave no usable edit in {MAX_FAILED_ROUNDS} rounds of tries."
            raise GiveUp("UselessReplies", f"{message} {unusable.advice} It was last told: {unusable}")

    def _read(self, files: dict[str, str], entry: str, unseen: frozenset[str], reply: str) -> Edit:
        changed = edits.apply(reply, files, entry, self._may_write, unseen)
        if why := check_solution(self._agent.rules, files, changed):
            raise UnusableReply(why)
        said = replies.without_code(edits.without_edits(reply))
        idea = replies.field(said, "idea") or said.partition("\n")[0].strip(" *#:")
        is_file_name = idea in changed
        if not idea or is_file_name:
            idea = "An edit with no description"
        lesson = replies.field(said, "lesson")
        return Edit(
            files=changed,
            idea=shorten(idea, 400, placeholder="…"),
            lesson=beginning(lesson, 1000),
            hypothesis=beginning(replies.field(said, "hypothesis"), 1000),
            predicted=self._prediction(said),
        )

    def _prediction(self, said: str) -> float | None:
        """The score that the model expects. Where scores are fractions, "85%" means 0.85."""
        found = re.match(r"[^\d-]{0,20}(-?\d{1,15}(?:\.\d+)?)(\s*%)?", replies.field(said, "prediction"))
        if found is None:
            return None
        number, percent_sign = found.groups()
        scores_are_fractions = abs(self._agent.assignment.baseline.score or 0) <= 1
        if percent_sign and scores_are_fractions:
            return float(number) / 100
        return float(number)

    def _may_write(self, path: str) -> bool:
        try:
            return is_editable(self._agent.rules, check_path(path))
        except ValueError:
            return False

    def _choose(
        self,
        conversation: "Conversation",
        role: str,
        files: dict[str, str],
        room: int,
        values: Mapping[str, Any],
    ) -> dict[str, str]:
        """The files that the model asks to see, as far as they fit."""

        def named(reply: str) -> list[str]:
            return sorted((path for path in files if path in reply), key=reply.index)

        wanted: list[str] = []
        if len(files) > 1:
            sizes = {path: len(text) for path, text in files.items()}
            wanted = conversation.ask(role, "choose", named, sizes=sizes, code_room=room, **values)
        shown: dict[str, str] = {}
        for path in wanted or [self._agent.rules.entry]:
            if not shown or _size(shown) + len(files[path]) <= room:
                shown[path] = files[path]
        return shown


def _unseen(files: Mapping[str, str], shown: Mapping[str, str], room: int) -> frozenset[str]:
    """A file that the model sees only in part would lose the rest if it were written whole."""
    return frozenset(path for path, text in files.items() if path not in shown or len(text) > room)


def _size(files: Mapping[str, str]) -> int:
    return sum(len(path) + len(text) for path, text in files.items())
