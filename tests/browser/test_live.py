"""A page that keeps itself up to date while a person is using it."""

import pytest
from playwright.sync_api import expect

from collegium.api.approvals import Decision
from collegium.api.runs import Heartbeat
from tests.support.pages import ask_approval, log_in, served

SELECT = """(element, [start, end]) =>
    getSelection().setBaseAndExtent(element.firstChild, start, element.firstChild, end)"""


@pytest.fixture
def trial(stage):
    return stage.campaign(agents=3, budget={"experiments": 9})


def await_update(page, trial, level=60):
    """Has one more experiment scored, and waits for the page to show it."""
    spent = trial.progress.spent.experiments
    trial.submit(level, agent=2)
    trial.referee()
    expect(page.locator("#budgets")).to_contain_text(f"{spent + 1} of 9")


def card(page, approval):
    return page.locator(f"#approval-{approval['id']}")


def test_it_updates_while_a_person_types_and_keeps_their_text_and_caret(trial, site, page):
    page.goto(f"{site}/campaigns/{trial.uid}")
    box = page.get_by_label("They read it at their next step")
    box.click()
    page.keyboard.type("Go on.")
    for _ in "on.":
        page.keyboard.press("ArrowLeft")
    ask_approval(trial, 0)
    await_update(page, trial)
    page.keyboard.type("straight ")
    expect(box).to_have_value("Go straight on.")


def test_it_updates_while_a_link_has_the_focus_or_text_is_selected(trial, site, page):
    page.goto(f"{site}/campaigns/{trial.uid}")
    link = page.get_by_role("link", name="Dollars")
    link.focus()
    await_update(page, trial)
    expect(link).to_be_focused()
    page.locator("#finding .lead").evaluate(SELECT, [0, 40])
    selected = page.evaluate("getSelection().toString()")
    await_update(page, trial, 70)
    assert "development score" in selected
    assert page.evaluate("getSelection().toString()") == selected


def test_it_keeps_what_is_scrolled_in_either_direction(trial, site, page):
    approval = ask_approval(trial, 0, "A long plan.\n" * 100)
    trial.submit(20, agent=1)
    lease = trial.lease()

    def print_up_to(text):
        heartbeat = Heartbeat(epoch=lease.epoch, output=text, printed=len(text))
        trial.as_referee().request("POST", f"/runs/{lease.run}/heartbeat", heartbeat)

    print_up_to("loss " * 400 + "\n")
    page.goto(f"{site}/campaigns/{trial.uid}")
    plan, output = card(page, approval).locator("pre"), page.locator(f"#output-{lease.run} pre")
    plan.evaluate("plan => plan.scrollTo(0, 200)")
    output.evaluate("output => output.scrollTo(300, 0)")
    page.evaluate("scrollTo(0, 150)")
    print_up_to("loss " * 400 + "\nsecond epoch\n")
    expect(output).to_contain_text("second epoch")
    scrolled = plan.evaluate("plan => plan.scrollTop"), output.evaluate("output => output.scrollLeft")
    assert (*scrolled, page.evaluate("scrollY")) == (200, 300, 150)


def test_it_says_so_when_it_cannot_update(stage, trial, page, look):
    with served(stage) as url:
        log_in(page, url)
        page.goto(f"{url}/campaigns/{trial.uid}")
        page.context.clear_cookies()
        expect(page.get_by_role("status")).to_contain_text("You are logged out.")
        log_in(page, url)
        expect(page.get_by_role("status")).to_have_text("")
    expect(page.get_by_role("status")).to_contain_text("Not updated since")
    expect(page.get_by_role("status")).to_contain_text("The archive does not answer.")
    look("not-updated")


def test_the_open_list_comes_to_show_that_an_approval_waits(trial, site, page):
    page.goto(site)
    expect(page.locator("tbody .badge")).to_have_text("Running")
    ask_approval(trial, 1)
    expect(page.locator("tbody .badge")).to_have_text("Waiting")
    expect(page.get_by_text("Your approval is needed by lab-1.")).to_be_visible()


def test_notes_in_one_approval_outlast_the_answer_to_another_and_reach_their_agent(trial, site, page, look):
    first, second = ask_approval(trial, 0), ask_approval(trial, 1)
    page.goto(f"{site}/campaigns/{trial.uid}")
    card(page, second).get_by_label("Notes").fill("Try a smaller step.")
    look("two-approvals")
    card(page, first).get_by_role("button", name="Send back").click()
    expect(page.get_by_role("status")).to_contain_text("write in its notes what should change")
    card(page, first).get_by_role("button", name="Approve").click()
    expect(card(page, first)).to_have_count(0)
    expect(card(page, second).get_by_label("Notes")).to_have_value("Try a smaller step.")
    card(page, second).get_by_role("button", name="Approve").click()
    expect(card(page, second)).to_have_count(0)
    assert ask_approval(trial, 0)["decision"] == {"approved": True, "notes": ""}
    assert ask_approval(trial, 1)["decision"] == {"approved": True, "notes": "Try a smaller step."}


def test_typing_goes_on_while_the_approvals_around_it_come_and_go(stage, trial, site, page):
    first, second = ask_approval(trial, 0), ask_approval(trial, 1)
    page.goto(f"{site}/campaigns/{trial.uid}")
    card(page, second).get_by_label("Notes").click()
    page.keyboard.type("Try ")
    stage.operator.decide(trial.uid, first["id"], Decision(approved=True))
    third = ask_approval(trial, 2)
    expect(card(page, third)).to_be_visible()
    page.keyboard.type("less.")
    expect(card(page, second).get_by_label("Notes")).to_have_value("Try less.")

    stage.operator.decide(trial.uid, second["id"], Decision(approved=True))
    expect(card(page, second).get_by_role("button", name="Approve")).to_be_disabled()
    expect(card(page, second).get_by_label("Notes")).to_have_value("Try less.")


@pytest.mark.parametrize("is_double_click", [True, False])
def test_a_second_click_does_not_approve_the_agent_that_moved_under_the_pointer(
    trial, site, page, is_double_click
):
    first, second = ask_approval(trial, 0), ask_approval(trial, 1)
    page.goto(f"{site}/campaigns/{trial.uid}")
    if not is_double_click:
        # The pause for which moved buttons take no click then lasts however slow this machine is.
        page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
    button = card(page, first).get_by_role("button", name="Approve")
    place = button.bounding_box()
    button.click()
    expect(card(page, first)).to_have_count(0)
    following = card(page, second).get_by_role("button", name="Approve")
    assert following.bounding_box() == place
    if is_double_click:
        following.click(trial=True)
    for press in (page.mouse.down, page.mouse.up):
        press(click_count=2 if is_double_click else 1)
    await_update(page, trial)
    assert (ask_approval(trial, 0)["decision"]["approved"], ask_approval(trial, 1)["decision"]) == (
        True,
        None,
    )
