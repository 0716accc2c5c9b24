"""Data of format version 1 opens whole.

version_1/ has a backup that 3af2bf6 wrote on the dial task, and what that release said of it: one campaign is
finished, and one is half done with a call still open.
"""

import json
import lzma
import sqlite3
import tarfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from collegium_archive.database import MIGRATIONS, Database
from tests.support.stage import Stage, Trial

OLD = Path(__file__).parent / "version_1"
EXPECTED = json.loads((OLD / "expected.json").read_text())


def unpacked(folder):
    with tarfile.open(OLD / "state.tar.xz") as tar:
        for member in tar:
            if content := tar.extractfile(member):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(content.read())
    return folder


@pytest.fixture(params=["as a state folder", "as a backup"])
def old(request, tmp_path):
    stage = Stage(unpacked(tmp_path) if request.param == "as a state folder" else tmp_path)
    if request.param == "as a backup":
        stage.operator.request("POST", "/backup", lzma.decompress((OLD / "state.tar.xz").read_bytes()))
    yield stage
    stage.archive.close()


def test_commits_findings_costs_and_transcripts_are_as_they_were(old):
    for campaign in EXPECTED["campaigns"].values():
        progress = old.operator.progress(campaign["uid"])
        assert [one.commit for one in old.operator.contributions(campaign["uid"])] == campaign["commits"]
        assert (progress.finding and progress.finding.to_json()) == campaign["finding"]
        assert progress.spent.usd == progress.models[0].usd == Decimal(campaign["usd"])
    done = EXPECTED["campaigns"]["done"]
    page = old.operator.forward(
        "GET", f"/campaigns/{done['uid']}/contributions/{done['commits'][1]}", {}, b""
    )
    assert "Why is it so?" in page.text and "Because of the level." in page.text


def test_a_half_done_campaign_settles_its_open_call_and_goes_on_to_its_finding(old):
    trial = Trial.resumed(old, EXPECTED["campaigns"]["half"]["uid"])
    trial.settle(EXPECTED["open_call"], 1000, 1000)
    trial.experiment(70)
    assert trial.conclude().verdict == "Confirmed"
    assert trial.progress.spent.usd == Decimal("0.005")
    assert not any("billed" in notice for notice in trial.progress.notices)


def test_a_migration_that_fails_half_way_changes_nothing_and_can_be_run_again(tmp_path):
    scripts = [script.read_text() for script in sorted(MIGRATIONS.glob("*.sql"))]
    with (
        closing(Database(unpacked(tmp_path) / "state.db", durable=True)) as database,
        pytest.raises(sqlite3.Error),
    ):
        database.migrate([scripts[0], f"{scripts[1]}; SELECT * FROM no_such_table"])
    with closing(Stage(tmp_path).archive) as archive:
        assert len(archive.campaigns.all()) == 2
