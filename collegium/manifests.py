"""Reads the manifests that `kubectl apply` would."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from collegium.api.base import CollegiumError, Strict
from collegium.api.campaign import Campaign
from collegium.api.kubernetes import GROUP, VERSION, Metadata
from collegium.api.lab import ResearchLab
from collegium.api.task import Content
from collegium.documents import read_documents

_SUFFIXES = (".yaml", ".yml", ".json")


class ConfigMap(Strict):
    api_version: Literal["v1"] = "v1"
    kind: Literal["ConfigMap"] = "ConfigMap"
    metadata: Metadata
    data: dict[str, str] = Field(default_factory=dict)
    binary_data: dict[str, Content] = Field(default_factory=dict)
    immutable: bool = False

    @property
    def files(self) -> dict[str, bytes]:
        return {name: text.encode() for name, text in self.data.items()} | self.binary_data


@dataclass
class Manifests:
    campaigns: dict[str, Campaign] = field(default_factory=dict)
    labs: dict[str, ResearchLab] = field(default_factory=dict)
    config_maps: dict[str, ConfigMap] = field(default_factory=dict)


def read_manifests(paths: Iterable[Path], task: dict[str, Any] | None = None) -> Manifests:
    """Reads files, and folders of them. `task` stands in for the source in each campaign's spec.task."""
    manifests = Manifests()
    for path in paths:
        files = sorted(p for p in path.iterdir() if p.suffix in _SUFFIXES) if path.is_dir() else [path]
        for file in files:
            for document in read_documents(file):
                _add(manifests, document, file, task)
    return manifests


def _add(manifests: Manifests, document: Any, file: Path, task: dict[str, Any] | None) -> None:
    kind = document.get("kind") if isinstance(document, dict) else None
    if kind == "Namespace":
        return
    if kind not in ("Campaign", "ResearchLab", "ConfigMap"):
        found = f"kind {kind!r}" if kind else "a document with no `kind`"
        raise CollegiumError(f"{file}: found {found}; the kinds are Campaign, ResearchLab and ConfigMap.")
    if "apiVersion" not in document and kind != "ConfigMap":
        raise CollegiumError(f"{file}: the {kind} lacks `apiVersion: {GROUP}/{VERSION}`.")
    document = {key: value for key, value in document.items() if key != "status"}
    source = f"{file}: {kind}"
    if kind == "ResearchLab":
        _keep(manifests.labs, ResearchLab.parse(document, source), source)
    elif kind == "ConfigMap":
        _keep(manifests.config_maps, ConfigMap.parse(document, source), source)
    else:
        _keep(manifests.campaigns, Campaign.parse(_with_task(document, task), source), source)


def _with_task(document: dict[str, Any], task: dict[str, Any] | None) -> dict[str, Any]:
    spec = document.get("spec")
    if task is None or not isinstance(spec, dict):
        return document
    written = spec.get("task")
    overrides = written.get("overrides") if isinstance(written, dict) else None
    return document | {"spec": spec | {"task": task | {"overrides": overrides}}}


def _keep(found: dict[str, Any], manifest: Campaign | ResearchLab | ConfigMap, source: str) -> None:
    name = manifest.metadata.name
    if found.setdefault(name, manifest) != manifest:
        raise CollegiumError(f"{source} {name} is defined twice, in different ways. Keep one.")
