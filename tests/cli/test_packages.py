"""A task's requirements, from an index on loopback."""

import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support import dial, episodes
from tests.support.index import PackageIndex, wheel
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL


@pytest.fixture
def index(workspace):
    with PackageIndex() as served:
        workspace.environment["UV_DEFAULT_INDEX"] = served.url
        yield served


def needing(*requirements):
    return dial.FILES | {"task.yaml": f"{dial.FILES['task.yaml']}requirements: [{', '.join(requirements)}]\n"}


def test_the_evaluator_the_candidate_and_the_workspace_get_them_and_cannot_change_them(workspace, index):
    script = episodes.steps(
        episodes.shell("python -c \"import dials; print(dials.STEP); open(dials.__file__, 'w')\""),
        episodes.shell("sed -i s/12/70/ solution.py"),
        episodes.tool("submit", description="Raise the level"),
    )
    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        lab = {"workflow": "Investigate", "model": MODEL}
        workspace.describe(lab, dial.WITH_PACKAGES, budget={"experiments": 1})
        status = workspace.run()
    tried = episodes.results(provider.requests[-1])[0]
    assert (tried[:2], "PermissionError" in tried) == ("1\n", True)
    assert "which are installed too: dials" in provider.prompts[0]
    assert status.finding.verdict == "Confirmed"
    assert status.notices == ["Installed for this task: dials==1.0, gears==2.0"]
    with workspace.archive() as (archive, uid):
        assert archive.packages(uid).pins == ["dials==1.0", "gears==2.0"]

    workspace.collegium("export", "--output", "home")
    pins = (workspace.folder / "home/solution/requirements.txt").read_text()
    assert pins.splitlines()[1:] == ["dials==1.0", "gears==2.0"]


def test_the_same_pins_are_installed_once_and_a_campaign_keeps_its_own(workspace, index):
    workspace.describe(task=dial.WITH_PACKAGES, budget={"experiments": 1})
    workspace.collegium("eval", "task")
    (installed,) = (workspace.folder / "packages").glob("*/dials.py")
    before = installed.stat()
    workspace.run()
    assert (list((workspace.folder / "packages").glob("*/dials.py")), installed.stat()) == (
        [installed],
        before,
    )

    index.files |= wheel("gears", "3.0", "STEP = 3\n")
    link = workspace.state.packages(workspace.state.campaign("trial"))
    again = ["-m", "collegium_cell.packages", "--uv", find_uv_bin(), "--link", link, "dials"]
    subprocess.run(
        [sys.executable, *again, "--store", workspace.folder / "new"], env=workspace.environment, check=True
    )
    assert (link / "gears.py").read_text() == "STEP = 1\n"
    assert link.resolve().parent == workspace.folder / "new"


def test_a_failed_install_names_the_package_and_spends_nothing(workspace, index):
    with ScriptedProvider(dial.climber(60)) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, needing("dials", "dails"), budget={"experiments": 1})
        stalled = workspace.run(status=1).holds("Stalled")
        assert (stalled.reason, provider.requests) == ("InstallFailed", [])
        assert "dails was not found" in stalled.message
        workspace.write(needing("dials"), "task")
        assert workspace.run().finding.verdict == "Confirmed"


def test_a_package_with_no_wheel_is_built_only_if_that_is_allowed(workspace, index):
    workspace.write(needing("unbuilt"), "task")
    assert (
        "unbuilt has no wheel. If its name is right, build it: give --allow-source"
        in workspace.collegium("eval", "task", status=1).stderr
    )
    assert workspace.json("eval", "task", "--allow-source")["notices"] == [
        "Installed for this task: unbuilt==1.0"
    ]


def test_a_repository_with_its_own_packages_reaches_a_finding_with_no_edit(workspace, index):
    train = (
        "import os, dials\nRATE = 0.5\n"
        "target = float(open(os.path.expanduser('~/.cache/tuning/target.txt')).read())\n"
        "print(f'step 9 | val_loss: {abs(RATE - target) * dials.STEP}, done')\n"
    )
    workspace.write({"train.py": train, "requirements.txt": "dials\n"}, "repository")
    workspace.write({"target.txt": "40"}, "prepared")
    said = workspace.collegium("init", "repository", "--command", "python train.py", "--score", "val_loss")
    assert "--data ~/.cache/tuning" in said.stderr
    campaign = workspace.json("run", "repository/campaign.yaml", "--task", "repository", "--data", "prepared")
    assert campaign["status"]["baseline"]["score"] == 39.5
    assert campaign["status"]["finding"]["verdict"] == "Reproduced"
