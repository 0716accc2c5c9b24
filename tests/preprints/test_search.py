"""Search in the library, through the API and on its page."""

import re
import shutil
from contextlib import closing

import pytest

from collegium.api.papers import Draft
from collegium.tokens import Claims, sign
from tests.support import pdfs
from tests.support.stage import KEY, Stage

pytestmark = pytest.mark.slow

BEES = "Honeybees tell each other where flowers are by a waggling dance in the hive."
GLACIERS = "Glaciers retreat up their valleys as the summers grow warmer."
MINUTES = [
    " ".join(f"The committee discussed item {page}-{item} of its schedule at length." for item in range(45))
    for page in range(9)
]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One archive, since each loads the model."""
    stage = Stage(tmp_path_factory.mktemp("search") / "state")
    with closing(stage.archive):
        yield stage


def page(stage, namespace, path, **query):
    token = sign(Claims(role="owner", namespace=namespace), KEY)
    return stage.http.get(path, params=query, headers={"Authorization": f"Bearer {token}"}).text


def catch_up(stage):
    """As housekeeping does each minute."""
    stage.http.portal.call(stage.archive.search.catch_up)


def test_a_paraphrase_finds_a_sentence_past_the_first_20000_characters(shared, owner, namespace):
    assert len("".join(MINUTES)) > 20_000
    long = owner.upload(namespace, "long.pdf", pdfs.pdf(*MINUTES, BEES))
    owner.upload(namespace, "ice.pdf", pdfs.pdf(GLACIERS))
    query = "bees signal the location of nectar by dancing"
    found = owner.search_papers(namespace, query)
    assert [(hit.paper.id, hit.passage) for hit in found.matches] == [(long.id, BEES)]
    assert (found.searched_by, found.notice) == ("meaning", None)
    assert owner.search(namespace, query) == found.hits
    assert f"<q>{BEES}</q>" in page(shared, namespace, "/papers", q=query)


def test_a_query_about_something_else_matches_nothing_and_still_gets_the_nearest(shared, owner, namespace):
    paper = owner.upload(namespace, "ice.pdf", pdfs.pdf(GLACIERS))
    hits = owner.search(namespace, "tax on inherited property")
    assert [(hit.paper.id, hit.is_match) for hit in hits] == [(paper.id, False)]
    assert "No paper matches “tax on inherited" in page(
        shared, namespace, "/papers", q="tax on inherited property"
    )
    assert "No paper matches" not in page(shared, namespace, "/papers", q="melting mountain ice")


def test_a_passage_is_text_on_the_page(shared, owner, namespace):
    owner.upload(
        namespace, "tags.pdf", pdfs.pdf(GLACIERS, "The tag <b>zqxv17</b> marks every sample of ours.")
    )
    assert "<q>The tag &lt;b&gt;zqxv17&lt;/b&gt; marks" in page(shared, namespace, "/papers", q="zqxv17")


def test_one_long_paper_does_not_crowd_out_the_others(owner, namespace):
    long = owner.upload(namespace, "long.pdf", pdfs.pdf(*MINUTES))
    short = owner.upload(namespace, "short.pdf", pdfs.pdf(GLACIERS))
    hits = owner.search(namespace, "the committee discussed its schedule")
    assert [hit.paper.id for hit in hits] == [long.id, short.id]


def test_search_follows_a_renaming_and_a_withdrawal(owner, namespace):
    paper = owner.upload(namespace, "ice.pdf", pdfs.pdf(GLACIERS))
    other = owner.upload(namespace, "bees.pdf", pdfs.pdf(BEES))
    owner.rename_upload(paper.id, "A survey of volcanic eruptions")
    (hit,) = owner.search_papers(namespace, "volcanoes and lava").matches
    assert (hit.paper.id, hit.passage) == (paper.id, "A survey of volcanic eruptions")
    owner.withdraw_upload(paper.id)
    assert [hit.paper.id for hit in owner.search(namespace, GLACIERS, limit=1)] == [other.id]


def test_no_passage_of_a_report_or_a_verdict_reaches_an_agent_or_a_guest(shared, owner, namespace):
    first = shared.campaign(namespace=namespace, name="first")
    best = first.experiment(60)
    draft = Draft(title="Turning the dial", abstract="Solve more by turning it.", experiments=[best.commit])
    paper = first.agent().publish(first.uid, draft)
    first.conclude()
    second = shared.campaign(namespace=namespace, name="second", strategy="Papers")
    report = shared.archive.papers.get(first.progress.report)
    assert "The gain held" in report.abstract
    assert owner.search(namespace, report.abstract)[0].paper.id == report.id
    as_written = " ".join(shared.archive.papers.text(paper).split())
    for reader in (second.agent(), owner.as_guest("visitor")):
        for query in (report.abstract, report.title, "Confirmed", "the verdict on sealed items"):
            found = reader.search_papers(namespace, query, limit=50)
            assert [(hit.paper.id, hit.paper.version) for hit in found.hits] == [(paper.id, 1)]
            assert found.hits[0].passage in as_written
            assert not re.search("Confirmed|gain held", found.model_dump_json())


def test_with_no_model_search_goes_by_words_and_says_so_until_the_model_comes(stage, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
        patch.setenv("HF_HUB_OFFLINE", "1")
        paper = stage.operator.upload("team", "bees.pdf", pdfs.pdf(MINUTES[0], BEES))
        stage.operator.upload("team", "ice.pdf", pdfs.pdf(GLACIERS))
        found = stage.operator.search_papers("team", "dancing honeybee")
        assert [(hit.paper.id, hit.passage, hit.is_match) for hit in found.hits] == [(paper.id, BEES, True)]
        assert found.searched_by == "words"
        assert stage.operator.search("team", "insects") == []
        shown = page(stage, "team", "/papers", q="insects")
        assert "went by words alone" in shown
        assert "No paper matches" in shown
    with stage.down():
        pass
    catch_up(stage)
    found = stage.operator.search_papers("team", "insects")
    assert (found.hits[0].passage, found.searched_by) == (BEES, "meaning")


def test_an_index_of_the_earlier_layout_is_replaced_and_a_withdrawal_survives_a_crash(stage):
    kept = stage.operator.upload("team", "bees.pdf", pdfs.pdf(BEES))
    withdrawn = stage.operator.upload("team", "ice.pdf", pdfs.pdf(GLACIERS))
    stage.operator.withdraw_upload(withdrawn.id)
    with stage.down():
        pass
    catch_up(stage)
    assert [hit.paper.id for hit in stage.operator.search("team", GLACIERS, limit=1)] == [kept.id]
    index = stage.folder / "index"
    with stage.down():
        shutil.rmtree(index)
        (index / "qdrant").mkdir(parents=True)
        (index / "qdrant/edge_config.json").write_text("{}")
        (index / "papers-indexed").write_text(str(withdrawn.id))
    catch_up(stage)
    found = stage.operator.search_papers("team", "insects that signal")
    assert ([hit.passage for hit in found.hits], found.searched_by) == ([BEES], "meaning")
    assert not (index / "qdrant").exists()
