"""Passages in Qdrant: its embedded engine, or a server."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import qdrant_edge as edge

from collegium_archive.stores.search.embedder import DIMENSIONS

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

COLLECTION, FOLDER = "{}-passages-2", "qdrant-2"
"""The number is the layout's. An index of another layout is deleted, and so is built anew."""
OTHER_COLLECTIONS, OTHER_FOLDERS = ("{}-passages",), ("qdrant",)
SEGMENT_KILOBYTES = 128 * 1024
"""A segment this large is not merged again, which bounds how long searches wait for `tidy`."""
POINTS_A_COPY = 2000
Vector = list[float] | edge.SparseVector
"""A meaning, or words."""


@dataclass(frozen=True)
class QdrantServer:
    url: str
    installation: str
    """It begins the collection's name, so that several installations can share the server."""


@dataclass(frozen=True)
class Point:
    id: int
    vector: Vector | None
    payload: dict[str, Any]
    """Its `text`, and its paper's `namespace`, `library` and `paper` number."""


@dataclass(frozen=True)
class Where:
    namespace: str
    library: str | None = None
    among: list[int] | None = None
    besides: list[int] | None = None
    with_verdicts: bool = True
    """False for an agent, which learns nothing that sealed evidence showed."""

    def filter(self, types: Any) -> Any:
        """Both libraries name these types alike."""
        must = [_one_of(types, "namespace", [self.namespace])]
        must += [_one_of(types, "library", [self.library])] if self.library else []
        must += [_one_of(types, "paper", self.among)] if self.among is not None else []
        must_not = [_one_of(types, "paper", self.besides)] if self.besides else None
        return types.Filter(must=must, must_not=must_not)


class VectorStore(Protocol):
    def add(self, points: list[Point]) -> None:
        """Durable when it returns. A point with a known id replaces that one."""

    def remove(self, paper: int) -> None: ...

    def erase_removed(self) -> None:
        """Leaves none of the removed points' bytes on the disk."""

    def move(self, paper: int, namespace: str) -> None: ...

    def nearest(self, vector: Vector, where: Where, limit: int) -> list[tuple[int, float]]:
        """Ids and scores, the best first: cosines for a dense vector, BM25 for a sparse one."""

    def texts(self, ids: list[int]) -> dict[int, str]: ...

    def holds(self, point: int) -> bool: ...

    def tidy(self) -> None:
        """Builds the index that keeps a large collection fast."""

    def close(self) -> None: ...


class Embedded(VectorStore):
    """It scans one bit for each dimension of every meaning, and scores the best of those exactly.

    A graph would be faster to ask, but a library has millions of sentences, and searches would wait while
    the graph was built.
    """

    def __init__(self, folder: Path) -> None:
        for leftover in folder.parent.glob(f"{folder.name}-*"):
            shutil.rmtree(leftover)
        self._folder = folder
        if not folder.exists():
            self._draft().rename(folder)
        self._shard = edge.EdgeShard.load(str(folder))

    @classmethod
    def within(cls, index: Path) -> "Embedded":
        for name in OTHER_FOLDERS:
            shutil.rmtree(index / name, ignore_errors=True)
        return cls(index / FOLDER)

    def _spare_name(self) -> Path:
        return self._folder.with_name(f"{self._folder.name}-{os.urandom(4).hex()}")

    def _draft(self) -> Path:
        """An empty index."""
        draft = self._spare_name()
        draft.mkdir()
        meaning = edge.EdgeVectorParams(
            size=DIMENSIONS,
            distance=edge.Distance.Cosine,
            datatype=edge.VectorStorageDatatype.Float16,
            on_disk=True,
            quantization_config=edge.BinaryQuantizationConfig(always_ram=True),
            hnsw_config=edge.HnswIndexConfig(m=0, payload_m=0, ef_construct=100, full_scan_threshold=10_000),
        )
        config = edge.EdgeConfig(
            vectors={"meaning": meaning},
            sparse_vectors={"words": edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
            optimizers=edge.EdgeOptimizersConfig(max_segment_size=SEGMENT_KILOBYTES),
        )
        shard = edge.EdgeShard.create(str(draft), config)
        keyword, integer = edge.PayloadSchemaType.Keyword, edge.PayloadSchemaType.Integer
        for key, schema in (("namespace", keyword), ("library", keyword), ("paper", integer)):
            shard.update(edge.UpdateOperation.create_field_index(key, schema))
        shard.close()
        return draft

    def add(self, points: list[Point]) -> None:
        own = [
            edge.Point(p.id, {} if p.vector is None else {_name(p.vector): p.vector}, p.payload)
            for p in points
        ]
        self._shard.update(edge.UpdateOperation.upsert_points(own))
        self._shard.flush()

    def remove(self, paper: int) -> None:
        its_own = edge.Filter(must=[_one_of(edge, "paper", [paper])])
        self._shard.update(edge.UpdateOperation.delete_points_by_filter(its_own))
        self._shard.flush()

    def erase_removed(self) -> None:
        """The engine's log and storage keep what was deleted, so the rest is copied to a new index."""
        draft, old, offset = self._draft(), self._spare_name(), None
        copy = edge.EdgeShard.load(str(draft))
        while True:
            asked = edge.ScrollRequest(
                offset=offset, limit=POINTS_A_COPY, with_payload=True, with_vector=True
            )
            found, offset = self._shard.scroll(asked)
            points = [edge.Point(point.id, point.vector or {}, point.payload) for point in found]
            copy.update(edge.UpdateOperation.upsert_points(points))
            if offset is None:
                break
        copy.flush()
        copy.optimize()
        copy.close()
        self._shard.close()
        self._folder.rename(old)
        draft.rename(self._folder)
        shutil.rmtree(old)
        self._shard = edge.EdgeShard.load(str(self._folder))

    def move(self, paper: int, namespace: str) -> None:
        its_own = edge.Filter(must=[_one_of(edge, "paper", [paper])])
        self._shard.update(edge.UpdateOperation.set_payload_by_filter(its_own, {"namespace": namespace}))
        self._shard.flush()

    def nearest(self, vector: Vector, where: Where, limit: int) -> list[tuple[int, float]]:
        allowed = where.filter(edge)
        if isinstance(vector, list) and where.among is None:
            # Testing every point against the filter takes several times as long as scanning it. Most readers
            # may see most papers, so the best of all points usually hold enough that pass.
            found = self._passing(self._query(vector, None, 2 * limit), allowed)
            if len(found) >= limit:
                return found[:limit]
        return self._query(vector, allowed, limit)

    def texts(self, ids: list[int]) -> dict[int, str]:
        found = self._shard.retrieve(list(ids), with_payload=True, with_vector=False)
        return {int(point.id): point.payload["text"] for point in found if point.payload}

    def holds(self, point: int) -> bool:
        return bool(self._shard.retrieve([point], with_payload=False, with_vector=False))

    def tidy(self) -> None:
        self._shard.optimize()

    def close(self) -> None:
        self._shard.close()

    def _query(self, vector: Vector, allowed: edge.Filter | None, limit: int) -> list[tuple[int, float]]:
        query = edge.Query.Nearest(vector, using=_name(vector))
        exactly = edge.SearchParams(quantization=edge.QuantizationSearchParams(rescore=True))
        found = self._shard.query(edge.QueryRequest(limit, query=query, filter=allowed, params=exactly))
        return [(int(point.id), point.score) for point in found]

    def _passing(self, found: list[tuple[int, float]], allowed: edge.Filter) -> list[tuple[int, float]]:
        if not found:
            return []
        these = edge.Filter(must=[edge.HasIdCondition({number for number, _ in found}), allowed])
        points, _ = self._shard.scroll(edge.ScrollRequest(limit=len(found), filter=these, with_payload=False))
        passing = {point.id for point in points}
        return [(number, score) for number, score in found if number in passing]


class Served(VectorStore):
    def __init__(self, client: "QdrantClient", installation: str = "collegium") -> None:
        from qdrant_client import models

        self._client, self._models = client, models
        self._collection = COLLECTION.format(installation)
        for name in filter(
            client.collection_exists, (name.format(installation) for name in OTHER_COLLECTIONS)
        ):
            client.delete_collection(name)
        if not client.collection_exists(self._collection):
            client.create_collection(
                self._collection,
                vectors_config={
                    "meaning": models.VectorParams(size=DIMENSIONS, distance=models.Distance.COSINE)
                },
                sparse_vectors_config={"words": models.SparseVectorParams(modifier=models.Modifier.IDF)},
            )
        keyword, integer = models.PayloadSchemaType.KEYWORD, models.PayloadSchemaType.INTEGER
        for key, schema in (("namespace", keyword), ("library", keyword), ("paper", integer)):
            client.create_payload_index(self._collection, key, schema)

    @classmethod
    def at(cls, server: QdrantServer) -> "Served":
        from qdrant_client import QdrantClient

        key = os.environ.get("QDRANT_API_KEY")
        return cls(QdrantClient(url=server.url, api_key=key, check_compatibility=False), server.installation)

    def add(self, points: list[Point]) -> None:
        own = [
            self._models.PointStruct(
                id=p.id,
                vector={} if p.vector is None else {_name(p.vector): self._own(p.vector)},
                payload=p.payload,
            )
            for p in points
        ]
        self._client.upload_points(self._collection, own, wait=True)

    def remove(self, paper: int) -> None:
        self._client.delete(
            self._collection, self._models.Filter(must=[_one_of(self._models, "paper", [paper])])
        )

    def erase_removed(self) -> None:
        """A server's own optimiser does that, in its own time."""

    def move(self, paper: int, namespace: str) -> None:
        its_own = self._models.Filter(must=[_one_of(self._models, "paper", [paper])])
        self._client.set_payload(self._collection, {"namespace": namespace}, its_own)

    def nearest(self, vector: Vector, where: Where, limit: int) -> list[tuple[int, float]]:
        found = self._client.query_points(
            self._collection,
            self._own(vector),
            using=_name(vector),
            query_filter=where.filter(self._models),
            limit=limit,
            with_payload=False,
        )
        return [(int(point.id), point.score) for point in found.points]

    def texts(self, ids: list[int]) -> dict[int, str]:
        found = self._client.retrieve(self._collection, ids) if ids else []
        return {int(point.id): point.payload["text"] for point in found if point.payload}

    def holds(self, point: int) -> bool:
        return bool(self._client.retrieve(self._collection, [point], with_payload=False))

    def tidy(self) -> None:
        """A server does that by itself."""

    def close(self) -> None:
        self._client.close()

    def _own(self, vector: Vector) -> Any:
        if isinstance(vector, list):
            return vector
        return self._models.SparseVector(indices=vector.indices, values=vector.values)


def _name(vector: Vector) -> str:
    return "meaning" if isinstance(vector, list) else "words"


def _one_of(types: Any, key: str, values: list[Any]) -> Any:
    return types.FieldCondition(key=key, match=types.MatchAny(any=values))
