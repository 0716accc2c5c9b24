"""The PhD student and the postdoc agree on what to try."""

from collegium.api.record import Note
from collegium.clipping import beginning
from collegium_agent.stages.context import StageContext


def run(context: StageContext) -> str:
    notebook = context.notebook
    notebook.plan = context.dialogue(
        "PhD student", "postdoc", "plan", "Plan", files=context.code(notebook.base)
    )
    # Other labs see it in their briefs, and so need not plan the same.
    note = Note(
        kind="wip", parents=[notebook.base.commit], text=f"Planning: {beginning(notebook.plan, 2000)}"
    )
    context.agent.archive.note(context.agent.uid, note, f"{notebook.cycle}-plan-{notebook.passes}")
    return notebook.plan
