"""Finds papers by the meaning and by the words of their passages."""

import asyncio
from dataclasses import replace
from pathlib import Path

from qdrant_edge import Bm25

from collegium.api.papers import Paper
from collegium_archive import files
from collegium_archive.errors import Refusal
from collegium_archive.preprints.embedder import Embedder
from collegium_archive.preprints.papers import Papers
from collegium_archive.preprints.vectors import Embedded, Passage, Served, Vector, Vectors, Where

PASSAGES = 2**16
"""A passage's id is its paper's times this, plus its place in the paper."""
HALF_KEYWORD_SCORE = 10.0
"""The BM25 score that counts as a half. A few rare words pass it; one common word does not come near."""
TIDY_EVERY = 500


class Search:
    """Papers are indexed in the order of their ids, so one number says how far the index has come."""

    def __init__(self, papers: Papers, index: Path, qdrant_url: str | None) -> None:
        self.embedder = Embedder()
        self._papers = papers
        self._index = index
        self._url = qdrant_url
        self._bm25 = Bm25()
        self._vectors: Vectors | None = None
        self._mark = index / "papers-indexed"
        self._indexed = int(self._mark.read_text()) if self._mark.exists() else 0
        self._indexing = asyncio.Lock()

    async def find(self, query: str, where: Where, limit: int) -> list[tuple[int, float]]:
        """Papers and their similarity, the best first."""
        await self.catch_up()
        if not self._indexed or where.among == []:
            return []
        (meaning,) = await self.embedder.embed([query])
        return await asyncio.to_thread(self.rank, query, meaning, where, limit)

    async def catch_up(self) -> None:
        if self._vectors is None and (self._indexed or self._papers.after(0)):
            async with self._indexing:
                await asyncio.to_thread(self.open)
        while self._papers.after(self._indexed):
            async with self._indexing:
                if paper := self._papers.after(self._indexed):
                    await self._embed(paper)

    async def reindex(self, namespace: str | None) -> int:
        """Embeds the namespace's papers again, and counts them."""
        known, last, count = self._indexed, 0, 0
        await self.catch_up()
        while paper := self._papers.after(last):
            last = paper.id
            count += namespace in (None, paper.namespace)
            if paper.id <= known and namespace in (None, paper.namespace):
                async with self._indexing:
                    await self._embed(paper)
        return count

    async def _embed(self, paper: Paper) -> None:
        texts = [f"{paper.title}. {paper.abstract}", *await self.embedder.chunk(self._papers.text(paper))]
        await asyncio.to_thread(self.add, paper, texts, await self.embedder.embed(texts))

    def open(self) -> Vectors:
        if self._vectors is None:
            try:
                vectors = Served.at(self._url) if self._url else Embedded(self._index / "qdrant")
            except Exception as error:
                mend = (
                    "Check its URL and QDRANT_API_KEY." if self._url else "Delete the state folder's index/."
                )
                raise Refusal(503, "NoQdrant", f"Qdrant could not be opened: {error}. {mend}") from error
            if not vectors.holds(self._indexed * PASSAGES):
                self._indexed = 0
            self._vectors = vectors
        return self._vectors

    def add(self, paper: Paper, texts: list[str], meanings: list[list[float]]) -> None:
        payload = {"namespace": paper.namespace, "library": paper.library, "paper": paper.id}
        passages = [
            Passage(paper.id * PASSAGES + place, meaning, self._bm25.embed_document(text), payload)
            for place, (text, meaning) in enumerate(zip(texts, meanings, strict=True))
        ]
        self.open().add(passages)
        self._indexed = max(self._indexed, paper.id)
        files.replace(self._mark, str(self._indexed).encode(), self._index, durable=True)
        if paper.id % TIDY_EVERY == 0:
            self.open().tidy()

    def rank(self, query: str, meaning: list[float], where: Where, limit: int) -> list[tuple[int, float]]:
        words = self._bm25.embed_query(query)
        keyword = self._best(words, where, limit) if words.indices else {}
        cosine = self._best(meaning, where, limit)
        if unmeasured := [paper for paper in keyword if paper not in cosine]:
            cosine |= self._best(meaning, replace(where, among=unmeasured), len(unmeasured))
        scaled = {paper: score / (score + HALF_KEYWORD_SCORE) for paper, score in keyword.items()}
        fused = {paper: (score + scaled.get(paper, 0)) / 2 for paper, score in cosine.items()}
        return sorted(fused.items(), key=lambda hit: -hit[1])[:limit]

    def close(self) -> None:
        self.embedder.close()
        if self._vectors:
            self._vectors.close()

    def _best(self, vector: Vector, where: Where, papers: int) -> dict[int, float]:
        """The best passage's score for at least so many papers. One long paper may fill a whole answer."""
        best: dict[int, float] = {}
        asked = 8 * papers
        while len(best) < papers:
            found = self.open().nearest(vector, replace(where, besides=list(best)), asked)
            for passage, score in found:
                best.setdefault(passage // PASSAGES, score)
            if len(found) < asked:
                break
        return dict(list(best.items())[: 2 * papers])
