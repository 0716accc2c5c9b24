"""The parts of Kubernetes' own types that Collegium's resources embed."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from collegium.api.base import Model, Strict
from collegium.api.scalars import Name

GROUP = "collegium.dev"
VERSION = "v1alpha1"

_AMOUNT_PATTERN = r"^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]+)?$"
Amount = Annotated[
    str,
    Field(pattern=_AMOUNT_PATTERN, max_length=32),
    BeforeValidator(str),
    WithJsonSchema({"anyOf": [{"type": "integer"}, {"type": "string"}], "pattern": _AMOUNT_PATTERN}),
]


class Metadata(Model):
    name: Name
    namespace: Name = "default"
    uid: str = ""
    generation: int = 1
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class Reference(Strict):
    name: Name
    """The object's name, in this namespace."""


class Resources(Strict):
    requests: dict[str, Amount] = Field(default_factory=dict)
    """What the container is sure to get, as in a pod."""
    limits: dict[str, Amount] = Field(default_factory=dict)
    """The most that the container may use, as in a pod. GPUs go here."""

    @property
    def gpus(self) -> int:
        """Counts nvidia.com/gpu, amd.com/gpu and their like, and NVIDIA's MIG slices."""
        amounts = self.requests | self.limits
        return sum(
            int(amount)
            for name, amount in amounts.items()
            if (name.endswith("/gpu") or name.startswith("nvidia.com/mig-")) and amount.isdigit()
        )


class Variable(Strict):
    name: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=253)
    """The variable's name."""
    value: str = Field(max_length=4096)
    """Its value. Candidates can read it, so it is no place for a secret."""


class Toleration(Strict):
    key: str | None = None
    """The taint's key."""
    operator: Literal["Exists", "Equal"] | None = None
    """How the taint's value is matched."""
    value: str | None = None
    """The taint's value."""
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None
    """The taint's effect."""
    toleration_seconds: int | None = None
    """How long a NoExecute taint is tolerated."""


class Condition(Model):
    type: str
    """Complete, Failed, Suspended, Stalled, Reconciling or Ready."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    reason: str
    """Why, in one word."""
    message: str = ""
    """Why, and what to do about it."""
    last_transition_time: datetime
    """When the status last changed."""
    observed_generation: int | None = None
    """The generation of the spec that this describes."""
