"""The index of contributions, and what each does to those that it built on. All of it is derived from Git."""

from contextlib import nullcontext
from pathlib import Path

from collegium.api.record import PLATFORM, Contribution
from collegium.decisions.ranking import weight
from collegium_archive.database import Database

FILENAME = "views-1.db"
"""A change of schema takes a new name, and so a rebuild."""
_SCHEMA = """
CREATE TABLE contributions (
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    sha TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    hypothesis TEXT,
    merit REAL,
    published INTEGER NOT NULL DEFAULT 0,
    evidence INTEGER NOT NULL DEFAULT 0,
    follow_ups INTEGER NOT NULL DEFAULT 0,
    fruitful INTEGER NOT NULL DEFAULT 0,
    confirmations INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    standing TEXT,
    cluster INTEGER,
    facts TEXT NOT NULL,
    PRIMARY KEY (campaign, number)
);
CREATE UNIQUE INDEX by_commit ON contributions (campaign, sha);
CREATE INDEX by_merit ON contributions (campaign, merit DESC, number) WHERE merit IS NOT NULL;
CREATE INDEX by_kind ON contributions (campaign, kind, number);
CREATE INDEX by_author ON contributions (campaign, author, kind, number);
CREATE INDEX by_hypothesis ON contributions (campaign, hypothesis, number) WHERE hypothesis IS NOT NULL;
CREATE TABLE edges (
    campaign TEXT NOT NULL,
    parent TEXT NOT NULL,
    kind TEXT NOT NULL,
    child INTEGER NOT NULL,
    PRIMARY KEY (campaign, parent, kind, child)
) WITHOUT ROWID;
CREATE TABLE meanings (
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (campaign, number)
);
CREATE TABLE clusters (
    campaign TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (campaign, cluster)
) WITHOUT ROWID
"""


class Index:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / FILENAME, durable=False)
        self.database.migrate([_SCHEMA])

    def add(self, uid: str, child: Contribution, merit: float | None) -> None:
        """`merit` is the score, signed so that more is better. Adding one again does nothing."""
        database = self.database
        with nullcontext() if database.in_transaction else database.transaction():
            if database.row(
                "SELECT 1 FROM contributions WHERE campaign = ? AND number = ?", uid, child.number
            ):
                return
            database.insert(
                "contributions",
                campaign=uid,
                number=child.number,
                sha=child.commit,
                kind=child.kind,
                author=child.author,
                hypothesis=child.hypothesis,
                merit=merit,
                facts=child.model_dump_json(exclude_none=True),
            )
            for parent in child.parents:
                if child.kind == "verification" and (
                    older := self._verification_by(uid, parent, child.author)
                ):
                    self._credit(uid, parent, older, -1)
                self._credit(uid, parent, child, 1)
                database.insert("edges", campaign=uid, parent=parent, kind=child.kind, child=child.number)
            where = "WHERE campaign = ? AND sha IN (?, ?)"
            if child.paper is not None:
                database.run(
                    f"UPDATE contributions SET published = 1 {where}", uid, child.commit, child.parents[0]
                )
            if child.author == PLATFORM and child.judgement:
                database.run(
                    f"UPDATE contributions SET standing = ? {where}",
                    child.judgement,
                    uid,
                    child.hypothesis,
                    None,
                )

    def forget(self, uid: str) -> None:
        for table in ("contributions", "edges", "meanings", "clusters"):
            self.database.run(f"DELETE FROM {table} WHERE campaign = ?", uid)

    def count(self, uid: str) -> int:
        return int(self.database.value("SELECT count(*) FROM contributions WHERE campaign = ?", uid))

    def _credit(self, uid: str, parent: str, child: Contribution, sign: int) -> None:
        checked, follows = child.kind == "verification", child.kind == "result"
        self.database.run(
            "UPDATE contributions SET evidence = evidence + ? * (author != ?), follow_ups = follow_ups + ?,"
            " fruitful = fruitful + ?, confirmations = confirmations + ?, failures = failures + ?"
            " WHERE campaign = ? AND sha = ?",
            sign * weight(child) * (child.author != PLATFORM),
            child.author,
            follows,
            follows and bool(child.signals),
            sign * (checked and child.judgement in ("Confirmed", "Partly")),
            sign * (checked and child.judgement == "Failed"),
            uid,
            parent,
        )

    def _verification_by(self, uid: str, target: str, author: str) -> Contribution | None:
        """An author's newer verification of a result replaces the older."""
        facts = self.database.value(
            "SELECT facts FROM edges JOIN contributions c ON c.campaign = edges.campaign AND number = child"
            " WHERE edges.campaign = ? AND parent = ? AND edges.kind = 'verification' AND author = ?"
            " ORDER BY child DESC LIMIT 1",
            *(uid, target, author),
        )
        return Contribution.model_validate_json(facts) if facts else None
