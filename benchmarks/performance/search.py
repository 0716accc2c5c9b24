"""Search among many papers of ten pages, through HTTP, beside embedding the query alone.

The planted papers are embedded in full. The others draw their passages from a pool that is embedded once,
and each use of a vector gets a little noise: embedding them all would take a quarter of an hour.
"""

import argparse
import asyncio
import time
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import numpy

from collegium.api.papers import Paper
from collegium.providers import Providers
from collegium_archive.archive import Archive
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder

PASSAGES_A_PAPER, SENTENCES_A_PASSAGE, POOL, REPEATS = 32, 14, 200, 5
METHODS = ("dropout", "beam search", "a larger batch", "distillation", "label smoothing", "majority voting")
EFFECTS = ("lowers", "raises", "barely changes", "stabilises", "delays")
MEASURES = ("the validation loss", "accuracy", "calibration", "memory use", "recall", "convergence")
SETTINGS = ("on small models", "under noise", "in translation", "on tabular data", "late in training")
# A passage of a last page, and a query that shares few of its words.
PLANTED = {
    "Honeybees tell each other where flowers are by dancing.": "how insects communicate about food",
    "Glaciers retreat when summers melt more ice than winters add.": "mountain ice in a warm climate",
    "Sourdough rises because wild yeast ferments the flour.": "what makes bread leaven",
    "A comet grows a tail as sunlight boils away its surface.": "icy bodies orbiting near the sun",
    "Owls find mice in the dark by their hearing alone.": "nocturnal birds hunting prey",
}


def passage(rng: Random) -> str:
    parts = (METHODS, EFFECTS, MEASURES, SETTINGS)
    sentences = (f"We find that {' '.join(map(rng.choice, parts))}." for _ in range(SENTENCES_A_PASSAGE))
    return " ".join(sentences)


def add(archive: Archive, text: str) -> Paper:
    listing = {"kind": "upload", "namespace": "default", "library": "default", "author": "benchmark"}
    paper = Paper.model_validate(
        listing | {"title": "A study", "abstract": text[:300], "created": datetime.now(UTC)}
    )
    with archive.database.transaction():
        return archive.papers.add(paper, text, "none")


async def fill(archive: Archive, papers: int) -> tuple[dict[str, int], float]:
    """The paper that each query should find, and the seconds that embedding a query takes."""
    rng, noise, embedder = Random(0), numpy.random.default_rng(0), archive.search.embedder
    pool = [passage(rng) for _ in range(POOL)]
    vectors = numpy.array(await embedder.embed(pool))
    for _ in range(papers - len(PLANTED)):
        chosen = rng.sample(range(POOL), PASSAGES_A_PAPER)
        meanings = vectors[chosen] + noise.normal(0, 0.01, vectors[chosen].shape)
        archive.search.add(add(archive, "Filler."), [pool[n] for n in chosen], meanings.tolist())
    expected = {}
    for sentence, query in PLANTED.items():
        pages = [passage(rng) for _ in range(PASSAGES_A_PAPER - 1)]
        expected[query] = add(archive, " ".join([*pages, sentence])).id
    await archive.search.catch_up()
    seconds = []
    for query in list(expected) * REPEATS:
        began = time.perf_counter()
        await embedder.embed([query])
        seconds.append(time.perf_counter() - began)
    return expected, median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=1000)
    papers = parser.parse_args().papers
    with TemporaryDirectory() as folder:
        archive = Archive(Path(folder), Providers())
        expected, embedding = asyncio.run(fill(archive, papers))
        archive.close()
        with start(StateFolder(Path(folder))) as services:

            def first(query: str) -> int:
                return services.archive.search("default", query)[0].paper.id

            quoted = sum(first(sentence) == expected[query] for sentence, query in PLANTED.items())
            reworded = sum(first(query) == paper for query, paper in expected.items())
            seconds = []
            for query in [*expected, *(f"{method} and accuracy" for method in METHODS)] * REPEATS:
                began = time.perf_counter()
                first(query)
                seconds.append(time.perf_counter() - began)
    search = median(seconds)
    print(f"{papers:,} papers: a search takes {search * 1000:.0f} ms at the median.")
    print(f"That is {search / embedding:.1f} times embedding the query alone ({embedding * 1000:.0f} ms).")
    print(f"Of {len(PLANTED)} last pages, {quoted} came first by their words and {reworded} by other words.")


if __name__ == "__main__":
    main()
