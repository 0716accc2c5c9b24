"""Ranks papers by the meaning and by the words of their passages."""

from dataclasses import replace
from pathlib import Path

from qdrant_edge import Bm25

from collegium_archive.stores.search.vectors import Embedded, Passage, Served, Vector, VectorStore, Where

PASSAGES = 2**16
"""A passage's id is its paper's times this, plus its place in the paper."""
HALF_KEYWORD_SCORE = 10.0
"""The BM25 score that counts as a half. A few rare words pass it; one common word does not come near."""
Scores = dict[int, float]
"""By paper."""


class Passages:
    def __init__(self, index: Path, qdrant_url: str | None) -> None:
        self._bm25 = Bm25()
        self._vectors: VectorStore = Served.at(qdrant_url) if qdrant_url else Embedded(index / "qdrant")

    def holds(self, paper: int) -> bool:
        return self._vectors.holds(paper * PASSAGES)

    def add(
        self, paper: int, namespace: str, library: str, texts: list[str], meanings: list[list[float]]
    ) -> None:
        payload = {"namespace": namespace, "library": library, "paper": paper}
        self._vectors.add(
            [
                Passage(paper * PASSAGES + place, meaning, self._bm25.embed_document(text), payload)
                for place, (text, meaning) in enumerate(zip(texts, meanings, strict=True))
            ]
        )

    def tidy(self) -> None:
        self._vectors.tidy()

    def by_words(self, query: str, where: Where, limit: int) -> Scores:
        words = self._bm25.embed_query(query)
        return self._best(words, where, limit) if words.indices else {}

    def rank(
        self, keyword: Scores, meaning: list[float], where: Where, limit: int
    ) -> list[tuple[int, float]]:
        cosine = self._best(meaning, where, limit)
        if unmeasured := [paper for paper in keyword if paper not in cosine]:
            cosine |= self._best(meaning, replace(where, among=unmeasured), len(unmeasured))
        scaled = {paper: score / (score + HALF_KEYWORD_SCORE) for paper, score in keyword.items()}
        fused = {paper: (score + scaled.get(paper, 0)) / 2 for paper, score in cosine.items()}
        return sorted(fused.items(), key=lambda hit: -hit[1])[:limit]

    def _best(self, vector: Vector, where: Where, papers: int) -> Scores:
        """The best passage's score for at least so many papers. One long paper may fill a whole answer."""
        best: Scores = {}
        asked = 8 * papers
        while len(best) < papers:
            found = self._vectors.nearest(vector, replace(where, besides=list(best)), asked)
            for passage, score in found:
                best.setdefault(passage // PASSAGES, score)
            if len(found) < asked:
                break
        return dict(list(best.items())[: 2 * papers])
