"""A real archive in this process, with a clock that the test turns and roles that the test plays."""

import asyncio
import atexit
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from uuid import uuid4

from anyio.from_thread import start_blocking_portal
from starlette.testclient import TestClient

from collegium import client
from collegium.api.calls import Call, CallFailure, Settlement, Usage
from collegium.api.campaign import CampaignSpec
from collegium.api.lab import LabSpec
from collegium.api.plan import Agent, Desired
from collegium.api.record import Submission
from collegium.api.runs import Bundle, Lease, Report
from collegium.decisions.lifecycle.events import LeaseAsked
from collegium.providers import Providers
from collegium.tokens import Claims, sign
from collegium_archive.app import create_app
from collegium_archive.service import ArchiveService
from collegium_archive.system.workers import WorkerPool
from tests.support import dial

KEY = "a signing key that only tests have"
MODEL = "scripted/small"
SCRIPTED = {"url": "http://127.0.0.1:1/v1", "models": {"small": {"prices": {"input": 1, "output": 2}}}}

_UNTIL_EXIT = ExitStack()
atexit.register(_UNTIL_EXIT.close)


class InThread(WorkerPool):
    """Starting a process for each test would take longer than the test."""

    async def run(self, function, *arguments, **named):
        return await asyncio.to_thread(function, *arguments, **named)


def run(coroutine):
    """On another thread, because Playwright keeps an event loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


@cache
def _event_loop():
    """Left to itself, TestClient starts a thread and a loop for each request, which doubles a test's time."""
    return _UNTIL_EXIT.enter_context(start_blocking_portal())


class Stage:
    def __init__(self, folder, providers=None, without_login=False, **options):
        """`options` are those of `ArchiveService`."""
        self._without_login = without_login
        self.folder = folder
        self.now = 1_800_000_000.0
        self.providers = Providers.model_validate({"providers": {"scripted": SCRIPTED} | (providers or {})})
        self._options = {"workers": InThread()} | options
        self.open()

    def open(self):
        self.archive = ArchiveService(self.folder, self.providers, clock=lambda: self.now, **self._options)
        self.archive.leadership.stand()
        self.archive.tick_commands.tick(0, after_gap=True)
        self.app = create_app(self.archive, KEY, without_login=self._without_login)
        self.http = TestClient(self.app, base_url="http://localhost")
        self.http.portal = _event_loop()
        self.operator = self.client(role="operator")

    @contextmanager
    def down(self):
        """As after a crash: nothing is flushed."""
        self.archive.close()
        yield
        self.open()

    def client(self, **claims):
        return client.Archive("http://localhost", sign(Claims(**claims), KEY), http=self.http)

    def wait(self, seconds):
        self.now += seconds
        self.operator.changes(None, 0)
        self.archive.leadership.stand()
        self.archive.tick_commands.tick(seconds)

    def campaign(self, **settings):
        """One whose baseline is scored, and whose agents may search."""
        trial = Trial(self, **settings)
        trial.referee()
        trial.put("Running")
        return trial


class Trial:
    """One campaign on the dial task. The test stands in for its sandboxes, and so runs no candidate."""

    def __init__(self, stage, namespace="team", files=dial.FILES, agents=2, lab=None, name="trial", **spec):
        self.stage, self.uid, self.namespace, self.name = stage, str(uuid4()), namespace, name
        defaults = {"goal": "Solve more.", "labs": [{"name": "lab"}], "strategy": "Greedy"}
        self.spec = defaults | {"task": {"configMapRef": {"name": "task"}}} | spec
        lab = LabSpec.model_validate(lab or {"model": MODEL})
        self.agents = [Agent(name=f"lab-{n}", lab="lab", spec=lab) for n in range(agents)]
        self.put("Pending")
        stage.operator.put_task(self.uid, {path: text.encode() for path, text in files.items()})
        self.put("Baselining")

    @classmethod
    def resumed(cls, stage, uid):
        """One that the archive has already."""
        trial, desired = cls.__new__(cls), stage.archive.campaigns.get(uid).desired
        trial.stage, trial.uid, trial.namespace, trial.name = stage, uid, desired.namespace, desired.name
        trial.spec, trial.agents = desired.spec.to_json(), desired.agents
        return trial

    def put(self, phase, ended=None, **changes):
        self.spec |= changes
        spec = CampaignSpec.model_validate(self.spec)
        desired = Desired(
            namespace=self.namespace, name=self.name, spec=spec, agents=self.agents, phase=phase, ended=ended
        )
        return self.stage.operator.put_campaign(self.uid, desired)

    @property
    def progress(self):
        return self.stage.operator.progress(self.uid)

    @property
    def contributions(self):
        return self.stage.operator.contributions(self.uid)

    @property
    def record(self):
        return self.stage.archive.record.view(self.uid)

    def agent(self, number=0):
        return self.stage.client(
            role="agent", namespace=self.namespace, campaign=self.uid, agent=f"lab-{number}"
        )

    def as_referee(self, pool="search"):
        return self.stage.client(role="referee", namespace=self.namespace, campaign=self.uid, pool=pool)

    def brief(self, agent=0):
        return self.agent(agent).brief(self.uid, wait=0)

    def submit(self, level, agent=0, key=None, parent=None, **more):
        """The receipt, as JSON. `level` may be a whole solution."""
        files = {"solution.py": level if isinstance(level, str) else dial.solution(level)}
        more = {"parents": [parent or self.progress.baseline.commit], "description": "Turn the dial"} | more
        path = f"/campaigns/{self.uid}/submissions"
        return (
            self.agent(agent)
            .request("POST", path, Submission(files=files, **more), key or uuid4().hex)
            .json()
        )

    def experiment(self, level, agent=0, report=None, **more):
        """Submits, and plays the sandbox. Gives the contribution."""
        key = uuid4().hex
        self.submit(level, agent, key, **more)
        self.referee(**report or {})
        return self.record.get(self.submit(level, agent, key, **more)["contribution"]["commit"])

    async def add_result(self, agent, submission, **report):
        """As `experiment` does, but without HTTP, to fill a long record quickly. Gives the commit."""
        archive, key = self.stage.archive, uuid4().hex
        ticket = await archive.submission_commands.submit(self.uid, agent, submission, key)
        lease = archive.run_commands.lease(self.uid, LeaseAsked("search", key))
        await archive.run_commands.report(archive.runs.get(ticket.run), Report(epoch=lease.epoch, **report))
        return archive.runs.get(ticket.run).result

    def bundle(self, pool="search"):
        return Bundle.model_validate(
            self.as_referee(pool).request("GET", f"/campaigns/{self.uid}/task").json()
        )

    def lease(self, pool="search", key=None):
        answer = self.as_referee(pool).request(
            "POST", f"/campaigns/{self.uid}/leases", key=key or uuid4().hex
        )
        return Lease.model_validate(answer.json()) if answer.status_code == 200 else None

    def report(self, lease, **report):
        pool = "confirmation" if lease.kind == "sealed" else "search"
        if not report:
            level = float(lease.solution["solution.py"].split()[2])
            values = [float(item.row["difficulty"] < level) for item in self.bundle(pool).items]
            report = {"outcome": "scored", "score": sum(values) / len(values), "values": values}
        self.as_referee(pool).request(
            "POST", f"/runs/{lease.run}/report", Report(epoch=lease.epoch, **report)
        )

    def referee(self, pool="search", **report):
        while self.progress.open_runs.get(pool) and (lease := self.lease(pool)):
            self.report(lease, **report)

    def fail_finalists(self, **report):
        """Plays the confirmation's sandbox, in which only the baseline scores."""
        while lease := self.lease("confirmation"):
            self.report(lease, **({} if lease.solution["solution.py"] == dial.SOLUTION else report))

    def end_search(self):
        self.stage.wait(24 * 3600 - 1 if "duration" not in self.spec.get("budget", {}) else 0)
        self.stage.wait(1)
        self.put("Confirming")

    def conclude(self):
        if not self.progress.ended:
            self.end_search()
        self.put("Confirming")
        while True:
            self.referee("confirmation")
            run(self.stage.archive.finding_commands.conclude(self.uid))
            if not self.progress.open_runs.get("confirmation"):
                return self.progress.finding

    def reserve(self, input_tokens=1000, output_tokens=1000, agent=0, lease=None, model=MODEL):
        """The call's key and its cap on tokens, or None if it must wait."""
        pool = "confirmation" if lease and lease.kind == "sealed" else "search"
        who = {"run": lease.run, "epoch": lease.epoch, "pool": pool} if lease else {"agent": f"lab-{agent}"}
        call = Call(
            campaign=self.uid, model=model, input_tokens=input_tokens, output_tokens=output_tokens, **who
        )
        key = uuid4().hex
        grant = self.stage.client(role="gateway").request("PUT", f"/calls/{key}", call).json()
        return grant and (key, grant["outputTokens"])

    def fail_call(self, kind, **caller):
        """Makes a call that the provider fails at no cost."""
        reasons = {"passing": "ProviderUnavailable", "needsPerson": "ProviderOutOfCredit"}
        reason = reasons.get(kind, "InvalidRequest")
        failure = CallFailure(kind=kind, reason=reason, message="Provider scripted says <no>.")
        settlement = Settlement(usage=Usage(input_tokens=0, output_tokens=0), failure=failure)
        key, _ = self.reserve(**caller)
        self.stage.client(role="gateway").request("PUT", f"/calls/{key}/settlement", settlement)

    def settle(self, key, input_tokens, output_tokens, transcript=None):
        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        settlement = Settlement(usage=usage, transcript=transcript)
        self.stage.client(role="gateway").request("PUT", f"/calls/{key}/settlement", settlement)
