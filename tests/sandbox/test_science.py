"""Ordinary code works in confinement."""

import select
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from collegium_cell.confinement import landlock, paths
from collegium_operator.install_runtime import PACKAGES
from tests.sandbox import science
from tests.sandbox.harness import SERVICES, Sandbox, ordinary_user, python_for, task_files

PROGRAMS = {**science.STANDARD, "a compiler": science.COMPILER}


@pytest.fixture(
    scope="module",
    params=[(None, "99"), (ordinary_user(), "99"), (None, "1")],
    ids=["this user", "ordinary user", "oldest Landlock"],
)
def sandbox(request):
    user, abi = request.param
    with tempfile.TemporaryDirectory() as packages:
        Path(packages).chmod(0o755)
        for package in PACKAGES:
            shutil.copytree(SERVICES / package, Path(packages, package))
        environment = {"COLLEGIUM_LANDLOCK_ABI": abi, "PYTHONPATH": packages, "TMPDIR": "/tmp"}
        with Sandbox(task_files(), env=environment, user=user, python=python_for(user)) as sandbox:
            yield sandbox


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_standard_library_and_the_systems_tools_work(sandbox, name):
    assert sandbox.score(PROGRAMS[name]) == 30


@pytest.mark.parametrize("name", science.PACKAGES)
def test_scientific_packages_work(name):
    with Sandbox(task_files(timeout="200s")) as sandbox:
        assert sandbox.score(science.PACKAGES[name]) == 30


def test_a_preloaded_module_that_noted_where_to_keep_its_cache_can_write_there(tmp_path):
    (tmp_path / "caching.py").write_text(
        "import os, tempfile\nFILES = [os.path.expanduser('~/a'), tempfile.gettempdir() + '/b']"
    )
    solution = "from caching import FILES\ndef solve():\n    return len([open(name, 'x') for name in FILES])"
    with Sandbox(task_files(preload=["caching"]), f"--env=PYTHONPATH={tmp_path}") as sandbox:
        assert [sandbox.score(solution), sandbox.score(solution)] == [2, 2]


def test_forks_that_share_their_memory_are_not_charged_for_it_twice():
    solution = """
        import multiprocessing, time

        DATA = b"x" * 100 * 2**20

        def solve():
            with multiprocessing.get_context("fork").Pool(6) as pool:
                return len(pool.map(time.sleep, [0.3] * 6))
    """
    with Sandbox(task_files(), f"--memory={300 * 2**20}") as sandbox:
        assert sandbox.score(solution) == 6


def test_a_gpus_device_files_are_open_to_runs_and_a_disks_are_not(tmp_path):
    gpu = ["nvidia0", "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-caps", "kfd", "dri/renderD128"]
    (tmp_path / "dri").mkdir()
    for name in (*gpu, "sda", "tty", "dri/card0"):
        (tmp_path / name).touch()
    granted = dict(paths.devices(tmp_path))
    assert set(granted) == {tmp_path / name for name in gpu}
    assert all(access & landlock.WRITE_FILE and access & landlock.READ_FILE for access in granted.values())


def test_two_processes_of_torchrun_talk_over_loopback():
    with Sandbox(science.TORCHRUN, "--loopback") as sandbox:
        assert sandbox.score() == 30


def test_loopback_reaches_a_runs_own_ports_and_no_other_programs():
    own = """
        import socket

        def solve():
            listener = socket.create_server(("127.0.0.1", 0))
            socket.create_connection(listener.getsockname()).send(b"\\x1e")
            return listener.accept()[0].recv(1)[0]
    """
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        Sandbox(task_files(), "--loopback") as sandbox,
    ):
        address = tcp.getsockname()
        udp.bind(address)
        assert sandbox.score(own) == 30
        for attempt, refusal in (
            (f"create_connection({address})", "Permission denied"),
            (f"create_connection(('0.0.0.0', {address[1]}))", "Permission denied"),
            (f"twin = create_server(('127.0.0.2', {address[1]})); create_connection({address})", "denied"),
            (f"socket().sendto(b'x', MSG_FASTOPEN, {address})", "not supported"),
            (f"socket(type=SOCK_DGRAM).sendto(b'x', {address})", "Permission denied"),
        ):
            report = sandbox.run(f"from socket import *\ndef solve():\n    {attempt}")
            assert report.outcome == "crashed"
            assert refusal in report.detail
        assert select.select([tcp, udp], [], [], 0)[0] == []
