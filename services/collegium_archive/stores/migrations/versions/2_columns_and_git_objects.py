"""From format version 1, which was always SQLite.

A campaign's state was one JSON text, and becomes columns. Git objects were files, and become rows. The table
`contributions` is left empty, since the archive fills it from the commits when it opens.
"""

import json
from base64 import b64decode
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from alembic import context, op
from dulwich.errors import NotGitRepository
from dulwich.objects import Commit, ObjectID, ShaFile, Tree
from dulwich.refs import Ref
from dulwich.repo import Repo
from sqlalchemy import Connection, text

from collegium.api.base import CollegiumError
from collegium.decisions.fingerprint import fingerprint

revision = "2"
down_revision = None

UNCHANGED = (
    "tasks",
    "item_uses",
    "replies",
    "outputs",
    "papers",
    "readings",
    "approvals",
    "marks",
    "frontiers",
)
COPIES = """
INSERT INTO campaigns SELECT rowid, uid, namespace, desired FROM old_campaigns;
INSERT INTO pending_blobs SELECT rowid, digest, content FROM old_pending_blobs;
INSERT INTO checkpoints SELECT campaign, name, checkpoint FROM old_agents WHERE checkpoint IS NOT NULL;
INSERT INTO citations
    SELECT DISTINCT cited.value, old_papers.id FROM old_papers, json_each(listing, '$.cites') AS cited;
INSERT INTO runs
    SELECT id, campaign, kind, seed, agent, iif(kind = 'experiment' AND state != 'done', submission, NULL),
        fingerprint, subject, keep_outputs, state, epoch, errors, lapses, lease_key, leased_at,
        iif(state = 'leased', leased_at, NULL), wall_seconds, NULL, outcome, report, result
    FROM old_runs;
INSERT INTO calls
    SELECT rowid, id, campaign, namespace, month, provider, model, lab, stage, agent, run, epoch, priced,
        reserved, 0, granted_tokens, iif(state = 'open', 0, NULL), state, cost, input_tokens, output_tokens,
        0, 0, transcript, NULL, contribution, 0
    FROM old_calls;
INSERT INTO totals
    SELECT campaign, month, model, lab, stage, namespace, provider, cost, estimated, unpriced,
        input_tokens, output_tokens, NULL, 0, 0, 0, 0
    FROM old_totals;
"""
SPENDING = """
SELECT (SELECT coalesce(sum(cost), 0) FROM totals WHERE campaign = :uid), coalesce(sum(reserved), 0), count(*)
FROM calls WHERE campaign = :uid AND state = 'open'
"""


def upgrade() -> None:
    database: Connection = op.get_bind()
    folder: Path = context.config.attributes["folder"]
    old_tables = _set_old_tables_aside(database)
    _run_script(database, Path(__file__).with_name("2_tables.sql").read_text())
    _run_script(database, "".join(f"INSERT INTO {name} SELECT * FROM old_{name};\n" for name in UNCHANGED))
    _run_script(database, COPIES)
    for agent in database.execute(text("SELECT * FROM old_agents")).all():
        _copy_agent(database, agent.campaign, agent.name, json.loads(agent.state))
    for campaign in database.execute(text("SELECT * FROM old_campaigns")).all():
        state = json.loads(campaign.state)
        task = _read_task(folder, state["loaded"]) if "loaded" in state else None
        _copy_state(database, campaign, state, task)
        if task and state.get("contributions"):
            _copy_commits(database, folder, campaign.uid, state["contributions"], set(task["public"]))
    for name in old_tables:
        database.exec_driver_sql(f"DROP TABLE old_{name}")
    # Version 1 rebuilds these if they are missing, so removing them is safe before the commit.
    for path in folder.glob("index/views-1.db*"):
        path.unlink()


def _set_old_tables_aside(database: Connection) -> list[str]:
    listing = (
        "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%' AND name != 'alembic_version'"
    )
    found = database.exec_driver_sql(listing).all()
    for kind, name in found:
        statement = f"DROP INDEX {name}" if kind == "index" else f"ALTER TABLE {name} RENAME TO old_{name}"
        database.exec_driver_sql(statement)
    return [name for kind, name in found if kind == "table"]


def _run_script(database: Connection, script: str) -> None:
    """The driver's own `executescript` would commit."""
    for statement in script.split(";\n")[:-1]:
        database.exec_driver_sql(statement)


def _insert(database: Connection, table: str, **columns: Any) -> None:
    """A list or a dict is stored as JSON."""
    values = [json.dumps(value) if isinstance(value, list | dict) else value for value in columns.values()]
    marks = ", ".join("?" * len(columns))
    statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks}) ON CONFLICT DO NOTHING"
    database.exec_driver_sql(statement, tuple(values))


def _read_task(folder: Path, digest: str) -> Any:
    name = digest.removeprefix("sha256:")
    path = folder / "blobs" / name[:2] / name[2:]
    if not path.exists():
        raise _missing(path)
    return json.loads(path.read_bytes())


def _missing(what: object) -> CollegiumError:
    return CollegiumError(
        f"The data cannot be brought up to date, since {what} is missing. Nothing was changed. "
        "Put it back, or restore a backup into an empty state folder."
    )


def _copy_agent(database: Connection, uid: str, name: str, state: dict[str, Any]) -> None:
    defaults = {"revision": "", "started": False, "turn": 0, "experiments": 0, "finished": False}
    _insert(database, "agents", campaign=uid, name=name, duplicates_in_a_row=0, **defaults | state)


def _copy_state(database: Connection, campaign: Any, state: dict[str, Any], task: Any) -> None:
    spent, held, open_calls = database.execute(text(SPENDING), {"uid": campaign.uid}).one()
    allowance, frozen = state.get("allowance"), state.get("frozen")
    if allowance and task["sealed"]:
        allowance["sealedRatio"] = len(task["sealed"]) / len(task["development"])
    same = ("task", "loaded", "baseline", "packages", "detectable", "best")
    ends = ("closing", "ended", "finding", "failure", "report")
    outcomes = ("scored", "crashed", "timeout", "invalid", "error")
    _insert(
        database,
        "campaign_states",
        campaign=campaign.uid,
        stamp=f"version {revision}",
        active=campaign.active,
        seconds=campaign.seconds,
        task_rules=task["rules"] if task else None,
        solution_fingerprint=fingerprint(task["solution"]) if task else None,
        task_trouble=state.get("taskTrouble"),
        allowance=allowance,
        baseline_again=state.get("baselineAgain"),
        behaviours=state.get("behaviours", []),
        outages={},
        notices=state.get("notices", []),
        duplicates=state.get("duplicates", 0),
        papers=state.get("papers", 0),
        gpu_seconds=state.get("gpuSeconds", 0),
        spent_nano=spent,
        held_nano=held,
        open_calls=open_calls,
        attended_at=0,
        agents_heard_at=0,
        finalists=frozen
        and {"commits": frozen["finalists"], "items": frozen["items"], "uses": frozen.get("uses")},
        **{name: state.get(name) for name in (*same, *ends)},
        **{f"{outcome}_runs": state.get("outcomes", {}).get(outcome, 0) for outcome in outcomes},
    )


def _copy_commits(database: Connection, folder: Path, uid: str, count: int, public: set[str]) -> None:
    path = folder / "git" / f"{uid}.git"
    try:
        with Repo(path, bare=True) as repository:
            old = _OldCommits(database, uid, repository, public)
            for number in range(count):
                for found in old.added_by(number):
                    columns = {"sha": found.id.decode(), "kind": found.type_name.decode()}
                    content = found.as_legacy_object()
                    _insert(database, "git_objects", campaign=uid, number=number, content=content, **columns)
    except (NotGitRepository, KeyError):
        raise _missing(f"{path}, or a part of it,") from None


class _OldCommits:
    """A contribution's objects were a row of `pending_commits` until its files had reached the disk.

    So the rows are read first: after a power cut, the files of those commits may be missing or cut short.
    """

    def __init__(self, database: Connection, uid: str, repository: Repo, public: set[str]) -> None:
        self._repository = repository
        self._public = public
        self._pending_commits: dict[int, ObjectID] = {}
        self._pending_objects: dict[str, str] = {}
        query = text("SELECT contribution, objects FROM old_pending_commits WHERE campaign = :uid")
        for row in database.execute(query, {"uid": uid}).all():
            contribution = json.loads(row.contribution)
            self._pending_commits[contribution["number"]] = contribution["commit"].encode()
            self._pending_objects |= json.loads(row.objects)
        # Each contribution has a branch, AUTHOR/NUMBER.
        self._branches = {name.rpartition(b"/")[2]: Ref(name) for name in repository.refs.allkeys()}
        self._seen: set[tuple[str, ObjectID]] = set()

    def added_by(self, number: int) -> Iterator[ShaFile]:
        """The commit, and its trees and blobs that no earlier one has, less the task's public files."""
        sha = self._pending_commits.get(number) or self._repository.refs[self._branches[b"%d" % number]]
        commit = self._object(sha)
        assert isinstance(commit, Commit)
        yield commit
        yield from self._walk("", ObjectID(commit.tree))

    def _walk(self, path: str, sha: ObjectID) -> Iterator[ShaFile]:
        if path in self._public or (path, sha) in self._seen:
            return
        self._seen.add((path, sha))
        found = self._object(sha)
        yield found
        if isinstance(found, Tree):
            for entry in found.iteritems():
                yield from self._walk(f"{path}/{entry.path.decode()}".removeprefix("/"), entry.sha)

    def _object(self, sha: ObjectID) -> ShaFile:
        if pending := self._pending_objects.get(sha.decode()):
            return ShaFile.from_file(BytesIO(b64decode(pending)))
        return self._repository.object_store[sha]
