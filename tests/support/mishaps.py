"""Kills, pauses and throttles the parts of a real `collegium run`, as a seed decides, and checks the result.

`schedule` turns a seed into blows, `play` runs the ladder campaign under them, and `faults` compares what
came of it with a campaign that nothing disturbed.
"""

import json
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from decimal import Decimal
from random import Random

import httpx2
import psutil

from collegium.api.campaign import Campaign
from collegium.api.record import Contribution
from collegium.api.status import CampaignStatus
from collegium.client import Archive, Unreachable
from collegium.tokens import Claims, sign
from tests.support import ladder
from tests.support.provider import Cut, Error, HangUp, Malformed, ScriptedProvider
from tests.support.workspace import are_gone, children

PHASES = ("Baselining", "Running", "Confirming")
PARTS = ("agent", "referee", "evaluator", "cell", "candidate", "gateway", "archive", "runner")
KILLS = {"kill -9": signal.SIGKILL, "SIGTERM": signal.SIGTERM}
OUTAGES = {
    "429": Error(429),
    "503": Error(503),
    "401": Error(401),
    "cut": Cut(),
    "hang up": HangUp(),
    "malformed": Malformed(),
}
PAUSE_SECONDS = (2, ladder.TIMEOUT_SECONDS + 2, 18, 33)
"""A short one, and then ones that outlast a run's time limit, a lease, and a call's reservation."""
OUTAGE_SECONDS = (2, 7)
PATIENCE_SECONDS = 400
"""A campaign that takes longer is taken to hang."""


@dataclass(frozen=True)
class Blow:
    phase: str
    action: str
    """One of KILLS or OUTAGES, or `pause`."""
    target: str
    """One of PARTS, `everything` or `provider`."""
    seconds: float = 0
    """How long a pause or an outage lasts. An outage begins with the first call that it meets."""
    experiments: int = 0
    """It waits until so many are scored."""
    in_run: bool = False
    """It then waits until a candidate is running."""
    delay: float = 0
    """And then for so many seconds."""

    @property
    def kind(self):
        return f"{self.target}: {self.action}"

    def __str__(self):
        words = [f"{self.kind} for {self.seconds:g} s" if self.seconds else self.kind, f"while {self.phase}"]
        if self.experiments:
            words.append(f"after experiment {self.experiments}")
        if self.in_run or self.delay:
            words.append(f"{self.delay:g} s {'into a run' if self.in_run else 'on'}")
        return " ".join(words)


@dataclass(frozen=True)
class Schedule:
    blows: tuple[Blow, ...] = ()
    asks: bool = False
    """Whether the candidates call the model."""

    def __str__(self):
        return "; ".join(["candidates call the model"] * self.asks + [str(blow) for blow in self.blows])


@dataclass(frozen=True)
class Played:
    landed: list[Blow]
    """The blows that met their target in their phase."""
    status: CampaignStatus
    acknowledged: list[Contribution]
    """What the archive showed just before each blow."""
    history: list[Contribution]
    commits: set[str]
    """Those in the bundle that the archive exports."""
    git_errors: str
    bill: Decimal


class DidNotComplete(Exception):
    """`collegium run` failed, or hangs."""


def schedule(seed):
    """A blow in each phase, and one more in the search."""
    rng = Random(seed)
    asks = rng.random() < 0.4
    moments = [("Baselining", 0), ("Running", 0), ("Running", 1), ("Confirming", 0)]
    return Schedule(tuple(_blow(rng, phase, experiments, asks) for phase, experiments in moments), asks)


def _blow(rng, phase, experiments, asks):
    model_is_called = asks or phase == "Running"
    if model_is_called and rng.random() < 0.3:
        return Blow(phase, rng.choice(list(OUTAGES)), "provider", rng.choice(OUTAGE_SECONDS), experiments)
    parts = [part for part in PARTS if part != "agent" or phase == "Running"]
    action = rng.choice([*KILLS, "pause"])
    if action == "pause":
        target = "everything" if rng.random() < 0.3 else rng.choice(parts)
        seconds = rng.choice(PAUSE_SECONDS)
    else:
        target, seconds = rng.choice(parts), 0
    in_run = target == "candidate" or rng.random() < 0.6
    return Blow(phase, action, target, seconds, experiments, in_run, delay=round(rng.uniform(0, 0.4), 2))


def play(workspace, schedule):
    landed = []
    outages = [blow for blow in schedule.blows if blow.target == "provider"]
    script = _with_outages(ladder.model(schedule.asks), outages, workspace, landed)
    with ScriptedProvider(script) as provider, ExitStack() as cleanup:
        ladder.describe(workspace, provider, schedule.asks)
        run = _Run(workspace, cleanup)
        for blow in schedule.blows:
            if blow.target != "provider" and run.strike(blow):
                landed.append(blow)
        status = run.finish()

    with workspace.archive() as (archive, uid):
        history = archive.contributions(uid)
        bundle = archive.request("GET", f"/campaigns/{uid}/bundle").content
    commits, git_errors = _examine(bundle, workspace.folder)
    return Played(
        landed=landed,
        status=status,
        acknowledged=run.acknowledged,
        history=history,
        commits=commits,
        git_errors=git_errors,
        bill=provider.usd(),
    )


def play_undisturbed(workspace):
    """What every schedule is compared with. The scores are the same whether or not candidates ask."""
    played = play(workspace, Schedule())
    assert played.status.finding.verdict == "Confirmed", played.status.finding.message
    return played


def faults(played, undisturbed):
    """A sentence for each promise that the campaign broke."""
    found = []
    finding, usual = played.status.finding, undisturbed.status.finding
    if finding.verdict != usual.verdict:
        found.append(f"The verdict is {finding.verdict}, and not {usual.verdict}: {finding.message}")
    if (finding.score, finding.baseline) != (usual.score, usual.baseline):
        found.append(
            f"The sealed scores are {finding.score} against {finding.baseline}, "
            f"and not {usual.score} against {usual.baseline}."
        )
    if finding.sealed_uses != 1:
        found.append(f"The sealed items count as used {finding.sealed_uses} times.")

    for result in played.history:
        if result.outcome not in (None, "scored"):
            found.append(f"Contribution {result.number} is blamed as {result.outcome}: {result.detail}")
    if _scores(played) != _scores(undisturbed):
        found.append(f"The development scores are {_scores(played)}, and not {_scores(undisturbed)}.")
    if played.status.spent.experiments != ladder.EXPERIMENTS:
        found.append(f"{played.status.spent.experiments} experiments were charged, of {ladder.EXPERIMENTS}.")
    if not played.bill <= played.status.spent.usd <= ladder.BUDGET_USD:
        found.append(
            f"The ledger has ${played.status.spent.usd}, with a bill of ${played.bill} "
            f"and a budget of ${ladder.BUDGET_USD}."
        )

    if lost := {one.number for one in played.acknowledged if one not in played.history}:
        found.append(f"The acknowledged contributions {sorted(lost)} are lost or changed.")
    if [one.number for one in played.history] != list(range(len(played.history))):
        found.append("The contributions' numbers have a gap or a repeat.")
    if played.commits != {one.commit for one in played.history}:
        found.append("The bundle's commits are not the record's contributions.")
    if played.git_errors:
        found.append(f"Git finds the bundle damaged: {played.git_errors}")
    return found


def _examine(bundle, folder):
    """The bundle's commits, and what Git finds wrong with it."""
    (folder / "record.bundle").write_bytes(bundle)
    for command in (
        "git clone --quiet --mirror record.bundle record.git",
        "git -C record.git fsck --strict",
        "git -C record.git rev-list --all",
    ):
        done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True)
        if done.returncode:
            return set(), done.stdout + done.stderr
    return set(done.stdout.split()), ""


def _scores(played):
    return [one.score for one in played.history if one.outcome]


def _is_due(blow, status):
    return status.phase == blow.phase and status.spent.experiments >= blow.experiments


def _with_outages(script, outages, workspace, landed):
    """The script, but for each of the outages in its turn. One that meets a call is added to `landed`."""
    waiting, failure, until = list(outages), None, 0

    def failing(request):
        nonlocal failure, until
        if waiting and time.monotonic() >= until:
            status = workspace.status()
            if due := next((blow for blow in waiting if _is_due(blow, status)), None):
                waiting.remove(due)
                landed.append(due)
                failure, until = OUTAGES[due.action], time.monotonic() + due.seconds
        return failure if time.monotonic() < until else script(request)

    return failing


class _Run:
    """`collegium run`, which is started again when a blow ends it. No other process's child is signalled."""

    def __init__(self, workspace, cleanup):
        self.acknowledged = []
        self._workspace = workspace
        self._cleanup = cleanup
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        self._http = cleanup.enter_context(httpx2.Client(trust_env=False))
        self._access = None
        self._start()

    def strike(self, blow):
        """Waits for the blow's moment. False if its phase ends first."""
        if not self._await(blow, lambda: _is_due(blow, self._workspace.status())):
            return False
        if blow.in_run and not self._await(blow, lambda: self._processes("candidate")):
            return False
        time.sleep(blow.delay)
        self._note_acknowledged()
        victims = self._await(blow, lambda: self._processes(blow.target))
        if not victims:
            return False
        if blow.action == "pause":
            return _pause(victims, blow.seconds)
        has_landed = _send(victims, KILLS[blow.action])
        if blow.target == "runner":
            self._await_exit()
            self._start()
        return has_landed

    def finish(self):
        output = self._await_exit()
        if self._runner.returncode:
            raise self._failure(f"exited with status {self._runner.returncode}")
        return Campaign.model_validate_json(output).status

    def _start(self):
        """Returns once its archive answers. A runner that was killed has left the last one's address."""
        self._runner = self._cleanup.enter_context(self._workspace.started())
        stale = self._access
        while self._access == stale and self._runner.poll() is None:
            self._tick()
            with suppress(FileNotFoundError, ValueError):
                self._access = json.loads(self._workspace.state.access.read_text())

    def _await(self, blow, look):
        """What `look` finds, or None if the blow's phase or the runner ends first."""
        later_phases = (*PHASES[PHASES.index(blow.phase) + 1 :], "Completed", "Failed")
        while self._runner.poll() is None and self._workspace.status().phase not in later_phases:
            if found := look():
                return found
            self._tick()
        return None

    def _await_exit(self):
        try:
            return self._runner.communicate(timeout=max(0, self._deadline - time.monotonic()))[0]
        except subprocess.TimeoutExpired:
            raise self._failure("hangs") from None

    def _tick(self):
        if time.monotonic() > self._deadline:
            raise self._failure("hangs")
        time.sleep(0.1)

    def _failure(self, what):
        last_words = (self._workspace.folder / "stderr.txt").read_text().strip()[-600:]
        phase = self._workspace.status().phase
        return DidNotComplete(f"`collegium run` {what} while {phase}. Its last words: {last_words}")

    def _note_acknowledged(self):
        token = sign(Claims(role="owner"), self._access["key"])
        archive = Archive(self._access["url"], token, http=self._http)
        with suppress(Unreachable):
            self.acknowledged += archive.contributions(self._workspace.state.campaign("trial").metadata.uid)

    def _processes(self, target):
        """Empty while there is none, or if one ends as it is looked at."""
        with suppress(psutil.NoSuchProcess):
            if target == "runner":
                return [self._runner]
            if target == "everything":
                return [self._runner, *self._runner.children(recursive=True)]
            if target == "evaluator":
                return children(self._runner, "collegium_referee.evaluation")
            if target not in ("cell", "candidate"):
                return children(self._runner, f"collegium_{target}")
            # A candidate is a fork of its cell, and so has the same command line.
            both = children(self._runner, "collegium_cell")
            if target == "candidate":
                return [process for process in both if process.name() == ladder.CANDIDATE_NAME]
            return [process for process in both if process.parent() not in both]
        return []


def _send(processes, number):
    """Whether any was still there."""
    reached = False
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
            reached = True
    return reached


def _pause(processes, seconds):
    """Ends early if they are killed meanwhile, as a late candidate is, so that the next blow is in time."""
    until = time.monotonic() + seconds
    try:
        has_landed = _send(processes, signal.SIGSTOP)
        while time.monotonic() < until and not are_gone(processes):
            time.sleep(0.2)
    finally:
        _send(processes, signal.SIGCONT)
    return has_landed
