"""The ResearchLab resource: who works."""

from typing import Literal, Self

from pydantic import Field, model_validator

from collegium.api.base import Model, Strict
from collegium.api.kubernetes import Metadata, Resources
from collegium.api.scalars import ModelName

Workflow = Literal["Iterate", "Mutate"]
MAX_REPLICAS = 64


class AgentContainer(Strict):
    resources: Resources | None = None
    """The CPU and memory of each agent's container."""


class LabSpec(Strict):
    workflow: Workflow = "Iterate"
    """What each agent does. Iterate has a model edit the code; Mutate perturbs its numbers, with no model."""
    model: ModelName | None = None
    """The agents' model, as provider/name. Mutate needs none."""
    replicas: int = Field(default=1, ge=0, le=MAX_REPLICAS)
    """How many agents this lab gives each campaign that names it."""
    instructions: str = Field(default="", max_length=16_384)
    """Added to every prompt of this lab's agents."""
    agent: AgentContainer | None = None
    """The agents' containers."""

    @model_validator(mode="after")
    def _needs_a_model(self) -> Self:
        if self.workflow != "Mutate" and self.model is None:
            raise ValueError(f"the {self.workflow} workflow needs a model, such as openai/gpt-4o-mini")
        return self

    @property
    def models(self) -> set[str]:
        """Every model that this lab's agents may call."""
        return {self.model} if self.model and self.workflow != "Mutate" else set()


class LabStatus(Model):
    observed_generation: int = -1
    """The generation of the spec that this status describes."""
    replicas: int = 0
    """How many agents the lab gives each campaign."""
    campaigns: int = 0
    """How many unfinished campaigns name this lab."""


class ResearchLab(Strict):
    """A group of like agents. Campaigns name the labs that work on them."""

    api_version: Literal["collegium.dev/v1alpha1"] = "collegium.dev/v1alpha1"
    kind: Literal["ResearchLab"] = "ResearchLab"
    metadata: Metadata
    spec: LabSpec
    """Who works, and how."""
    status: LabStatus | None = None
    """What the lab is doing."""
