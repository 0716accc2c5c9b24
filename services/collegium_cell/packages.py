"""Installs a task's packages on top of this Python's own, and lets a process use them.

The installer is the one part of a campaign that reaches a package index. It holds no token and no label.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

PINS = "pins.txt"
_TO_BUILD = (
    "If its name is right, build it: give --allow-source, or on a cluster set the value packages.allowSource."
)


class InstallFailed(Exception):
    """The text is uv's, and names the package."""


def environment(folder: Path) -> dict[str, str]:
    """The variables with which a new process finds the packages first."""
    fronts = {"PYTHONPATH": folder, "PATH": folder / "bin"}
    return {
        name: os.pathsep.join(filter(None, [str(front), os.environ.get(name)]))
        for name, front in fronts.items()
    }


def find(link: Path) -> Path:
    if not link.is_dir():
        sys.exit(f"The task's packages are gone from {link}. Suspend the campaign and resume it.")
    return link.resolve()


def install(uv: list[str], requirements: list[str], store: Path, link: Path) -> None:
    """Afterwards `link` leads to a folder of `store`, which all who have the same pins share.

    The pins are kept beside the link, so a campaign resolves its requirements only once.
    """
    kept = link.with_name(f"{link.name}.txt")
    link.parent.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        draft = link.with_name(f"{link.name}.draft")
        draft.write_text("".join(f"{pin}\n" for pin in _resolve(uv, requirements)))
        draft.replace(kept)
    system = [sys.version_info[:2], sys.executable, platform.machine(), platform.libc_ver()]
    folder = store / sha256(json.dumps([system, kept.read_text()]).encode()).hexdigest()[:24]
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _fill(uv, kept, folder)
    if link.resolve() != folder.resolve():
        link.unlink(missing_ok=True)
        link.symlink_to(folder)


def _resolve(uv: list[str], requirements: list[str]) -> list[str]:
    """What this Python lacks. A package of its own that will do, such as PyTorch, is not fetched again."""
    plan = _call([*uv, "--dry-run", "--break-system-packages", "--output-format=json", "--", *requirements])
    changes = json.loads(plan)["changes"]
    return sorted(f"{one['name']}=={one['version']}" for one in changes if one["action"] != "uninstalled")


def _fill(uv: list[str], pins: Path, folder: Path) -> None:
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    if pins.read_text():
        # Runs cannot write the bytecode, and would compile every module anew.
        _call([*uv, "--no-deps", "--compile-bytecode", f"--target={draft}", f"--requirement={pins}"])
    shutil.copy(pins, draft / PINS)
    draft.rename(folder)


def _call(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        _, found, why = done.stderr.partition("error: ")
        why, _, hint = " ".join((why if found else done.stderr).split()).partition(" hint: ")
        if unbuilt := re.search(r"Wheels are required for `([^`]+)`", hint):
            why = f"{unbuilt[1]} has no wheel. {_TO_BUILD}"
        raise InstallFailed(why.removeprefix("No solution found when resolving dependencies cause: ")[:900])
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uv", required=True, help="the path of uv")
    parser.add_argument("--store", type=Path, required=True, help="the folder that campaigns share")
    parser.add_argument("--link", type=Path, required=True, help="where this campaign finds its packages")
    parser.add_argument("--allow-source", action="store_true", help="also build packages that have no wheel")
    parser.add_argument("requirements", nargs="+")
    arguments = parser.parse_args()
    store, link = arguments.store.absolute(), arguments.link.absolute()
    uv = [arguments.uv, "pip", "install", f"--python={sys.executable}", f"--cache-dir={store / 'downloads'}"]
    uv += ["--color=never", *([] if arguments.allow_source else ["--only-binary=:all:"])]
    try:
        store.mkdir(parents=True, exist_ok=True)
        # uv reads the settings of a project in its working folder, and a task's may name another index.
        os.chdir("/")
        install(uv, arguments.requirements, store, link)
    except (InstallFailed, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
