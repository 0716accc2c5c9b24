import asyncio

import numpy
import pytest

from collegium_archive.stores.search.embedder import Embedder

pytestmark = pytest.mark.slow


def test_vectors_are_those_of_sentence_transformers_which_stored_indexes_hold():
    from sentence_transformers import SentenceTransformer

    texts = ["Bees dance.", "", "  Größe, 数字 and $x^2$\n", "A wider kernel did no better. " * 100]
    embedder = Embedder()
    try:
        vectors = asyncio.run(embedder.embed(texts))
    finally:
        embedder.close()
    reference = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    assert numpy.allclose(vectors, reference.encode(texts, normalize_embeddings=True), atol=1e-5)
