"""Scores one solution, as the baseline of a campaign that has no agents and is then thrown away."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from collegium import tasks
from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.record import Contribution
from collegium.api.task import Task
from collegium.providers import Providers
from collegium_cli.local.applying import apply
from collegium_cli.local.driver import Driver, drive
from collegium_cli.local.machine import Machine
from collegium_cli.local.services import Services, start
from collegium_cli.local.state import StateFolder

_NOBODY = {"metadata": {"name": "nobody"}, "spec": {"workflow": "Mutate", "replicas": 0}}


@dataclass(frozen=True)
class Score:
    result: Contribution
    values: list[float]
    """Each development item's score, in the task's order."""
    notices: list[str]


@dataclass(frozen=True)
class Scorer:
    services: Services
    machine: Machine

    def score(
        self,
        files: Mapping[str, bytes] | Task,
        overrides: Mapping[str, Any] | None = None,
        reseeds: bool = False,
        **spec: Any,
    ) -> Score:
        """`files` are a task's, or the loaded task, with the solution in place.

        With `reseeds`, the task's `reseed` holds for this run. `spec` has more fields of a Campaign's spec.
        """
        task = {"configMapRef": {"name": "task"}, "overrides": overrides}
        spec = {"goal": "Score it.", "labs": [{"name": "nobody"}], "task": task, "strategy": "Greedy"} | spec
        written = Campaign.parse({"metadata": {"name": f"eval-{uuid4().hex}"}, "spec": spec}, "The options")
        labs = {"nobody": ResearchLab.model_validate(_NOBODY)}
        driver = Driver(self.services, self.machine, apply(self.services, written), labs, files, reseeds)
        drive([driver], _is_done)

        archive, uid = self.services.archive, driver.campaign.metadata.uid
        results = archive.contributions(uid, limit=1)
        if not results or driver.progress is None:
            stalled = driver.campaign.status.holds("Stalled")
            raise CollegiumError(stalled.message if stalled else "The solution was not run.")
        values = [value for _, value in archive.item_scores(uid, results[0].commit)]
        return Score(results[0], values, driver.progress.notices)

    def spent(self) -> Decimal:
        """What all of its runs have paid providers, those that failed too."""
        return sum((progress.spent.usd for progress in self.services.archive.campaigns()), Decimal(0))


def _is_done(driver: Driver) -> bool:
    """A person is waiting for this one score, so a provider's outage is not sat out."""
    if driver.waits_for_provider and (stalled := driver.campaign.status.holds("Stalled")):
        raise CollegiumError(stalled.message.rpartition(" The campaign goes on")[0] or stalled.message)
    return driver.campaign.status.baseline is not None


def with_solution(files: Mapping[str, bytes], solution: Path) -> dict[str, bytes]:
    """A file replaces the first solution file. A folder's files replace those of the same names."""
    rules = tasks.load(dict(files)).rules
    if not solution.is_dir():
        return {**files, rules.entry: solution.read_bytes()}
    given = {
        path: content
        for path, content in tasks.read_folder(solution).items()
        if tasks.is_editable(rules, path)
    }
    if not given:
        raise CollegiumError(f"{solution} has none of the solution's files ({', '.join(rules.editable)}).")
    return {**files, **given}


@contextmanager
def scorer(machine: Machine, providers: Providers | None = None) -> Iterator[Scorer]:
    machine.require_confinement()
    with (
        TemporaryDirectory(prefix="collegium-") as folder,
        start(StateFolder(Path(folder), is_scratch=True), providers) as services,
    ):
        yield Scorer(services, machine)
