import pytest

from collegium.api.runs import Heartbeat, Lease, Report
from collegium.client import Refused
from tests.support import dial
from tests.support.stage import Stage, Trial

GPU = {"resources": {"limits": {"nvidia.com/gpu": 2}}}


def test_a_result_is_charged_once_however_often_it_is_submitted_and_reported(stage):
    trial = stage.campaign()
    for _ in range(2):
        assert trial.submit(50, key="one") == {"duplicate": False, "finished": False, "contribution": None}
    lease = trial.lease(key="mine")
    assert trial.lease(key="mine") == lease
    assert trial.lease() is None
    for _ in range(2):
        trial.report(lease)
    assert trial.progress.spent.experiments == 1
    assert [c.kind for c in trial.contributions] == ["setup", "result"]


def test_a_change_of_comments_or_layout_shares_the_earlier_result_even_in_flight(stage):
    trial = stage.campaign()
    trial.submit(50)
    respelled = "LEVEL = 50  # better\r\ndef solves( difficulty ):\r\n  return (difficulty<LEVEL)"
    assert trial.submit(respelled, agent=1, key="k")["duplicate"]
    trial.referee()
    assert trial.submit(respelled, agent=1, key="k")["contribution"]["author"] == "lab-0"
    assert (trial.progress.spent.experiments, trial.progress.duplicates) == (1, 1)


def test_the_baseline_submitted_again_is_a_duplicate(stage):
    assert stage.campaign().submit(dial.SOLUTION)["contribution"]["kind"] == "setup"


def test_a_platform_error_is_tried_three_times_then_neither_charged_nor_shared(stage):
    trial = stage.campaign()
    trial.submit(50)
    epochs = []
    while lease := trial.lease():
        epochs.append(lease.epoch)
        trial.report(lease, outcome="error", detail="The provider is down.")
    assert epochs == [1, 2, 3]
    assert trial.progress.spent.experiments == 0
    assert not trial.submit(50)["duplicate"]


def test_a_crash_is_charged_and_kept_as_a_contribution(stage):
    trial = stage.campaign()
    result = trial.experiment(50, report={"outcome": "crashed", "detail": "NameError", "score": 1})
    assert (result.outcome, result.score, result.detail) == ("crashed", None, "NameError")
    assert (trial.progress.spent.experiments, trial.progress.best) == (1, None)


def test_a_silent_lease_lapses_and_its_late_report_is_refused(stage):
    trial = stage.campaign()
    trial.submit(50)
    first = trial.lease()
    stage.wait(14)
    trial.as_referee().request("POST", f"/runs/{first.run}/heartbeat", Heartbeat(epoch=first.epoch))
    stage.wait(14)
    assert trial.lease() is None
    stage.wait(2)
    second = trial.lease()
    assert (second.run, second.epoch) == (first.run, 2)
    with pytest.raises(Refused, match="lease on run"):
        trial.report(first)


def test_experiments_are_reserved_when_they_are_queued(stage):
    trial = stage.campaign(budget={"experiments": 2})
    trial.submit(20)
    trial.submit(30)
    assert trial.brief().action == "Wait"
    with pytest.raises(Refused, match="no room for another experiment"):
        trial.submit(40)
    trial.referee()
    assert trial.brief().action == "Stop"
    assert trial.progress.ended.reason == "ExperimentsReached"


def test_a_closing_search_waits_for_working_agents_but_not_for_ever(stage):
    trial = stage.campaign(budget={"experiments": 1})
    trial.agent(1).assignment(trial.uid)
    trial.experiment(20)
    stage.wait(59)
    assert trial.progress.ended is None
    stage.wait(2)
    assert trial.progress.ended.reason == "ExperimentsReached"


@pytest.mark.parametrize("path", ["evaluator.py", "other.py", "solution.py/inner.py"])
def test_only_the_solution_may_change(stage, path):
    from collegium.api.record import Submission

    trial = stage.campaign()
    files = {"solution.py": dial.solution(50), path: "x = 1"}
    with pytest.raises(Refused, match=path.partition("/")[0]):
        trial.agent().submit(
            trial.uid, Submission(parents=[trial.progress.baseline.commit], description="", files=files)
        )


def test_suspended_time_is_not_running_time(stage):
    trial = stage.campaign(budget={"duration": "100s"})
    stage.wait(60)
    trial.put("Suspended")
    stage.wait(1000)
    trial.put("Running")
    stage.wait(30)
    assert trial.progress.ended is None
    stage.wait(11)
    assert trial.progress.ended.reason == "DurationReached"


def test_suspending_returns_a_leased_run_to_the_queue(stage):
    trial = stage.campaign()
    trial.submit(50)
    first = trial.lease()
    trial.put("Suspended")
    with pytest.raises(Refused, match="no more runs"):
        trial.lease()
    trial.put("Running")
    assert trial.lease().run == first.run


def test_gpu_hours_hold_and_leave_enough_for_confirmation(stage):
    trial = Trial(stage, budget={"gpuHours": "0.2"}, sandbox=GPU)

    def run(pool):
        while trial.progress.open_runs.get(pool) and (lease := trial.lease(pool)):
            assert lease.wall_seconds == 30
            stage.now += 10
            trial.report(lease)

    run("search")
    trial.put("Running")
    for level in range(20, 100):
        if trial.brief().action == "Stop":
            break
        trial.submit(level)
        run("search")
    assert trial.progress.ended.reason == "GpuHoursReached"
    # Of 720 GPU seconds, 2 × 30 and a quarter of the rest are set aside. A lease needs room for 2 × 30.
    assert trial.progress.spent.experiments == 21
    trial.put("Confirming")
    run("confirmation")
    assert trial.conclude().verdict == "Confirmed"
    assert float(trial.progress.spent.gpu_hours) == pytest.approx((1 + 21 + 4) * 20 / 3600, abs=1e-6)


def test_a_lost_lease_is_charged_no_more_gpu_time_than_it_reserved(stage):
    trial = stage.campaign(budget={"gpuHours": 1}, sandbox=GPU)
    trial.submit(50)
    trial.lease()
    stage.wait(500)
    assert float(trial.progress.spent.gpu_hours) == pytest.approx(2 * 30 / 3600, abs=1e-6)


def test_a_gpu_budget_below_one_lease_stops_the_campaign_before_it_starts(stage):
    trial = Trial(stage, budget={"gpuHours": "0.01"}, sandbox=GPU)
    assert trial.progress.obstacle.reason == "BudgetTooSmall"
    assert trial.lease() is None


def test_reading_a_campaign_whose_run_was_killed_costs_it_no_time(tmp_path):
    stage = Stage(tmp_path, has_driver=False)
    trial = stage.campaign()
    stage.wait(30)
    assert trial.progress.seconds == 0
    stage.archive.close()


def test_a_report_may_ask_for_the_next_run_and_is_safe_to_repeat(stage):
    trial = stage.campaign()
    trial.submit(50)
    trial.submit(60, agent=1)

    def report(lease, key):
        scored = Report(epoch=lease.epoch, outcome="scored", score=0.5)
        return trial.as_referee().request("POST", f"/runs/{lease.run}/report", scored, lease=key)

    first = trial.lease()
    second = Lease.model_validate(report(first, "a").json())
    assert second.solution == {"solution.py": dial.solution(60)}
    assert Lease.model_validate(report(first, "a").json()) == second
    assert report(second, "b").status_code == 204
    assert trial.progress.spent.experiments == 2
