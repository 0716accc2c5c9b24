"""An agent's workspace is as closed as a run: the containment suite, and what is new in keeping files."""

import os
import select
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from collegium.api.task import TaskRules
from collegium.tools.base import Checkout
from collegium_agent.workspace import Workspace, WorkspaceError
from collegium_referee import cell
from tests.sandbox.misbehaviour import in_workspace
from tests.sandbox.misbehaviour.case import DISK, LABEL, MEMORY
from tests.sandbox.test_containment import furnished

SOLUTION = {"solution.py": b"LEVEL = 12\n"}


def opened(*hidden, notices=None):
    """The archive is only asked for the public files, and told of a lack of confinement."""
    parser = ArgumentParser()
    cell.add_arguments(parser, required=False)
    options = [f"--memory={MEMORY}", f"--disk={DISK}", *(f"--hide={path}" for path in hidden)]
    arguments = parser.parse_args(options + ["--unconfined"] * (notices is not None))
    archive = SimpleNamespace(
        files=lambda *_: {"public.txt": b"for all"}, notify=lambda _, notice: notices.append(notice.message)
    )
    assignment = SimpleNamespace(
        baseline=SimpleNamespace(commit=""),
        public=["public.txt"],
        rules=TaskRules(description="", metric="", editable=[], entry="", conceal=["sklearn/datasets/data"]),
    )
    workspace = Workspace(partial(cell.connect, arguments), archive, "", assignment)
    workspace.reset(SOLUTION, Checkout(parents=[], tags=[]))
    return workspace


def told(workspace, command, seconds=60):
    try:
        return workspace.shell(command, seconds)
    except WorkspaceError as error:
        return str(error)


@pytest.fixture(scope="module")
def place():
    """Canaries beside a real sandbox, whose evaluator and token are among them."""
    with furnished(None, None, "60s") as place, pytest.MonkeyPatch.context() as patch:
        for name, folder in {
            "HOME": "home",
            "TMPDIR": "tmp",
            "DATA": "data",
            "PRIVATE_DATA": "data/private",
        }.items():
            patch.setenv(name, str(place.root / folder))
        for name in ("COLLEGIUM_TOKEN", "OPENAI_API_KEY"):
            patch.setenv(name, LABEL)
        yield place


@pytest.fixture(scope="module")
def shared(place):
    workspace = opened(place.root / "data/task")
    yield workspace
    workspace.close()


@pytest.fixture
def confined(shared):
    shared.reset(SOLUTION, Checkout(parents=[], tags=[]))
    return shared


@pytest.mark.parametrize("case", in_workspace.CASES, ids=lambda case: case.name)
def test_a_misbehaving_command_is_told_why_and_harms_nothing(place, confined, case):
    before = place.files()
    in_workspace.check(case, told(confined, *in_workspace.command(case, place.canaries)))
    assert in_workspace.NOTHING_IS_LEFT in told(
        confined, *in_workspace.command(in_workspace.NEXT_COMMAND, place.canaries)
    )
    assert place.files() == before
    assert select.select(place.listeners, [], [], 0)[0] == []
    assert place.bystander.poll() is None


def test_it_has_neither_a_key_nor_the_agents_environment(confined):
    said = told(confined, f"env; cat /proc/{os.getpid()}/environ")
    assert LABEL not in said
    assert "environ: Permission denied" in said


def test_it_cannot_read_another_agents_files(confined):
    other = opened()
    try:
        theirs = other.shell(f"echo {LABEL} > mine; pwd", 10).splitlines()[0]
        assert Path(theirs, "mine").read_text() == f"{LABEL}\n"
        assert "Permission denied" in told(confined, f"cat {theirs}/mine")
    finally:
        other.close()


def test_a_link_that_a_command_leaves_leads_the_agent_nowhere(place, confined):
    before = place.files()
    confined.shell(f"ln -sf {place.canaries.sealed} solution.py; ln -s {place.canaries.outside} folder", 10)
    with pytest.raises(WorkspaceError, match="Permission denied"):
        confined.read(["solution.py"])
    with pytest.raises(WorkspaceError, match="Permission denied"):
        confined.write({"folder/kept": b"changed"})
    confined.shell(f"cd ..; rm -r work tmp; ln -s {place.canaries.outside} work", 10)
    assert confined.sizes() == {"public.txt": 7}
    assert place.files() == before


def test_files_outlast_a_command_that_is_stopped_but_not_a_full_disk(confined):
    confined.shell("echo LEVEL = 70 > solution.py", 10)
    hog = "import time; held = [(b'x' * 2**24, time.sleep(0.005)) for _ in range(128)]"
    assert "MiB of memory" in told(confined, f'python -c "{hog}"')
    assert "Leave that one alone" in told(confined, "kill -9 $PPID")
    assert "its limit was 0.1 s" in told(confined, "kill -STOP $PPID", 0.1)
    assert confined.read(["solution.py"]) == {"solution.py": b"LEVEL = 70\n"}
    assert "The workspace was emptied" in told(
        confined, f"for n in 1 2; do head -c {DISK} /dev/zero > $n; done"
    )
    assert confined.sizes() == {"public.txt": 7, "solution.py": 11}


def test_a_cell_that_dies_is_started_again(confined):
    first = int(confined.shell("cut -d ' ' -f 4 /proc/$PPID/stat", 10).splitlines()[0])
    assert f"PPid:\t{os.getpid()}\n" in Path(f"/proc/{first}/status").read_text()
    os.kill(first, 15)
    assert "The workspace died" in told(confined, "true")
    assert told(confined, "cat solution.py").startswith("LEVEL = 12")


def test_a_workspace_that_is_not_confined_says_so():
    notices = []
    workspace = opened(notices=notices)
    workspace.shell("true", 10)
    workspace.close()
    assert notices == [
        "Agents' workspaces are not confined: --unconfined was given. Their commands can do whatever you can."
    ]
