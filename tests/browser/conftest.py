import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.pages import log_in, served

expect.set_options(timeout=90_000)
DESKTOP, PHONE = {"width": 1200, "height": 900}, {"width": 360, "height": 800}
UNREADABLE = Path(__file__).with_name("unreadable.js").read_text()


@pytest.fixture(scope="session")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "Install Chromium, or give its path in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page on which any script error, dialog or breach of the security policy fails the test."""
    context = browser.new_context(viewport=DESKTOP, ignore_https_errors=True)
    context.set_default_timeout(90_000)
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("dialog", lambda dialog: faults.append(f"dialog: {dialog.message}"))
    opened.on(
        "console", lambda message: faults.append(message.text) if "Content Security" in message.text else None
    )
    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def look(page):
    """Checks that the page can be read at both widths. Pictures go to the folder SCREENSHOTS, if set."""

    def look(name):
        for device, size in (("phone", PHONE), ("desktop", DESKTOP)):
            page.set_viewport_size(size)
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"{name}-{device}.png"), full_page=True)
            assert page.evaluate(UNREADABLE) == [], f"{name} on a {device}"

    return look


@pytest.fixture
def site(stage, page):
    """The address of the stage's pages, where `page` is logged in."""
    with served(stage) as url:
        log_in(page, url)
        yield url
