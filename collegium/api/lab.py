"""The ResearchLab resource: who works."""

from decimal import Decimal
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from collegium.api.base import EXAMPLE_MODEL, Model, Strict
from collegium.api.kubernetes import Metadata, PodOptions, Resources
from collegium.api.scalars import ModelName, Quantity

Workflow = Literal["Iterate", "Investigate", "Laboratory", "Mutate"]
HarnessName = Literal["ClaudeCode", "Codex", "OpenCode"]
StageName = Literal["literature", "plan", "data", "experiments", "interpretation", "writing", "refinement"]
STAGES = (*get_args(StageName), "edit", "investigate", "hypothesis", "proposal", "critique", "orders")
"""The stages by which cost is counted. Laboratory's, Iterate's, Investigate's, and those of strategies."""
MAX_REPLICAS = 64
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class CallSettings(Strict):
    """A stage's outrank those of one of `models`, which outrank the lab's."""

    reasoning_effort: Effort | None = None
    """How hard the model thinks: none, minimal, low, medium, high, xhigh or max. The default is the model's
    own."""
    temperature: Quantity | None = Field(default=None, le=2)
    """The sampling temperature, from 0 to 2. Quote a decimal: "0.7". It is left out for a model that does not
    take it."""
    max_output_tokens: int | None = Field(default=None, ge=16, le=10**6)
    """The most tokens in one reply, thinking included. The default fits the model, and is raised if thinking
    uses it up."""


class ModelChoice(CallSettings):
    name: ModelName
    """The model, as provider/name."""
    weight: Quantity = Field(default=Decimal(1), gt=0, le=10**6)
    """The model's share of the calls, among models that gain equally much for each dollar."""


NameOrChoice = Annotated[
    ModelChoice, BeforeValidator(lambda entry: {"name": entry} if isinstance(entry, str) else entry)
]


class AgentContainer(PodOptions):
    image: str | None = Field(default=None, min_length=1, max_length=512)
    """The image in which `command` or `harness` runs. The default is Collegium's own for a command, and the
    sandbox's for a harness."""
    command: list[str] | None = Field(default=None, min_length=1, max_length=64)
    """A program of yours, and its arguments, to run as each agent in place of the workflow."""
    harness: HarnessName | None = None
    """ClaudeCode, Codex or OpenCode: a coding agent that works in place of the built-in loop, confined."""
    resources: Resources | None = None
    """The CPU and memory of each agent's container."""


class Investigation(Strict):
    steps: int = Field(default=60, ge=4, le=1000)
    """The most model calls in one episode, which is one assignment worked on in a fresh context."""


class Stage(CallSettings):
    name: StageName
    """The stage: literature, plan, data, experiments, interpretation, writing or refinement."""
    model: ModelName | None = None
    """Replaces the lab's model in this stage."""
    instructions: str = Field(default="", max_length=16_384)
    """Text that is added to this stage's prompts."""
    approval: bool = False
    """Makes the stage's work wait for `collegium approve`."""


class Laboratory(Strict):
    papers_to_read: int = Field(default=5, ge=0, le=20)
    """How many of the library's nearest papers each cycle reads. With 0 it reads none, arXiv's included."""
    solver_steps: int = Field(default=3, ge=1, le=100)
    """How many edits the experiments stage tries. One that fails may be repaired twice."""
    revisions: int = Field(default=1, ge=0, le=10)
    """How many times reviewers may send a paper back."""
    stages: list[Stage] = Field(default_factory=list, max_length=7)
    """Settings for single stages. All seven run, listed or not."""

    @field_validator("stages")
    @classmethod
    def _names_each_stage_once(cls, stages: list[Stage]) -> list[Stage]:
        if len({stage.name for stage in stages}) < len(stages):
            raise ValueError("a stage is named twice; merge its settings")
        return stages

    def stage(self, name: StageName) -> Stage:
        return next((stage for stage in self.stages if stage.name == name), Stage(name=name))


class LabSpec(CallSettings):
    workflow: Workflow = "Iterate"
    """What each agent does. Iterate: a model edits the code. Investigate: it also has a shell, trial runs
    and the record. Laboratory: seven stages end in a reviewed paper. Mutate: numbers in the code are
    perturbed, with no model."""
    model: ModelName | None = None
    """The agents' model, as provider/name. Mutate needs none."""
    choices: list[NameOrChoice] | None = Field(default=None, alias="models", min_length=1, max_length=16)
    """Several models, in place of `model`. Calls shift toward the one that gains most for each dollar. Each
    is provider/name, or an object with name, weight, reasoningEffort, temperature and maxOutputTokens."""
    replicas: int = Field(default=1, ge=0, le=MAX_REPLICAS)
    """How many agents this lab gives each campaign that names it."""
    instructions: str = Field(default="", max_length=16_384)
    """Text that is added to every prompt of this lab's agents."""
    laboratory: Laboratory = Field(default_factory=Laboratory)
    """Settings of the Laboratory workflow. Under the Papers strategy, Iterate heeds papersToRead too."""
    investigate: Investigation = Field(default_factory=Investigation)
    """Settings of work with tools: under Investigate, with a harness, and in two stages of Laboratory."""
    agent: AgentContainer | None = None
    """The agents' containers, and a program to run in place of the built-in agent."""

    @model_validator(mode="after")
    def _needs_a_model(self) -> Self:
        if self.model and self.choices:
            raise ValueError("give model or models, not both")
        if self.workflow != "Mutate" and not self.model_choices and not self.command:
            raise ValueError(f"the {self.workflow} workflow needs a model, such as {EXAMPLE_MODEL}")
        if self.harness and (self.command or self.workflow == "Mutate"):
            raise ValueError("agent.harness goes with neither agent.command nor the Mutate workflow")
        if len({choice.name for choice in self.model_choices}) < len(self.model_choices):
            raise ValueError("models names one model twice; to compare its settings, make two labs")
        return self

    @property
    def model_choices(self) -> list[ModelChoice]:
        """Those of `models`, or `model` alone."""
        return self.choices or ([ModelChoice(name=self.model)] if self.model else [])

    @property
    def first_model(self) -> str | None:
        return self.choices[0].name if self.choices else self.model

    def call_settings(self, chosen: str | None, stage: Stage | None = None) -> ModelChoice:
        """The model for a call, with every setting that applies. `chosen` is the brief's model."""
        name = (stage and stage.model) or chosen
        choice = next((choice for choice in self.model_choices if choice.name == name), None)
        if choice is None:
            choice = ModelChoice(name=stage.model) if stage and stage.model else self.model_choices[0]
        settings: dict[str, object] = {}
        for layer in filter(None, (self, choice, stage)):
            settings |= layer.model_dump(
                include=set(CallSettings.model_fields), exclude_none=True, by_alias=False
            )
        return choice.model_copy(update=settings)

    @property
    def command(self) -> list[str] | None:
        return self.agent.command if self.agent else None

    @property
    def harness(self) -> HarnessName | None:
        return self.agent.harness if self.agent else None

    @property
    def has_workspace(self) -> bool:
        """Whether its agents work with tools, and so each needs a cell."""
        return not self.command and (self.workflow in ("Investigate", "Laboratory") or bool(self.harness))

    @property
    def has_words(self) -> bool:
        """Whether its agents can read and write, and not only perturb numbers."""
        return self.workflow != "Mutate" or self.command is not None

    @property
    def models(self) -> set[str]:
        """Every model that this lab's agents may call."""
        if self.first_model is None or not self.has_words:
            return set()
        stages = self.laboratory.stages if self.workflow == "Laboratory" else []
        named = [choice.name for choice in self.choices] if self.choices else [self.first_model]
        return {*named, *(stage.model for stage in stages if stage.model)}


class LoginService(Model):
    namespace: str
    """The namespace in which Collegium is installed."""
    service: str
    """The archive's Service."""
    port: int
    """The port of that Service."""


class LabStatus(Model):
    observed_generation: int = -1
    """The generation of the spec that this status describes."""
    replicas: int = 0
    """How many agents the lab gives each campaign."""
    campaigns: int = 0
    """How many unfinished campaigns name this lab."""
    login: LoginService | None = None
    """Where `collegium` logs in with a Kubernetes token, if the installation takes those."""


class ResearchLab(Strict):
    """A group of like agents. Campaigns name the labs that work on them."""

    api_version: Literal["collegium.dev/v1alpha1"] = "collegium.dev/v1alpha1"
    kind: Literal["ResearchLab"] = "ResearchLab"
    metadata: Metadata
    spec: LabSpec
    """Who works, and how."""
    status: LabStatus | None = None
    """What the lab is doing."""
