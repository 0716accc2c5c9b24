"""A wait for a busy cluster is not the campaign's time, and a wrong image can be corrected in time."""

import pytest

from collegium.api.base import Reason
from collegium.client import Refused
from tests.support.stage import Trial


def stall(trial, reason):
    desired = trial.stage.archive.campaigns.get(trial.uid).desired
    stalled = reason and Reason(reason=reason, message="It waits.")
    trial.stage.operator.put_campaign(trial.uid, desired.model_copy(update={"stalled": stalled}))


@pytest.mark.parametrize(
    ("reason", "phase"),
    [("Queued", "Baselining"), ("WaitingForGpu", "Baselining"), ("ImageUnavailable", "Failed")],
)
def test_only_a_wait_for_room_outlasts_the_duration(stage, reason, phase):
    trial = Trial(stage, budget={"duration": "10m"})
    stall(trial, reason)
    stage.wait(3600)
    assert trial.progress.phase == phase


def test_the_clock_runs_while_one_sandbox_works_and_another_waits(stage):
    trial = stage.campaign()
    stall(trial, "WaitingForGpu")
    trial.submit(50)
    stage.wait(5)
    trial.lease()
    stage.wait(7)
    assert trial.progress.seconds == 7


def test_an_image_can_be_corrected_until_the_baseline_is_scored_and_then_runs_it(stage):
    trial = Trial(stage, sandbox={"image": "wrong"})
    on_the_wrong_one = trial.lease()
    trial.put("Baselining", sandbox={"image": "right"})
    with pytest.raises(Refused, match="has ended"):
        trial.report(on_the_wrong_one)
    trial.referee()
    with pytest.raises(Refused, match=r"sandbox\.image cannot change"):
        trial.put("Running", sandbox={"image": "third"})
