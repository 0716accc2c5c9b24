"""The PhD student and the postdoc work out what the results mean."""

from collegium_agent.stages.bench import Bench


def run(bench: Bench) -> str:
    bench.notebook.interpretation = bench.dialogue(
        "PhD student", "postdoc", "interpretation", "Interpretation"
    )
    return bench.notebook.interpretation
