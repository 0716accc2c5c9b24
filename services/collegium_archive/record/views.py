"""Indexed queries over contributions. Everything here is derived from Git."""

from pathlib import Path
from typing import Any

from collegium.api.record import Contribution, Kind
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.database import Database
from collegium_archive.errors import Refusal

FILENAME = "views-1.db"
"""A change of schema takes a new name, and so a rebuild."""
_SCHEMA = """
CREATE TABLE contributions (
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    sha TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    merit REAL,
    published INTEGER NOT NULL DEFAULT 0,
    facts TEXT NOT NULL,
    PRIMARY KEY (campaign, number)
);
CREATE UNIQUE INDEX by_commit ON contributions (campaign, sha);
CREATE INDEX by_merit ON contributions (campaign, merit DESC, number) WHERE merit IS NOT NULL
"""


class Views:
    def __init__(self, index: Path) -> None:
        self.database = Database(index / FILENAME, durable=False)
        self.database.migrate([_SCHEMA])

    def add(self, uid: str, contribution: Contribution, merit: float | None) -> None:
        """`merit` is the score, signed so that more is better."""
        self.database.run(
            "INSERT OR IGNORE INTO contributions VALUES (?, ?, ?, ?, ?, ?, 0, ?)",
            uid,
            contribution.number,
            contribution.commit,
            contribution.kind,
            contribution.author,
            merit,
            contribution.model_dump_json(exclude_none=True),
        )
        if contribution.paper is not None:
            sql = "UPDATE contributions SET published = 1 WHERE campaign = ? AND sha IN (?, ?)"
            self.database.run(sql, uid, contribution.commit, contribution.parents[0])

    def forget(self, uid: str) -> None:
        self.database.run("DELETE FROM contributions WHERE campaign = ?", uid)

    def count(self, uid: str) -> int:
        return int(self.database.value("SELECT count(*) FROM contributions WHERE campaign = ?", uid))


class View:
    """One campaign's contributions, as far as a scope lets them be seen."""

    def __init__(self, views: Views, uid: str, scope: Scope) -> None:
        self._database = views.database
        self._seen = "campaign = ?"
        self._values: tuple[Any, ...] = (uid,)
        if scope.author:
            self._seen += " AND (author = ? OR kind = 'setup' OR (published AND ?))"
            self._values += (scope.author, scope.published)

    def find(self, commit: str) -> Contribution | None:
        return next(iter(self._select("AND sha = ?", commit)), None)

    def get(self, commit: str) -> Contribution:
        found = self.find(commit)
        if found is None:
            raise Refusal(404, "ContributionNotFound", f"The campaign shows you no contribution {commit}.")
        return found

    def baseline(self) -> Contribution:
        return self._select("AND number = 0")[0]

    def leaders(self, limit: int, author: str | None = None) -> list[Contribution]:
        whose = "AND (number = 0 OR author = coalesce(?, author))"
        return self._select(
            f"AND merit IS NOT NULL {whose} ORDER BY merit DESC, number LIMIT ?", author, limit
        )

    def recent(self, limit: int, kinds: tuple[Kind, ...] = ("result", "insight")) -> list[Contribution]:
        marks = ", ".join("?" * len(kinds))
        return self._select(f"AND kind IN ({marks}) ORDER BY number DESC LIMIT ?", *kinds, limit)[::-1]

    def after(self, number: int, limit: int) -> list[Contribution]:
        return self._select("AND number > ? ORDER BY number LIMIT ?", number, limit)

    def lineage(self, commit: str) -> list[Contribution]:
        """From the baseline to this contribution, along first parents."""
        line = [self.get(commit)]
        while line[-1].parents and (parent := self.find(line[-1].parents[0])):
            line.append(parent)
        return line[::-1]

    def scores(self) -> list[float | None]:
        """Each experiment's score, in order."""
        sql = (
            f"SELECT json_extract(facts, '$.score') FROM contributions WHERE {self._seen}"
            " AND kind = 'result' AND json_extract(facts, '$.outcome') != 'error' ORDER BY number"
        )
        return self._database.column(sql, *self._values)

    def _select(self, rest: str, *values: Any) -> list[Contribution]:
        sql = f"SELECT facts FROM contributions WHERE {self._seen} {rest}"
        return [
            Contribution.model_validate_json(f) for f in self._database.column(sql, *self._values, *values)
        ]
