"""The priority, affinity, labels and annotations that a manifest asks for, within what is allowed."""

from fnmatch import fnmatchcase

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.kubernetes import PodOptions
from collegium.api.plan import Workload
from collegium_operator.api_server import Object
from collegium_operator.settings import Allowed


def options_of(campaign: Campaign, workload: Workload) -> PodOptions:
    """An installer has the sandbox's, since it must run where the sandboxes will."""
    if workload.agent:
        return workload.agent.spec.agent or PodOptions()
    return campaign.spec.sandbox


def refusal(options: PodOptions, allowed: Allowed) -> Reason | None:
    """The operator makes the pods, so no policy on the manifest's author would stop these."""
    asked = {
        "priorityClasses": (
            [options.priority_class_name] if options.priority_class_name else [],
            allowed.priority_classes,
        ),
        "labels": (list(options.labels), allowed.labels),
        "annotations": (list(options.annotations), allowed.annotations),
    }
    for value, (names, patterns) in asked.items():
        for name in names:
            if not any(fnmatchcase(name, pattern) for pattern in patterns):
                return Reason(
                    reason="NotAllowed",
                    message=f"{name} is not among the {value} that this installation allows "
                    f"({', '.join(patterns) or 'none'}). Remove it, or have it added to the chart's "
                    f"workloads.allowed.{value}.",
                )
    return None


def scheduling(options: PodOptions) -> Object:
    """For a pod's spec."""
    chosen = {"priorityClassName": options.priority_class_name}
    affinity = options.affinity and options.affinity.model_dump(mode="json", exclude_defaults=True)
    return {name: value for name, value in (chosen | {"affinity": affinity}).items() if value}
