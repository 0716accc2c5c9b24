"""Refusing, renaming and withdrawing an upload, and taking uploads from a folder."""

from contextlib import closing

import pytest
from sqlalchemy import func, select

from collegium.api.papers import Renaming
from collegium.client import Refused
from collegium.tokens import Claims, sign
from collegium_archive.papers import pdf_text
from collegium_archive.stores.database import TABLES
from tests.support import pdfs
from tests.support.stage import KEY, Stage

pytestmark = pytest.mark.slow

STAMP = "Downloaded from the university library on 3 May 2026. For personal use only."
PROSE = "The survey counted the nests along each stretch of the river, and then weighed the eggs. "


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One archive, since each loads the model."""
    folder = tmp_path_factory.mktemp("uploads")
    stage = Stage(folder / "state", without_login=True, watched=folder / "watched")
    with closing(stage.archive):
        yield stage


@pytest.fixture
def browse(shared, namespace):
    token = sign(Claims(role="owner", namespace=namespace), KEY)
    headers = {"Authorization": f"Bearer {token}", "Accept": "text/html"}
    return lambda method, path, **form: shared.http.request(method, path, data=form or None, headers=headers)


@pytest.fixture
def paper(owner, namespace):
    return owner.upload(namespace, "owls.pdf", pdfs.pdf("Owls hunt mice at night."))


def kept(stage):
    """The count of each table's rows, and every file of the blobs and the staging folder."""
    rows = {
        name: stage.archive.database.value(select(func.count()).select_from(table))
        for name, table in TABLES.tables.items()
    }
    return rows, {path for name in ("blobs", "staging") for path in (stage.folder / name).rglob("*")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: pdfs.photographed(STAMP), "looks scanned"),
        (lambda: pdfs.photographed(*(f"{STAMP} Page {n}" for n in range(5))), "looks scanned"),
        (lambda: pdfs.photographed(PROSE * 20, STAMP, STAMP, STAMP), "looks scanned"),
        (lambda: pdfs.pdf(PROSE, PROSE * 2)[:-40], "is broken"),
        (lambda: b"%PDF-1.7\nNothing follows.\n%%EOF", "is broken"),
    ],
    ids=["one stamp", "a stamp on each page", "a cover sheet", "cut short", "no pages"],
)
def test_a_stamped_scan_or_a_broken_pdf_is_refused_and_nothing_is_kept(
    shared, owner, namespace, content, cause
):
    before = kept(shared)
    with pytest.raises(Refused, match=cause):
        owner.upload(namespace, "bad.pdf", content())
    assert kept(shared) == before


def test_a_scan_that_went_through_ocr_is_read():
    pages = [f"{STAMP}\nChapter {name}. {PROSE * 10}" for name in ("one", "two", "three")]
    pages = [
        page.replace("survey", word) for page, word in zip(pages, ("warden", "team", "farmer"), strict=True)
    ]
    assert "The farmer counted the nests" in pdf_text.read(pdfs.photographed(*pages))["text"]


def test_a_renamed_upload_keeps_its_number_and_its_link(owner, paper, browse):
    renamed = owner.rename_upload(paper.id, "  Night\nhunters ")
    assert renamed == paper.model_copy(update={"title": "Night hunters"})
    assert "Night hunters" in browse("GET", "/papers").text
    assert browse("GET", "/uploads/owls.pdf").content == owner.paper_file(paper.id, "paper.pdf")


@pytest.mark.parametrize("title", ["", " \u200b ", "x" * 301])
def test_a_title_that_is_empty_or_too_long_is_refused(owner, paper, browse, title):
    with pytest.raises(Refused, match="title"):
        owner.request("PATCH", f"/papers/{paper.id}", Renaming.model_construct(title=title))
    assert browse("POST", f"/view/{paper.id}/rename", title=title).is_client_error
    assert owner.request("GET", f"/papers/{paper.id}").json()["title"] == paper.title


def test_a_withdrawn_upload_can_be_neither_listed_nor_read_until_it_is_uploaded_again(
    shared, owner, namespace, paper, browse
):
    trial, content = shared.campaign(namespace=namespace), owner.paper_file(paper.id, "paper.pdf")
    assert trial.agent().read(trial.uid, paper.id).text == "Owls hunt mice at night."
    assert owner.withdraw_upload(paper.id).withdrawn
    assert owner.withdraw_upload(paper.id).withdrawn, "a request that is repeated gets the same answer"
    with pytest.raises(Refused, match="has been withdrawn"):
        trial.agent().read(trial.uid, paper.id)
    for path in (f"/view/{paper.id}", f"/api/v1/papers/{paper.id}/files/paper.pdf", "/uploads/owls.pdf"):
        assert browse("GET", path).status_code == 404
    assert "No papers yet" in browse("GET", "/papers").text
    again = owner.upload(namespace, "owls.pdf", content)
    assert (again.id > paper.id, again.filename, again.withdrawn) == (True, "owls.pdf", False)


def test_the_page_of_an_upload_renames_and_withdraws_it(paper, browse):
    shown = browse("GET", f"/view/{paper.id}").text
    assert f'action="/view/{paper.id}/rename"' in shown
    assert f'action="/view/{paper.id}/withdraw"' in shown
    assert "Night hunters</h1>" in browse("POST", f"/view/{paper.id}/rename", title="Night hunters").text
    assert "No papers yet" in browse("POST", f"/view/{paper.id}/withdraw").text


def test_only_its_owner_changes_an_upload_and_nobody_a_campaigns_paper(shared, owner, namespace, paper):
    trial = shared.campaign(namespace=namespace)
    for caller, why in (
        (trial.agent(), "role owner"),
        (shared.client(role="owner", namespace="rival"), "no paper"),
    ):
        with pytest.raises(Refused, match=why):
            caller.rename_upload(paper.id, "Mine")
        with pytest.raises(Refused, match=why):
            caller.withdraw_upload(paper.id)
    trial.conclude()
    with pytest.raises(Refused, match="Only an upload"):
        owner.withdraw_upload(trial.progress.report)
    with pytest.raises(Refused, match="Only an upload"):
        owner.rename_upload(trial.progress.report, "Mine")


def test_a_watched_folder_gives_each_pdf_once_and_not_again_after_its_withdrawal(shared, browse):
    folder, content = shared.folder.parent / "watched", pdfs.pdf("Comets grow tails near the sun.")
    folder.mkdir()
    for name in ("comets.pdf", ".unfinished.pdf", "notes.txt"):
        (folder / name).write_bytes(content if name == "comets.pdf" else b"Not a PDF.")
    assert browse("GET", "/update").json()["added"] == [], "the folder is no tenant's"
    intake = shared.http.get("/update").json()
    assert ([one["filename"] for one in intake["added"]], intake["refused"]) == (["comets.pdf"], [])
    shared.operator.withdraw_upload(intake["added"][0]["id"])
    (folder / "copy.pdf").write_bytes(content)
    assert shared.http.get("/update").json()["added"] == []
    assert (folder / "comets.pdf").read_bytes() == content
