"""The tools that write: code to the folder, and a note to the record."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from uuid import uuid4

from pydantic import Field

from collegium.api.base import CollegiumError
from collegium.api.record import Contribution, Note, NoteKind, Script
from collegium.api.scalars import check_path
from collegium.tasks.text import decode
from collegium.tools.base import SCRATCH, Checkout, CommitPrefix, Tool, ToolContext, ToolResult
from collegium.tools.texts import render

TASK_FILE = ".collegium/TASK.md"


class CheckoutTool(Tool):
    """Puts a contribution's solution in your folder, in place of the one that is there. Your next submission
    builds on it. For a note with a script, it fetches only the script."""

    commit: CommitPrefix | None = None
    """The default is what your brief says to build on."""
    beside: bool = False
    """Leaves your solution as it is, and writes this one under scratch/, to compare or to combine."""

    def run(self, context: ToolContext) -> ToolResult:
        said = []
        if self.commit:
            made = context.find(self.commit)
            checkout = Checkout(parents=[made.commit], tags=[])
        else:
            brief = context.brief()
            if brief.base is None:
                raise CollegiumError(
                    f"Your brief is to {brief.action.lower()}. {brief.reason} Name a commit."
                )
            made, said = brief.base, [brief.reason, brief.direction]
            checkout = Checkout(parents=[made.commit, *brief.parents], tags=brief.tags)
        if made.script or self.beside:
            files = _beside(context, made)
            present = context.folder.read(files.keys() & context.folder.sizes().keys())
            said = [f"Wrote {', '.join(files)}.", _set_aside(context, present, files)]
            context.folder.write(files)
            return ToolResult("\n".join(filter(None, said)), {"files": sorted(files)})
        written, set_aside = _replace_solution(context, made)
        context.folder.mark(checkout)
        said.append(f"Wrote {made.commit[:8]}. {TASK_FILE} describes the task, and how to submit.")
        said.append(set_aside)
        return ToolResult("\n".join(filter(None, said)), checkout.to_json() | {"files": sorted(written)})


def _beside(context: ToolContext, made: Contribution) -> dict[str, bytes]:
    if made.script:
        script = context.archive.script(context.uid, made.commit)
        return {SCRATCH + script.name: script.text.encode()}
    solution = context.archive.solution(context.uid, made.commit)
    return {f"{SCRATCH}{made.commit[:8]}/{path}": text.encode() for path, text in solution.items()}


def _replace_solution(context: ToolContext, made: Contribution) -> tuple[list[str], str]:
    """The paths written, and what to say of unsubmitted changes."""
    archive, uid, folder = context.archive, context.uid, context.folder
    sizes, earlier = folder.sizes(), folder.checkout
    if earlier is None and any(not path.startswith(SCRATCH) for path in sizes):
        raise CollegiumError("The folder has files, and is no checkout. Choose a new or an empty one.")
    present = folder.read([path for path in sizes if context.is_of_solution(path)])
    submitted = archive.solution(uid, earlier.parents[0]) if earlier else {}
    set_aside = _set_aside(context, present, {path: text.encode() for path, text in submitted.items()})
    if context.assignment.public.keys() <= sizes.keys():
        files = {path: text.encode() for path, text in archive.solution(uid, made.commit).items()}
    else:
        files = archive.files(uid, made.commit)
    folder.write({TASK_FILE: task_description(context).encode()})
    folder.write(files, remove=present)
    return list(files), set_aside


def _set_aside(context: ToolContext, present: Mapping[str, bytes], recorded: Mapping[str, bytes]) -> str:
    """Copies the files that the record does not have, before they are replaced, and says where to."""
    folder = f"{SCRATCH}unsubmitted-{uuid4().hex[:4]}/"
    changed = {
        folder + path: content for path, content in present.items() if content != recorded.get(path, b"")
    }
    if not changed:
        return ""
    context.folder.write(changed)
    return f"Your changes that were not submitted are in {folder}."


def task_description(context: ToolContext) -> str:
    assignment = context.assignment
    return render("task", assignment=assignment, rules=assignment.rules) + "\n"


class NoteTool(Tool):
    """Adds a lesson to the record, for other agents and for your later self. It may carry a script of yours
    that others could reuse, such as a local test or a profiler."""

    text: str
    """What you learned, with the figures that show it. For a script: what it does, and how to run it."""
    script: str | None = None
    """The script's path in your folder."""
    about: list[CommitPrefix] = Field(default_factory=list)
    """The contributions that it concerns. The default is the one that you are building on."""
    kind: NoteKind = "insight"
    """Change this, `tags` and `reject` only when a brief asks for it."""
    tags: list[str] = Field(default_factory=list)
    reject: bool = False

    def run(self, context: ToolContext) -> ToolResult:
        written: dict[str, object] = {
            "kind": self.kind,
            "parents": [context.find(prefix).commit for prefix in self.about] or [_current(context)],
            "text": self.text,
            "tags": self.tags,
        }
        if self.kind == "critique":
            written["judgement"] = "Reject" if self.reject else "Accept"
        if self.script:
            written["script"] = _script(context, self.script)
        note = context.archive.note(context.uid, Note.parse(written, f"The {self.kind}"))
        return ToolResult(f"Noted as {note.commit[:8]}.", note.to_json())


def _script(context: ToolContext, given: str) -> Script:
    try:
        path = check_path(context.folder.inner_path(given).removeprefix("./"))
    except ValueError as error:
        raise CollegiumError(f"The script: {error}.") from None
    text = decode(path, context.folder.read([path])[path])
    if not text.strip():
        raise CollegiumError(f"{path} is empty.")
    name = re.sub(r"[^\w.-]|^\W", "_", PurePosixPath(path).name)
    return Script.parse({"name": name, "text": text}, path)


def _current(context: ToolContext) -> str:
    checkout = context.folder.checkout
    return checkout.parents[0] if checkout else context.assignment.baseline.commit
