"""The words of a text, as keyword search knows them: stemmed, and without those that every text has."""

from qdrant_edge import Bm25, Bm25Config

BM25 = Bm25(Bm25Config(avg_len=100.0))
"""The length is that of a block of passages, in the words that count."""


def words_of(text: str) -> set[int]:
    return set(BM25.embed_query(text).indices)


def share_found(words: set[int], text: str) -> float:
    """From 0, if the text has none of the words, to 1."""
    return len(words & words_of(text)) / len(words) if words else 0.0
