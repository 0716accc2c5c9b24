"""Turns a campaign and its arms into trials."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.decisions.strategies import STRATEGIES
from collegium.manifests import Manifests, read_manifests
from collegium_cli.local import applying

_CHANGES = ("strategy", "labs", "replicas")


@dataclass(frozen=True)
class Trial:
    arm: str
    campaign: Campaign
    labs: Mapping[str, ResearchLab]


@dataclass(frozen=True)
class Design:
    name: str
    arms: list[str]
    trials: list[Trial]
    """Arms take turns, so that a provider's or a machine's drift falls on all alike."""
    task_files: dict[str, bytes] | None

    @classmethod
    def read(cls, paths: Sequence[Path], task: str | None, arms: list[str], trials: int) -> "Design":
        files = applying.read_task(task) if task else None
        manifests = read_manifests(paths, None if files is None else {"digest": applying.digest(files)})
        if len(manifests.campaigns) != 1:
            raise CollegiumError(
                f"A comparison takes one Campaign, and the files have {len(manifests.campaigns)}."
            )
        if len(set(map(_slug, arms))) < max(2, len(arms)):
            raise CollegiumError("Give --arm twice or more, each time a different one.")
        ((name, campaign),) = manifests.campaigns.items()
        reference = campaign.spec.task.config_map_ref
        if reference and reference.name in manifests.config_maps:
            files = manifests.config_maps[reference.name].files
            manifests = read_manifests(paths, {"digest": applying.digest(files)})
        made = [_trial(manifests, name, arm, number) for number in range(trials) for arm in arms]
        return cls(name, arms, made, files)


def _slug(arm: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", arm.lower().replace("strategy=", "")).strip("-")


def _changes(arm: str) -> dict[str, str]:
    changes = {}
    for part in arm.split(","):
        field, _, value = (part if "=" in part else f"strategy={part}").partition("=")
        if field.strip() not in _CHANGES:
            raise CollegiumError(f"--arm {arm}: an arm may change {', '.join(_CHANGES)}; not {field!r}.")
        changes[field.strip()] = value.strip()
    return changes


def _trial(manifests: Manifests, name: str, arm: str, number: int) -> Trial:
    """It has a library of its own, and its arm has copies of the labs, so that no trial hears of another."""
    campaign, changes, prefix = manifests.campaigns[name], _changes(arm), f"{name}-{_slug(arm)}"
    wanted = changes["labs"].split("+") if "labs" in changes else [lab.name for lab in campaign.spec.labs]
    labs = {}
    for lab in wanted:
        if lab not in manifests.labs:
            raise CollegiumError(f"--arm {arm}: ResearchLab {lab} is in none of the files.")
        spec = manifests.labs[lab].spec.to_json() | {k: v for k, v in changes.items() if k == "replicas"}
        labs[f"{prefix}-{lab}"] = ResearchLab.parse(
            _manifest(campaign, f"{prefix}-{lab}", spec), f"--arm {arm}"
        )
    spec = campaign.spec.to_json() | {
        "strategy": changes.get("strategy", campaign.spec.strategy).capitalize(),
        "labs": [{"name": lab} for lab in labs],
        "library": f"{prefix}-{number}",
        "seed": (campaign.spec.seed + number) % 2**31,
    }
    made = Campaign.parse(_manifest(campaign, f"{prefix}-{number}", spec), f"--arm {arm}")
    if not any(lab.spec.replicas for lab in labs.values()):
        raise CollegiumError(f"--arm {arm}: its labs have no replica, so its trials would do nothing.")
    if STRATEGIES[made.spec.strategy].needs_words and not any(lab.spec.has_words for lab in labs.values()):
        raise CollegiumError(f"--arm {arm}: {made.spec.strategy} works through words, and Mutate has none.")
    return Trial(arm, made, labs)


def _manifest(like: Campaign, name: str, spec: dict[str, Any]) -> dict[str, Any]:
    return {"metadata": {"name": name, "namespace": like.metadata.namespace}, "spec": spec}
