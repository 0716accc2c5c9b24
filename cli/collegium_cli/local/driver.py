"""Makes this machine's processes match one campaign's Plan, as the operator does with Jobs."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from collegium.api.base import Reason
from collegium.api.calls import OUTAGES
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.plan import INSTALLER, Desired, Observed, Progress, Workload
from collegium.api.status import FINISHED
from collegium.api.task import Task
from collegium.decisions.plan import plan
from collegium.decisions.workloads import install_failed
from collegium.tokens import Claims
from collegium_cli.local.machine import Machine
from collegium_cli.local.process import Process, bare_environment, index_environment, module
from collegium_cli.local.services import Services

PAUSE_SECONDS = 0.1
STEADY_SHARE, LONGEST_REST_SECONDS = 0.02, 0.5
"""A search that has gone on with the same processes is looked at again after this share of that time."""
STOPPED = "`collegium run` was stopped. The same command resumes."


class Driver:
    def __init__(
        self,
        services: Services,
        machine: Machine,
        campaign: Campaign,
        labs: Mapping[str, ResearchLab],
        task: Mapping[str, bytes] | Task | None = None,
        reseeds_all_runs: bool = False,
    ) -> None:
        """`task` stands for the campaign's ConfigMap: its files, or the task as it was loaded."""
        self.campaign = campaign
        self.progress: Progress | None = None
        self._services = services
        self._machine = machine
        self._labs = labs
        self._task = task
        self._reseeds_all_runs = reseeds_all_runs
        self._processes: dict[str, Process] = {}
        self._desired: Desired | None = None
        self._settled = False
        self._steady_since = self._rests_until = time.monotonic()
        self._live: set[Process] = set()

    @property
    def is_due(self) -> bool:
        """Whether to take the next step. A process that exits ends the rest at once."""
        return time.monotonic() >= self._rests_until or any(process.has_exited() for process in self._live)

    @property
    def is_over(self) -> bool:
        """Finished, or waiting for something that only a new run can bring. A provider may come back."""
        status = self.campaign.status
        is_stuck = status.holds("Stalled") is not None and not self.waits_for_provider
        return self._settled and (status.phase in (*FINISHED, "Suspended") or is_stuck)

    @property
    def waits_for_provider(self) -> bool:
        stalled = self.campaign.status.holds("Stalled")
        return stalled is not None and stalled.reason in OUTAGES

    def step(self) -> None:
        archive, uid = self._services.archive, self.campaign.metadata.uid
        observed = [self._observe(name, process) for name, process in self._processes.items()]
        self.progress = archive.progress(uid)
        if self.progress and self.progress.task is None:
            if isinstance(self._task, Task):
                self.progress = archive.put_loaded_task(uid, self._task)
            elif self._task is not None:
                self.progress = archive.put_task(uid, self._task)
        planned = plan(self.campaign, self._labs, self.progress, observed, datetime.now(UTC))
        self._desired = desired = planned.desired and self._as_run_here(planned.desired)
        held = self.progress.revision if self.progress else None
        self._settled = desired is None or desired.revision == held
        if desired and not self._settled:
            self.progress = archive.put_campaign(uid, desired)
        self._keep(self.campaign.model_copy(update={"status": planned.status}))
        self._match(planned.workloads)
        self._rest(planned.workloads)

    def stop(self) -> None:
        """Ends the processes. An unfinished campaign is suspended, which stops its clock."""
        self._match([])
        if self.campaign.status.phase in FINISHED:
            shutil.rmtree(self._services.folder.checkpoints(self.campaign), ignore_errors=True)
        if self._desired is None or self.campaign.status.phase in (*FINISHED, "Pending", "Suspended"):
            return
        archive, campaign = self._services.archive, self.campaign
        progress = archive.put_campaign(
            campaign.metadata.uid, self._desired.model_copy(update={"phase": "Suspended"})
        )
        if self.waits_for_provider or not campaign.status.holds("Stalled"):
            paused = campaign.model_copy(update={"spec": campaign.spec.model_copy(update={"suspend": True})})
            status = plan(paused, self._labs, progress, [], datetime.now(UTC)).status
            told = [one.model_copy(update={"message": one.message and STOPPED}) for one in status.conditions]
            self._keep(campaign.model_copy(update={"status": status.model_copy(update={"conditions": told})}))

    def _rest(self, workloads: Sequence[Workload]) -> None:
        """Each step asks the archive and flushes the status to disk, which adds up over a long search."""
        now, live = time.monotonic(), {one for one in self._processes.values() if not one.has_exited()}
        is_scoring = self.campaign.status.phase == "Running" and any(one.pool for one in workloads)
        if not is_scoring or live != self._live:
            self._steady_since = now
        self._live = live
        self._rests_until = now + min(STEADY_SHARE * (now - self._steady_since), LONGEST_REST_SECONDS)

    def _as_run_here(self, desired: Desired) -> Desired:
        """Here a lab's own program runs with the user's rights, and so can read the state folder."""
        unconfined = [one.name for one in desired.agents if one.spec.command]
        changes = {"unconfined": unconfined, "reseeds_all_runs": self._reseeds_all_runs}
        return desired.model_copy(update=changes)

    def _keep(self, campaign: Campaign) -> None:
        if campaign != self.campaign:
            self._services.folder.keep(campaign)
        self.campaign = campaign

    def _match(self, workloads: Sequence[Workload]) -> None:
        wanted = {workload.name for workload in workloads}
        unwanted, gpus = self._processes.keys() - wanted, self._machine.gpus
        Process.stop([self._processes.pop(name) for name in unwanted])
        for name in unwanted:
            gpus.take_back((self, name))
        for workload in workloads:
            if workload.name not in self._processes:
                lent = gpus.lend((self, workload.name), self.campaign.spec.sandbox) if workload.pool else {}
                if lent is not None:
                    self._processes[workload.name] = self._start(workload, lent)

    def _start(self, workload: Workload, gpus: dict[str, str]) -> Process:
        services, metadata = self._services, self.campaign.metadata
        log = services.folder.log(workload.name.rpartition("-")[0], self.campaign)
        packages = services.folder.packages(self.campaign)
        if workload.is_installer:
            arguments = self._machine.installer(workload.needs.requirements, packages)
            return Process(
                module("collegium_cell.packages", *arguments), bare_environment() | index_environment(), log
            )
        environment = bare_environment() | {
            "COLLEGIUM_ARCHIVE_URL": services.archive_url,
            "COLLEGIUM_GATEWAY_URL": services.gateway_url,
            "COLLEGIUM_TOKEN": services.token(Claims.of(workload, metadata.namespace, metadata.uid)),
            "COLLEGIUM_CAMPAIGN": metadata.uid,
        }
        if workload.agent and (command := workload.agent.spec.command):
            own = {
                "PATH": os.pathsep.join([str(Path(sys.executable).parent), environment.get("PATH", "")]),
                "OPENAI_BASE_URL": f"{services.gateway_url}/v1",
                "OPENAI_API_KEY": environment["COLLEGIUM_TOKEN"],
                "ANTHROPIC_BASE_URL": services.gateway_url,
                "ANTHROPIC_API_KEY": environment["COLLEGIUM_TOKEN"],
                "COLLEGIUM_MODEL": workload.agent.spec.first_model or "",
            }
            return Process(command, environment | own, log)
        arguments = self._machine.arguments(self.campaign.spec.sandbox, services.folder.path)
        if workload.needs.requirements:
            arguments.append(f"--packages={packages}")
        if workload.needs.checkpoint and workload.pool:
            arguments.append(f"--checkpoints={services.folder.checkpoints(self.campaign)}")
        program = ["collegium_agent"] if workload.agent else ["collegium_referee", "--idle", "60"]
        return Process(module(*program, *arguments), environment | self._machine.environment() | gpus, log)

    def _observe(self, name: str, process: Process) -> Observed:
        status = process.poll()
        if not status:
            return Observed(name=name, state="Running" if status is None else "Succeeded")
        if name == INSTALLER:
            return Observed(name=name, state="Failed", trouble=install_failed(process.last_words()))
        message = f"{name} keeps exiting: {process.last_words()} Its log is {process.log}."
        return Observed(name=name, state="Failed", trouble=Reason(reason="CrashLoop", message=message))


def drive(drivers: Sequence[Driver], on_step: Callable[[Driver], bool | None] = lambda driver: None) -> None:
    """Until each campaign is over, or `on_step` says True of it. However it ends, no process is left."""
    running = list(drivers)
    try:
        while running:
            for driver in [one for one in running if one.is_due]:
                driver.step()
                if on_step(driver) or driver.is_over:
                    driver.stop()
                    running.remove(driver)
            time.sleep(PAUSE_SECONDS if running else 0)
    finally:
        for driver in running:
            driver.stop()
