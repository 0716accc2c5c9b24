"""The Laboratory's stages, in order. Each fills in the notebook, and gives its work for a person to read.

A stage is a module with a function `run`, and a line in `STAGES`. Stages may import the rest of the agent,
except for `workflows`, whose `laboratory.py` runs them. Start with `notebook.py`, the state that they share,
and then `plan.py`.
"""

from collections.abc import Callable

from collegium.api.lab import StageName
from collegium_agent.stages import data, experiments, interpretation, literature, plan, refinement, writing
from collegium_agent.stages.context import StageContext

STAGES: dict[StageName, Callable[[StageContext], str]] = {
    "literature": literature.run,
    "plan": plan.run,
    "data": data.run,
    "experiments": experiments.run,
    "interpretation": interpretation.run,
    "writing": writing.run,
    "refinement": refinement.run,
}
