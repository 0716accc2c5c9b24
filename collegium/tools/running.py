"""The tools that run something: in the workspace, or in a sandbox."""

from contextlib import suppress

from pydantic import Field

from collegium.api.base import CollegiumError
from collegium.api.record import Receipt, Submission
from collegium.api.runs import MAX_TEXT, Probe
from collegium.api.scalars import check_path
from collegium.tasks import TaskError
from collegium.tasks.limits import MAX_SOLUTION_BYTES
from collegium.tasks.text import decode
from collegium.tools.base import SCRATCH, Checkout, CommitPrefix, Tool, ToolContext, ToolResult
from collegium.tools.texts import render


class ShellTool(Tool):
    """Runs a bash command in your folder. Use it to look at files and data, to edit, and to try and time
    code. Each command starts afresh in that folder, and what it leaves running is ended. Files stay. You can
    write only there and in $TMPDIR. There is no network and no GPU."""

    command: str = Field(min_length=1, max_length=100_000)
    seconds: float = Field(default=120, gt=0, le=1800)
    """When to stop it: 120 by default, and 1800 at the most."""

    def run(self, context: ToolContext) -> ToolResult:
        return ToolResult(context.folder.shell(self.command, self.seconds))


class ProbeTool(Tool):
    """Runs a bash command on a copy of your text files, in a sandbox such as scores them: with its GPUs, its
    time limit and ask(). You get what it prints, and no files. It is no experiment, but uses GPU time."""

    command: str = Field(min_length=1, max_length=MAX_TEXT)

    def run(self, context: ToolContext) -> ToolResult:
        if context.folder.checkout is None:
            raise CollegiumError("The folder is no checkout, so its files are not sent. Check one out first.")
        sizes = context.folder.sizes()
        files = context.solution(sizes)
        others = sorted(sizes.keys() - files.keys() - context.assignment.public.keys(), key=sizes.__getitem__)
        room = MAX_SOLUTION_BYTES - sum(sizes[path] for path in files)
        fitting = []
        for path in others:
            room -= sizes[path]
            if room >= 0:
                fitting.append(path)
        for path, content in context.folder.read(fitting).items():
            with suppress(TaskError, ValueError):
                files[check_path(path)] = decode(path, content)
        probe = Probe.parse({"command": self.command, "files": files}, "The probe")
        result = context.archive.probe(context.uid, probe)
        left_out = [path for path in others if path not in files]
        return ToolResult(render("probe", result=result, left_out=left_out), result.to_json())


class SubmitTool(Tool):
    """Has the solution's files in your folder scored, and waits for the result. It costs one experiment.
    Your next submission builds on this one."""

    description: str = Field(pattern=r"\S", max_length=MAX_TEXT)
    """What you changed and why, in a sentence or two. Others learn from it."""
    predicted: float | None = None
    """The score that you expect."""
    parents: list[CommitPrefix] = Field(default_factory=list)
    """Other contributions from which you took code or an idea."""

    def run(self, context: ToolContext) -> ToolResult:
        folder = context.folder
        checkout = folder.checkout or Checkout(parents=[], tags=[])
        parents = checkout.parents + [context.find(prefix).commit for prefix in self.parents]
        if not parents:
            raise CollegiumError(
                "The folder is no checkout. Check one out, or name a parent that it builds on."
            )
        sizes = folder.sizes()
        written = {
            "parents": list(dict.fromkeys(parents)),
            "description": self.description,
            "files": context.solution(sizes),
            "tags": checkout.tags,
            "predicted": self.predicted,
        }
        submission = Submission.parse(written, "The submission")
        receipt = context.submit(submission)
        if (result := receipt.contribution) and checkout.parents:
            # A gain is measured from the first parent that has a score, so a failed run's own stay listed.
            kept = [] if result.score is not None else submission.parents[-7:]
            folder.mark(Checkout(parents=list(dict.fromkeys([result.commit, *kept])), tags=[]))
        others = sizes.keys() - submission.files.keys() - context.assignment.public.keys()
        return _told(receipt, sorted(path for path in others if not path.startswith(SCRATCH)))


class VerifyTool(Tool):
    """Runs another author's result again, when a brief asks for that. It costs one experiment."""

    commit: CommitPrefix

    def run(self, context: ToolContext) -> ToolResult:
        return _told(context.archive.verify(context.uid, context.find(self.commit).commit), [])


def _told(receipt: Receipt, left_out: list[str]) -> ToolResult:
    text = render("receipt", receipt=receipt, left_out=left_out)
    return ToolResult(text, receipt.to_json())
