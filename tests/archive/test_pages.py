"""What the pages say. How they behave in a browser is tested in tests/browser."""

import html
import re

import pytest

from collegium.api.record import Note
from collegium_archive.web.diffs import marked
from tests.support import dial
from tests.support.pages import (
    HEADERS,
    TOKEN,
    add_chain,
    add_failures,
    ask_approval,
    conclude,
    read,
    source,
    words,
)


def rows(markup, section):
    body = markup.partition(f'id="{section}"')[2].partition("<tbody>")[2].partition("</tbody>")[0]
    return re.findall(r"<tr.*?</tr>", body, re.DOTALL)


def links(markup):
    return [html.unescape(link) for link in re.findall(r'href="([^"#]*)', markup)]


def paged(stage, address, section):
    """The section's rows on each page, as far as Next leads."""
    pages, path = [], address.partition("?")[0]
    while address:
        markup = source(stage, address)
        pages.append(rows(markup, section))
        card = markup.partition(f'id="{section}"')[2].partition("</section>")[0]
        following = re.search(r"<a [^>]*>Next</a>", card)
        address = following and path + links(following[0])[0]
    return pages


def test_a_lineage_of_57_steps_is_shown_whole_by_pages_and_each_step_leads_to_its_own(stage):
    trial = stage.campaign()
    commits = add_chain(trial, 57)
    (address,) = [link for link in links(source(stage, f"/campaigns/{trial.uid}")) if "lineage" in link]
    assert "57 steps from the baseline" in read(stage, address)
    first, second = paged(stage, address, "steps")
    assert (len(first), len(second)) == (50, 8)
    shown = [words(row).split()[:2] for row in first + second]
    assert shown == [[str(step), commit[:8]] for step, commit in enumerate(commits)]
    (ancestors,) = paged(stage, links(first[31])[1], "steps")
    assert [words(row).split()[1] for row in ancestors] == [commit[:8] for commit in commits[:31]]


def test_a_reports_lineage_marks_the_steps_that_it_leaves_out_and_leads_to_them(stage):
    trial = stage.campaign()
    commits = add_chain(trial, 57)
    trial.end_search()

    def only_the_last_scores(solution):
        value = float(solution == "STEP = 57\n")
        return {"score": value, "values": [value] * 100}

    assert conclude(trial, only_the_last_scores).commit == commits[-1]
    lineage = source(stage, f"/view/{trial.progress.report}").partition("<h2>Lineage</h2>")[2]
    assert "The baseline 0.110 … Rows left out here: 37. The record has them all." in words(lineage)
    assert "57 steps from the baseline" in read(stage, links(lineage)[0])


def test_a_step_with_two_parents_leads_to_both(stage):
    trial = stage.campaign(strategy="Graph")
    parents = [trial.experiment(20).commit, trial.experiment(30).commit]
    joined = trial.experiment(40, parents=parents)
    last = rows(source(stage, f"/campaigns/{trial.uid}/contributions/{joined.commit}/lineage"), "steps")[-1]
    assert [link.split("/")[-2] for link in links(last)[1:]] == parents


def test_the_graphs_views_go_on_past_their_first_page(stage):
    trial = stage.campaign()
    commits = add_chain(trial, 57)
    first, second = paged(stage, f"/campaigns/{trial.uid}/graph?view=leaders", "views")
    assert [words(row).split()[0] for row in first + second] == [commit[:8] for commit in commits[::-1]]


def test_every_cause_of_failure_is_counted_and_leads_to_a_paged_list_of_its_runs(stage):
    trial = stage.campaign()
    traceback = 'Traceback (most recent call last):\n  File "solution.py", line 3\n'
    rare = [f"KeyError: '{name}'" for name in "abcdefg"]
    add_failures(trial, [traceback + cause for cause in rare])
    trial.experiment(60)
    trial.agent().note(trial.uid, Note(kind="insight", parents=[trial.progress.best.commit], text="Higher."))
    assert len(rows(source(stage, f"/campaigns/{trial.uid}/failures"), "runs")) == 7
    common = [f"{traceback}IndexError: index {number} is out of bounds" for number in range(53)]
    add_failures(trial, common, first=7)

    assert "All 8 causes and their failed runs" in read(stage, f"/campaigns/{trial.uid}")
    (causes,) = paged(stage, f"/campaigns/{trial.uid}/failures", "causes")
    commonest = "53 runs crashed IndexError: index 0 is out of bounds"
    assert [words(row) for row in causes] == [commonest, *(f"1 run crashed {cause}" for cause in rare)]
    first, second = paged(stage, links(causes[0])[0], "runs")
    attempts = [int(re.search(r"Attempt (\d+)", row)[1]) for row in first + second]
    assert (len(first), attempts) == (50, list(range(59, 6, -1)))
    assert "IndexError: index 52 is out of bounds" in read(stage, links(first[0])[0])
    assert sum(map(len, paged(stage, f"/campaigns/{trial.uid}/failures", "runs"))) == 60


def test_lines_of_code_that_look_like_a_diffs_headers_are_shown_as_changes(stage):
    trial = stage.campaign()
    before = trial.experiment(dial.solution(20) + 'SQL = """\n-- old\n\f@@ -1 +1 @@\n"""\n')
    after = trial.experiment(dial.solution(20) + 'SQL = """\n++ new\n"""\n', parent=before.commit)
    markup = source(stage, f"/campaigns/{trial.uid}/contributions/{after.commit}")
    assert re.findall(r'<span class="(file|added|removed)">(.*)\n', markup) == [
        ("file", "solution.py"),
        ("removed", "--- old"),
        ("removed", "-\f@@ -1 +1 @@"),
        ("added", "+++ new"),
    ]


def test_a_diff_names_each_file_that_it_adds_or_deletes():
    deleted = ["--- a/old.sql", "+++ /dev/null", "@@ -1 +0,0 @@", "--- gone", "\\ No newline at end of file"]
    added = ["--- /dev/null", "+++ b/new.sql", "@@ -0,0 +1 @@", "+-- here"]
    assert [line for line in marked(deleted + added) if line[0] != "hunk"] == [
        ("file", "old.sql (deleted)"),
        ("removed", "--- gone"),
        ("file", "new.sql (new)"),
        ("added", "+-- here"),
    ]


def test_the_list_says_who_waits_for_approval_until_it_is_given(stage):
    trial = stage.campaign()
    approval = ask_approval(trial, 1)
    assert "Your approval is needed by lab-1. Waiting" in read(stage, "/")
    stage.http.post(
        f"/campaigns/{trial.uid}/approvals/{approval['id']}", data={"action": "approve"}, headers=HEADERS
    )
    assert "approval" not in read(stage, "/")
    assert "Solve more. Running" in read(stage, "/")


def test_a_form_that_is_sent_twice_approves_once_and_with_its_notes(stage):
    trial = stage.campaign()
    first, _ = ask_approval(trial, 0), ask_approval(trial, 1)
    for _ in range(2):
        form = {"action": "approve", "notes": "Good.\r\nGo on."}
        answer = stage.http.post(
            f"/campaigns/{trial.uid}/approvals/{first['id']}", data=form, headers=HEADERS
        )
        assert answer.status_code == 200
    assert ask_approval(trial, 0)["decision"] == {"approved": True, "notes": "Good.\nGo on."}
    assert ask_approval(trial, 1)["decision"] is None


def test_an_approval_is_neither_asked_for_nor_taken_once_the_search_is_over(stage):
    trial = stage.campaign()
    address = f"/campaigns/{trial.uid}/approvals/{ask_approval(trial, 0)['id']}"
    trial.end_search()
    assert "approval" not in read(stage, "/") + read(stage, f"/campaigns/{trial.uid}")
    answer = stage.http.post(address, data={"action": "approve"}, headers=HEADERS)
    assert (answer.status_code, "lab-0 would not hear of it" in answer.text) == (409, True)


def test_the_best_is_marked_as_a_development_score(stage):
    trial = stage.campaign()
    best = trial.experiment(60)
    campaign = f"/campaigns/{trial.uid}"
    assert "Development score baseline → best" in read(stage, "/")
    assert "Development gain" in read(stage, campaign)
    assert "Best development score" in read(stage, f"{campaign}/graph?view=contributors")
    assert "accuracy in development" in read(stage, f"{campaign}/contributions/{best.commit}")


def test_a_provider_that_is_down_is_named_at_once_and_stalls_the_campaign_after_a_while(stage):
    trial = stage.campaign(agents=1)
    trial.brief()
    trial.fail_call("passing")
    assert "Waiting for its provider. Provider scripted says <no>." in read(stage, f"/campaigns/{trial.uid}")
    stage.wait(30)
    assert "says <no>. The campaign goes on by itself once it answers. Stalled" in read(stage, "/")
    trial.settle(trial.reserve()[0], 10, 10)
    assert "Solve more. Running" in read(stage, "/")


def test_a_campaign_that_no_driver_attends_is_not_shown_as_running(stage):
    trial = stage.campaign()
    trial.brief()
    stage.wait(1)
    assert "Solve more. Running" in read(stage, "/")
    stage.now += 60
    said = read(stage, f"/campaigns/{trial.uid}")
    assert "trial Stopped" in said and "look at the operator's pod" in said
    assert "lab-0 scripted/small Stopped" in said


@pytest.mark.parametrize(
    ("back", "reached"),
    [
        ("/papers?q=owls%20hunt", "/papers?q=owls%20hunt"),
        ("https://elsewhere.test/", "/"),
        ("//elsewhere.test/", "/"),
        ("/\\elsewhere.test/", "/"),
        ("/\t/elsewhere.test/", "/"),
        ("javascript:alert(1)", "/"),
    ],
)
def test_login_leads_back_only_to_a_page_of_this_site(stage, back, reached):
    answer = stage.http.post("/login", data={"token": TOKEN, "back": back}, follow_redirects=False)
    assert (answer.status_code, answer.headers["location"]) == (303, reached)


def test_another_site_cannot_log_a_person_out(stage):
    answer = stage.http.post("/logout", headers={"Origin": "http://elsewhere.test"}, follow_redirects=False)
    assert (answer.status_code, answer.headers.get("set-cookie")) == (403, None)
