"""Finds contributions by the meaning of their descriptions, and groups those that say nearly the same.

The groups are single-link clusters, as in Agora.
"""

import asyncio
from collections.abc import Sequence

from sqlalchemy import Text, bindparam, delete, func, insert, select, update

from collegium.api.record import Contribution, Match
from collegium_archive.stores.database import Database
from collegium_archive.stores.prepared import AnyRow
from collegium_archive.stores.record.index import CLUSTERS, CONTRIBUTIONS, MEANINGS, parse_facts
from collegium_archive.stores.record.views import RecordView
from collegium_archive.stores.search.embedder import DIMENSIONS, Embedder

COSINE = 0.90
WINDOW = 5000
"""A contribution is compared with so many of those before it."""
BATCH = 64
KINDS = ("result", "insight", "hypothesis")

_row, _UID = CONTRIBUTIONS.c, bindparam("uid", type_=Text)
_CLUSTERS_OF = (
    select(CLUSTERS)
    .where(CLUSTERS.c.campaign == _UID)
    .where(
        CLUSTERS.c.cluster.in_(
            select(_row.cluster).where(_row.campaign == _UID, _row.number.in_(bindparam("near")))
        )
    )
    .order_by(CLUSTERS.c.cluster)
)
_MEANINGS = (
    select(MEANINGS.c.number, MEANINGS.c.vector, func.coalesce(_row.cluster, _row.number).label("first"))
    .where(MEANINGS.c.campaign == _UID, _row.campaign == _UID, _row.number == MEANINGS.c.number)
    .order_by(MEANINGS.c.number.desc())
)
_JOIN = update(CONTRIBUTIONS).where(_row.campaign == _UID, _row.number == bindparam("member"))


class ClusterStore:
    """A cluster is named by the number of its first member. The result depends only on the record."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._put = database.upsert(CLUSTERS)
        self._working = asyncio.Lock()

    async def catch_up(self, uid: str) -> None:
        async with self._working:
            while batch := self._unclustered(uid):
                vectors = await self._embedder.embed([one.description for one in batch])
                with self._database.transaction():
                    self._database.lock(f"campaign {uid}")
                    # Another replica may have been quicker, or a reindex have begun the campaign anew.
                    if self._unclustered(uid)[:1] == batch[:1]:
                        self._link(uid, batch, vectors)

    async def search(self, uid: str, view: RecordView, words: str, limit: int) -> list[Match]:
        """The nearest of the latest WINDOW that the view shows."""
        import numpy

        await self.catch_up(uid)
        (asked,) = await self._embedder.embed([words])
        rows = self._latest_meanings(uid)
        vectors = numpy.frombuffer(b"".join(row.vector for row in rows), dtype=numpy.float32)
        cosines = vectors.reshape(-1, DIMENSIONS) @ numpy.asarray(asked, dtype=numpy.float32)
        nearness = {row.number: float(cosine) for row, cosine in zip(rows, cosines, strict=True)}
        ranked = sorted(nearness, key=lambda number: -nearness[number])
        found: list[Contribution] = []
        for start in range(0, len(ranked), BATCH):
            if len(found) < limit:
                found += view.numbered(ranked[start : start + BATCH])
        found.sort(key=lambda one: -nearness[one.number])
        return [Match(contribution=one, similarity=nearness[one.number]) for one in found[:limit]]

    def _latest_meanings(self, uid: str) -> Sequence[AnyRow]:
        """Oldest first."""
        return self._database.rows(_MEANINGS.limit(WINDOW), uid=uid)[::-1]

    def _unclustered(self, uid: str) -> list[Contribution]:
        done = self._database.value(select(func.max(MEANINGS.c.number)).where(MEANINGS.c.campaign == uid))
        # The baseline is number 0, and belongs to no cluster.
        query = select(_row.facts).where(
            _row.campaign == uid, _row.number > (done or 0), _row.kind.in_(KINDS)
        )
        return [
            parse_facts(facts) for facts in self._database.column(query.order_by(_row.number).limit(BATCH))
        ]

    def _link(self, uid: str, batch: list[Contribution], vectors: Sequence[Sequence[float]]) -> None:
        import numpy

        earlier = self._latest_meanings(uid)
        old = numpy.frombuffer(b"".join(row.vector for row in earlier), dtype=numpy.float32)
        new = numpy.asarray(vectors, dtype=numpy.float32)
        cosines = new @ numpy.vstack([old.reshape(-1, DIMENSIONS), new]).T
        # Each stands for its cluster by that cluster's first member, so a large one is looked up only once.
        firsts = numpy.array([row.first for row in earlier] + [one.number for one in batch])
        for place, one in enumerate(batch):
            end = len(earlier) + place
            window = slice(max(0, end - WINDOW), end)
            near = firsts[window][cosines[place, window] >= COSINE]
            firsts[end] = self._merge(uid, one, numpy.unique(near).tolist())
        meanings = [
            {"campaign": uid, "number": one.number, "vector": vector.tobytes()}
            for one, vector in zip(batch, new, strict=True)
        ]
        self._database.run_each(insert(MEANINGS), meanings)

    def _merge(self, uid: str, member: Contribution, near: list[int]) -> int:
        """Makes one cluster of the new member and the clusters of those that are near it, and returns it."""
        joined = self._database.rows(_CLUSTERS_OF, uid=uid, near=near) if near else []
        first = joined[0].cluster if joined else member.number
        description = joined[0].description if joined else member.description.replace("\0", "")
        size = 1 + sum(cluster.size for cluster in joined)
        self._database.run(self._put, campaign=uid, cluster=first, size=size, description=description)
        self._database.run(_JOIN, uid=uid, member=member.number, cluster=first)
        for absorbed in joined[1:]:
            its_own = {"campaign": uid, "cluster": absorbed.cluster}
            self._database.run(update(CONTRIBUTIONS).filter_by(**its_own).values(cluster=first))
            self._database.run(delete(CLUSTERS).filter_by(**its_own))
        return int(first)
