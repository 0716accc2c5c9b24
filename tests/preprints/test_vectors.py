"""One contract, on Qdrant's embedded engine and on its client's local stand-in for a server."""

import pytest
from qdrant_client import QdrantClient
from qdrant_edge import Bm25

from collegium_archive.stores.search.embedder import DIMENSIONS
from collegium_archive.stores.search.vectors import Embedded, Passage, Served, Where

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
BM25 = Bm25()


def direction(*weights):
    return [*map(float, weights), *[0.0] * (DIMENSIONS - len(weights))]


def passage(paper, weights, text, namespace="team", library="default"):
    payload = {"namespace": namespace, "library": library, "paper": paper}
    return Passage(paper, direction(*weights), BM25.embed_document(text), payload)


@pytest.fixture(params=[Embedded, lambda path: Served(QdrantClient(path=str(path)))], ids=["edge", "client"])
def vectors(request, tmp_path):
    filling = request.param(tmp_path / "qdrant")
    filling.add([passage(1, (0, 0, 1), "stale"), passage(2, (3, 4), "common rare")])
    filling.add([passage(1, (1, 0), "common"), passage(3, (0, 1), "common", library="other")])
    filling.add([passage(4, (1, 0), "rare", namespace="rival")])
    filling.close()
    reopened = request.param(tmp_path / "qdrant")
    yield reopened
    reopened.close()


def test_dense_scores_are_cosines_and_the_later_of_two_passages_with_one_id_counts(vectors):
    found = vectors.nearest(direction(1, 0), Where("team"), 10)
    assert dict(found) == pytest.approx({1: 1, 2: 0.6, 3: 0}, abs=1e-5)
    assert [number for number, _ in found] == [1, 2, 3]
    assert (vectors.holds(1), vectors.holds(9)) == (True, False)


def test_keywords_find_only_passages_that_have_them(vectors):
    assert [number for number, _ in vectors.nearest(BM25.embed_query("rare stale"), Where("team"), 10)] == [2]


@pytest.mark.parametrize(
    ("where", "found"),
    [
        (Where("rival"), {4}),
        (Where("team", "other"), {3}),
        (Where("team", among=[2, 4]), {2}),
        (Where("team", besides=[1]), {2, 3}),
    ],
)
def test_a_filter_holds(vectors, where, found):
    assert set(dict(vectors.nearest(direction(1, 1), where, 10))) == found
