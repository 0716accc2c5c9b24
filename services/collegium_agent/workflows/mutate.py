"""A search with no model: it perturbs the numbers in a solution."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.record import Submission
from collegium.decisions.mutation import mutate
from collegium_agent.desk import Desk
from collegium_agent.errors import GiveUp
from collegium_agent.workflows import Workflow


class Mutate(Workflow):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def begin(self, brief: Brief) -> None:
        desk = self._desk
        assert brief.base
        mutant = mutate(brief.files, Random(f"mutate/{desk.assignment.seed}/{desk.name}/{brief.turn}"))
        if mutant is None:
            raise GiveUp("NothingToMutate", "The solution has no number to change. Use a lab with a model.")
        desk.submit(
            Submission(parents=[brief.base.commit], description=mutant.description, files=mutant.files)
        )
