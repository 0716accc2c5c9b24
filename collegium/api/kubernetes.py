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


class Requirement(Strict):
    key: str
    """A label's key."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
    """How its value is matched."""
    values: list[str] = Field(default_factory=list)
    """What it is matched with."""


class NodeTerm(Strict):
    match_expressions: list[Requirement] = Field(default_factory=list)
    """On the node's labels. All must hold."""
    match_fields: list[Requirement] = Field(default_factory=list)
    """On the node's fields. All must hold."""


class NodeTerms(Strict):
    node_selector_terms: list[NodeTerm]
    """One must hold."""


class NodePreference(Strict):
    weight: int = Field(ge=1, le=100)
    """How much it counts."""
    preference: NodeTerm
    """The nodes that are preferred."""


class NodeAffinity(Strict):
    required_during_scheduling_ignored_during_execution: NodeTerms | None = None
    """The nodes that will do."""
    preferred_during_scheduling_ignored_during_execution: list[NodePreference] = Field(default_factory=list)
    """The nodes that are tried first."""


class LabelSelector(Strict):
    match_labels: dict[str, str] = Field(default_factory=dict)
    """Labels that a pod must have."""
    match_expressions: list[Requirement] = Field(default_factory=list)
    """Further conditions on its labels."""


# It cannot name other namespaces, whose pods an anti-affinity would keep off a node.
class PodTerm(Strict):
    label_selector: LabelSelector
    """Pods of this namespace."""
    topology_key: str
    """The node label that says what counts as the same place."""


class PodPreference(Strict):
    weight: int = Field(ge=1, le=100)
    """How much it counts."""
    pod_affinity_term: PodTerm
    """The pods that it is about."""


class PodAffinity(Strict):
    required_during_scheduling_ignored_during_execution: list[PodTerm] = Field(default_factory=list)
    """All must hold."""
    preferred_during_scheduling_ignored_during_execution: list[PodPreference] = Field(default_factory=list)
    """What the scheduler tries for."""


class Affinity(Strict):
    node_affinity: NodeAffinity | None = None
    """Which nodes to run on."""
    pod_affinity: PodAffinity | None = None
    """Which pods to run beside."""
    pod_anti_affinity: PodAffinity | None = None
    """Which pods to keep away from."""


class PodOptions(Strict):
    priority_class_name: Name | None = None
    """The pods' PriorityClass, from those that the chart's workloads.allowed lists."""
    affinity: Affinity | None = None
    """The pods' affinity, as in a pod's spec. It can name only pods of the same namespace."""
    labels: dict[str, str] = Field(default_factory=dict, max_length=32)
    """More labels for the pods and their Jobs, from those that the chart's workloads.allowed lists."""
    annotations: dict[str, str] = Field(default_factory=dict, max_length=32)
    """More annotations for the pods and their Jobs, from those that the chart's workloads.allowed lists."""


class Condition(Model):
    type: str
    """Complete, Failed, Suspended, Stalled, Reconciling or Ready."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    reason: str
    """Why it holds or does not, as one CamelCase word for programs."""
    message: str = ""
    """The cause and what to do about it, for people."""
    last_transition_time: datetime
    """When the status last changed."""
    observed_generation: int | None = None
    """The generation of the spec that this describes."""
