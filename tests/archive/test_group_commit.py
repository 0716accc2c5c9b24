import asyncio
import math
import time
from functools import partial

import pytest
from sqlalchemy import event

from collegium.api.calls import Call
from collegium.decisions.refusals import Forbidden
from collegium_archive.commands import group_commit
from tests.support.stage import MODEL, run


@pytest.fixture(autouse=True)
def every_disk_is_slow(monkeypatch):
    monkeypatch.setattr(group_commit, "SLOW_SECONDS", -math.inf)


def reserve_together(stage, trial, models):
    """Each call's grant, or its refusal."""
    archive = stage.archive

    async def reserve(number, model):
        call = Call(campaign=trial.uid, agent="lab-0", model=model, input_tokens=1000, output_tokens=1000)
        return await archive.group_commit.run(
            partial(archive.reservation_commands.reserve, str(number), call)
        )

    async def together():
        return await asyncio.gather(*map(reserve, range(len(models)), models), return_exceptions=True)

    return run(together())


@pytest.mark.sqlite
def test_calls_that_arrive_together_share_one_commit_and_keep_within_the_budget(stage):
    trial, commits = stage.campaign(budget={"usd": "0.01"}), []
    event.listen(stage.archive.database.connection, "commit", commits.append)
    grants = reserve_together(stage, trial, [MODEL] * 5)
    assert len(commits) == 1
    assert [grant and grant.output_tokens for grant in grants] == [1000, 1000, 1000, None, None]
    with stage.down():
        pass
    assert stage.archive.campaigns.get(trial.uid).held_nano == 9_000_000


@pytest.mark.sqlite
def test_calls_go_alone_until_the_disk_has_shown_itself_slow(stage, monkeypatch):
    monkeypatch.setattr(group_commit, "SLOW_SECONDS", 0.001)
    trial, commits = stage.campaign(budget={"usd": "1"}), []
    event.listen(stage.archive.database.connection, "commit", lambda _: commits.append(time.sleep(0.01)))
    assert all(reserve_together(stage, trial, [MODEL] * (group_commit.FLUSHES_REMEMBERED + 5)))
    assert len(commits) == group_commit.FLUSHES_REMEMBERED + 1


def test_a_refused_call_costs_the_others_in_its_group_nothing(stage):
    trial = stage.campaign(budget={"usd": "1"})
    first, refused, last = reserve_together(stage, trial, [MODEL, "scripted/other", MODEL])
    assert isinstance(refused, Forbidden)
    assert first.output_tokens == last.output_tokens == 1000
    assert [call.id for call in stage.archive.calls.open(trial.uid)] in (["0", "2"], ["2", "0"])
    assert stage.archive.campaigns.get(trial.uid).held_nano == 6_000_000
