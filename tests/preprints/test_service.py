"""`collegium serve`, used as Agent Laboratory and people use it."""

import re

import httpx2
import pytest

from tests.support import pdfs
from tests.support.workspace import Workspace, eventually

pytestmark = pytest.mark.slow

FILLER = "The committee met again and discussed the schedule of the coming quarter in some detail. " * 40


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("served"))
    with workspace.started("serve", "--port", 0, "--watch", "lab/uploads"):
        url = eventually(lambda: re.search(r"http://\S+", (workspace.folder / "stderr.txt").read_text()))[0]
        with httpx2.Client(base_url=url, timeout=200, trust_env=False) as http:
            http.workspace = workspace
            yield http


def upload(served, content, name="paper.pdf"):
    return served.post("/upload", files={"pdf": (name, content, "application/pdf")})


def best(served, query):
    return served.get("/api/search", params={"q": query}).json()["results"][0]


def test_a_paper_is_found_by_the_meaning_of_its_last_page_as_soon_as_its_upload_returns(served):
    long = pdfs.pdf(
        *[FILLER] * 9, "Honeybees tell each other where flowers are by a waggling dance in the hive."
    )
    assert upload(served, pdfs.pdf(FILLER), "minutes.pdf").status_code == 302
    assert upload(served, long, "Bees & co.pdf").status_code == 302
    found = served.get("/api/search", params={"q": "how insects communicate about food"}).json()
    hit, similarities = found["results"][0], [result["similarity"] for result in found["results"]]
    assert found["query"] == "how insects communicate about food"
    assert (hit["filename"], hit["verification"]) == ("Bees-co.pdf", "Unmeasured")
    assert hit["passage"] == "Honeybees tell each other where flowers are by a waggling dance in the hive."
    assert (hit["is_match"], found["searched_by"]) == (True, "meaning")
    assert similarities == sorted(similarities, reverse=True)
    assert httpx2.get(hit["pdf_url"]).content == long
    assert "Bees-co.pdf" in served.get(f"/view/{hit['id']}").text


def test_a_rare_word_decides_between_papers_that_mean_the_same(served):
    for code in ("zqxv17", "kwrp42", "mmtb09"):
        upload(served, pdfs.pdf(f"{FILLER[:700]} We call the protocol {code}."), f"{code}.pdf")
    assert best(served, "kwrp42")["filename"] == "kwrp42.pdf"


def test_two_files_with_one_name_are_both_kept_and_one_file_only_once(served):
    first, second = (
        pdfs.pdf("Glaciers retreat as summers warm."),
        pdfs.pdf("Sourdough needs a lively starter."),
    )
    places = [
        upload(served, content, "../same.pdf").headers["location"] for content in (first, second, first)
    ]
    assert places[0] == places[2] != places[1]
    assert [httpx2.get(best(served, q)["pdf_url"]).content for q in ("melting ice", "baking bread")] == [
        first,
        second,
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdfs.scanned, "looks scanned"),
        (pdfs.encrypted, "is encrypted"),
        (lambda: pdfs.pdf("Half a file.")[:900], "is broken"),
        (lambda: b"", "is broken"),
        (lambda: pdfs.pdf(*["One more page of it."] * 301), "has 301 pages"),
        (lambda: b"%PDF" + bytes(32 * 2**20), "larger than 32 MiB"),
    ],
)
def test_a_pdf_that_cannot_be_read_is_refused_with_the_cause(served, content, cause):
    answer = upload(served, content())
    assert answer.is_client_error
    assert cause in answer.json()["message"]


def test_update_takes_in_what_was_copied_into_the_uploads_folder(served):
    files = {"comets.PDF": pdfs.pdf("Comets grow tails near the sun."), "scan.pdf": pdfs.scanned()}
    served.workspace.write(files, ".collegium/uploads")
    assert "scan.pdf has no text" in served.get("/update").json()["refused"][0]
    assert best(served, "astronomy")["filename"] == "comets.pdf"


def test_a_pdf_copied_into_the_watched_folder_is_published_with_no_request(served):
    workspace = served.workspace
    paper = pdfs.pdf("Tides follow the moon around the earth.")
    workspace.write({"Tides: a study.pdf": paper, "half.pdf": paper[:900]}, "lab/uploads")

    def told():
        return (workspace.folder / "stderr.txt").read_text()

    eventually(lambda: "(Tides-a-study.pdf)" in told() and "Not added: half.pdf is broken" in told())
    assert httpx2.get(best(served, "why the sea rises and falls")["pdf_url"]).content == paper
    workspace.write({"half.pdf": pdfs.pdf("Lichens are a fungus and an alga.")}, "lab/uploads")
    eventually(lambda: "Lichens are a fungus and an alga. (half.pdf)" in told())
    assert told().count("half.pdf is broken") == told().count("Tides-a-study.pdf") == 1


def test_the_terminal_shows_the_passage_that_matched_and_says_when_none_does(served):
    workspace = served.workspace
    sentence = "Octopuses change the colour of their skin to hide from sharks."
    workspace.write({"sea.pdf": pdfs.pdf("Minutes of the marine society.", FILLER, sentence)})
    workspace.collegium("upload", "sea.pdf", "--library", "sea")
    found = workspace.collegium("search", "cephalopod camouflage against predators", "--library", "sea")
    assert f'   "{sentence}"' in found.stdout.splitlines()
    assert "No paper matches" not in found.stdout
    missed = workspace.collegium("search", "chord progressions for jazz piano", "--library", "sea")
    assert missed.stdout.startswith('No paper matches "chord progressions for jazz piano".')


def test_the_commands_rename_and_withdraw_an_upload(served):
    workspace = served.workspace
    workspace.write({"draft.pdf": pdfs.pdf("Beavers dam streams with branches.")})
    number = workspace.json("upload", "draft.pdf", "--library", "rivers")[0]["id"]
    assert workspace.collegium("rename", number, "On", "dams").stdout == f"{number}. On dams (draft.pdf)\n"
    assert workspace.json("withdraw", number)["withdrawn"] is True
    assert "has been withdrawn" in workspace.collegium("rename", number, "Again", status=1).stderr
    assert workspace.json("search", "beavers", "--library", "rivers") == []


def test_a_search_needs_a_query(served):
    answer = served.get("/api/search")
    assert (answer.status_code, answer.json()) == (400, {"error": "No query provided"})


def test_the_commands_reach_the_running_archive_and_a_library_keeps_to_itself(served):
    workspace = served.workspace
    workspace.write({"owls.pdf": pdfs.pdf("Owls hunt mice at night.")})
    workspace.collegium("upload", "owls.pdf", "--library", "birds")
    assert [
        hit["paper"]["filename"] for hit in workspace.json("search", "raptors", "--library", "birds")
    ] == ["owls.pdf"]
    assert best(served, "owls")["filename"] != "owls.pdf"
