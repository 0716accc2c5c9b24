"""Take a brief, edit, submit, and note what was learned. An edit that fails gets a chance of repair."""

from dataclasses import dataclass
from uuid import uuid4

from pydantic import BaseModel, Field

from collegium.api.agents import Brief, Program
from collegium.api.record import Contribution, Note, Submission
from collegium.client import Refused
from collegium_agent import literature, repairs
from collegium_agent.desk import Desk
from collegium_agent.editor import Editor
from collegium_agent.workflows import Workflow

ROLE = "research engineer"


class Paid(BaseModel):
    """An edit is saved before it is submitted, so that no crash makes it cost twice."""

    submission: Submission
    notes: list[Note]
    key: str = Field(default_factory=lambda: uuid4().hex)
    repairs: int = 0
    """How many were made to arrive at it. The first of its parents is then the run that failed."""

    @property
    def edited_from(self) -> list[str]:
        """What the first edit built on: its base, and then what the brief had it answer."""
        return self.submission.parents[bool(self.repairs) :]


@dataclass(frozen=True)
class Tried:
    paid: Paid
    result: Contribution


class Iterate(Workflow):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._editor = Editor(desk)
        self._paid = desk.saved(Paid)
        self._last: Tried | None = None
        self._may_repair = False

    def has_unfinished_work(self) -> bool:
        return self._paid is not None

    def begin(self, brief: Brief) -> None:
        """A repair waits for a brief, which shows that the budget has room for its run."""
        may_repair, self._may_repair = self._may_repair and brief.allows_repair, False
        self._paid = self._repair(brief, self._last) if may_repair and self._last else self._edit(brief)
        if self._paid:
            self._desk.save("edit", self._paid)
            self.resume()

    def resume(self) -> None:
        desk, paid = self._desk, self._paid
        assert paid
        for note in paid.notes:
            desk.archive.note(desk.uid, note, f"{paid.key}-{note.kind}")
        try:
            result = desk.submit(paid.submission, paid.key, paid.edited_from[1:])
        except Refused as refusal:
            if refusal.status not in (413, 422):
                raise
            self._editor.note_refused(refusal)
        else:
            self._editor.note_accepted()
            self._last = Tried(paid, result)
            # A duplicate has the result of an earlier run, whose author has had the chance.
            is_own = result.author == desk.name and result.parents == list(
                dict.fromkeys(paid.submission.parents)
            )
            self._may_repair = is_own and repairs.has_failed(result) and paid.repairs < repairs.REPAIRS
        self._paid = None

    def _edit(self, brief: Brief) -> Paid | None:
        desk, base, files = self._desk, brief.base, brief.files
        assert base
        count = desk.lab.laboratory.papers_to_read if brief.from_papers else 0
        papers = literature.nearest(desk, brief.goal, count)
        if (best := literature.best_code(desk, papers, base)) and best.files:
            adopted = literature.adopt(desk, best, base)
            if desk.merit(adopted.score) > desk.merit(base.score):
                base, files = adopted, best.files
        last = self._last and Program(contribution=self._last.result, files=self._last.paid.submission.files)
        conversation = desk.conversation("edit", brief)
        edit = self._editor.edit(conversation, ROLE, "iterate", files, base=base, last=last, papers=papers)
        if edit is None:
            return None
        # The lesson of one result comes with the next edit, which saves a call.
        notes = [Note(parents=[last.contribution.commit], text=edit.lesson)] if last and edit.lesson else []
        if edit.hypothesis and brief.wants_hypotheses:
            notes.append(Note(kind="hypothesis", parents=[base.commit], text=edit.hypothesis))
        return Paid(submission=edit.submission([base.commit], brief), notes=notes)

    def _repair(self, brief: Brief, failed: Tried) -> Paid | None:
        desk, paid, failure = self._desk, failed.paid, failed.result
        base = desk.archive.solution(desk.uid, paid.edited_from[0])
        conversation = desk.conversation("edit", brief)
        try:
            mended = repairs.repair(
                self._editor, conversation, ROLE, failure, paid.submission.files, base, paid.repairs
            )
        except repairs.Gutted:
            desk.archive.note(
                desk.uid, Note(parents=[failure.commit], text=repairs.GUTTED), f"{paid.key}-gutted"
            )
            return None
        if mended is None:
            return None
        edit, used = mended
        changes = {
            "parents": [failure.commit, *paid.edited_from],
            "description": edit.idea,
            "files": edit.files,
        }
        return Paid(submission=paid.submission.model_copy(update=changes), notes=[], repairs=used)
