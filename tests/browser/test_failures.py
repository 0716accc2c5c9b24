"""A page that is left open while `collegium run`, an agent or the provider fails."""

import sys
import threading
from contextlib import ExitStack, contextmanager

from playwright.sync_api import expect

from tests.support import dial
from tests.support.provider import HangUp, ScriptedProvider
from tests.support.workspace import MODEL, eventually, free_port

CRASHES_WHEN_TOLD = """import pathlib, sys, time
while not pathlib.Path("crash").exists():
    time.sleep(0.1)
sys.exit("No module named jax")
"""


@contextmanager
def following(workspace, page):
    """Starts `collegium run`, and opens its campaign through `collegium ui`."""
    with workspace.started() as run:
        eventually(lambda: workspace.status().phase == "Running", 240)
        with workspace.started("ui", "--no-browser") as ui:
            page.goto(ui.stdout.readline().strip())
            page.get_by_role("link", name="trial").click()
            yield run


def state(page):
    return page.locator(".heading .badge")


def test_a_killed_run_is_shown_as_stopped_and_the_same_page_follows_it_to_its_end(workspace, page, look):
    may_answer, climb = threading.Event(), dial.climber(30)
    with ScriptedProvider(lambda request: may_answer.wait(600) and climb(request)) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, budget={"experiments": 1})
        with following(workspace, page) as run:
            expect(page.locator("#agent-lab-0 .badge")).to_have_text("Working")
            run.kill()
            expect(state(page)).to_have_text("Stopped")
            expect(page.locator("#halt")).to_contain_text("ended before the campaign did")
            expect(page.locator("#agent-lab-0 .badge")).to_have_text("Stopped")
            look("killed")

            may_answer.set()
            workspace.run()
            expect(state(page)).to_have_text("Completed")
            expect(page.locator("#finding h2")).to_have_text("Finding Confirmed")


def test_a_crashed_agent_is_shown_with_its_last_words(workspace, page, look):
    workspace.describe({"agent": {"command": [sys.executable, "-c", CRASHES_WHEN_TOLD]}})
    with following(workspace, page) as run:
        workspace.write({"crash": ""})
        assert run.wait(240) == 1
        expect(state(page)).to_have_text("Failed")
        expect(page.locator("#hindrance")).to_contain_text("No module named jax")
        expect(page.locator("#agent-lab-0 .badge")).to_have_text("Failed")
        expect(page.locator("#agent-lab-0")).to_contain_text("No module named jax")
        look("crashed")


def test_a_provider_that_goes_down_is_named_and_the_page_shows_the_end_once_it_is_back(workspace, page, look):
    is_down, port = threading.Event(), free_port()
    with ExitStack() as first:
        provider = first.enter_context(ScriptedProvider(lambda _: is_down.wait(600) and HangUp(), port=port))
        workspace.use(provider)
        workspace.describe({"model": MODEL}, budget={"experiments": 1})
        with following(workspace, page) as run:
            first.close()
            is_down.set()
            expect(page.locator("#agent-lab-0")).to_contain_text("Waiting for its provider")
            expect(state(page)).to_have_text("Stalled")
            expect(page.locator("#hindrance")).to_contain_text("ProviderUnavailable")
            look("provider-down")

            with ScriptedProvider(dial.climber(30), port=port):
                workspace.finish(run)
            assert page.reload().status == 200
            expect(state(page)).to_have_text("Completed")
