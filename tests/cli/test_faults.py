"""A campaign with a planted gain ends the same, whatever is killed, paused or throttled during it.

benchmarks/mishaps.py plays many more seeds.
"""

import pytest

from tests.support import mishaps
from tests.support.mishaps import Blow, Schedule
from tests.support.workspace import Workspace

SEEDS = (3, 25, 34)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return mishaps.play_undisturbed(Workspace(tmp_path_factory.mktemp("undisturbed")))


def test_the_seeds_between_them_kill_every_part_pause_them_all_and_fail_the_provider():
    blows = [blow for seed in SEEDS for blow in mishaps.schedule(seed).blows]
    assert {blow.target for blow in blows if blow.action in mishaps.KILLS} == set(mishaps.PARTS)
    assert {"everything", "provider"} <= {blow.target for blow in blows}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_campaign_reaches_the_same_verdict_under_a_seeds_blows(workspace, undisturbed, seed):
    schedule = mishaps.schedule(seed)
    played = mishaps.play(workspace, schedule)
    assert mishaps.faults(played, undisturbed) == [], schedule
    # On a busy machine a short phase may end before its blow is struck.
    assert len(played.landed) >= len(schedule.blows) / 2


@pytest.mark.parametrize(
    ("phases", "asks"),
    [(["Running"], False), (["Baselining", "Confirming"], True)],
    ids=["to the agent", "to the candidates"],
)
def test_seven_seconds_of_401s_do_not_end_a_campaign_or_change_its_verdict(
    workspace, undisturbed, phases, asks
):
    # After one experiment there is a gain, so a search that gave up would still complete as Confirmed.
    blows = [
        Blow(phase, "401", "provider", seconds=7, experiments=int(phase == "Running")) for phase in phases
    ]
    played = mishaps.play(workspace, Schedule(tuple(blows), asks))
    assert played.landed == blows
    assert played.status.spent.experiments == undisturbed.status.spent.experiments
    assert mishaps.faults(played, undisturbed) == []
