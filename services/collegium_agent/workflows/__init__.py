"""Workflows: the ways in which an agent can carry out a brief that asks for an experiment.

The workflow that a lab calls `Name` is the class `NameWorkflow` in `name.py`, and is listed in `WORKFLOWS`.
Workflows may import the rest of the agent. Start with `mutate.py`, which needs no model, and then
`iterate.py`.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Protocol

from collegium.api.agents import Brief
from collegium_agent.context import AgentContext


class Workflow(Protocol):
    def begin(self, brief: Brief) -> None: ...

    def has_unfinished_work(self) -> bool:
        return False

    def resume(self) -> None:
        """Goes on with what a crash or an interruption left."""


def _lazily(name: str) -> Callable[[AgentContext], Workflow]:
    """Only the lab's own workflow is imported, and with it only the libraries that it needs."""

    def create(agent: AgentContext) -> Workflow:
        module = import_module(f"{__name__}.{name.lower()}")
        workflow_class: Callable[[AgentContext], Workflow] = getattr(module, f"{name}Workflow")
        return workflow_class(agent)

    return create


WORKFLOWS = {name: _lazily(name) for name in ("Iterate", "Investigate", "Laboratory", "Mutate")}
