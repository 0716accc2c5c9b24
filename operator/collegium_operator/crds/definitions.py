"""The two definitions, with their columns and subresources."""

from inspect import getdoc
from typing import Any

import yaml

from collegium.api.campaign import Campaign, CampaignSpec
from collegium.api.kubernetes import GROUP, VERSION
from collegium.api.lab import LabSpec, LabStatus, ResearchLab
from collegium.api.status import CampaignStatus
from collegium_operator.crds.rules import constrain_campaign, constrain_lab, fix_after_baseline
from collegium_operator.crds.schema import Schema, structural

_HEADER = "# Generated from collegium/api by `make crds`.\n"


def files() -> dict[str, str]:
    """Each definition as YAML, by file name."""
    return {
        f"{definition['spec']['names']['plural']}.yaml": _HEADER
        + yaml.safe_dump(definition, sort_keys=False, width=110, allow_unicode=True)
        for definition in (campaigns(), labs())
    }


def campaigns() -> Schema:
    spec, status = structural(CampaignSpec, defaults=True), structural(CampaignStatus, defaults=False)
    constrain_campaign(spec)
    status["properties"]["conditions"] |= {
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
    }
    stalled = '.status.conditions[?(@.type=="Stalled")]'
    columns = [
        _column("Phase", "string", ".status.phase"),
        _column("Baseline", "string", ".status.rounded.baseline"),
        _column("Best", "string", ".status.rounded.best"),
        _column("Verdict", "string", ".status.finding.verdict"),
        _column("USD", "string", ".status.spent.usd"),
        _column("Experiments", "integer", ".status.spent.experiments"),
        _column("Stalled", "string", f"{stalled}.status"),
        _column("Sealed", "string", ".status.rounded.sealed", priority=1),
        _column("GPU-Hours", "string", ".status.spent.gpuHours", priority=1),
        _column("Papers", "integer", ".status.papers", priority=1),
        _column("Why", "string", f"{stalled}.message", priority=1),
    ]
    definition = _definition(Campaign, spec, status, columns)
    fix_after_baseline(definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"])
    return definition


def labs() -> Schema:
    spec, status = structural(LabSpec, defaults=True), structural(LabStatus, defaults=False)
    constrain_lab(spec)
    columns = [
        _column("Workflow", "string", ".spec.workflow"),
        _column("Model", "string", ".spec.model"),
        _column("Models", "string", ".spec.models", priority=1),
        _column("Replicas", "integer", ".spec.replicas"),
        _column("Campaigns", "integer", ".status.campaigns"),
    ]
    definition = _definition(ResearchLab, spec, status, columns)
    definition["spec"]["names"]["shortNames"] = ["lab", "labs"]
    definition["spec"]["versions"][0]["subresources"]["scale"] = {
        "specReplicasPath": ".spec.replicas",
        "statusReplicasPath": ".status.replicas",
    }
    return definition


def _column(name: str, kind: str, path: str, **options: Any) -> Schema:
    return {"name": name, "type": kind, "jsonPath": path, **options}


def _definition(
    resource: type[Campaign | ResearchLab], spec: Schema, status: Schema, columns: list[Schema]
) -> Schema:
    singular = resource.__name__.lower()
    described = resource.model_json_schema()["properties"]
    spec["description"] = described["spec"]["description"]
    status["description"] = described["status"]["description"]
    # Flux and kstatus would take a new object with no observedGeneration for a ready one.
    status["default"] = {"observedGeneration": -1}
    schema = {
        "description": getdoc(resource),
        "type": "object",
        "required": ["spec"],
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": spec,
            "status": status,
        },
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{singular}s.{GROUP}",
            # Removing a definition removes every object of its kind.
            "annotations": {"helm.sh/resource-policy": "keep"},
        },
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": resource.__name__,
                "singular": singular,
                "plural": f"{singular}s",
                "categories": ["collegium"],
            },
            "versions": [
                {
                    "name": VERSION,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": [
                        *columns,
                        _column("Age", "date", ".metadata.creationTimestamp"),
                    ],
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }
