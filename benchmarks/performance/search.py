"""Search through HTTP: how often it finds a paraphrase, and its time beside embedding the query alone.

The papers of `benchmarks/paraphrases` are embedded in full. The filler that then joins them is synthetic,
since embedding it would take hours: its words follow Zipf's law, and each of its vectors mixes the vector of
the paper's topic, that of a sentence about machine learning, and noise.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, product
from pathlib import Path

import numpy

from benchmarks import paraphrases
from benchmarks.performance import local
from benchmarks.performance.rows import Row, medians, within
from collegium.api.papers import Hit, Paper
from collegium.providers import Providers
from collegium_archive.service import ArchiveService
from collegium_archive.stores.search.embedder import DIMENSIONS, Embedder
from collegium_archive.stores.search.passages import Entry, Meanings
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder

SIZE = 10_050
"""Fifty papers come after the index was last tidied, as on an average day."""
TIMES_THE_EMBEDDING, SHARE_IN_TOP_THREE = 5, 0.9
LONG_PAPERS, PASSAGES_A_LONG_PAPER, PASSAGES_A_SHORT_PAPER = 3000, 50, 10
"""A paper of ten pages has about 200 passages. A search takes longer with more passages."""
WORDS_A_PASSAGE, VOCABULARY, PAPERS_A_BATCH = 24, 20_000, 50
METHODS = ("dropout", "beam search", "a larger batch", "distillation", "label smoothing", "majority voting")
EFFECTS = ("lowers", "raises", "barely changes", "stabilises", "delays")
MEASURES = ("the validation loss", "accuracy", "calibration", "memory use", "recall", "convergence")
SETTINGS = ("on small models", "under noise", "in translation", "on tabular data", "late in training")
SENTENCES = [f"We find that {' '.join(parts)}." for parts in product(METHODS, EFFECTS, MEASURES, SETTINGS)]
Search = Callable[[str], list[Hit]]


async def add_written_papers(folder: Path) -> None:
    with closing(ArchiveService(folder, Providers())) as archive:
        for paper in paraphrases.papers():
            _add(archive, paper.title, paper.text)
        await archive.search.catch_up()


async def add_filler(folder: Path, size: int) -> None:
    rng = numpy.random.default_rng(size)
    with closing(ArchiveService(folder, Providers())) as archive:
        pool = numpy.array(await archive.embedder.embed_passages(SENTENCES))
        while (count := archive.papers.latest("default", 1)[0].id) < size:
            length = PASSAGES_A_LONG_PAPER if count < LONG_PAPERS else PASSAGES_A_SHORT_PAPER
            with archive.database.transaction():
                batch = [
                    _filler(archive, rng, pool, length) for _ in range(min(PAPERS_A_BATCH, size - count))
                ]
            await archive.search.add_meanings(batch)
        await archive.search.catch_up()
        await archive.blobs.write_pending()


def _filler(
    archive: ArchiveService, rng: numpy.random.Generator, pool: numpy.ndarray, length: int
) -> Meanings:
    topic, *own = rng.integers(len(SENTENCES), size=2 + length)
    ranks = (VOCABULARY ** rng.random((length, WORDS_A_PASSAGE))).astype(int)
    passages = [f"W{' w'.join(map(str, row))}." for row in ranks.tolist()]
    # One passage in ten has real words, so that a query's words are found in many papers.
    passages[::10] = [SENTENCES[number] for number in own[1::10]]
    vectors = pool[topic] + pool[own] + rng.normal(0, 0.05, (len(own), DIMENSIONS))
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True)
    paper = _add(archive, "A study", " ".join(passages))
    return Meanings(Entry(paper.id, paper.namespace, paper.library, paper.title), passages, vectors.tolist())


def _add(archive: ArchiveService, title: str, text: str) -> Paper:
    listing = {"kind": "upload", "namespace": "default", "library": "default", "author": "benchmark"}
    paper = Paper.model_validate(
        listing | {"title": title, "abstract": text[:300], "created": datetime.now(UTC)}
    )
    with archive.database.transaction():
        return archive.papers.add(paper, text, "none")


def quality(search: Search, size: int, part: paraphrases.Part = "reporting") -> Iterator[Row]:
    found, shown, matching, by_topic = [], [], [], []
    for paper in (paper for paper in paraphrases.papers() if paper.part == part):
        for planted in paper.planted:
            hit = _in_top_three(search(planted.paraphrase), paper.title)
            found.append(hit is not None)
            if hit:
                shown.append(planted.sentence in hit.passage)
                matching.append(hit.is_match)
            by_topic.append(_in_top_three(search(planted.topic), paper.title) is not None)
    unmatched = [not any(hit.is_match for hit in search(query)) for query in paraphrases.unanswered(part)]
    is_met = sum(found) >= SHARE_IN_TOP_THREE * len(found)
    yield Row(
        f"A paraphrase of its last page puts a paper in the top three of {size:,}",
        _count(found),
        "",
        "",
        "9 in 10",
        is_met,
    )
    for work, outcomes in (
        ("The hit shows the very sentence", shown),
        ("The hit is called a match", matching),
        ("A query that only names the topic finds the paper", by_topic),
        ("A query that no paper answers has no match", unmatched),
    ):
        yield Row(work, _count(outcomes), "", "", "", True)


def _in_top_three(hits: list[Hit], title: str) -> Hit | None:
    return next((hit for hit in hits[:3] if hit.paper.title == title), None)


def _count(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def speed(search: Search, size: int) -> Row:
    queries = [planted.paraphrase for paper in paraphrases.papers() for planted in paper.planted]
    ours, theirs = cycle(queries), cycle(queries)
    with closing(Embedder()) as embedder, asyncio.Runner() as runner:
        works = [lambda: search(next(ours)), lambda: runner.run(embedder.embed([next(theirs)]))]
        searching, embedding = medians(len(queries), works)
    work = f"A search among {size:,} papers"
    return within(TIMES_THE_EMBEDDING, work, searching, "embedding the query", embedding)


def measure() -> Iterator[Row]:
    with local.scratch() as folder:
        asyncio.run(add_written_papers(folder))
        with start(StateFolder(folder)) as services:
            yield from quality(partial(services.archive.search, "default"), len(paraphrases.papers()))
        asyncio.run(add_filler(folder, SIZE))
        with start(StateFolder(folder)) as services:
            search = partial(services.archive.search, "default")
            yield from quality(search, SIZE)
            yield speed(search, SIZE)
