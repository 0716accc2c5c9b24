"""A search with no model: it tunes the numbers in a solution."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.record import Submission
from collegium.decisions.mutation import mutate
from collegium_agent.context import AgentContext
from collegium_agent.errors import GiveUp
from collegium_agent.workflows import Workflow


class MutateWorkflow(Workflow):
    def __init__(self, agent: AgentContext) -> None:
        self._agent = agent

    def begin(self, brief: Brief) -> None:
        agent = self._agent
        assert brief.base
        random = Random(f"mutate/{agent.assignment.seed}/{agent.name}/{brief.turn}")
        mutant = mutate(brief.files, random, brief.history)
        if mutant is None:
            raise GiveUp("NothingToMutate", "The solution has no number to change. Use a lab with a model.")
        agent.submit(
            Submission(parents=[brief.base.commit], description=mutant.description, files=mutant.files)
        )
