"""Tells how local campaigns are going, on standard error."""

import time
from types import TracebackType

from rich.console import Console
from rich.text import Text

from collegium.api.kubernetes import Condition
from collegium_cli.local.driver import Driver
from collegium_cli.output import printable
from collegium_cli.summary import one_line

QUIET_SECONDS = 30
"""Without a terminal to redraw, a line is printed at least this often while something changes."""


class ProgressPrinter:
    def __init__(self) -> None:
        self._console = Console(stderr=True, soft_wrap=True)
        self._spinner = self._console.status("Starting")
        self._told: set[tuple[object, ...]] = set()
        self._outages: dict[str, str | None] = {}
        self._last = time.monotonic()

    def __enter__(self) -> "ProgressPrinter":
        self._spinner.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._spinner.stop()

    def __call__(self, driver: Driver) -> None:
        campaign, name = driver.campaign, driver.campaign.metadata.name
        status, line = campaign.status, one_line(campaign)
        stages = ", ".join(f"{agent.name}: {agent.stage}" for agent in status.agents[:4] if agent.stage)
        self._spinner.update(Text(f"{line} ({stages})" if stages else line))
        for notice in driver.progress.notices if driver.progress else []:
            self._once((name, notice), f"Note: {notice}")
        if status.forecast and status.phase == "Running":
            shows = status.forecast.detectable
            gain = f" The sealed evidence should show a gain from about {shows:.2g}." if shows else ""
            less = ", less what agents' own calls cost" if campaign.spec.budget.usd else ""
            self._once(
                (name, "forecast"),
                f"Experiments that the budget buys, at most: {status.forecast.experiments:,}{less}.{gain}",
            )
        if not status.agents and status.phase == "Running" and (waiting := status.holds("Reconciling")):
            self._once((name, waiting.reason), waiting.message)
        stalled = status.holds("Stalled") if driver.waits_for_provider else None
        self._tell_of_outage(name, stalled)
        for agent in status.agents:
            if agent.message:
                self._once((name, agent.name, agent.message), f"{agent.name}: {agent.state}. {agent.message}")
        self._once((name, status.phase, status.best, status.papers), line)
        if not self._console.is_terminal and time.monotonic() - self._last > QUIET_SECONDS:
            self._once((line, stages), f"{line} ({stages})" if stages else line)

    def _tell_of_outage(self, name: str, stalled: Condition | None) -> None:
        """Once when it begins and once when it ends, however often the provider rewords it."""
        reason = stalled.reason if stalled else None
        if reason != self._outages.get(name):
            self._outages[name] = reason
            stop = "Ctrl-C stops it, and the same command resumes."
            told = (
                f"Stalled ({reason}). {stalled.message} {stop}" if stalled else "The provider answers again."
            )
            self._console.print(Text(printable(f"{name}: {told}")))

    def _once(self, key: tuple[object, ...], text: str) -> None:
        if key not in self._told:
            self._told.add(key)
            self._last = time.monotonic()
            self._console.print(Text(printable(text)))
