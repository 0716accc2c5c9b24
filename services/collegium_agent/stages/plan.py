"""The PhD student and the postdoc agree on what to try."""

from collegium.api.record import Note
from collegium.clipping import beginning
from collegium_agent.stages.bench import Bench


def run(bench: Bench) -> str:
    notebook = bench.notebook
    notebook.plan = bench.dialogue("PhD student", "postdoc", "plan", "Plan", files=bench.code(notebook.base))
    # Other labs see it in their briefs, and so need not plan the same.
    note = Note(
        kind="wip", parents=[notebook.base.commit], text=f"Planning: {beginning(notebook.plan, 2000)}"
    )
    bench.desk.archive.note(bench.desk.uid, note, f"{notebook.cycle}-plan-{notebook.passes}")
    return notebook.plan
