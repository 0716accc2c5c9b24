"""Passages in Qdrant: its embedded engine, or a server."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import qdrant_edge as edge

from collegium_archive.stores.search.embedder import DIMENSIONS

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

COLLECTION = "collegium-passages"
SEGMENT_KILOBYTES = 64 * 1024
"""A segment this large is not merged again, which bounds how long searches wait for `tidy`."""
Vector = list[float] | edge.SparseVector


@dataclass(frozen=True)
class Passage:
    id: int
    meaning: list[float]
    words: edge.SparseVector
    payload: dict[str, Any]
    """Its paper's `namespace`, `library` and `paper` number."""


@dataclass(frozen=True)
class Where:
    namespace: str
    library: str | None = None
    among: list[int] | None = None
    besides: list[int] | None = None

    def filter(self, types: Any) -> Any:
        """Both libraries name these types alike."""

        def one_of(key: str, values: list[Any]) -> Any:
            return types.FieldCondition(key=key, match=types.MatchAny(any=values))

        must = [one_of("namespace", [self.namespace])]
        must += [one_of("library", [self.library])] if self.library else []
        must += [one_of("paper", self.among)] if self.among is not None else []
        return types.Filter(must=must, must_not=[one_of("paper", self.besides)] if self.besides else None)


class VectorStore(Protocol):
    def add(self, passages: list[Passage]) -> None:
        """Durable when it returns. A passage with a known id replaces that one."""

    def nearest(self, vector: Vector, where: Where, limit: int) -> list[tuple[int, float]]:
        """Ids and scores, the best first: cosines for a dense vector, BM25 for a sparse one."""

    def holds(self, passage: int) -> bool: ...

    def tidy(self) -> None:
        """Builds the index that keeps a large collection fast."""

    def close(self) -> None: ...


class Embedded(VectorStore):
    def __init__(self, folder: Path) -> None:
        if not folder.exists():
            self._create(folder)
        self._shard = edge.EdgeShard.load(str(folder))

    @staticmethod
    def _create(folder: Path) -> None:
        draft = folder.with_name(f"{folder.name}-{os.urandom(4).hex()}")
        draft.mkdir()
        config = edge.EdgeConfig(
            vectors={"meaning": edge.EdgeVectorParams(size=DIMENSIONS, distance=edge.Distance.Cosine)},
            sparse_vectors={"words": edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
            optimizers=edge.EdgeOptimizersConfig(max_segment_size=SEGMENT_KILOBYTES),
        )
        shard = edge.EdgeShard.create(str(draft), config)
        keyword, integer = edge.PayloadSchemaType.Keyword, edge.PayloadSchemaType.Integer
        for key, schema in (("namespace", keyword), ("library", keyword), ("paper", integer)):
            shard.update(edge.UpdateOperation.create_field_index(key, schema))
        shard.close()
        draft.rename(folder)

    def add(self, passages: list[Passage]) -> None:
        points = [edge.Point(p.id, {"meaning": p.meaning, "words": p.words}, p.payload) for p in passages]
        self._shard.update(edge.UpdateOperation.upsert_points(points))
        self._shard.flush()

    def nearest(self, vector: Vector, where: Where, limit: int) -> list[tuple[int, float]]:
        query = edge.Query.Nearest(vector, using="meaning" if isinstance(vector, list) else "words")
        found = self._shard.query(edge.QueryRequest(limit, query=query, filter=where.filter(edge)))
        return [(int(point.id), point.score) for point in found]

    def holds(self, passage: int) -> bool:
        return bool(self._shard.retrieve([passage], with_payload=False, with_vector=False))

    def tidy(self) -> None:
        self._shard.optimize()

    def close(self) -> None:
        self._shard.close()


class Served(VectorStore):
    def __init__(self, client: "QdrantClient") -> None:
        from qdrant_client import models

        self._client, self._models = client, models
        if not client.collection_exists(COLLECTION):
            client.create_collection(
                COLLECTION,
                vectors_config={
                    "meaning": models.VectorParams(size=DIMENSIONS, distance=models.Distance.COSINE)
                },
                sparse_vectors_config={"words": models.SparseVectorParams(modifier=models.Modifier.IDF)},
            )
        keyword, integer = models.PayloadSchemaType.KEYWORD, models.PayloadSchemaType.INTEGER
        for key, schema in (("namespace", keyword), ("library", keyword), ("paper", integer)):
            client.create_payload_index(COLLECTION, key, schema)

    @classmethod
    def at(cls, url: str) -> "Served":
        from qdrant_client import QdrantClient

        return cls(QdrantClient(url=url, api_key=os.environ.get("QDRANT_API_KEY"), check_compatibility=False))

    def add(self, passages: list[Passage]) -> None:
        points = [
            self._models.PointStruct(
                id=p.id, vector={"meaning": p.meaning, "words": self._sparse(p.words)}, payload=p.payload
            )
            for p in passages
        ]
        self._client.upload_points(COLLECTION, points, wait=True)

    def nearest(self, vector: Vector, where: Where, limit: int) -> list[tuple[int, float]]:
        found = self._client.query_points(
            COLLECTION,
            vector if isinstance(vector, list) else self._sparse(vector),
            using="meaning" if isinstance(vector, list) else "words",
            query_filter=where.filter(self._models),
            limit=limit,
            with_payload=False,
        )
        return [(int(point.id), point.score) for point in found.points]

    def holds(self, passage: int) -> bool:
        return bool(self._client.retrieve(COLLECTION, [passage], with_payload=False))

    def tidy(self) -> None:
        """A server does that by itself."""

    def close(self) -> None:
        self._client.close()

    def _sparse(self, vector: edge.SparseVector) -> Any:
        return self._models.SparseVector(indices=vector.indices, values=vector.values)
