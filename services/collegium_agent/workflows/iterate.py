"""Take a brief, edit, submit, and note what was learned. An edit that fails gets a chance of repair."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pydantic import BaseModel, Field

from collegium.api.agents import Brief, Program
from collegium.api.record import Contribution, Note, Submission
from collegium.client import Refused
from collegium_agent import literature, repairs
from collegium_agent.context import AgentContext
from collegium_agent.editor import Edit, Editor
from collegium_agent.workflows import Workflow

ROLE = "research engineer"


class PendingEdit(BaseModel):
    """An edit that awaits its result. It is checkpointed, so that a crash does not repeat its model call."""

    submission: Submission
    notes: list[Note]
    key: str = Field(default_factory=lambda: uuid4().hex)
    repairs: int = 0
    """How many repairs led to this edit. If any did, its first parent is the run that failed."""

    @property
    def edited_from(self) -> list[str]:
        """The parents of the edit before any repair: its base, followed by the brief's parents."""
        parents = self.submission.parents
        return parents[1:] if self.repairs else parents


@dataclass(frozen=True)
class ScoredEdit:
    edit: PendingEdit
    result: Contribution


class IterateWorkflow(Workflow):
    def __init__(self, agent: AgentContext) -> None:
        self._agent = agent
        self._editor = Editor(agent)
        self._pending = agent.saved(PendingEdit)
        self._last: ScoredEdit | None = None
        self._may_repair = False

    def has_unfinished_work(self) -> bool:
        return self._pending is not None

    def begin(self, brief: Brief) -> None:
        """A repair waits for a brief, which shows that the budget has room for its run."""
        may_repair = self._may_repair and brief.allows_repair
        self._may_repair = False
        if may_repair and self._last:
            self._pending = self._repair(brief, self._last)
        else:
            self._pending = self._edit(brief)
        if self._pending:
            self._agent.save("edit", self._pending)
            self.resume()

    def resume(self) -> None:
        agent, pending = self._agent, self._pending
        assert pending
        for note in pending.notes:
            agent.archive.note(agent.uid, note, f"{pending.key}-{note.kind}")
        try:
            result = agent.submit(pending.submission, pending.key, answers=pending.edited_from[1:])
        except Refused as refusal:
            if refusal.status not in (413, 422):
                raise
            self._editor.note_refused(str(refusal))
        else:
            self._editor.note_accepted()
            self._last = ScoredEdit(pending, result)
            # A duplicate gets the result of an earlier run, whose author has had the chance to repair it.
            parents = list(dict.fromkeys(pending.submission.parents))
            is_own = result.author == agent.name and result.parents == parents
            self._may_repair = is_own and repairs.has_failed(result) and pending.repairs < repairs.REPAIRS
        self._pending = None

    def _edit(self, brief: Brief) -> PendingEdit | None:
        agent, base, files = self._agent, brief.base, brief.files
        assert base
        count = agent.lab.laboratory.papers_to_read if brief.from_papers else 0
        papers = literature.nearest(agent, brief.goal, count)
        if (best := literature.best_code(agent, papers, base)) and best.files:
            adopted = literature.adopt(agent, best, base)
            if agent.signed_score(adopted.score) > agent.signed_score(base.score):
                base, files = adopted, best.files
        last = None
        if self._last:
            last = Program(contribution=self._last.result, files=self._last.edit.submission.files)
        edit, parents = self._ask(brief, base, files, {"base": base, "last": last, "papers": papers})
        if edit is None:
            return None
        notes = []
        # The model says what the last result taught it in the same reply as this edit, which saves a call.
        if last and edit.lesson:
            notes.append(Note(parents=[last.contribution.commit], text=edit.lesson))
        if edit.hypothesis and brief.wants_hypotheses:
            notes.append(Note(kind="hypothesis", parents=[base.commit], text=edit.hypothesis))
        return PendingEdit(submission=edit.submission(parents, brief), notes=notes)

    def _ask(
        self, brief: Brief, base: Contribution, files: dict[str, str], values: dict[str, Any]
    ) -> tuple[Edit | None, list[str]]:
        """The model's edit, and what it builds on. `values` are for the prompt."""
        conversation = self._agent.conversation("edit", brief)
        return self._editor.edit(conversation, ROLE, "iterate", files, **values), [base.commit]

    def _repair(self, brief: Brief, failed: ScoredEdit) -> PendingEdit | None:
        agent, pending, failure = self._agent, failed.edit, failed.result
        base = agent.archive.solution(agent.uid, pending.edited_from[0])
        conversation = agent.conversation("edit", brief)
        try:
            mended = repairs.repair(
                self._editor, conversation, ROLE, failure, pending.submission.files, base, pending.repairs
            )
        except repairs.MethodRemoved:
            note = Note(parents=[failure.commit], text=repairs.METHOD_REMOVED_NOTE)
            agent.archive.note(agent.uid, note, f"{pending.key}-gutted")
            return None
        if mended is None:
            return None
        edit, used = mended
        changes = {
            "parents": [failure.commit, *pending.edited_from],
            "description": edit.idea,
            "files": edit.files,
        }
        return PendingEdit(submission=pending.submission.model_copy(update=changes), notes=[], repairs=used)
