"""The ML engineer and the software engineer work out how the solution will read and prepare its data.

They run nothing. Their notes and code go to the experiments stage, where the sandbox runs them.
"""

from collegium_agent.stages.bench import Bench


def run(bench: Bench) -> str:
    notebook, files = bench.notebook, bench.code(bench.notebook.base)
    notebook.data = bench.dialogue("ML engineer", "software engineer", "data", "Preparation", files=files)
    return notebook.data
