"""The PhD student and the postdoc agree on what to try."""

from collegium_agent.stages.bench import Bench


def run(bench: Bench) -> str:
    notebook = bench.notebook
    notebook.plan = bench.dialogue("PhD student", "postdoc", "plan", "Plan", files=bench.code(notebook.base))
    return notebook.plan
