"""Where a command finds its campaigns: a state folder, or the cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.plan import Progress
from collegium.api.status import FINISHED
from collegium.client import Archive
from collegium_cli import servers
from collegium_cli.local.services import visit
from collegium_cli.local.state import StateFolder
from collegium_cli.options import DEFAULT_STATE


@dataclass(frozen=True)
class Place:
    folder: StateFolder | None
    namespace: str | None

    @classmethod
    def of(cls, state: Path | None, namespace: str | None, create: bool = False) -> "Place":
        is_local = DEFAULT_STATE.is_dir() or _is_within_a_checkout()
        if state is None and not servers.given() and (namespace or not is_local):
            return cls(None, namespace)
        # A checkout or a clone has a .collegium of its own, and the state folder is further up.
        above = (parent / DEFAULT_STATE for parent in (Path(), *Path.cwd().parents))
        folder = StateFolder(
            state or next((path for path in above if StateFolder(path).exists()), DEFAULT_STATE)
        )
        if not create:
            folder.require()
        return cls(folder, namespace)

    @contextmanager
    def archive(self) -> Iterator[tuple[Archive, str]]:
        """With an owner's token, and the namespace."""
        if self.folder:
            used = {campaign.metadata.namespace for campaign in self.folder.campaigns()}
            with visit(self.folder) as archive:
                yield archive, self.namespace or (used.pop() if len(used) == 1 else "default")
        else:
            from collegium_cli import cluster

            with self._or_local():
                archive, namespace = cluster.connect(self.namespace)
            with closing(archive):
                yield archive, namespace

    @contextmanager
    def administer(self) -> Iterator[Archive]:
        """With the operator's token."""
        if self.folder:
            with visit(self.folder, "operator") as archive:
                yield archive
        else:
            from collegium_cli import cluster

            with self._or_local():
                archive = cluster.administer(self.namespace)
            with closing(archive):
                yield archive

    def campaigns(self) -> list[Campaign]:
        if self.folder:
            return [c for c in self.folder.campaigns() if self.namespace in (None, c.metadata.namespace)]
        from collegium_cli import cluster

        with self._or_local():
            return cluster.campaigns(self.namespace)

    def campaign(self, name: str | None) -> Campaign:
        known = {campaign.metadata.name: campaign for campaign in self.campaigns()}
        if name and name not in known and not self.folder:
            raise CollegiumError(
                f"The namespace has no Campaign {name}. It has: {', '.join(known) or 'none'}. "
                "The record of a deleted one stays open to `collegium ui`, `logs` and `export`."
            )
        return known[_choose(name, list(known))]

    @contextmanager
    def visit(self, name: str | None, at_work: bool = False) -> Iterator[tuple[Archive, Progress]]:
        """The latest campaign of that name in the archive, which also keeps those that were deleted.

        For a command that is of use only `at_work`, the only running or unfinished campaign needs no name.
        """
        with self.archive() as (archive, namespace):
            found = archive.campaigns(self.namespace if self.folder else namespace)
            known = {progress.name: progress for progress in found}
            unfinished = [one.name for one in known.values() if one.phase not in FINISHED]
            unfinished = [name for name in unfinished if known[name].phase == "Running"] or unfinished
            if name is None and at_work and len(unfinished) == 1:
                name = unfinished[0]
            yield archive, known[_choose(name, list(known))]

    @contextmanager
    def _or_local(self) -> Iterator[None]:
        try:
            yield
        except CollegiumError as error:
            if self.namespace:
                raise
            raise CollegiumError(
                f"There is no {DEFAULT_STATE} folder here, so the cluster was tried. {error} "
                f"To work on this machine instead, give --state {DEFAULT_STATE}."
            ) from None


def _is_within_a_checkout() -> bool:
    markers = ("checkout.json", "contribution.json")
    return any((up / DEFAULT_STATE / name).is_file() for up in Path.cwd().parents for name in markers)


def _choose(name: str | None, known: list[str]) -> str:
    if not known:
        raise CollegiumError("There are no campaigns here yet.")
    if name is None and len(known) == 1:
        return known[0]
    if name is None or name not in known:
        asked = (
            f"There is no campaign {name}."
            if name
            else "Name a campaign: as an argument or with --campaign, as --help shows."
        )
        raise CollegiumError(f"{asked} There are: {', '.join(known)}.")
    return name
