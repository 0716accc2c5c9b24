"""Who is taking part: a program that runs as an agent, or a person."""

import getpass
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from collegium.api.agents import Brief, Writing
from collegium.api.base import CollegiumError, Model
from collegium.api.record import ORDERS, PROPOSAL
from collegium.client import Archive
from collegium_cli.place import Place

MARKER = ".collegium/checkout.json"
_PUBLISH: dict[Writing, str] = {
    "hypothesis": "TEXT --kind hypothesis",
    "proposal": f"TEXT --kind wip --tag {PROPOSAL} --tag DIRECTION",
    "critique": "TEXT --kind critique [--reject]",
    "orders": f"NUMBERED_LINES --kind wip --tag {ORDERS}",
}


class Checkout(Model):
    """What `collegium checkout` leaves in a folder, for `collegium submit`."""

    parents: list[str]
    tags: list[str]

    @classmethod
    def of(cls, folder: Path) -> "Checkout | None":
        """A clone of the record has no marker, and needs --parent."""
        marker = folder / MARKER
        return cls.model_validate(json.loads(marker.read_text())) if marker.is_file() else None


@dataclass(frozen=True)
class Participant:
    archive: Archive
    uid: str

    def commit(self, prefix: str) -> str:
        """The whole id of a contribution, from its first characters."""
        if len(prefix) == 40:
            return prefix
        found = [one.commit for one in self.archive.history(self.uid) if one.commit.startswith(prefix)]
        if len(found) != 1:
            raise CollegiumError(
                f"{len(found) or 'No'} contributions begin with {prefix!r}. See `collegium logs`."
            )
        return found[0]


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
    campaign: str | None, name: str | None, state: Path | None, namespace: str | None
) -> Iterator[Participant]:
    if "COLLEGIUM_TOKEN" in os.environ:
        yield Participant(*Archive.from_environment())
        return
    name = name or re.sub(r"[^a-z0-9]+", "-", getpass.getuser().lower()).strip("-")[:40] or "person"
    with Place.of(state, namespace).visit(campaign, at_work=True) as (archive, progress):
        yield Participant(archive.as_guest(name), progress.uid)
