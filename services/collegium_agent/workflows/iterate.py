"""Take a brief, edit, submit, and note what was learned."""

from uuid import uuid4

from pydantic import BaseModel, Field

from collegium.api.agents import Brief
from collegium.api.record import Contribution, Note, Submission
from collegium.client import Refused
from collegium_agent import literature
from collegium_agent.desk import Desk
from collegium_agent.editor import Editor
from collegium_agent.workflows import Workflow


class Paid(BaseModel):
    """An edit is saved before it is submitted, so that no crash makes it cost twice."""

    submission: Submission
    notes: list[Note]
    key: str = Field(default_factory=lambda: uuid4().hex)


class Iterate(Workflow):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._editor = Editor(desk)
        self._paid = desk.saved(Paid)
        self._last: Contribution | None = None

    def has_unfinished_work(self) -> bool:
        return self._paid is not None

    def begin(self, brief: Brief) -> None:
        desk, base, files, last = self._desk, brief.base, brief.files, self._last
        assert base
        papers = (
            literature.nearest(desk, brief.goal, desk.lab.laboratory.papers_to_read)
            if brief.from_papers
            else []
        )
        if (best := literature.best_code(desk, papers, base)) and best.files:
            adopted = literature.adopt(desk, best, base)
            if desk.merit(adopted.score) > desk.merit(base.score):
                base, files = adopted, best.files
        conversation = desk.conversation("edit", brief.goal)
        edit = self._editor.edit(
            conversation,
            "research engineer",
            "iterate",
            files,
            brief=brief,
            base=base,
            last=last,
            papers=papers,
        )
        if edit is None:
            return
        # The lesson of one result comes with the next edit, which saves a call.
        notes = [Note(parents=[last.commit], text=edit.lesson)] if last and edit.lesson else []
        if edit.hypothesis and brief.wants_hypotheses:
            notes.append(Note(kind="hypothesis", parents=[base.commit], text=edit.hypothesis))
        self._paid = Paid(submission=edit.submission([base.commit], brief), notes=notes)
        desk.save("edit", self._paid)
        self.resume()

    def resume(self) -> None:
        desk, paid = self._desk, self._paid
        assert paid
        for note in paid.notes:
            desk.archive.note(desk.uid, note, f"{paid.key}-{note.kind}")
        try:
            self._last = desk.submit(paid.submission, paid.key, paid.submission.parents[1:])
            self._editor.note_accepted()
        except Refused as refusal:
            if refusal.status not in (413, 422):
                raise
            self._editor.note_useless(str(refusal))
        self._paid = None
