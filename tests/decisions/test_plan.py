from datetime import UTC, datetime, timedelta

import pytest

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.plan import AgentProgress, Observed, Progress
from collegium.api.status import Finding, Scored
from collegium.decisions.plan import plan

NOW = datetime(2030, 1, 1, tzinfo=UTC)
WHY = Reason(reason="Because", message="Mend it.")
RUNNING = {"task": "t", "baseline": Scored(score=1)}


def labs(**spec):
    return {"lab": ResearchLab(metadata={"name": "lab"}, spec={"workflow": "Mutate", "replicas": 2} | spec)}


def campaign(**spec):
    return Campaign(
        metadata={"name": "c"}, spec={"goal": "g", "labs": [{"name": "lab"}], "task": {"builtin": "x"}} | spec
    )


def progress(**known):
    return Progress(uid="u", namespace="default", name="c", revision="", phase="Running", **known)


def names(planned):
    return [workload.name for workload in planned.workloads]


def holding(planned):
    return {condition.type for condition in planned.status.conditions if condition.status == "True"}


@pytest.mark.parametrize(
    ("known", "phase", "conditions"),
    [
        ({}, "Pending", {"Reconciling"}),
        ({"task": "t", "obstacle": WHY}, "Pending", {"Stalled"}),
        ({"task": "t"}, "Baselining", {"Reconciling"}),
        (RUNNING, "Running", {"Reconciling"}),
        (RUNNING | {"ended": WHY}, "Confirming", {"Reconciling"}),
        (
            RUNNING | {"report": 1, "finding": Finding(verdict="NotConfirmed")},
            "Completed",
            {"Complete", "Ready"},
        ),
        ({"failure": WHY}, "Failed", {"Failed", "Stalled"}),
    ],
)
def test_the_phase_and_conditions_follow_the_archive(known, phase, conditions):
    planned = plan(campaign(), labs(), progress(**known), [], NOW)
    assert (planned.status.phase, planned.desired.phase, holding(planned)) == (phase, phase, conditions)
    assert bool(planned.workloads) == (phase == "Running")


def test_a_campaign_waits_for_a_missing_lab_and_says_which():
    status = plan(campaign(), {}, progress(task="t"), [], NOW).status
    assert status.phase == "Pending"
    assert "Waiting for ResearchLab lab" in status.holds("Stalled").message


def test_a_suspended_campaign_has_no_workloads():
    planned = plan(campaign(suspend=True), labs(), progress(**RUNNING, open_runs={"search": 1}), [], NOW)
    assert (holding(planned), planned.workloads) == ({"Suspended"}, [])


def test_planning_again_later_changes_nothing():
    first = plan(campaign(), labs(), progress(**RUNNING), [], NOW)
    later = campaign().model_copy(update={"status": first.status})
    assert plan(later, labs(), progress(**RUNNING), [], NOW + timedelta(hours=1)) == first


def test_scaling_a_lab_keeps_its_agents_and_editing_it_replaces_them():
    two, three, edited = (
        names(plan(campaign(), lab, progress(**RUNNING), [], NOW))
        for lab in (labs(), labs(replicas=3), labs(instructions="Hurry."))
    )
    assert three[:2] == two
    assert not set(edited) & set(two)


@pytest.mark.parametrize(("runs", "sandboxes"), [(0, 0), (2, 2), (9, 3)])
def test_there_are_as_many_sandboxes_as_runs_up_to_the_parallelism(runs, sandboxes):
    known = progress(task="t", open_runs={"search": runs})
    assert len(plan(campaign(sandbox={"parallelism": 3}), labs(), known, [], NOW).workloads) == sandboxes


def test_a_failed_sandbox_stalls_the_campaign_and_is_replaced_after_a_while():
    known = progress(task="t", open_runs={"search": 1})
    (name,) = names(plan(campaign(), labs(), known, [], NOW))
    failed = [Observed(name=name, state="Failed", since=NOW, trouble=WHY)]
    assert plan(campaign(), labs(), known, failed, NOW).status.holds("Stalled").reason == "Because"
    assert names(plan(campaign(), labs(), known, failed, NOW + timedelta(seconds=31))) == []


@pytest.mark.parametrize(("trouble", "stays"), [(None, True), (WHY, False)])
def test_with_no_runs_left_a_sandbox_that_is_starting_stays_and_one_that_is_stuck_goes(trouble, stays):
    (name,) = names(plan(campaign(), labs(), progress(task="t", open_runs={"search": 1}), [], NOW))
    observed = [Observed(name=name, state="Waiting", trouble=trouble)]
    assert (name in names(plan(campaign(), labs(), progress(**RUNNING), observed, NOW))) == stays


def test_confirmation_gets_fresh_sandboxes():
    (searching,) = names(plan(campaign(), labs(), progress(task="t", open_runs={"search": 1}), [], NOW))
    known = progress(**RUNNING, ended=WHY, open_runs={"confirmation": 4})
    planned = plan(campaign(), labs(), known, [Observed(name=searching, state="Running")], NOW)
    assert [workload.pool for workload in planned.workloads] == ["confirmation"]


@pytest.mark.parametrize(("failed", "ends"), [(1, False), (2, True)])
def test_the_search_ends_when_every_agent_has_failed(failed, ends):
    agents = {f"lab-{n}": AgentProgress(failure=WHY) for n in range(failed)}
    planned = plan(campaign(), labs(), progress(**RUNNING, agents=agents), [], NOW)
    assert (planned.desired.ended is not None) == ends
    assert len(planned.workloads) == 2 - failed


def test_the_archive_is_told_what_only_the_driver_can_see():
    assert plan(campaign(), {}, progress(task="t"), [], NOW).desired.stalled.reason == "LabNotFound"
    stuck, crashed = names(plan(campaign(), labs(), progress(**RUNNING), [], NOW))
    observed = [Observed(name=stuck, state="Waiting", trouble=WHY), Observed(name=crashed, state="Failed")]
    desired = plan(campaign(), labs(), progress(**RUNNING), observed, NOW).desired
    idle = {name: (line.state, line.reason) for name, line in desired.idle_agents.items()}
    assert (desired.stalled, idle) == (WHY, {"lab-0": ("Waiting", "Because"), "lab-1": ("Failed", "Crashed")})


def test_an_agent_that_crashed_is_not_called_finished_when_the_search_ends():
    _, crashed = names(plan(campaign(), labs(), progress(**RUNNING), [], NOW))
    before = plan(campaign(), labs(), progress(**RUNNING), [Observed(name=crashed, state="Failed")], NOW)
    later = campaign().model_copy(update={"status": before.status})
    planned = plan(later, labs(), progress(**RUNNING, ended=WHY), [], NOW)
    assert [line.state for line in planned.status.agents] == ["Finished", "Failed"]
    assert list(planned.desired.idle_agents) == ["lab-1"]


def test_a_finished_campaign_stays_finished_even_if_the_archive_forgets_it():
    done = plan(campaign(), labs(), progress(failure=WHY), [], NOW).status
    planned = plan(campaign().model_copy(update={"status": done}), {}, None, [], NOW)
    assert (planned.status, planned.workloads, planned.desired) == (done, [], None)
