"""Queries over one campaign's contributions."""

from functools import cache, lru_cache
from typing import Any

from sqlalchemy import Boolean, Executable, Integer, Text, bindparam, func, or_, select, union_all

from collegium.api.record import Contribution, Kind, Node, Tally
from collegium.api.task import TaskRules
from collegium.decisions.refusals import Invalid, NotFound
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.stores.database import Database, total
from collegium_archive.stores.record.index import CLUSTERS, CONTRIBUTIONS, EDGES, TAGS, parse_facts

MOST_HYPOTHESES = 50
MOST_CHILDREN = 1000

_row, _LIMIT = CONTRIBUTIONS.c, bindparam("limit", type_=Integer)
_IS_SEEN = (_row.campaign == bindparam("uid")) & or_(
    bindparam("sees_all", type_=Boolean),
    _row.author == bindparam("viewer"),
    _row.kind == "setup",
    _row.published & bindparam("sees_published", type_=Boolean),
)
_IS_RESULT, _HAS_MERIT = _row.kind == "result", _row.merit.is_not(None)
_BEST_FIRST, _LATEST_FIRST = (_row.merit.desc(), _row.number), _row.number.desc()
_IN_CLUSTER = (CLUSTERS.c.campaign == _row.campaign) & (CLUSTERS.c.cluster == _row.cluster)

_FACTS = select(_row.facts).where(_IS_SEEN)
_FIND = _FACTS.where(_row.sha == bindparam("commit"))
# In an id no character comes after f.
_BEGINNING = _FACTS.where(_row.sha.between(bindparam("prefix"), bindparam("prefix", type_=Text) + "g")).limit(
    2
)
_AFTER = _FACTS.where(_row.number > bindparam("after")).order_by(_row.number).limit(_LIMIT)
_FAILED_AFTER = _FACTS.where(_row.number > bindparam("after"), _row.outcome != "scored").order_by(_row.number)
_LEADERS = _FACTS.where(_HAS_MERIT).order_by(*_BEST_FIRST).limit(_LIMIT)
_LEADERS_OF_AUTHOR = _LEADERS.where(or_(_row.number == 0, _row.author == bindparam("author")))
_CHILDREN = _FACTS.order_by(_row.number).where(
    _row.number.in_(
        select(EDGES.c.child)
        .filter_by(campaign=bindparam("uid"), parent=bindparam("commit"), kind=bindparam("kind"))
        .limit(MOST_CHILDREN)
    )
)

_NODE_FIELDS = (
    "merit",
    "evidence",
    "follow_ups",
    "fruitful",
    "confirmations",
    "failures",
    "standing",
    "cluster",
)
_NODES = select(
    _row.facts,
    func.coalesce(select(CLUSTERS.c.size - 1).where(_IN_CLUSTER).scalar_subquery(), 0),
    *(_row[name] for name in _NODE_FIELDS),
).where(_IS_SEEN)
_NODE = _NODES.where(_row.sha == bindparam("commit"))
_NUMBERS = select(_row.number).where(_IS_SEEN)
_ON_FRONTIER = union_all(
    select(_NUMBERS.where(_HAS_MERIT).order_by(*_BEST_FIRST).limit(_LIMIT).subquery()),
    select(_NUMBERS.where(_IS_RESULT).order_by(_LATEST_FIRST).limit(_LIMIT).subquery()),
    _NUMBERS.where(_row.number == 0).correlate(None),
)
_FRONTIER = _NODES.where(_row.number.in_(_ON_FRONTIER))
_LATEST_INSIGHTS = _NODES.where(_row.kind == "insight").order_by(_LATEST_FIRST).limit(_LIMIT)
_TAGGED = (
    _FACTS.order_by(_LATEST_FIRST)
    .limit(_LIMIT)
    .where(_row.number.in_(select(TAGS.c.number).filter_by(campaign=bindparam("uid"), tag=bindparam("tag"))))
)
_SCORED = _NODES.where(_HAS_MERIT).order_by(*_BEST_FIRST)
_IS_UNSETTLED = or_(_row.standing.is_(None), _row.standing == "Supported")
NODE_VIEWS = {
    name: query.limit(_LIMIT)
    for name, query in {
        "leaders": _SCORED,
        "most-built-on": _NODES.where(_row.evidence > 0).order_by(_row.evidence.desc(), _row.number),
        "leaves": _NODES.where(_IS_RESULT, _row.follow_ups == 0).order_by(_LATEST_FIRST),
        "underexplored": _SCORED.where(_IS_RESULT, _row.follow_ups < 2),
        "unverified": _SCORED.where(_IS_RESULT, _row.confirmations + _row.failures == 0),
        "contested": _SCORED.where(_row.failures > 0),
        "open-hypotheses": _NODES.where(_row.kind == "hypothesis", _IS_UNSETTLED).order_by(_LATEST_FIRST),
        "recent": _NODES.order_by(_LATEST_FIRST),
    }.items()
}
OWN_VIEWS = ("leaders", "recent")
"""Those that tell nothing of other agents' work, if each node is cut down to its contribution."""
_HAS_TAG = (TAGS.c.campaign == _row.campaign) & (TAGS.c.number == _row.number)
TALLY_VIEWS = {
    "tags": (TAGS.c.tag, CONTRIBUTIONS.join(TAGS, _HAS_TAG)),
    "contributors": (_row.author, CONTRIBUTIONS),
    "clusters": (CLUSTERS.c.description, CONTRIBUTIONS.join(CLUSTERS, _IN_CLUSTER)),
}
"""For each, what names a group, and the rows that it is taken from."""


@cache
def _latest_of(kinds: tuple[Kind, ...], *columns: str) -> Executable:
    """Each kind is looked up by itself. `kind IN (...)` would walk the whole campaign when one is rare."""
    matching = _NUMBERS.filter_by(**{name: bindparam(name) for name in columns})
    latest = [
        matching.filter_by(kind=kind).order_by(_LATEST_FIRST).limit(_LIMIT).subquery() for kind in kinds
    ]
    numbers = union_all(*map(select, latest))
    return _FACTS.where(_row.number.in_(numbers)).order_by(_LATEST_FIRST).limit(_LIMIT)


@lru_cache(maxsize=1024)
def _node(facts: str, near_duplicates: int, *fields: Any) -> Node:
    """From one brief to the next, few of the frontier's rows change."""
    named = dict(zip(_NODE_FIELDS, fields, strict=True))
    return Node(contribution=parse_facts(facts), near_duplicates=near_duplicates, **named)


class RecordView:
    """One campaign's contributions, as far as a scope lets them be seen."""

    def __init__(self, database: Database, uid: str, scope: Scope) -> None:
        self.scope = scope
        self._database = database
        self._seen = {
            "uid": uid,
            "sees_all": scope.author is None,
            "viewer": scope.author,
            "sees_published": scope.published,
        }

    def find(self, commit: str) -> Contribution | None:
        return next(iter(self._select(_FIND, commit=commit)), None)

    def get(self, commit: str) -> Contribution:
        found = self.find(commit)
        if found is None:
            raise NotFound("ContributionNotFound", f"The campaign shows you no contribution {commit}.")
        return found

    def beginning_with(self, prefix: str) -> Contribution | None:
        found = self._select(_BEGINNING, prefix=prefix)
        if len(found) > 1:
            raise Invalid(
                "AmbiguousCommit", f"Several contributions begin with {prefix}. Give more of the id."
            )
        return found[0] if found else None

    def node(self, commit: str) -> Node:
        return self._nodes(_NODE, commit=self.get(commit).commit)[0]

    def baseline(self) -> Contribution:
        return self.after(-1, 1)[0]

    def after(self, number: int, limit: int) -> list[Contribution]:
        return self._select(_AFTER, after=number, limit=limit)

    def failed_after(self, number: int) -> list[Contribution]:
        return self._select(_FAILED_AFTER, after=number)

    def leaders(self, limit: int, author: str | None = None) -> list[Contribution]:
        if author is None:
            return self._select(_LEADERS, limit=limit)
        return self._select(_LEADERS_OF_AUTHOR, author=author, limit=limit)

    def recent(
        self,
        limit: int,
        kinds: tuple[Kind, ...] = ("result", "insight"),
        author: str | None = None,
        hypothesis: str | None = None,
    ) -> list[Contribution]:
        only = {name: value for name, value in (("author", author), ("hypothesis", hypothesis)) if value}
        return self._select(_latest_of(kinds, *only), limit=limit, **only)[::-1]

    def tagged(self, tag: str, limit: int) -> list[Contribution]:
        """The latest, oldest first."""
        return self._select(_TAGGED, tag=tag, limit=limit)[::-1]

    def latest_insights(self, limit: int) -> list[Node]:
        return self._nodes(_LATEST_INSIGHTS, limit=limit)

    def numbered(self, numbers: list[int]) -> list[Contribution]:
        return self._select(_FACTS.where(_row.number.in_(numbers)))

    def sample(self, every: int, limit: int) -> list[Contribution]:
        """Every so-manyth result, and each that set a new best."""
        query = _FACTS.where(_IS_RESULT, or_(_row.number % every == 0, _row.was_best))
        return self._select(query.order_by(_LATEST_FIRST).limit(limit))[::-1]

    def children(self, commit: str, kind: Kind) -> list[Contribution]:
        return self._select(_CHILDREN, commit=commit, kind=kind)

    def frontier(self, limit: int) -> list[Node]:
        """The best, the latest results and the baseline. The best comes first."""
        nodes = self._nodes(_FRONTIER, limit=limit)
        return sorted(
            nodes, key=lambda node: (node.merit is None, -(node.merit or 0), node.contribution.number)
        )

    def open_hypotheses(self) -> list[Node]:
        return self.named("open-hypotheses", MOST_HYPOTHESES)[::-1]

    def named(self, name: str, limit: int, start: int = 0) -> list[Node]:
        return self._nodes(NODE_VIEWS[name].offset(start) if start else NODE_VIEWS[name], limit=limit)

    def tallies(self, name: str, limit: int, rules: TaskRules | None, start: int = 0) -> list[Tally]:
        """The task's `rules` turn a merit back into a score."""
        sign = rules.sign if rules else 1
        group, rows = TALLY_VIEWS[name]
        query = select(group, func.count(), total(_row.evidence), func.max(_row.merit)).select_from(rows)
        query = query.where(_IS_SEEN).group_by(group).order_by(func.count().desc(), group).limit(limit)
        return [
            Tally(name=title, count=count, evidence=evidence, best=None if merit is None else sign * merit)
            for title, count, evidence, merit in self._database.rows(query.offset(start), **self._seen)
        ]

    def authors(self) -> list[str]:
        return self._database.column(select(_row.author).where(_IS_SEEN).distinct(), **self._seen)

    def lineage(self, commit: str) -> list[Contribution]:
        """From the baseline to this contribution, along first parents."""
        line = [self.get(commit)]
        while line[-1].parents and (parent := self.find(line[-1].parents[0])):
            line.append(parent)
        return line[::-1]

    def scores(self) -> list[float | None]:
        """Each experiment's score, in order."""
        query = select(_row.score).where(_IS_SEEN, _IS_RESULT, _row.outcome != "error")
        return self._database.column(query.order_by(_row.number), **self._seen)

    def _select(self, query: Executable, **values: Any) -> list[Contribution]:
        return [parse_facts(facts) for (facts,) in self._database.rows(query, **self._seen, **values)]

    def _nodes(self, query: Executable, **values: Any) -> list[Node]:
        return [_node(*row) for row in self._database.rows(query, **self._seen, **values)]
