"""The pages in Chromium."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import httpx2
import pytest
from playwright.sync_api import expect

from collegium.api.record import Note, Submission
from collegium.tokens import Claims
from collegium_archive.queries.agent_view import guest
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from tests.cli.test_constraints import EXAMPLE as CONSTRAINED
from tests.cli.test_constraints import with_points
from tests.support import dial, pdfs
from tests.support.episodes import set_level, shell, steps, tool
from tests.support.laboratory import scientist
from tests.support.provider import Says, ScriptedProvider
from tests.support.stage import Stage, Trial, run
from tests.support.workspace import MODEL, eventually

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def test_a_person_approves_a_stage_and_walks_from_the_list_to_the_winning_diff_and_its_paper(
    workspace, page, look
):
    solve = f"Idea: Raise it {HOSTILE}\n```python\n{dial.solution(70)}print({HOSTILE!r})\n```"
    script = scientist(
        solve=solve,
        plan=f"Plan: Raise it. {HOSTILE}",
        Title="Raising <b>levels</b>",
        Method="<script>alert()</script>",
    )
    stages = [{"name": "plan", "approval": True}]
    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        lab = {"workflow": "Laboratory", "model": MODEL, "laboratory": {"solverSteps": 1, "stages": stages}}
        workspace.describe(lab, budget={"papers": 1, "usd": 1}, goal=f"Solve more. {HOSTILE}")
        with workspace.started() as run:
            eventually(lambda: workspace.status().phase == "Running")
            with workspace.started("ui", "--no-browser") as ui:
                url = ui.stdout.readline().strip()
                assert httpx2.get(url.partition("?")[0]).status_code == 401
                page.goto(url)
                page.get_by_role("link", name="trial").click()
                expect(page.get_by_text(f"Raise it. {HOSTILE}")).to_be_visible()
                look("approval")
                page.get_by_label("Notes").fill("Think bigger.")
                page.get_by_role("button", name="Send back").click()
                expect(page.get_by_role("status")).to_have_text("Sent back the plan of lab-0.")
                eventually(lambda: any("Think bigger." in prompt for prompt in provider.prompts))
                expect(page.locator("#approval-2")).to_be_visible()
                page.get_by_label("Notes").fill("Mind the hard items.")
                page.get_by_role("button", name="Approve").click()
                workspace.finish(run)
                assert any("Mind the hard items." in prompt for prompt in provider.prompts)

                # The page follows by itself, even though the archive of `collegium run` has gone.
                page.get_by_role("link", name="See the winning change").click()
                expect(page.locator(".diff .added").first).to_have_text("+LEVEL = 70")
                expect(page.locator("details", has_text="Output").locator("pre").first).to_have_text(HOSTILE)
                page.locator(".call summary", has_text="experiments").click()
                expect(page.get_by_text("Take the next step of the plan")).to_be_visible()
                look("contribution")
                page.get_by_role("link", name="Read its paper").click()
                expect(page.get_by_role("heading", level=1)).to_have_text("Raising <b>levels</b>")
                expect(page.get_by_text("Rigour: 7 of 10")).to_be_visible()
                assert page.locator("main script, main img[src=x]").count() == 0
                assert (
                    page.request.get(page.get_by_role("link", name="PDF").evaluate("a => a.href")).body()[:4]
                    == b"%PDF"
                )
                look("paper")


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """An archive with campaigns of several kinds in one namespace, and a secret one in another."""
    stage, rng = Stage(tmp_path_factory.mktemp("filled") / "state"), Random(1)
    secret = stage.campaign(namespace="other", name="secret")
    secret.conclude()
    large = stage.campaign(name="large", strategy="Graph", agents=4, budget={"experiments": 3000})
    large.agent(1).note(
        large.uid, Note(kind="hypothesis", parents=[large.progress.baseline.commit], text=HOSTILE)
    )
    archive, scored = stage.archive, [large.record.baseline()]
    for number in range(2100):
        parent = rng.choice(sorted(scored[-60:], key=lambda one: -one.score)[:20])
        made = {
            "parents": [parent.commit],
            "description": f"Try {number}",
            "files": {"solution.py": f"N = {number}"},
        }
        report = {"outcome": "scored", "score": parent.score + rng.gauss(-0.004, 0.01)}
        if number % 20 == 0:
            report = {"outcome": "crashed", "detail": "NameError"}
        run(large.add_result(large.agents[number % 4], Submission(**made), **report))
        scored += [one for one in large.record.recent(1) if one.score is not None]
    joined = stage.campaign(name="joined")
    edit = Submission(
        parents=[joined.progress.baseline.commit], description="By hand", files={"solution.py": "N = 1"}
    )
    run(archive.submission_commands.submit(joined.uid, guest("visitor_guest"), edit, "guest"))
    Trial(stage, name="broken").referee(outcome="crashed", detail="No module named 'jax'")
    Trial(stage, name="new")
    archive.close()
    with start(StateFolder(stage.folder), stage.providers) as services, attended(services.archive):
        yield services, secret


@contextmanager
def attended(archive):
    """As by an operator, without which the pages would say that every campaign has stopped."""
    done = threading.Event()

    def follow():
        cursor = None
        while not done.is_set():
            cursor = archive.changes(cursor, 1).cursor

    following = threading.Thread(target=follow)
    following.start()
    yield
    done.set()
    following.join()


@pytest.fixture
def logged_in(filled, page):
    services, _ = filled
    page.goto(services.archive_url)
    page.get_by_label("Token").fill(services.token(Claims(role="owner", namespace="team")))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Campaigns")).to_be_visible()
    return services.archive_url


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_large_failed_and_new_campaigns_all_read_well(logged_in, page, look, scheme):
    page.emulate_media(color_scheme=scheme)
    red = int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red > 128) == (scheme == "light")
    look(f"campaigns-{scheme}")
    for name, said in (
        ("broken", "No module named 'jax'"),
        ("new", "Nothing is scored yet"),
        ("large", "NameError"),
    ):
        page.goto(logged_in)
        page.get_by_role("link", name=name).click()
        expect(page.get_by_text(said).last).to_be_visible()
        look(f"{name}-{scheme}")
    expect(page.locator("svg circle")).to_have_count(1 + 2100)
    page.get_by_role("link", name="Graph", exact=True).click()
    expect(page.locator("svg circle")).to_have_count(2000)
    assert page.locator("svg circle.ancestor").count() > 10
    look(f"graph-{scheme}")
    page.get_by_role("link", name="Open hypotheses").click()
    expect(page.get_by_role("cell", name=HOSTILE)).to_be_visible()


def test_a_guest_is_listed_beside_the_agents(logged_in, page, look):
    page.get_by_role("link", name="joined").click()
    expect(page.get_by_role("row", name="visitor_guest")).to_contain_text("Queued By hand")
    look("guest")


def test_a_wrong_token_and_a_wrong_address_are_refused_in_words(logged_in, page, look):
    assert page.goto(f"{logged_in}/campaigns/none").status == 404
    expect(page.get_by_role("link", name="Back to the campaigns")).to_be_visible()
    look("error")
    page.context.clear_cookies()
    page.goto(logged_in)
    page.get_by_label("Token").fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not an owner")
    look("login")


def test_the_keyboard_alone_reaches_the_best_change(logged_in, page):
    for wanted in ("large", "See the best change"):
        for _ in range(15):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent.trim()") == wanted:
                break
        with page.expect_navigation():
            page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="The change")).to_be_visible()


def test_a_paper_is_uploaded_and_found_and_a_scan_is_refused_in_words(logged_in, page, look):
    for content, said in (
        (None, "No papers yet"),
        (pdfs.scanned(), "looks scanned"),
        (pdfs.pdf("Owls hunt mice at night."), "Unmeasured"),
    ):
        page.goto(f"{logged_in}/papers")
        if content:
            page.get_by_label("PDF").set_input_files(
                {"name": "owls.pdf", "mimeType": "application/pdf", "buffer": content}
            )
            page.get_by_role("button", name="Upload").click()
        expect(page.get_by_text(said)).to_be_visible()
    page.goto(f"{logged_in}/papers?q=birds")
    expect(page.locator(".papers li > a")).to_have_text(["Owls hunt mice at night."])
    look("papers")


def test_one_namespace_sees_nothing_of_another(logged_in, filled, page):
    _, secret = filled
    assert "secret" not in page.content()
    for path in (f"/campaigns/{secret.uid}", f"/campaigns/{secret.uid}/graph", "/view/1"):
        assert page.goto(logged_in + path).status in (403, 404)
        assert "secret" not in page.content()


@contextmanager
def another_site():
    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Blank) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_another_sites_page_can_neither_read_nor_post(logged_in, page):
    """It is on the same host, so the browser does send the cookie."""
    with another_site() as site:
        page.goto(site)
        assert (
            page.evaluate(
                "url => fetch(url, {credentials: 'include'}).then(() => 'read', () => 'refused')", logged_in
            )
            == "refused"
        )
        page.set_content(f'<form method="post" action="{logged_in}/upload"><button>Go</button></form>')
        page.get_by_role("button").click()
        expect(page.get_by_text("Another site's page may not use the archive.")).to_be_visible()


def test_a_person_follows_an_episode_as_it_goes_and_tells_the_agent_something(workspace, page, look):
    told = threading.Event()

    def wait_to_be_told(request):
        assert told.wait(120)
        return Says(
            "I will raise it.", tool=shell(f"{set_level(70)}\necho 'print({HOSTILE!r})' > /dev/null").tool
        )

    def submit_when_seen(request):
        assert seen.wait(120)
        return tool("submit", description="Raise the level")

    seen = threading.Event()
    script = steps(shell(f"cat solution.py; echo '{HOSTILE}'"), wait_to_be_told, submit_when_seen)
    with ScriptedProvider(script, thinks=10) as provider:
        workspace.use(provider)
        workspace.describe({"workflow": "Investigate", "model": MODEL}, budget={"experiments": 1})
        with workspace.started() as run:
            eventually(lambda: workspace.status().phase == "Running")
            with workspace.started("ui", "--no-browser") as ui:
                page.goto(ui.stdout.readline().strip())
                page.get_by_role("link", name="trial").click()
                eventually(lambda: len(provider.served) == 1)
                page.get_by_label("They read it at their next step").fill(f"Go higher. {HOSTILE}")
                page.get_by_role("button", name="Tell them").click()
                expect(page.locator(".told")).to_contain_text(f"Go higher. {HOSTILE}")
                look("messages")
                page.get_by_role("link", name="Its latest episode").click()
                expect(page.get_by_text("The model is working on this step.")).to_be_visible()
                told.set()
                expect(page.get_by_text("I will raise it.")).to_be_visible()
                expect(page.locator(".result").first).to_contain_text(HOSTILE)
                seen.set()
                workspace.finish(run)
                expect(page.get_by_text("Lesson: A higher level")).to_be_visible()
                expect(page.locator(".told").first).to_contain_text(f"owner: Go higher. {HOSTILE}")
                assert page.locator(".tool b").all_inner_texts() == ["shell", "shell", "submit"]
                look("episode")
                page.get_by_role("link", name="episodes").click()
                expect(page.locator("tbody tr")).to_have_count(1)
                look("episodes")


def test_the_trade_off_shows_the_constraint_and_the_runs_that_break_it(workspace, page, look):
    replies = iter(map(with_points, [30, 12, 4, 9, 16]))
    with ScriptedProvider(lambda _: next(replies)) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, CONSTRAINED, strategy="Greedy", budget={"experiments": 5})
        workspace.run()
    with workspace.started("ui", "--no-browser") as ui:
        page.goto(ui.stdout.readline().strip())
        page.get_by_role("link", name="trial").click()
        chart = page.get_by_role("img", name="Each run's score against its points.")
        bound = chart.locator(".bound").bounding_box()
        beyond = [
            circle.bounding_box()["x"] > bound["x"] + bound["width"]
            for circle in chart.locator(".broken").all()
        ]
        assert (beyond, chart.locator("circle").count()) == ([True, True], 6)
        look("trade-off")
