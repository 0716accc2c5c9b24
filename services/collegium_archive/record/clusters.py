"""Groups contributions whose descriptions say nearly the same: single link, as in Agora."""

import asyncio
import json
from collections.abc import Sequence

from collegium_archive.preprints.embedder import DIMENSIONS, Embedder
from collegium_archive.record.index import Index

COSINE = 0.90
WINDOW = 5000
BATCH = 64


class Clusters:
    """A cluster is named by the number of its first member. The result depends only on the record."""

    def __init__(self, index: Index, embedder: Embedder) -> None:
        self._database = index.database
        self._embedder = embedder
        self._working = asyncio.Lock()

    async def catch_up(self, uid: str) -> None:
        async with self._working:
            while rows := self._unclustered(uid):
                vectors = await self._embedder.embed([json.loads(facts)["description"] for _, facts in rows])
                # A reindex may have begun the campaign anew meanwhile.
                if self._unclustered(uid)[:1] == rows[:1]:
                    with self._database.transaction():
                        self._link(uid, [number for number, _ in rows], vectors)

    def _unclustered(self, uid: str) -> list[tuple[int, str]]:
        done = self._database.value("SELECT coalesce(max(number), -1) FROM meanings WHERE campaign = ?", uid)
        sql = (
            "SELECT number, facts FROM contributions WHERE campaign = ? AND number > ?"
            " AND +kind IN ('result', 'insight', 'hypothesis') ORDER BY number LIMIT ?"
        )
        return [(row[0], row[1]) for row in self._database.rows(sql, uid, done, BATCH)]

    def _link(self, uid: str, numbers: list[int], vectors: Sequence[Sequence[float]]) -> None:
        import numpy

        sql = "SELECT number, vector FROM meanings WHERE campaign = ? ORDER BY number DESC LIMIT ?"
        earlier = self._database.rows(sql, uid, WINDOW)[::-1]
        new = numpy.asarray(vectors, dtype=numpy.float32)
        old = numpy.frombuffer(b"".join(row[1] for row in earlier), dtype=numpy.float32).reshape(
            -1, DIMENSIONS
        )
        known, cosines = [row[0] for row in earlier] + numbers, new @ numpy.vstack([old, new]).T
        for place, number in enumerate(numbers):
            end = len(earlier) + place
            near = [
                known[at] for at in numpy.flatnonzero(cosines[place, :end] >= COSINE) if at >= end - WINDOW
            ]
            self._database.insert("meanings", campaign=uid, number=number, vector=new[place].tobytes())
            self._merge(uid, number, near)

    def _merge(self, uid: str, number: int, near: list[int]) -> None:
        database, listed = self._database, "IN (SELECT value FROM json_each(?))"
        sql = f"SELECT DISTINCT cluster FROM contributions WHERE campaign = ? AND number {listed}"
        first, *others = sorted(database.column(sql, uid, json.dumps(near))) or [number]
        joined = uid, json.dumps([first, *others])
        size = database.value(
            f"SELECT coalesce(sum(size), 0) FROM clusters WHERE campaign = ? AND cluster {listed}", *joined
        )
        database.run(f"DELETE FROM clusters WHERE campaign = ? AND cluster {listed}", *joined)
        database.insert("clusters", campaign=uid, cluster=first, size=size + 1)
        database.run(
            "UPDATE contributions SET cluster = ? WHERE campaign = ? AND number = ?", first, uid, number
        )
        if others:
            database.run(
                f"UPDATE contributions SET cluster = ? WHERE campaign = ? AND cluster {listed}",
                first,
                *joined,
            )
