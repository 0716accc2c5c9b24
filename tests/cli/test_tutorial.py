"""The steps of docs/tutorial.md that need no cluster. tests/e2e/test_tutorial.py has the rest."""

import re
from itertools import count

import pytest
import yaml

from collegium.api.base import EXAMPLE_MODEL
from tests.support import tutorial
from tests.support.provider import ScriptedProvider
from tests.support.tutorial import BASELINE, CLUSTER, DESCRIBE, FINDING, MODEL, PUSH, REPOSITORY, RUN, WINNER

pytestmark = pytest.mark.slow


@pytest.fixture
def reader(workspace):
    return tutorial.Reader(workspace.folder, workspace.environment)


def test_no_section_has_commands_that_the_tests_leave_out():
    with_commands = {heading for heading, language, _ in tutorial.blocks() if language == "sh"}
    followed = {REPOSITORY, DESCRIBE, BASELINE, RUN, FINDING, WINNER, CLUSTER, PUSH, MODEL}
    assert with_commands - followed == {"Install"}  # tests/packaging installs it.


def test_a_reader_gets_from_a_repository_to_a_finding_and_a_patch(reader, workspace):
    prepared = reader.follow(REPOSITORY, DESCRIBE)
    assert tutorial.block(REPOSITORY, "python") in (reader.folder / "model.py").read_text()
    written = yaml.safe_load_all((reader.folder / "campaign.yaml").read_text())
    assert list(written) == list(yaml.safe_load_all(tutorial.block(DESCRIBE, "yaml")))
    assert "kubectl create configmap digits --from-file=." in prepared

    reader.follow(BASELINE, RUN, FINDING)
    taken = reader.follow(WINNER)
    (before,), (after,) = (re.findall(r"^val_loss: (\S+)", text, re.M) for text in (prepared, taken))
    assert float(after) < float(before)
    assert (workspace.folder / "digits-export/report/paper.pdf").is_file()
    assert reader.run("git status --short").split() == ["??", "campaign.yaml", "??", "task.yaml"]


def test_a_reader_with_a_key_has_a_model_edit_the_code(reader):
    hundredths = count(5)

    def raise_the_learning_rate(request):
        model = (reader.folder / "model.py").read_text()
        edited = model.replace("LEARNING_RATE = 0.01", f"LEARNING_RATE = {next(hundredths) / 100}")
        return f"Idea: Learn faster.\nmodel.py\n```python\n{edited}```"

    reader.follow(REPOSITORY, DESCRIBE)
    with ScriptedProvider(raise_the_learning_rate, key="a-key") as provider:
        provider.models = [EXAMPLE_MODEL.removeprefix("openai/")]
        reader.environment |= {"OPENAI_API_KEY": provider.key, "OPENAI_BASE_URL": provider.url}
        printed = reader.follow(MODEL)
    assert "Campaign digits-model: Completed, Reproduced" in printed
    assert re.search(rf"{EXAMPLE_MODEL}: \$[\d.]+, \d+ of \d+ edits improved", printed)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"__pycache__/train.pyc": ""}, "kubectl create configmap"),
        ({".env": "KEY=secret"}, "collegium task push"),
        ({".gitignore": "notes.txt", "notes.txt": "Private."}, "collegium task push"),
        ({"data/points.csv": "1,2"}, "collegium task push"),
        ({"points.csv": "1,2\n" * 300_000}, "collegium task push"),
    ],
)
def test_init_suggests_a_config_map_only_if_it_would_hold_the_task_and_nothing_else(workspace, files, advice):
    workspace.write({"train.py": "print('loss: 1')"} | files)
    done = workspace.collegium("init", ".", "--command", "python train.py", "--score", "loss")
    assert advice in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["python train.py", "--score", "loss"], 0, "agents may change all of train.py"),
        (["python trian.py", "--score", "loss"], 1, "`python trian.py` names no file of this folder"),
        (["python train.py"], 1, "Give the name under which `python train.py` prints its score"),
    ],
)
def test_init_says_what_a_command_leaves_open(workspace, arguments, status, said):
    workspace.write({"train.py": "print('loss: 1')"})
    assert said in workspace.collegium("init", ".", "--command", *arguments, status=status).stderr
