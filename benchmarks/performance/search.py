"""Search among many papers of ten pages, through HTTP, beside embedding the query alone.

The planted papers are embedded in full. The filler is synthetic, since embedding it would take hours: its
words follow Zipf's law, and each of its vectors mixes the paper's topic, a real sentence's vector and noise.
"""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, product
from pathlib import Path
from statistics import mean

import numpy

from benchmarks.performance import local
from benchmarks.performance.rows import Row, medians, within
from collegium.api.papers import Paper
from collegium.providers import Providers
from collegium_archive.service import ArchiveService
from collegium_archive.stores.search.embedder import DIMENSIONS, Embedder
from collegium_archive.stores.search.passages import Passages
from collegium_archive.stores.search.vectors import Where
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder

TARGETS = {1000: 2, 10_000: 3}
UNTIDY = 250
"""So many papers more come after the index was last rebuilt, as on an average day."""
PASSAGES_A_PAPER, WORDS_A_PASSAGE, VOCABULARY, HITS = 32, 150, 20_000, 5
METHODS = ("dropout", "beam search", "a larger batch", "distillation", "label smoothing", "majority voting")
EFFECTS = ("lowers", "raises", "barely changes", "stabilises", "delays")
MEASURES = ("the validation loss", "accuracy", "calibration", "memory use", "recall", "convergence")
SETTINGS = ("on small models", "under noise", "in translation", "on tabular data", "late in training")
SENTENCES = [f"We find that {' '.join(parts)}." for parts in product(METHODS, EFFECTS, MEASURES, SETTINGS)]
QUERIES = [f"{method} and {measure}" for method, measure in product(METHODS, MEASURES)]
# A sentence of a last page, and a query that shares few of its words.
PLANTED = {
    "Honeybees tell each other where flowers are by dancing.": "how insects communicate about food",
    "Glaciers retreat when summers melt more ice than winters add.": "mountain ice in a warm climate",
    "Sourdough rises because wild yeast ferments the flour.": "what makes bread leaven",
    "A comet grows a tail as sunlight boils away its surface.": "icy bodies orbiting near the sun",
    "Owls find mice in the dark by their hearing alone.": "nocturnal birds hunting prey",
}


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.planted: dict[str, int] = {}
        self.cosines: dict[int, numpy.ndarray] = {}
        """Of each filler's nearest passage to each query, worked out with no index."""
        self._rng = numpy.random.default_rng(0)

    async def grow(self, papers: int) -> None:
        with closing(ArchiveService(self.folder, Providers())) as archive:
            embed = archive.embedder.embed
            pool, self.queries = numpy.array(await embed(SENTENCES)), numpy.array(await embed(QUERIES))
            for sentence in PLANTED.keys() - self.planted.keys():
                pages = self._rng.choice(SENTENCES, 14 * PASSAGES_A_PAPER)
                self.planted[sentence] = _add(archive, " ".join([*pages, sentence])).id
            await archive.search.catch_up()
            while len(self.cosines) + len(self.planted) < papers:
                paper, (texts, meanings) = _add(archive, "Filler."), self._filler(pool)
                await archive.search.add(paper, texts, meanings.tolist())
                self.cosines[paper.id] = (meanings @ self.queries.T).max(axis=0)

    def _filler(self, pool: numpy.ndarray) -> tuple[list[str], numpy.ndarray]:
        rng = self._rng
        topic, *own = rng.integers(len(SENTENCES), size=1 + PASSAGES_A_PAPER)
        ranks = (VOCABULARY ** rng.random((PASSAGES_A_PAPER, WORDS_A_PASSAGE))).astype(int)
        texts = [
            " ".join([SENTENCES[n], *map("w{}".format, row)])
            for n, row in zip(own, ranks.tolist(), strict=True)
        ]
        meanings = pool[topic] + pool[own] + rng.normal(0, 0.02, (PASSAGES_A_PAPER, DIMENSIONS))
        return texts, meanings / numpy.linalg.norm(meanings, axis=1, keepdims=True)

    def recall(self) -> float:
        """The share of the fillers nearest in meaning that the index finds."""
        passages, shares = Passages(self.folder / "index", None), []
        where = Where("default", besides=list(self.planted.values()))
        for number, query in enumerate(self.queries.tolist()):
            nearest = sorted(self.cosines, key=lambda paper: -self.cosines[paper][number])[:HITS]
            shares.append(mean(paper in nearest for paper, _ in passages.rank({}, query, where, HITS)))
        return mean(shares)


def _add(archive: ArchiveService, text: str) -> Paper:
    listing = {"kind": "upload", "namespace": "default", "library": "default", "author": "benchmark"}
    paper = Paper.model_validate(
        listing | {"title": "A study", "abstract": text[:300], "created": datetime.now(UTC)}
    )
    with archive.database.transaction():
        return archive.papers.add(paper, text, "none")


def _search(library: Library, papers: int, target: float) -> Iterator[Row]:
    with (
        start(StateFolder(library.folder)) as services,
        closing(Embedder()) as embedder,
        asyncio.Runner() as runner,
    ):
        search, ours, theirs = partial(services.archive.search, "default"), cycle(QUERIES), cycle(QUERIES)
        quoted, reworded = (
            sum(
                library.planted[sentence] in [hit.paper.id for hit in search(query)]
                for sentence, query in zip(PLANTED, queries, strict=True)
            )
            for queries in (PLANTED.keys(), PLANTED.values())
        )
        works = [lambda: search(next(ours)), lambda: runner.run(embedder.embed([next(theirs)]))]
        searching, embedding = medians(5 * len(QUERIES), works)
    yield within(target, f"A search among {papers:,} papers", searching, "embedding the query", embedding)
    found = (
        f"{library.recall():.0%}; of {len(PLANTED)} planted, {quoted} by their words and {reworded} by others"
    )
    yield Row(f"Its recall in the first {HITS} hits", found, "an exact search", "", "", True)


def measure() -> Iterator[Row]:
    with local.scratch() as folder:
        library = Library(folder)
        for papers, target in TARGETS.items():
            asyncio.run(library.grow(papers + UNTIDY))
            yield from _search(library, papers + UNTIDY, target)
