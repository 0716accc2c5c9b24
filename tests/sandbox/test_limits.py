"""The monitor of a run's memory, when processes end in the middle of a check."""

import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from collegium_cell import limits
from collegium_cell.processes import inspect, read_proc

HOLDS_100_MIB = "data = b'x' * 100 * 2**20; print(flush=True); input()"


@pytest.fixture
def worker():
    command = [sys.executable, "-c", HOLDS_100_MIB]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


def end(worker):
    worker.kill()
    worker.wait()


def check(listed, folder):
    allowed = limits.Limits(memory=50 * 2**20, disk=2**20, processes=8)
    monitor = limits.LimitMonitor(allowed, SimpleNamespace(list=lambda: [listed]), folder, None)
    time.sleep(monitor.seconds_to_wait())
    return monitor.check()


def test_a_worker_that_holds_too_much_is_noticed(worker, tmp_path):
    assert "over 50 MiB of memory" in check(inspect(worker.pid), tmp_path)


def test_a_worker_that_keeps_its_maps_private_is_charged_all_it_holds(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "read_proc", lambda path: b"")
    assert "over 50 MiB of memory" in check(inspect(worker.pid), tmp_path)


def test_a_worker_that_ended_after_it_was_listed_is_not_charged(worker, tmp_path):
    listed = inspect(worker.pid)
    end(worker)
    assert check(listed, tmp_path) is None


def test_a_worker_that_ended_after_its_share_was_read_is_not_charged(worker, tmp_path, monkeypatch):
    def read_then_end(path):
        text = read_proc(path)
        end(worker)
        return text

    monkeypatch.setattr(limits, "read_proc", read_then_end)
    assert check(inspect(worker.pid), tmp_path) is None
