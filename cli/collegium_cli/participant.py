"""Who is taking part: a program that runs as an agent, or a person."""

import getpass
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from collegium.api.agents import Brief, Writing
from collegium.api.record import ORDERS, PROPOSAL
from collegium.client import Archive
from collegium.tools import TOOLS
from collegium.tools.base import ToolContext, ToolResult
from collegium.tools.folder import LocalFolder
from collegium_cli.output import show, show_json
from collegium_cli.place import Place

_PUBLISH: dict[Writing, str] = {
    "hypothesis": "TEXT --kind hypothesis",
    "proposal": f"TEXT --kind wip --tag {PROPOSAL} --tag DIRECTION",
    "critique": "TEXT --kind critique [--reject]",
    "orders": f"NUMBERED_LINES --kind wip --tag {ORDERS}",
}


@dataclass(frozen=True)
class Participant:
    archive: Archive
    uid: str
    campaign: str | None = None

    def use(self, name: str, folder: Path = Path(), /, **arguments: object) -> ToolResult:
        """Calls one of the tools that agents have."""
        context = ToolContext(
            self.archive, self.uid, LocalFolder(folder, self.campaign), next_step=next_command
        )
        return TOOLS[name].parse(arguments, f"collegium {name}").run(context)


def show_result(result: ToolResult, as_json: bool) -> None:
    if as_json:
        show_json(result.document)
    else:
        show(result.text)


def next_command(brief: Brief) -> str | None:
    if brief.base is None:
        return None
    if brief.action == "Verify":
        return f"collegium submit --verify {brief.base.commit[:8]}"
    if brief.write is None:
        return "collegium checkout NEW_FOLDER"
    parents = " ".join(f"--parent {commit[:8]}" for commit in brief.parents_of_note)
    return f"collegium publish {_PUBLISH[brief.write]} {parents}"


@contextmanager
def participant(
    campaign: str | None, name: str | None, state: Path | None, namespace: str | None, folder: Path = Path()
) -> Iterator[Participant]:
    """Without a `campaign`, it is the one that `folder` was checked out from, if it is a checkout."""
    if "COLLEGIUM_TOKEN" in os.environ:
        yield Participant(*Archive.from_environment())
        return
    name = name or re.sub(r"[^a-z0-9]+", "-", getpass.getuser().lower()).strip("-")[:40] or "person"
    checkout = LocalFolder.around(folder).checkout
    campaign = campaign or (checkout.campaign if checkout else None)
    with Place.of(state, namespace).visit(campaign, at_work=True) as (archive, progress):
        yield Participant(archive.as_guest(name), progress.uid, progress.name)
