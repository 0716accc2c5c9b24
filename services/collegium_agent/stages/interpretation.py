"""The PhD student and the postdoc work out what the results mean."""

from collegium_agent.stages.context import StageContext


def run(context: StageContext) -> str:
    context.notebook.interpretation = context.dialogue(
        "PhD student", "postdoc", "interpretation", "Interpretation"
    )
    return context.notebook.interpretation
