"""Keeps the index of passages up with the papers, and asks it.

A paper's words are indexed first, which is quick and needs no model. Its meanings follow. So search works
with no model, and while a large library is being embedded.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path

from collegium.api.papers import Paper, SearchedBy
from collegium.decisions.refusals import Unavailable
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.search.bookmarks import Bookmark
from collegium_archive.stores.search.embedder import Embedder
from collegium_archive.stores.search.passages import Entry, Meanings, Passages, Ranked
from collegium_archive.stores.search.splitting import split
from collegium_archive.stores.search.vectors import QdrantServer, Where
from collegium_archive.system.workers import Worker

TIDY_EVERY = 100
PAPERS_A_BATCH = 25
PATIENCE_SECONDS = 60
"""After so long a request embeds no further paper, and leaves the rest to housekeeping."""
LONG_BACKLOG = 20
"""If housekeeping has more papers than this still to embed, no request waits for it."""


@dataclass(frozen=True)
class Found:
    papers: list[Ranked]
    """The best first."""
    searched_by: SearchedBy


class SearchIndex:
    def __init__(
        self, papers: PaperStore, index: Path, embedder: Embedder, server: QdrantServer | None
    ) -> None:
        self._embedder = embedder
        mend = "check its URL and QDRANT_API_KEY" if server else "delete the state folder's index/"
        failure = f"Qdrant failed ({{}}). If that goes on, {mend}."
        self._passages = Worker(partial(Passages, index, server), "NoQdrant", failure)
        self._papers = papers
        self._is_served = server is not None
        self._words, self._meanings = Bookmark(index / "words-indexed"), Bookmark(index / "meanings-indexed")
        self._changes = Bookmark(index / "changes-indexed")
        self._bookmarks_are_checked = not self._words.number
        self._adding_words, self._adding_meanings = asyncio.Lock(), asyncio.Lock()

    async def find(self, query: str, where: Where, limit: int) -> Found:
        await self.make_searchable()
        if not self._words.number or where.among == []:
            return Found([], "meaning")
        meaning, by_words = await asyncio.gather(
            self._meaning_of(query), self._passages.call(Passages.by_words, query, where, limit)
        )
        ranked = await self._passages.call(Passages.rank, by_words, meaning, where, limit)
        if meaning is None:
            return Found(ranked, "words")
        return Found(ranked, "meaning" if self._meanings.number >= self._words.number else "partly words")

    async def make_searchable(self) -> None:
        """As much of `catch_up` as a request can wait for."""
        await self._catch_up_words()
        backlog = self._words.number - self._meanings.number
        if self._embedder.is_failing or (backlog > LONG_BACKLOG and self._adding_meanings.locked()):
            return
        await self._catch_up_meanings(time.monotonic() + PATIENCE_SECONDS)

    async def catch_up(self) -> None:
        """It also tries a model that has failed again."""
        await self._catch_up_words()
        if self._embedder.is_failing:
            with suppress(Unavailable):
                await self._embedder.embed(["Is the model there?"])
        if not self._embedder.is_failing:
            await self._catch_up_meanings(inf)

    async def follow_changes(self) -> None:
        """Of papers that were renamed, withdrawn, moved or purged."""
        while self._papers.changes_after(self._changes.number):
            async with self._adding_words:
                changes = self._papers.changes_after(self._changes.number)
                taken = {
                    paper for paper in changes.values() if paper <= self._words.number or self._is_served
                }
                for number in taken:
                    await self._apply_change(number)
                if any(self._papers.find(number) is None for number in taken):
                    await self._passages.call(Passages.erase_removed)
                await self._changes.move(max(changes, default=self._changes.number))

    async def reindex(self, namespace: str | None) -> int:
        """Indexes the namespace's papers again, and counts them."""
        worded, embedded, last, count = self._words.number, self._meanings.number, 0, 0
        await self.catch_up()
        while paper := self._papers.after(last):
            last = paper.id
            if namespace not in (None, paper.namespace) or paper.withdrawn:
                continue
            count += 1
            if last <= worded:
                async with self._adding_words:
                    await self._add_words([self._papers.get(last)])
            if last <= embedded:
                async with self._adding_meanings:
                    await self._embed(self._papers.get(last))
        return count

    async def add_meanings(self, papers: list[Meanings]) -> None:
        """Of papers that follow the last one added, or that were added before."""
        await self._passages.call(Passages.add_meanings, papers)
        await self._advance(self._meanings, papers[-1].entry.paper)

    def close(self) -> None:
        self._passages.close()

    async def _meaning_of(self, query: str) -> list[float] | None:
        if not self._embedder.is_failing:
            with suppress(Unavailable):
                return (await self._embedder.embed([query]))[0]
        return None

    async def _catch_up_words(self) -> None:
        while not self._bookmarks_are_checked or self._papers.after(self._words.number):
            async with self._adding_words:
                await self._check_bookmarks()
                if batch := self._next_batch():
                    await self._add_words(batch)
        await self.follow_changes()

    async def _catch_up_meanings(self, deadline: float) -> None:
        while self._meanings.number < self._words.number and time.monotonic() < deadline:
            async with self._adding_meanings:
                paper = self._papers.after(self._meanings.number)
                if paper is None or paper.id > self._words.number:
                    # The papers in between have been purged.
                    await self._meanings.move(self._words.number)
                    return
                try:
                    await self._embed(paper)
                except Unavailable:
                    if not self._embedder.is_failing:
                        raise
                    return

    async def _check_bookmarks(self) -> None:
        """The vectors may have been deleted, or be on another server than last time."""
        if not self._bookmarks_are_checked:
            if not await self._passages.call(Passages.holds_meanings, self._meanings.number):
                await self._meanings.move(0)
            if not await self._passages.call(Passages.holds_words, self._words.number):
                await self._words.move(0)
            self._bookmarks_are_checked = True

    def _next_batch(self) -> list[Paper]:
        batch: list[Paper] = []
        last = self._words.number
        while len(batch) < PAPERS_A_BATCH and (paper := self._papers.after(last)):
            batch.append(paper)
            last = paper.id
        return batch

    async def _add_words(self, papers: list[Paper]) -> None:
        entries = [self._entry(paper) for paper in papers if not paper.withdrawn]
        await self._passages.call(Passages.add_words, entries)
        for paper in papers:
            if paper.withdrawn:
                await self._passages.call(Passages.remove, paper.id)
        await self._advance(self._words, papers[-1].id)

    async def _embed(self, paper: Paper) -> None:
        if paper.withdrawn:
            await self._passages.call(Passages.remove, paper.id)
            await self._advance(self._meanings, paper.id)
            return
        entry = self._entry(paper)
        passages = await asyncio.to_thread(split, entry.text)
        vectors = await self._embedder.embed_passages([entry.title, *passages])
        await self.add_meanings([Meanings(replace(entry, text=""), passages, vectors)])
        if self._papers.find(paper.id) != paper:
            # It changed while it was being embedded.
            await self._apply_change(paper.id)
            if self._papers.find(paper.id) is None:
                await self._passages.call(Passages.erase_removed)

    async def _apply_change(self, number: int) -> None:
        paper = self._papers.find(number)
        if paper is None or paper.withdrawn:
            await self._passages.call(Passages.remove, number)
            return
        title = Entry(paper.id, paper.namespace, paper.library, paper.title)
        await self._passages.call(Passages.move, number, paper.namespace)
        await self._passages.call(Passages.add_words, [title])
        if number <= self._meanings.number:
            # With no model, the old title's meaning goes, and the new title is found by its words.
            meaning = await self._meaning_of(paper.title)
            await self._passages.call(Passages.set_title, title, meaning)

    async def _advance(self, bookmark: Bookmark, paper: int) -> None:
        before = bookmark.number
        if paper > before:
            await bookmark.move(paper)
        if paper // TIDY_EVERY > before // TIDY_EVERY:
            await self._passages.call(Passages.tidy)

    def _entry(self, paper: Paper) -> Entry:
        return Entry(paper.id, paper.namespace, paper.library, paper.title, self._papers.text(paper))
