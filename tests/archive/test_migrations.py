"""Bringing an older format up to date happens whole or not at all."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from collegium.api.base import CollegiumError
from collegium_archive.stores.migrations import VERSION
from tests.archive.test_old_data import PROVIDERS, UIDS, assert_answers_are_as_they_were, unpacked
from tests.support.stage import Stage

OPEN_AND_DIE = """
import os, sys
from pathlib import Path
from sqlalchemy import Engine, event
from collegium.providers import Providers
from collegium_archive.service import ArchiveService

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if statement.strip().startswith(sys.argv[2]):
        os.kill(os.getpid(), 9)

ArchiveService(Path(sys.argv[1]), Providers())
"""


@pytest.fixture
def old_folder(tmp_path):
    (tmp_path / "old").mkdir()
    return unpacked(tmp_path / "old")


def tables(folder):
    """Each table's and index's definition. The indexes of one table are made in any order."""
    with closing(sqlite3.connect(folder / "state.db")) as database:
        found = database.execute("SELECT name, sql FROM sqlite_master WHERE tbl_name != ?", [VERSION.name])
        return {name: "".join((sql or "").split()) for name, sql in found}


def test_migrated_tables_are_those_that_a_new_archive_makes(old_folder, tmp_path):
    Stage(old_folder).archive.close()
    Stage(tmp_path / "new").archive.close()
    assert tables(old_folder) == tables(tmp_path / "new")
    assert "campaign_states" in tables(old_folder)


@pytest.mark.slow
def test_a_migration_that_is_killed_again_and_again_loses_nothing(old_folder):
    moments = (
        "ALTER TABLE",
        "INSERT INTO git_objects",
        "DROP TABLE old_pending_commits",
        "PRAGMA user_version",
        "INSERT INTO edges",
    )
    for statement in moments:
        killed = subprocess.run([sys.executable, "-c", OPEN_AND_DIE, old_folder, statement])
        assert killed.returncode == -signal.SIGKILL, statement
    stage = Stage(old_folder, PROVIDERS)
    assert_answers_are_as_they_were(stage)
    stage.archive.close()


def test_old_data_that_lacks_a_repository_is_refused_untouched(old_folder, tmp_path):
    repository, before = old_folder / f"git/{UIDS['finished']}.git", tables(old_folder)
    shutil.move(repository, tmp_path / "aside")
    with pytest.raises(CollegiumError, match=f"{repository.name}, or a part of it, is missing"):
        Stage(old_folder)
    assert tables(old_folder) == before


def test_the_first_release_refuses_a_migrated_folder(old_folder):
    """It compares `user_version` with the count of its own migrations, which is 1."""
    Stage(old_folder).archive.close()
    with closing(sqlite3.connect(old_folder / "state.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone()[0] > 1


def test_data_from_a_newer_release_is_refused(stage):
    stage.archive.database.run(VERSION.update().values(version_num="999"))
    with pytest.raises(CollegiumError, match="newer Collegium"), stage.down():
        pass
