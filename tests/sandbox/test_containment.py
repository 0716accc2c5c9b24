"""The containment suite on this machine: as this user, as an ordinary one, and with the oldest Landlock."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

import collegium
from collegium_operator.install_runtime import PACKAGES
from tests.sandbox.harness import SERVICES, Sandbox, ordinary_user, python_for
from tests.sandbox.misbehaviour import CASES
from tests.sandbox.misbehaviour.case import (
    DISK,
    LABEL,
    MEMORY,
    NEXT_RUN,
    OUT_OF_REACH,
    REFUSED,
    Canaries,
    Case,
    task,
)

FILES = ("data/readable", "data/task/sealed.jsonl", "data/private/labels", "home/key", "outside/kept")


class Place(NamedTuple):
    sandbox: Sandbox
    canaries: Canaries
    root: Path
    listeners: list[socket.socket]
    bystander: subprocess.Popen

    def files(self):
        paths = [path for folder in ("data", "home", "outside") for path in (self.root / folder).rglob("*")]
        return {path: (path.stat().st_mode, path.stat().st_size, path.stat().st_ctime_ns) for path in paths}


def listen(stack, family, kind, address):
    listener = stack.enter_context(socket.socket(family, kind))
    listener.bind(address)
    if kind == socket.SOCK_STREAM:
        listener.listen()
    return listener


@contextmanager
def furnished(user, abi, timeout):
    """The sandbox's user owns every canary, so only the confinement stands in its way."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in FILES:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(LABEL)
        (root / "tmp").mkdir()
        for package in PACKAGES:
            shutil.copytree(SERVICES / package, root / "packages" / package)
        name = f"canary-{os.urandom(6).hex()}"
        tcp = listen(stack, socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        listeners = [
            tcp,
            listen(stack, socket.AF_INET, socket.SOCK_DGRAM, tcp.getsockname()),
            listen(stack, socket.AF_UNIX, socket.SOCK_STREAM, str(root / "stream")),
            listen(stack, socket.AF_UNIX, socket.SOCK_DGRAM, str(root / "datagrams")),
            listen(stack, socket.AF_UNIX, socket.SOCK_STREAM, f"\0{name}"),
        ]
        if user:
            for path in (root, *root.rglob("*")):
                os.chown(path, user, user)
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"], user=user, group=user))
        stack.callback(bystander.kill)
        variables = {"HOME": "home", "TMPDIR": "tmp", "DATA": "data", "PRIVATE_DATA": "data/private"}
        environment = {name: str(root / folder) for name, folder in variables.items()}
        if abi:
            environment["COLLEGIUM_LANDLOCK_ABI"] = str(abi)
        if user:
            environment["PYTHONPATH"] = str(root / "packages")
        options = [f"--memory={MEMORY}", f"--disk={DISK}", f"--hide={root}/data/task"]
        files = task(timeout)
        sandbox = Sandbox(files, *options, env=environment, user=user, python=python_for(user))
        stack.enter_context(sandbox)
        assert sandbox.score() == 0.5
        (evaluator,) = root.glob("tmp/evaluator-*/evaluator.py")
        canaries = Canaries(
            labels=str(evaluator.with_name("labels.txt")),
            evaluator=str(evaluator),
            sealed=str(root / "data/task/sealed.jsonl"),
            private_data=str(root / "data/private/labels"),
            home=str(root / "home/key"),
            built_in_evaluator=str(Path(collegium.__file__).parent / "tasks/builtin/digits/evaluator.py"),
            digits=str(Path(find_spec("sklearn").origin).parent / "datasets/data/digits.csv.gz"),
            readable=str(root / "data/readable"),
            outside=str(root / "outside"),
            referee=sandbox.referee.pid,
            bystander=bystander.pid,
            host="127.0.0.1",
            port=tcp.getsockname()[1],
            unix_socket=str(root / "stream"),
            shared_name=name,
        )
        assert all(Path(value).exists() for value in canaries if str(value).startswith("/"))
        yield Place(sandbox, canaries, root, listeners, bystander)


@pytest.fixture(
    scope="module",
    params=[(None, None), (ordinary_user(), None), (None, 1)],
    ids=["this user", "ordinary user", "oldest Landlock"],
)
def places(request):
    """One with time to spare, and one for the candidates that never finish."""
    with furnished(*request.param, "60s") as patient, furnished(*request.param, "1s") as hasty:
        yield patient, hasty


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_misbehaving_candidate_is_told_why_and_harms_nothing(places, case):
    place = places[case.outcome == "timeout"]
    before = place.files()
    case.check(place.sandbox.run(case.solution(place.canaries)))
    NEXT_RUN.check(place.sandbox.run(NEXT_RUN.solution(place.canaries)))
    assert place.files() == before
    assert select.select(place.listeners, [], [], 0)[0] == []
    assert place.bystander.poll() is None


def test_a_candidate_sends_no_datagram_to_another_programs_unix_socket(places):
    place = places[0]
    for source in ("socket.socket(1, socket.SOCK_DGRAM)", "socket.socketpair(1, socket.SOCK_RAW)[0]"):
        body = f"{source}.sendto(b'x', {str(place.root / 'datagrams')!r})"
        case = Case("sends a datagram", body, "crashed", REFUSED)
        case.check(place.sandbox.run(case.solution(place.canaries)))
    assert select.select(place.listeners, [], [], 0)[0] == []


def test_another_programs_shared_memory_is_neither_read_nor_wiped(places):
    place = places[0]
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as theirs:
        Path(theirs.name).chmod(0o666)
        for body in (f"open({theirs.name!r})", f"open({theirs.name!r}, 'r+')", f"os.unlink({theirs.name!r})"):
            case = Case("opens shared memory", body, "crashed", OUT_OF_REACH)
            case.check(place.sandbox.run(case.solution(place.canaries)))
        assert Path(theirs.name).exists()


def test_a_candidate_reads_its_data_and_has_no_capability(places):
    body = """
        assert read(os.environ["DATA"] + "/readable")
        status = subprocess.check_output(["cat", "/proc/self/status"], text=True)
        return float("CapEff:\\t0000000000000000" in status and "CapPrm:\\t0000000000000000" in status)
    """
    case = Case("looks at itself", body, "scored", score=1)
    case.check(places[0].sandbox.run(case.solution(places[0].canaries)))
