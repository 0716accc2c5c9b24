"""One contract, on Qdrant's embedded engine and on its client's local stand-in for a server."""

from contextlib import closing

import pytest
from qdrant_client import QdrantClient

from collegium_archive.stores.search.embedder import DIMENSIONS
from collegium_archive.stores.search.vectors import COLLECTION, Embedded, Point, Served, Where
from collegium_archive.stores.search.words import BM25

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
WORDS = 100
"""Added to a paper's number, it gives the id of the point with its words."""


def direction(*weights):
    return [*map(float, weights), *[0.0] * (DIMENSIONS - len(weights))]


def passage(paper, weights, text, namespace="team", library="default"):
    payload = {"namespace": namespace, "library": library, "paper": paper, "text": text}
    return [
        Point(paper, direction(*weights), payload),
        Point(WORDS + paper, BM25.embed_document(text), payload),
    ]


@pytest.fixture(params=[Embedded, lambda path: Served(QdrantClient(path=str(path)))], ids=["edge", "client"])
def vectors(request, tmp_path):
    filling = request.param(tmp_path / "qdrant")
    filling.add(passage(1, (0, 0, 1), "stale") + passage(2, (3, 4), "common rare"))
    filling.add(passage(1, (1, 0), "common") + passage(3, (0, 1), "common", library="other"))
    filling.add(passage(4, (1, 0), "rare", namespace="rival"))
    filling.close()
    reopened = request.param(tmp_path / "qdrant")
    yield reopened
    reopened.close()


def test_dense_scores_are_cosines_and_the_later_of_two_passages_with_one_id_counts(vectors):
    found = vectors.nearest(direction(1, 0), Where("team"), 10)
    assert dict(found) == pytest.approx({1: 1, 2: 0.6, 3: 0}, abs=1e-3)
    assert [number for number, _ in found] == [1, 2, 3]
    assert (vectors.holds(1), vectors.holds(9)) == (True, False)


def test_keywords_find_only_passages_that_have_them(vectors):
    found = vectors.nearest(BM25.embed_query("rare stale"), Where("team"), 10)
    assert vectors.texts([number for number, _ in found]) == {WORDS + 2: "common rare"}


def test_a_removed_paper_loses_its_meanings_and_its_words(vectors):
    vectors.remove(2)
    assert set(dict(vectors.nearest(direction(1, 1), Where("team"), 10))) == {1, 3}
    assert vectors.nearest(BM25.embed_query("rare"), Where("team"), 10) == []


@pytest.mark.parametrize("limit", [1, 3, 30])
def test_nearer_passages_that_the_reader_may_not_see_crowd_out_none_that_it_may(vectors, limit):
    for paper in range(10, 30):
        vectors.add(passage(paper, (1, 1), "common", namespace="rival"))
    vectors.tidy()
    found = vectors.nearest(direction(1.1, 1), Where("team"), limit)
    assert [number for number, _ in found] == [2, 1, 3][:limit]


def test_the_collection_of_the_earlier_layout_is_dropped_and_no_other(tmp_path):
    client = QdrantClient(path=str(tmp_path))
    for name in ("collegium-passages", "of-another-program"):
        client.create_collection(name, vectors_config={})
    with closing(Served(client)):
        assert {one.name for one in client.get_collections().collections} == {
            COLLECTION.format("collegium"),
            "of-another-program",
        }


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
