"""Keeps the index of passages up with the papers, and asks it."""

import asyncio
from functools import partial
from pathlib import Path

from collegium.api.papers import Paper
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.search.embedder import Embedder
from collegium_archive.stores.search.passages import Passages
from collegium_archive.stores.search.vectors import Where
from collegium_archive.system import files
from collegium_archive.system.workers import Worker

TIDY_EVERY = 500


class SearchIndex:
    """Papers are indexed in the order of their ids, so one number says how far the index has come."""

    def __init__(self, papers: PaperStore, index: Path, embedder: Embedder, qdrant_url: str | None) -> None:
        self._embedder = embedder
        mend = "check its URL and QDRANT_API_KEY" if qdrant_url else "delete the state folder's index/"
        failure = f"Qdrant failed ({{}}). If that goes on, {mend}."
        self._passages = Worker(partial(Passages, index, qdrant_url), "NoQdrant", failure)
        self._papers = papers
        self._mark = index / "papers-indexed"
        self._indexed = int(self._mark.read_text()) if self._mark.exists() else 0
        self._mark_is_checked = not self._indexed
        self._indexing = asyncio.Lock()

    async def find(self, query: str, where: Where, limit: int) -> list[tuple[int, float]]:
        """Papers and their similarity, the best first."""
        await self.catch_up()
        if not self._indexed or where.among == []:
            return []
        (meaning,), keyword = await asyncio.gather(
            self._embedder.embed([query]), self._passages.call(Passages.by_words, query, where, limit)
        )
        return await self._passages.call(Passages.rank, keyword, meaning, where, limit)

    async def catch_up(self) -> None:
        while not self._mark_is_checked or self._papers.after(self._indexed):
            async with self._indexing:
                if not self._mark_is_checked:
                    if not await self._passages.call(Passages.holds, self._indexed):
                        self._indexed = 0
                    self._mark_is_checked = True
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

    async def add(self, paper: Paper, texts: list[str], meanings: list[list[float]]) -> None:
        await self._passages.call(Passages.add, paper.id, paper.namespace, paper.library, texts, meanings)
        self._indexed = max(self._indexed, paper.id)
        mark = str(self._indexed).encode()
        await asyncio.to_thread(files.replace, self._mark, mark, self._mark.parent)
        if paper.id % TIDY_EVERY == 0:
            await self._passages.call(Passages.tidy)

    def close(self) -> None:
        self._passages.close()

    async def _embed(self, paper: Paper) -> None:
        texts = [f"{paper.title}. {paper.abstract}", *await self._embedder.chunk(self._papers.text(paper))]
        await self.add(paper, texts, await self._embedder.embed(texts))
