"""Queries over the index of contributions."""

from functools import lru_cache
from typing import Any

from collegium.api.record import Contribution, Kind, Node, Tally
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.errors import Refusal
from collegium_archive.record.index import Index

MOST_HYPOTHESES = 50
_OPEN = "kind = 'hypothesis' AND coalesce(standing, '') NOT IN ('Falsified', 'Retired')"
_BEST_FIRST = "ORDER BY merit DESC, number"
_SCORED = "kind = 'result' AND merit IS NOT NULL"
NODE_VIEWS = {
    "leaders": f"AND merit IS NOT NULL {_BEST_FIRST}",
    "most-built-on": "AND evidence > 0 ORDER BY evidence DESC, number",
    "leaves": "AND kind = 'result' AND follow_ups = 0 ORDER BY number DESC",
    "underexplored": f"AND {_SCORED} AND follow_ups < 2 {_BEST_FIRST}",
    "unverified": f"AND {_SCORED} AND confirmations + failures = 0 {_BEST_FIRST}",
    "contested": f"AND failures > 0 {_BEST_FIRST}",
    "open-hypotheses": f"AND {_OPEN} ORDER BY number DESC",
    "recent": "ORDER BY number DESC",
}
_TALLIES = {
    "tags": ("tag.value", ", json_each(facts, '$.tags') tag"),
    "contributors": ("author", ""),
    "clusters": (
        "(SELECT json_extract(first.facts, '$.description') FROM contributions first"
        " WHERE first.campaign = c.campaign AND first.number = c.cluster)",
        "",
    ),
}
TALLY_VIEWS = tuple(_TALLIES)
_NODE = (
    "facts, merit, evidence, follow_ups, fruitful, confirmations, failures, standing, cluster,"
    " coalesce((SELECT size - 1 FROM clusters WHERE campaign = c.campaign AND cluster = c.cluster), 0)"
    " AS near_duplicates"
)
_parse = lru_cache(maxsize=1024)(Contribution.model_validate_json)


class View:
    """One campaign's contributions, as far as a scope lets them be seen."""

    def __init__(self, index: Index, uid: str, scope: Scope) -> None:
        self.scope = scope
        self._database = index.database
        self._uid = uid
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

    def node(self, commit: str) -> Node:
        return self._nodes("AND sha = ?", self.get(commit).commit)[0]

    def baseline(self) -> Contribution:
        return self._select("AND number = 0")[0]

    def leaders(self, limit: int, author: str | None = None) -> list[Contribution]:
        whose = "AND (number = 0 OR author = coalesce(?, author))"
        return self._select(f"AND merit IS NOT NULL {whose} {_BEST_FIRST} LIMIT ?", author, limit)

    def recent(
        self,
        limit: int,
        kinds: tuple[Kind, ...] = ("result", "insight"),
        author: str | None = None,
        hypothesis: str | None = None,
    ) -> list[Contribution]:
        only = {name: value for name, value in (("author", author), ("hypothesis", hypothesis)) if value}
        rest = "".join(f"AND {name} = ? " for name in only) + "AND kind = ? ORDER BY number DESC LIMIT ?"
        # One indexed query for each kind. A single one would walk the whole campaign when a kind is rare.
        found = [one for kind in kinds for one in self._select(rest, *only.values(), kind, limit)]
        return sorted(found, key=lambda one: one.number)[-limit:]

    def sample(self, every: int, limit: int) -> list[Contribution]:
        """Every so-manyth result, and each that set a new best."""
        is_best = "EXISTS (SELECT 1 FROM json_each(facts, '$.signals') WHERE value = 'best')"
        rest = f"AND kind = 'result' AND (number % ? = 0 OR {is_best}) ORDER BY number DESC LIMIT ?"
        return self._select(rest, every, limit)[::-1]

    def after(self, number: int, limit: int) -> list[Contribution]:
        return self._select("AND number > ? ORDER BY number LIMIT ?", number, limit)

    def children(self, commit: str, kind: Kind) -> list[Contribution]:
        numbers = "SELECT child FROM edges WHERE campaign = ? AND parent = ? AND kind = ? LIMIT 1000"
        return self._select(f"AND number IN ({numbers}) ORDER BY number", self._uid, commit, kind)

    def frontier(self, limit: int) -> list[Node]:
        nodes = self._nodes(f"{NODE_VIEWS['leaders']} LIMIT ?", limit) + self._nodes("AND number = 0")
        nodes += self._nodes("AND kind = 'result' ORDER BY number DESC LIMIT ?", limit)
        distinct = {node.contribution.number: node for node in nodes}.values()
        return sorted(
            distinct, key=lambda node: (node.merit is None, -(node.merit or 0), node.contribution.number)
        )

    def open_hypotheses(self) -> list[Node]:
        return self.named("open-hypotheses", MOST_HYPOTHESES)[::-1]

    def named(self, name: str, limit: int) -> list[Node]:
        return self._nodes(f"{NODE_VIEWS[name]} LIMIT ?", limit)

    def tallies(self, name: str, limit: int) -> list[Tally]:
        key, join = _TALLIES[name]
        # With max(), SQLite takes the bare score from the row that has the greatest merit.
        rows = self._database.rows(
            f"SELECT {key} AS name, count(*), sum(evidence), max(merit), json_extract(facts, '$.score')"
            f" FROM contributions c {join} WHERE {self._seen} AND name IS NOT NULL"
            " GROUP BY name ORDER BY 2 DESC, name LIMIT ?",
            *self._values,
            limit,
        )
        return [
            Tally(name=r[0], count=r[1], evidence=r[2], best=None if r[3] is None else r[4]) for r in rows
        ]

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
        return list(map(_parse, self._database.column(sql, *self._values, *values)))

    def _nodes(self, rest: str, *values: Any) -> list[Node]:
        rows = self._database.rows(
            f"SELECT {_NODE} FROM contributions c WHERE {self._seen} {rest}", *self._values, *values
        )
        return [Node.model_validate({**row, "contribution": _parse(row["facts"])}) for row in rows]
