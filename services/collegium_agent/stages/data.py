"""The ML engineer and the software engineer work out how the solution will read and prepare its data.

They run nothing. Their notes and code go to the experiments stage, where the sandbox runs them.
"""

from collegium_agent.stages.context import StageContext


def run(context: StageContext) -> str:
    notebook = context.notebook
    files = context.code(notebook.base)
    notebook.data = context.dialogue("ML engineer", "software engineer", "data", "Preparation", files=files)
    return notebook.data
