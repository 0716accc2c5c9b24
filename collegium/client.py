"""The archive's /api/v1, for drivers, agents and people."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from copy import copy
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar
from urllib.parse import quote, urlencode
from uuid import uuid4

import httpx2

from collegium.api.ablation import Ablation, Development
from collegium.api.agents import GUEST_HEADER, GUEST_NAME, Assignment, Brief, Checkpoint, News, ScoredItem
from collegium.api.approvals import Approval, ApprovalRequest, Decision
from collegium.api.base import CollegiumError, Model, Reason
from collegium.api.papers import Draft, Hit, Objections, Paper, Reading, Renaming, SearchResult
from collegium.api.plan import Changes, Desired, Progress
from collegium.api.record import (
    Contribution,
    Match,
    Node,
    Note,
    OwnersMessage,
    Receipt,
    Script,
    Solution,
    Submission,
    Tally,
)
from collegium.api.runs import OpenRun, Probe, ProbeResult
from collegium.api.task import Packages, PushedTask, Task, TaskFiles
from collegium.api.tenancy import Handover, KubernetesLogin, NamespaceUse, Purge, Purged, Session, Tenant
from collegium.retrying import patiently

LONG_POLL = 20.0
AGENT_PATIENCE = 900.0
Body = Model | bytes | Path | None
TRANSFER_SECONDS = 3600
"""How long the archive may take to pack or unpack a large file."""
Awaited = TypeVar("Awaited", Receipt, ProbeResult)


class Refused(CollegiumError):
    """The archive understood, and said no."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason


class Unreachable(CollegiumError):
    """The archive did not answer, or could not do its work."""


class Archive:
    """Every call is safe to repeat, and is repeated for `patience` seconds while the archive is away."""

    def __init__(
        self,
        url: str,
        token: str | Callable[[], str] | None = None,
        *,
        http: httpx2.Client | None = None,
        patience: float = 0,
    ) -> None:
        """A `token` that is a function is called for each request, and so can be renewed."""
        self.url = url.rstrip("/")
        self._token = token
        self._guest: dict[str, str] = {}
        self._http = http or httpx2.Client(trust_env=False)
        self._send_patiently = patiently(Unreachable, patience)(Archive._send)

    @classmethod
    def from_environment(cls) -> tuple["Archive", str]:
        """Inside an agent: its archive, and its campaign's UID."""
        url, token, uid = (os.environ[f"COLLEGIUM_{name}"] for name in ("ARCHIVE_URL", "TOKEN", "CAMPAIGN"))
        return cls(url, token, patience=AGENT_PATIENCE), uid

    def as_guest(self, name: str) -> "Archive":
        """Lets an owner take part in a campaign, as the author `name_guest`."""
        if not re.fullmatch(GUEST_NAME, name):
            raise CollegiumError(
                f"{name!r} will not do as a name: use up to 40 lower-case letters, digits and hyphens."
            )
        guest = copy(self)
        guest._guest = {GUEST_HEADER: name}
        return guest

    def close(self) -> None:
        self._http.close()

    # Drivers

    def put_campaign(self, uid: str, desired: Desired) -> Progress:
        return Progress.model_validate(self._json("PUT", f"/campaigns/{uid}", desired))

    def put_task(self, uid: str, files: Mapping[str, bytes]) -> Progress:
        return Progress.model_validate(
            self._json("PUT", f"/campaigns/{uid}/task", TaskFiles(files=dict(files)))
        )

    def put_loaded_task(self, uid: str, task: Task) -> Progress:
        """In place of `put_task`, for a task that must not be split anew."""
        # As bytes, since a model would be sent without its fields that are None.
        sent = task.model_dump_json().encode()
        return Progress.model_validate(self._json("PUT", f"/campaigns/{uid}/loaded-task", sent))

    def abandon(self, uid: str) -> None:
        """Stops a campaign whose resource is gone. Its record stays."""
        self.request("DELETE", f"/campaigns/{uid}")

    def changes(self, cursor: str | None, wait: float) -> Changes:
        return Changes.model_validate(self._json("GET", "/changes", cursor=cursor, wait=wait))

    def admit(self, namespace: str, tenant: Tenant) -> None:
        """If another namespace had this name before, its record is set aside."""
        self.request("PUT", f"/namespaces/{namespace}/tenant", tenant)

    # Administrators

    def namespaces(self) -> list[NamespaceUse]:
        return [NamespaceUse.model_validate(one) for one in self._json("GET", "/namespaces")]

    def hand_over(self, namespace: str, to: str) -> NamespaceUse:
        handover = Handover.parse({"to": to}, "Not handed over")
        path = f"/namespaces/{quote(namespace, safe='')}/handovers"
        return NamespaceUse.model_validate(self._json("POST", path, handover))

    # Owners

    def log_in(self, login: KubernetesLogin) -> Session:
        return Session.model_validate(self._json("POST", "/sessions", login))

    def purge(self, namespace: str, purge: Purge) -> Purged:
        return Purged.model_validate(
            self._json("POST", f"/namespaces/{quote(namespace, safe='')}/purges", purge)
        )

    def progress(self, uid: str) -> Progress | None:
        try:
            return Progress.model_validate(self._json("GET", f"/campaigns/{uid}"))
        except Refused as refusal:
            if refusal.reason == "CampaignNotFound":
                return None
            raise

    def campaigns(self, namespace: str | None = None) -> list[Progress]:
        """Oldest first. Deleted campaigns are among them."""
        return [Progress.model_validate(one) for one in self._json("GET", "/campaigns", namespace=namespace)]

    def push_task(self, namespace: str, files: Mapping[str, bytes]) -> str:
        answer = self._json("POST", f"/namespaces/{namespace}/tasks", TaskFiles(files=dict(files)))
        return PushedTask.model_validate(answer).digest

    def outputs(self, uid: str, commit: str) -> list[str]:
        return list(self._json("GET", f"/campaigns/{uid}/contributions/{commit}/outputs"))

    def output(self, uid: str, commit: str, path: str) -> bytes:
        return self.request("GET", f"/campaigns/{uid}/contributions/{commit}/outputs/{quote(path)}").content

    def save_output(self, uid: str, commit: str, path: str, file: Path) -> None:
        self.download(f"/campaigns/{uid}/contributions/{commit}/outputs/{quote(path)}", file)

    def packages(self, uid: str) -> Packages:
        return Packages.model_validate(self._json("GET", f"/campaigns/{uid}/packages"))

    def development(self, uid: str) -> Development:
        """The spec and the loaded task, with no sealed item."""
        return Development.model_validate_json(self.request("GET", f"/campaigns/{uid}/development").content)

    def keep_ablation(self, uid: str, ablation: Ablation, key: str | None = None) -> Ablation:
        answer = self._json("POST", f"/campaigns/{uid}/ablations", ablation, key or uuid4().hex)
        return Ablation.model_validate(answer)

    def ablations(self, uid: str) -> list[Ablation]:
        """Oldest first."""
        return [Ablation.model_validate(one) for one in self._json("GET", f"/campaigns/{uid}/ablations")]

    def approvals(self, uid: str, decided: bool = False) -> list[Approval]:
        """Those that wait for a decision, or else those that have one."""
        found = self._json("GET", f"/campaigns/{uid}/approvals", decided=decided or None)
        return [Approval.model_validate(one) for one in found]

    def decide(self, uid: str, approval: int, decision: Decision) -> None:
        self.request("PUT", f"/campaigns/{uid}/approvals/{approval}", decision)

    def tell(self, uid: str, message: OwnersMessage, key: str | None = None) -> Contribution:
        """The agents get it at their next step."""
        answer = self._json("POST", f"/campaigns/{uid}/messages", message, key or uuid4().hex)
        return Contribution.model_validate(answer)

    def open_runs(self, uid: str) -> list[OpenRun]:
        """Those that a sandbox is working on, with what they have printed. Sealed runs are left out."""
        return [OpenRun.model_validate(one) for one in self._json("GET", f"/campaigns/{uid}/runs")]

    # The record

    def contributions(self, uid: str, after: int = -1, limit: int = 1000) -> list[Contribution]:
        found = self._json("GET", f"/campaigns/{uid}/contributions", after=after, limit=limit)
        return [Contribution.model_validate(one) for one in found]

    def history(self, uid: str, after: int = -1) -> Iterator[Contribution]:
        """Every contribution with a number above `after`, oldest first."""
        while page := self.contributions(uid, after):
            yield from page
            after = page[-1].number

    def contribution(self, uid: str, commit: str) -> Contribution:
        """`commit` may be the first characters of an id."""
        path = f"/campaigns/{uid}/contributions/{quote(commit, safe='')}"
        return Contribution.model_validate(self._json("GET", path))

    def script(self, uid: str, commit: str) -> Script:
        return Script.model_validate(self._json("GET", f"/campaigns/{uid}/contributions/{commit}/script"))

    def worst_items(self, uid: str, commit: str) -> list[ScoredItem]:
        """As many as the task lets agents see."""
        found = self._json("GET", f"/campaigns/{uid}/contributions/{commit}/worst-items")
        return [ScoredItem.model_validate(one) for one in found]

    def search_record(self, uid: str, query: str, limit: int = 5) -> list[Match]:
        """Notes, scripts and results, by the meaning of their descriptions."""
        found = self._json("GET", f"/campaigns/{uid}/search", q=query, limit=limit)
        return [Match.model_validate(one) for one in found]

    def solution(self, uid: str, commit: str) -> dict[str, str]:
        answer = self._json("GET", f"/campaigns/{uid}/contributions/{commit}/solution")
        return Solution.model_validate(answer).files

    def files(self, uid: str, commit: str) -> dict[str, bytes]:
        """The solution, and the public files."""
        return TaskFiles.model_validate(
            self._json("GET", f"/campaigns/{uid}/contributions/{commit}/files")
        ).files

    def view(self, uid: str, name: str, limit: int = 20) -> list[Node] | list[Tally]:
        found = self._json("GET", f"/campaigns/{uid}/views/{name}", limit=limit)
        if all("contribution" in one for one in found):
            return [Node.model_validate(one) for one in found]
        return [Tally.model_validate(one) for one in found]

    def item_scores(self, uid: str, commit: str) -> list[tuple[str, float]]:
        """Each development item's id and score."""
        return [tuple(pair) for pair in self._json("GET", f"/campaigns/{uid}/contributions/{commit}/items")]

    def patch(self, uid: str, commit: str, against: str | None = None) -> bytes:
        """From the baseline, or from `against`, to this contribution, for `git apply`."""
        return self.request("GET", f"/campaigns/{uid}/contributions/{commit}/patch", against=against).content

    # Agents

    def assignment(self, uid: str) -> Assignment:
        return Assignment.model_validate(self._json("GET", f"/campaigns/{uid}/assignment"))

    def brief(self, uid: str, wait: float = LONG_POLL) -> Brief:
        return Brief.model_validate_json(self.request("POST", f"/campaigns/{uid}/briefs", wait=wait).content)

    def submit(self, uid: str, submission: Submission, key: str | None = None) -> Receipt:
        """Waits for the result. A second call with the same `key` gives the first one's."""
        return self._await(Receipt, f"/campaigns/{uid}/submissions", submission, key)

    def verify(self, uid: str, commit: str, key: str | None = None) -> Receipt:
        """Runs another author's result again, and waits for the judgement."""
        return self._await(Receipt, f"/campaigns/{uid}/contributions/{commit}/verifications", None, key)

    def probe(self, uid: str, probe: Probe, key: str | None = None) -> ProbeResult:
        """Waits for the command's end."""
        return self._await(ProbeResult, f"/campaigns/{uid}/probes", probe, key)

    def news(self, uid: str) -> News:
        return News.model_validate(self._json("GET", f"/campaigns/{uid}/news"))

    def notify(self, uid: str, notice: Reason) -> None:
        """Adds the message to the notices in the campaign's status."""
        self.request("POST", f"/campaigns/{uid}/notices", notice)

    def note(self, uid: str, note: Note, key: str | None = None) -> Contribution:
        answer = self._json("POST", f"/campaigns/{uid}/contributions", note, key or uuid4().hex)
        return Contribution.model_validate(answer)

    def save(self, uid: str, checkpoint: Checkpoint) -> None:
        self.request("PUT", f"/campaigns/{uid}/checkpoint", checkpoint)

    def fail(self, uid: str, failure: Reason) -> None:
        self.request("PUT", f"/campaigns/{uid}/failure", failure)

    def finish(self, uid: str) -> None:
        """The agent has no more to do, and is not started again."""
        self.request("PUT", f"/campaigns/{uid}/finished")

    def ask_approval(self, uid: str, request: ApprovalRequest, key: str) -> Decision:
        """Waits for a person's decision."""
        while True:
            answer = self._json("POST", f"/campaigns/{uid}/approvals", request, key, wait=LONG_POLL)
            if decision := Approval.model_validate(answer).decision:
                return decision

    # Papers

    def search(self, namespace: str, query: str, library: str | None = None, limit: int = 5) -> list[Hit]:
        """Without `library`, an owner searches all of the namespace's. An agent always searches its own."""
        found = self._json("GET", f"/namespaces/{namespace}/search", q=query, library=library, limit=limit)
        return [Hit.model_validate(one) for one in found]

    def search_papers(
        self, namespace: str, query: str, library: str | None = None, limit: int = 5
    ) -> SearchResult:
        """The hits of `search`, and whether they were found by meaning or by words."""
        path = f"/namespaces/{namespace}/papers/search"
        return SearchResult.model_validate(self._json("GET", path, q=query, library=library, limit=limit))

    def papers(self, uid: str) -> list[Paper]:
        return [Paper.model_validate(one) for one in self._json("GET", f"/campaigns/{uid}/papers")]

    def read(self, uid: str, paper: int) -> Reading:
        return Reading.model_validate(self._json("PUT", f"/campaigns/{uid}/readings/{paper}"))

    def read_arxiv(self, uid: str, query: str, limit: int) -> list[Reading]:
        found = self._json("POST", f"/campaigns/{uid}/arxiv", q=query, limit=limit)
        return [Reading.model_validate(one) for one in found]

    def check(self, uid: str, draft: Draft) -> Objections:
        return Objections.model_validate(self._json("POST", f"/campaigns/{uid}/drafts", draft))

    def publish(self, uid: str, draft: Draft, key: str | None = None) -> Paper:
        return Paper.model_validate(self._json("POST", f"/campaigns/{uid}/papers", draft, key or uuid4().hex))

    def upload(self, namespace: str, filename: str, pdf: bytes, library: str = "default") -> Paper:
        path = f"/namespaces/{namespace}/uploads"
        return Paper.model_validate(self._json("POST", path, pdf, filename=filename, library=library))

    def rename_upload(self, paper: int, title: str) -> Paper:
        renaming = Renaming.parse({"title": title}, "Not renamed")
        return Paper.model_validate(self._json("PATCH", f"/papers/{paper}", renaming))

    def withdraw_upload(self, paper: int) -> Paper:
        return Paper.model_validate(self._json("DELETE", f"/papers/{paper}"))

    def paper_file(self, paper: int, name: str) -> bytes:
        """One of paper.md, paper.pdf, paper.tex, references.bib, plot.png, latex.zip and markdown.zip."""
        return self.request("GET", f"/papers/{paper}/files/{name}").content

    def request(
        self, method: str, path: str, body: Body = None, key: str | None = None, **query: Any
    ) -> httpx2.Response:
        """Any route under /api/v1. `key` is the idempotency key."""
        given = {name: value for name, value in query.items() if value is not None}
        return self._send_patiently(self, method, path, body, key, given)

    def download(self, path: str, file: Path) -> None:
        """A part at a time. The file appears only once it is whole, and only its owner may read it."""
        with NamedTemporaryFile(dir=file.parent, prefix=".download-", delete=False) as draft:
            pass
        try:
            self._send_patiently(self, "GET", path, None, None, {}, Path(draft.name))
            Path(draft.name).replace(file)
        finally:
            Path(draft.name).unlink(missing_ok=True)

    def forward(
        self, method: str, target: str, headers: Mapping[str, str], content: bytes
    ) -> httpx2.Response:
        """A browser's request, with this client's token. The answer comes as it is."""
        return self._http.request(
            method, self.url + target, headers={**headers, **self._headers}, content=content, timeout=300
        )

    @property
    def _headers(self) -> dict[str, str]:
        token = self._token() if callable(self._token) else self._token
        # The API server's service proxy takes Authorization for itself.
        return self._guest | ({"X-Collegium-Token": token} if token else {})

    def _await(self, kind: type[Awaited], path: str, body: Body, key: str | None) -> Awaited:
        key = key or uuid4().hex
        while True:
            answer = kind.model_validate(self._json("POST", path, body, key, wait=LONG_POLL))
            if answer.finished:
                return answer

    def _json(self, method: str, path: str, body: Body = None, key: str | None = None, **query: Any) -> Any:
        return self.request(method, path, body, key, **query).json()

    def _send(
        self,
        method: str,
        path: str,
        body: Body,
        key: str | None,
        query: dict[str, Any],
        into: Path | None = None,
    ) -> httpx2.Response:
        headers = (
            self._headers | {"Content-Type": "application/json"} | ({"Idempotency-Key": key} if key else {})
        )
        url = f"{self.url}/api/v1{path}?{urlencode(query, doseq=True)}".removesuffix("?")
        timeout = httpx2.Timeout(TRANSFER_SECONDS if into or isinstance(body, Path) else 300, connect=5)
        try:
            with ExitStack() as opened:
                content = opened.enter_context(body.open("rb")) if isinstance(body, Path) else body
                sent = content.model_dump_json(exclude_none=True) if isinstance(content, Model) else content
                stream = self._http.stream(method, url, content=sent, headers=headers, timeout=timeout)
                response = opened.enter_context(stream)
                if into and response.is_success:
                    opened.enter_context(into.open("wb")).writelines(response.iter_bytes())
                else:
                    response.read()
        except httpx2.TransportError as error:
            raise Unreachable(f"The archive at {self.url} did not answer: {error!r}") from None
        if response.is_success:
            return response
        try:
            why = Reason.model_validate_json(response.content)
        except ValueError:
            why = Reason(reason="Unknown", message=f"The archive answered {response.status_code} to {path}.")
        if response.status_code >= 500 or response.status_code == 429:
            raise Unreachable(why.message)
        raise Refused(response.status_code, why.reason, why.message)
