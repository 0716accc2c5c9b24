"""Ranks papers by the meaning of their passages, and by the words of blocks of passages."""

from dataclasses import dataclass, replace
from pathlib import Path

from collegium_archive.stores.search.splitting import split
from collegium_archive.stores.search.vectors import (
    Embedded,
    Point,
    QdrantServer,
    Served,
    Vector,
    VectorStore,
    Where,
)
from collegium_archive.stores.search.words import BM25, share_found, words_of

IDS_A_PAPER = 2**20
"""A passage's id is its paper's times this, plus its place in the paper. The title has place 0."""
FIRST_BLOCK = IDS_A_PAPER // 2
"""Blocks have the second half of a paper's ids. The first of them is the title."""
PASSAGES_A_BLOCK = 8
TOPIC_WEIGHT = 0.5
"""How far a passage's vector is moved towards its paper's mean. A sentence seldom names its own subject."""
WORDS_WEIGHT = 0.15
HALF_KEYWORD_SCORE = 10.0
"""The BM25 score that counts as a half. A few rare words pass it; one common word does not come near."""
MATCHING_COSINE = 0.37
LEAST_ASKED = 128


@dataclass(frozen=True)
class Entry:
    """A paper, as the index takes it. With no text, only its title is written."""

    paper: int
    namespace: str
    library: str
    title: str
    text: str = ""

    def payload(self, text: str) -> dict[str, object]:
        return {"namespace": self.namespace, "library": self.library, "paper": self.paper, "text": text}


@dataclass(frozen=True)
class Meanings:
    entry: Entry
    passages: list[str]
    vectors: list[list[float]]
    """The title's, and then one for each passage."""


@dataclass(frozen=True)
class BestPassage:
    """A paper's best passage, or its best block."""

    id: int
    score: float


@dataclass(frozen=True)
class WordMatch:
    score: float
    """BM25, scaled to below 1."""
    passage: str
    """The one of the block that has the most of the query's words."""
    share_in_passage: float
    share_in_block: float


@dataclass(frozen=True)
class Ranked:
    paper: int
    similarity: float
    passage: str
    is_match: bool


class Passages:
    def __init__(self, index: Path, server: QdrantServer | None) -> None:
        self._vectors: VectorStore = Served.at(server) if server else Embedded.within(index)

    def holds_words(self, paper: int) -> bool:
        return self._vectors.holds(paper * IDS_A_PAPER + FIRST_BLOCK)

    def holds_meanings(self, paper: int) -> bool:
        return self._vectors.holds(paper * IDS_A_PAPER)

    def add_words(self, entries: list[Entry]) -> None:
        points = []
        for entry in entries:
            passages = split(entry.text)
            starts = range(0, len(passages), PASSAGES_A_BLOCK)
            blocks = [entry.title, *("\n".join(passages[at : at + PASSAGES_A_BLOCK]) for at in starts)]
            for number, block in enumerate(blocks, entry.paper * IDS_A_PAPER + FIRST_BLOCK):
                points.append(Point(number, BM25.embed_document(block), entry.payload(block)))
        self._vectors.add(points)

    def add_meanings(self, papers: list[Meanings]) -> None:
        points = []
        for paper in papers:
            entry, (title, *others) = paper.entry, paper.vectors
            pairs = zip([entry.title, *paper.passages], [title, *_with_topic(others)], strict=True)
            for number, (text, vector) in enumerate(pairs, entry.paper * IDS_A_PAPER):
                points.append(Point(number, vector, entry.payload(text)))
        self._vectors.add(points)

    def set_title(self, entry: Entry, meaning: list[float] | None) -> None:
        self._vectors.add([Point(entry.paper * IDS_A_PAPER, meaning, entry.payload(entry.title))])

    def remove(self, paper: int) -> None:
        """Two empty points stay, which show that the index has come as far as this paper."""
        self._vectors.remove(paper)
        self._vectors.add([Point(paper * IDS_A_PAPER + place, None, {}) for place in (0, FIRST_BLOCK)])

    def move(self, paper: int, namespace: str) -> None:
        self._vectors.move(paper, namespace)

    def erase_removed(self) -> None:
        self._vectors.erase_removed()

    def tidy(self) -> None:
        self._vectors.tidy()

    def by_words(self, query: str, where: Where, limit: int) -> dict[int, WordMatch]:
        words = words_of(query)
        best = self._best(BM25.embed_query(query), where, limit, 8 * limit) if words else {}
        blocks = self._vectors.texts([block.id for block in best.values()])
        return {paper: _word_match(words, block.score, blocks[block.id]) for paper, block in best.items()}

    def rank(
        self, by_words: dict[int, WordMatch], meaning: list[float] | None, where: Where, limit: int
    ) -> list[Ranked]:
        """The best first. With no `meaning`, words alone decide."""
        nearest: dict[int, BestPassage] = {}
        if meaning is not None:
            asked = max(LEAST_ASKED, 8 * limit)
            nearest = self._best(meaning, where, limit, asked)
            if unmeasured := [paper for paper in by_words if paper not in nearest]:
                nearest |= self._best(meaning, replace(where, among=unmeasured), len(unmeasured), asked)
        texts = self._vectors.texts([passage.id for passage in nearest.values()])
        ranked = [
            _by_both(paper, passage.score, texts[passage.id], by_words.get(paper))
            for paper, passage in nearest.items()
        ]
        ranked += [_by_words(paper, words) for paper, words in by_words.items() if paper not in nearest]
        return sorted(ranked, key=lambda one: -one.similarity)[:limit]

    def _best(self, vector: Vector, where: Where, papers: int, asked: int) -> dict[int, BestPassage]:
        """For at least so many papers, if there are so many. One long paper may fill a whole answer."""
        best: dict[int, BestPassage] = {}
        while len(best) < papers:
            others = replace(where, besides=[*(where.besides or ()), *best])
            found = self._vectors.nearest(vector, others, asked)
            for number, score in found:
                best.setdefault(number // IDS_A_PAPER, BestPassage(number, score))
            if len(found) < asked:
                break
        return dict(list(best.items())[: 2 * papers])


def _with_topic(vectors: list[list[float]]) -> list[list[float]]:
    """Qdrant brings each back to a length of 1."""
    import numpy

    if not vectors:
        return []
    matrix = numpy.asarray(vectors, dtype=numpy.float32)
    topic = matrix.mean(axis=0)
    moved: list[list[float]] = (matrix + TOPIC_WEIGHT * topic / numpy.linalg.norm(topic)).tolist()
    return moved


def _word_match(words: set[int], bm25: float, block: str) -> WordMatch:
    shares = {passage: share_found(words, passage) for passage in block.split("\n")}
    passage = max(shares, key=lambda one: shares[one])
    return WordMatch(bm25 / (bm25 + HALF_KEYWORD_SCORE), passage, shares[passage], share_found(words, block))


def _by_both(paper: int, cosine: float, passage: str, words: WordMatch | None) -> Ranked:
    similarity = (1 - WORDS_WEIGHT) * min(cosine, 1) + WORDS_WEIGHT * (words.score if words else 0)
    if words and words.share_in_passage == 1:
        return Ranked(paper, _as_quoted(similarity), words.passage, is_match=True)
    return Ranked(paper, similarity, passage, is_match=cosine >= MATCHING_COSINE)


def _by_words(paper: int, words: WordMatch) -> Ranked:
    similarity = (words.score + words.share_in_passage) / 2
    return Ranked(paper, similarity, words.passage, is_match=words.share_in_block >= 0.5)


def _as_quoted(similarity: float) -> float:
    """A passage with all the query's words goes halfway to 1. A name or a code means little to the model."""
    return (1 + similarity) / 2
