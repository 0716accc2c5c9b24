"""The pages of a `Stage`, as its namespace's owner sees them."""

import html
import re
from contextlib import contextmanager

import uvicorn

from collegium.api.approvals import ApprovalRequest
from collegium.api.record import Submission
from collegium.sockets import listen
from collegium.tokens import Claims, sign
from collegium_archive.routes.gate import COOKIE
from tests.support.stage import KEY, run

TOKEN = sign(Claims(role="owner", namespace="team"), KEY)
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Accept": "text/html"}


@contextmanager
def served(stage):
    """On loopback, and on the event loop that answers the stage's other requests."""
    config = uvicorn.Config(stage.app, lifespan="off", log_level="error", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with listen("127.0.0.1", 0) as bound:
        serving = stage.http.portal.start_task_soon(server.serve, [bound])
        try:
            yield f"http://127.0.0.1:{bound.getsockname()[1]}"
        finally:
            server.should_exit = True
            serving.result()


def log_in(page, url):
    page.context.add_cookies([{"name": COOKIE, "value": TOKEN, "url": url}])


def source(stage, path):
    answer = stage.http.get(path, headers=HEADERS)
    assert answer.status_code == 200, answer.text
    return answer.text


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def read(stage, path):
    return words(source(stage, path))


def ask_approval(trial, agent, work="Raise the level.", key="first"):
    """Gives the approval as it stands, without waiting. Asking again with the same key shows its decision."""
    request = ApprovalRequest(stage="plan", work=work)
    return trial.agent(agent).request("POST", f"/campaigns/{trial.uid}/approvals", request, key).json()


def add_chain(trial, steps):
    """Each step builds on the last, and beats it. Gives their commits, after the baseline's."""
    commits = [trial.progress.baseline.commit]
    for step in range(1, steps + 1):
        files = {"solution.py": f"STEP = {step}\n"}
        edit = Submission(parents=[commits[-1]], description=f"Climb to rung {step}", files=files)
        commits.append(run(trial.add_result(trial.agents[0], edit, outcome="scored", score=0.2 + step / 100)))
    return commits


def conclude(trial, report_for):
    """Plays the sealed runs. `report_for` takes a solution's text, and gives its run's numbers."""
    while not trial.progress.finding:
        while lease := trial.lease("confirmation"):
            trial.report(lease, outcome="scored", **report_for(lease.solution["solution.py"]))
        run(trial.stage.archive.finding_commands.conclude(trial.uid))
    return trial.put("Completed").finding


def add_failures(trial, details, first=0):
    baseline = trial.progress.baseline.commit
    for number, detail in enumerate(details, first):
        files = {"solution.py": f"FAILS = {number}\n"}
        edit = Submission(parents=[baseline], description=f"Attempt {number}", files=files)
        run(trial.add_result(trial.agents[0], edit, outcome="crashed", detail=detail))
