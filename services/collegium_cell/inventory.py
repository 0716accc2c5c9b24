"""What a cell has to offer: its hardware and its installed packages."""

from __future__ import annotations

import platform
import re
import sys
from pathlib import Path

from collegium_cell.limits import cores
from collegium_cell.processes import read_proc


def hardware() -> str:
    model = re.search(rb"model name\s*: (.*)", read_proc("cpuinfo"))
    parts = [f"{cores()} x {model[1].decode(errors='replace') if model else platform.machine()}"]
    for card in sorted(Path("/proc/driver/nvidia/gpus").glob("*/information")):
        facts = dict(re.findall(r"(.+?):\s+(.*)", card.read_text()))
        # A container sees the facts of all the node's cards, and the device files of its own.
        if Path(f"/dev/nvidia{facts.get('Device Minor')}").exists():
            parts.append(facts.get("Model", "NVIDIA GPU"))
    return ", ".join(parts)[:200]


def packages() -> list[str]:
    """Read from folder names: importlib.metadata would parse a file for each, and stay in memory."""
    versions: dict[str, str] = {}
    for folder in filter(None, sys.path):
        for path in Path(folder).glob("*-*.*-info"):
            name, version = path.stem.split("-")[:2]
            versions.setdefault(name.replace("_", "-").lower(), version)
    lines = [f"{name} {version}"[:200] for name, version in sorted(versions.items())]
    return [f"python {platform.python_version()}", *lines][:2000]
