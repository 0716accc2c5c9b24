import json

from tests.e2e.commands import run
from tests.e2e.installation import MODEL
from tests.tasks.repository import BETTER, DATA, OUTPUT, SETTINGS, write_repository


def test_a_pushed_repository_trains_with_torchrun_on_a_claim_and_its_patch_applies(
    tenant, provider, tmp_path
):
    folder = write_repository(tmp_path / "repository")
    edit = f"Idea: Learn faster.\n{SETTINGS}\n```python\n{BETTER}```"
    tenant.claim("points", DATA)
    tenant.lab(workflow="Iterate", model=MODEL)
    tenant.archive()
    digest = tenant.collegium("task", "push", folder).strip()

    with provider(lambda request: edit):
        tenant.start(
            "fit",
            task={"digest": digest},
            budget={"experiments": 1},
            confirmation={"finalists": 1},
            sandbox={"network": "Loopback", "data": {"public": "points"}, "parallelism": 2},
        )
        status = tenant.finished("fit", timeout=800)
    assert (status.phase, status.finding.verdict) == ("Completed", "Reproduced")
    assert status.finding.score < status.finding.baseline / 10

    run("git", "-C", folder, "apply", stdin=tenant.collegium("export", "fit", "--patch"))
    assert (folder / SETTINGS).read_text() == BETTER
    tenant.collegium("export", "fit", "--output", tmp_path / "export")
    (weights,) = (tmp_path / "export").glob(f"**/{OUTPUT}")
    assert json.loads(weights.read_text())["processes"] == 2
