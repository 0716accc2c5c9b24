"""How the archive ends: while its runner waits for an answer, or when it is told to."""

import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx2
import psutil
import pytest

from collegium.api.base import CollegiumError
from collegium_cli.local import process
from collegium_cli.local.services import start, visit
from collegium_cli.local.state import StateFolder

pytestmark = pytest.mark.timeout(120)


def ask_a_dying_archive(services):
    """It is stopped first, so that the connection is never accepted and its death resets nothing."""
    archive = psutil.Process(services.processes["archive"].pid)
    archive.suspend()
    threading.Timer(0.5, archive.kill).start()
    return services.archive.campaigns()


def test_an_archive_is_started_again_while_its_runner_waits_for_it_and_is_stopped_in_the_end(tmp_path):
    with start(StateFolder(tmp_path)) as services:
        assert ask_a_dying_archive(services) == []
        second = services.processes["archive"].pid
    assert not psutil.pid_exists(second)


def test_a_runner_stops_waiting_for_an_archive_that_will_not_come_back(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "CRASHES", 1)
    with start(StateFolder(tmp_path)) as services, pytest.raises(CollegiumError, match="The archive stopped"):
        ask_a_dying_archive(services)


def test_after_a_clean_stop_a_copy_of_the_database_file_alone_is_whole(tmp_path):
    with start(StateFolder(tmp_path / "state")) as services:
        services.archive.campaigns()
    shutil.copy(tmp_path / "state/state.db", tmp_path)
    with closing(sqlite3.connect(tmp_path / "state.db")) as database:
        assert database.execute("SELECT count(*) FROM alembic_version").fetchone() == (1,)


def test_a_command_keeps_its_archive_for_another_that_joined_it(tmp_path):
    folder, joined, finished = StateFolder(tmp_path), threading.Event(), threading.Event()

    def join_and_ask_later():
        with visit(folder) as archive:
            joined.set()
            finished.wait(3)
            return archive.campaigns(), finished.is_set()

    with ThreadPoolExecutor() as pool:
        with visit(folder):
            second = pool.submit(join_and_ask_later)
            assert joined.wait(60)
        finished.set()
        assert second.result() == ([], False)
    assert not folder.access.exists()


def test_a_command_that_stays_for_good_does_not_keep_the_first_one_running(tmp_path, monkeypatch):
    monkeypatch.setattr("collegium_cli.local.services.STAY_SECONDS", 0.3)
    folder = StateFolder(tmp_path)
    with ExitStack() as first, ExitStack() as second:
        first.enter_context(visit(folder))
        second.enter_context(visit(folder))
        first.close()
        assert not folder.access.exists()


def test_the_first_page_after_a_run_has_ended_is_shown(workspace):
    with ExitStack() as run, httpx2.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
        run.enter_context(start(workspace.state))
        with workspace.started("ui", "--no-browser") as ui:
            url = ui.stdout.readline().strip()
            assert browser.get(url).status_code == 200
            run.close()
            assert browser.get(url).status_code == 200
