"""A row for each contribution, with what has become of it. All of it can be rebuilt from the commits."""

from functools import lru_cache

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    text,
    update,
)

from collegium.api.record import PLATFORM, Contribution
from collegium.decisions.ranking import weight
from collegium_archive.stores.database import TABLES, Database

_HAS_MERIT, _HAS_HYPOTHESIS = text("merit IS NOT NULL"), text("hypothesis IS NOT NULL")
CONTRIBUTIONS = Table(
    "contributions",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("sha", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("hypothesis", Text),
    Column("outcome", Text),
    Column("score", Double),
    Column("merit", Double),
    Column("was_best", Boolean, nullable=False),
    Column("published", Boolean, nullable=False, default=False),
    Column("evidence", Integer, nullable=False, default=0),
    Column("follow_ups", Integer, nullable=False, default=0),
    Column("fruitful", Integer, nullable=False, default=0),
    Column("confirmations", Integer, nullable=False, default=0),
    Column("failures", Integer, nullable=False, default=0),
    Column("standing", Text),
    Column("cluster", Integer),
    Column("facts", Text, nullable=False),
    Index("by_commit", "campaign", "sha", unique=True),
    Index("by_kind", "campaign", "kind", "number"),
    Index("by_author", "campaign", "author", "kind", "number"),
    Index(
        "by_hypothesis",
        *("campaign", "hypothesis", "number"),
        sqlite_where=_HAS_HYPOTHESIS,
        postgresql_where=_HAS_HYPOTHESIS,
    ),
)
_row = CONTRIBUTIONS.c
Index(
    "by_merit",
    _row.campaign,
    _row.merit.desc(),
    _row.number,
    sqlite_where=_HAS_MERIT,
    postgresql_where=_HAS_MERIT,
)
EDGES = Table(
    "edges",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("parent", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("child", Integer, primary_key=True),
    sqlite_with_rowid=False,
)
TAGS = Table(
    "tags",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("tag", Text, primary_key=True),
    sqlite_with_rowid=False,
)
# `clusters.py` fills these two.
MEANINGS = Table(
    "meanings",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)
CLUSTERS = Table(
    "clusters",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("cluster", Integer, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("description", Text, nullable=False),
)

parse_facts = lru_cache(maxsize=1024)(Contribution.model_validate_json)
_ADD, _ADD_EDGE, _ADD_TAG = insert(CONTRIBUTIONS), insert(EDGES), insert(TAGS)
_LAST = select(func.max(_row.number)).where(_row.campaign == bindparam("uid"))
_UPDATE = update(CONTRIBUTIONS).where(_row.campaign == bindparam("uid"), _row.sha == bindparam("commit"))
_CREDIT = _UPDATE.values(
    # Building on one's own work is no evidence.
    evidence=_row.evidence + case((_row.author != bindparam("by"), bindparam("weight")), else_=0),
    follow_ups=_row.follow_ups + bindparam("followed"),
    fruitful=_row.fruitful + bindparam("bore_fruit"),
    confirmations=_row.confirmations + bindparam("confirmed"),
    failures=_row.failures + bindparam("failed"),
)


class ContributionIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, uid: str) -> int:
        last = self._database.value(_LAST, uid=uid)
        return 0 if last is None else last + 1

    def add(self, uid: str, child: Contribution, merit: float | None) -> None:
        """`merit` is the score, signed so that more is better."""
        self._database.run(
            _ADD,
            campaign=uid,
            number=child.number,
            sha=child.commit,
            kind=child.kind,
            author=child.author,
            hypothesis=child.hypothesis,
            outcome=child.outcome,
            score=child.score,
            merit=merit,
            was_best="best" in child.signals,
            facts=child.model_dump_json(exclude_none=True),
        )
        for tag in set(child.tags):
            self._database.run(_ADD_TAG, campaign=uid, number=child.number, tag=tag)
        for parent in child.parents:
            if child.kind == "verification" and (older := self._last_verification(uid, parent, child.author)):
                # An author's newer verification of a result replaces the older.
                self._credit(uid, parent, older, -1)
            self._credit(uid, parent, child, 1)
            self._database.run(_ADD_EDGE, campaign=uid, parent=parent, kind=child.kind, child=child.number)
        if child.paper is not None:
            for commit in (child.commit, child.parents[0]):
                self._database.run(_UPDATE, uid=uid, commit=commit, published=True)
        if child.author == PLATFORM and child.judgement:
            self._database.run(_UPDATE, uid=uid, commit=child.hypothesis, standing=child.judgement)

    def forget(self, uid: str) -> None:
        for table in (CONTRIBUTIONS, EDGES, TAGS, MEANINGS, CLUSTERS):
            self._database.run(delete(table).filter_by(campaign=uid))

    def _credit(self, uid: str, parent: str, child: Contribution, sign: int) -> None:
        verifies, follows = child.kind == "verification", child.kind == "result"
        self._database.run(
            _CREDIT,
            uid=uid,
            commit=parent,
            by=child.author,
            weight=0 if child.author == PLATFORM else sign * weight(child),
            followed=int(follows),
            bore_fruit=int(follows and bool(child.signals)),
            confirmed=sign * (verifies and child.judgement in ("Confirmed", "Partly")),
            failed=sign * (verifies and child.judgement == "Failed"),
        )

    def _last_verification(self, uid: str, target: str, author: str) -> Contribution | None:
        numbers = select(EDGES.c.child).filter_by(campaign=uid, parent=target, kind="verification")
        query = select(_row.facts).filter_by(campaign=uid, author=author).where(_row.number.in_(numbers))
        facts = self._database.value(query.order_by(_row.number.desc()).limit(1))
        return parse_facts(facts) if facts else None
