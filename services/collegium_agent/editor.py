"""Has a model change a solution."""

import logging
import re
from collections.abc import Mapping
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from collegium.api.agents import Brief
from collegium.api.record import Submission
from collegium.api.scalars import check_path
from collegium.tasks import check_solution, is_editable
from collegium_agent import edits, replies
from collegium_agent.desk import Desk
from collegium_agent.errors import GiveUp, Useless
from collegium_agent.replies import Reply

if TYPE_CHECKING:
    from collegium_agent.conversation import Conversation

FRUITLESS_ROUNDS = 3
log = logging.getLogger(__name__)


class Edit(BaseModel):
    files: dict[str, str]
    idea: str
    lesson: str = ""
    hypothesis: str = ""
    predicted: float | None = None

    def submission(self, parents: list[str], brief: Brief, description: str | None = None) -> Submission:
        said, parents = description or self.idea, [*parents, *brief.parents]
        return Submission(
            parents=parents, description=said, files=self.files, tags=brief.tags, predicted=self.predicted
        )


class Editor:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._fruitless = 0

    def edit(
        self, conversation: "Conversation", role: str, template: str, files: dict[str, str], **values: Any
    ) -> Edit | None:
        """None when the model's tries were all useless."""
        room = conversation.room // 2
        shown = files if _size(files) <= room else self._choose(conversation, role, files, room, values)
        # A file that the model sees only in part would lose the rest if it were written whole.
        unseen = {path for path, text in files.items() if path not in shown or len(text) > room}
        read = partial(
            self._read, files, next(iter(shown)) if len(shown) == 1 else self._desk.rules.entry, unseen
        )
        try:
            edit = conversation.ask(role, template, read, files=files, shown=shown, code_room=room, **values)
        except Useless as useless:
            self.note_useless(str(useless))
            return None
        return edit

    def note_useless(self, why: str) -> None:
        self._fruitless += 1
        log.warning("No usable edit: %s", why)
        if self._fruitless >= FRUITLESS_ROUNDS:
            message = (
                f"The model gave no usable edit in {FRUITLESS_ROUNDS} rounds of tries. Try a stronger one."
            )
            raise GiveUp("UselessReplies", f"{message} It was last told: {why}")

    def note_accepted(self) -> None:
        self._fruitless = 0

    def _read(self, files: dict[str, str], entry: str, unseen: set[str], reply: Reply) -> Edit:
        if reply.was_cut and reply.text.count("```") % 2:
            raise Useless("Your reply was cut off. Write less, and use search-and-replace edits.")
        changed = edits.apply(reply.text, files, entry, self._may_write)
        rewritten = [path for path in unseen if changed[path] != files[path]]
        if rewritten and "SEARCH" not in reply.text:
            raise Useless(
                f"You have not seen all of {rewritten[0]}, so change it by search-and-replace edits."
            )
        if why := check_solution(self._desk.rules, files, changed):
            raise Useless(why)
        said = replies.without_code(reply.text.partition("<<<<<")[0])
        idea = replies.field(said, "idea") or said.partition("\n")[0].strip(" *#:")
        idea = "An edit with no description" if not idea or idea in changed else idea
        lesson = replies.field(said, "lesson")
        return Edit(
            files=changed,
            idea=shorten(idea, 400, placeholder="…"),
            lesson=lesson[:1000],
            hypothesis=replies.field(said, "hypothesis")[:1000],
            predicted=self._prediction(said),
        )

    def _prediction(self, said: str) -> float | None:
        found = re.match(r"[^\d-]{0,20}(-?\d{1,15}(?:\.\d+)?)(\s*%)?", replies.field(said, "prediction"))
        is_share = abs(self._desk.assignment.baseline.score or 0) <= 1
        return float(found[1]) / (100 if found[2] and is_share else 1) if found else None

    def _may_write(self, path: str) -> bool:
        try:
            return is_editable(self._desk.rules, check_path(path))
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

        def named(reply: Reply) -> list[str]:
            return sorted((path for path in files if path in reply.text), key=reply.text.index)

        sizes = {path: len(text) for path, text in files.items()}
        wanted = (
            conversation.ask(role, "choose", named, sizes=sizes, code_room=room, **values)
            if len(files) > 1
            else []
        )
        shown: dict[str, str] = {}
        for path in wanted or [self._desk.rules.entry]:
            if not shown or _size(shown) + len(files[path]) <= room:
                shown[path] = files[path]
        return shown


def _size(files: Mapping[str, str]) -> int:
    return sum(len(path) + len(text) for path, text in files.items())
