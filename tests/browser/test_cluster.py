"""The two ways to a cluster's pages: an HTTPS ingress, and `collegium ui` through a kubeconfig."""

from playwright.sync_api import expect

from tests.support import cluster_proxies
from tests.support.pages import TOKEN, ask_approval, served


def approve_with_notes(page, trial):
    """The page is open already, so this needs its script, its updates and its forms all to get through."""
    ask_approval(trial, 0)
    page.get_by_label("Notes").fill("Go on.")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("status")).to_have_text("Approved the plan of lab-0.")
    assert ask_approval(trial, 0)["decision"] == {"approved": True, "notes": "Go on."}


def test_behind_an_https_ingress_login_leads_to_the_page_asked_for_and_log_out_ends_it(
    stage, page, look, tmp_path
):
    trial = stage.campaign()
    with served(stage) as archive_url, cluster_proxies.ingress(archive_url, tmp_path) as url:
        wanted = f"{url}/campaigns/{trial.uid}?by=usd"
        assert page.goto(wanted).status == 401
        expect(page.get_by_role("button", name="Log out")).to_have_count(0)
        for token in ("guess", TOKEN):
            page.get_by_label("Token").fill(token)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        assert page.url == wanted
        (cookie,) = page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")
        approve_with_notes(page, trial)
        assert page.goto(f"{url}/metrics").status == 404

        page.goto(wanted)
        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_role("heading", name="Log in")).to_be_visible()
        look("logged-out")
        assert (page.context.cookies(), page.goto(wanted).status) == ([], 401)


def test_ui_serves_a_namespaces_pages_through_the_kubeconfig(stage, workspace, page, tmp_path):
    trial = stage.campaign()
    trial.experiment(60)
    stage.campaign(namespace="other", name="secret")
    with served(stage) as archive_url, cluster_proxies.api_server(archive_url, tmp_path) as url:
        workspace.environment["KUBECONFIG"] = cluster_proxies.kubeconfig(url, tmp_path)
        with workspace.started("ui", "--no-browser") as ui:
            address = ui.stdout.readline().strip()
            page.goto(address)
            expect(page.locator("tbody a")).to_have_text(["trial"])
            page.get_by_role("link", name="trial").click()
            assert page.url == f"{address.partition('?')[0]}campaigns/{trial.uid}"
            approve_with_notes(page, trial)
            page.get_by_role("link", name="See the best change").click()
            expect(page.locator(".diff .added")).to_have_text("+LEVEL = 60")
