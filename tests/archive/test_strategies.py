"""Scripted campaigns: the test plays each agent, and does what its brief says."""

import shutil
from itertools import count
from uuid import uuid4

import pytest

from collegium.api.base import Reason
from collegium.api.record import Note
from collegium.client import Refused
from collegium_archive.stores.record.views import NODE_VIEWS, OWN_VIEWS, TALLY_VIEWS
from tests.support import dial

pytestmark = pytest.mark.slow


def note(trial, agent, kind, *parents, text="Words.", **more):
    return trial.agent(agent).note(trial.uid, Note(kind=kind, parents=list(parents), text=text, **more))


def scored(score):
    return {"outcome": "scored", "score": score}


def verify(trial, agent, target, **report):
    key, path = uuid4().hex, f"/campaigns/{trial.uid}/contributions/{target.commit}/verifications"
    trial.agent(agent).request("POST", path, key=key)
    while lease := trial.lease():
        trial.report(lease, **report if lease.kind == "verification" else {})
    return trial.agent(agent).verify(trial.uid, target.commit, key).contribution


def view(trial, name):
    return trial.stage.operator.view(trial.uid, name, 100)


@pytest.mark.parametrize(("strategy", "leaves"), [("Greedy", False), ("Graph", True), ("Agora", True)])
def test_graph_leaves_a_plateau_on_which_greedy_stays(stage, strategy, leaves):
    """Each edit is one step on from its base. Steps 2 and 3 gain nothing, and step 4 is the summit."""
    trial, heights, variants = stage.campaign(strategy=strategy, agents=1), [0, 0.5, 0.5, 0.5], count()
    for _ in range(30):
        brief = trial.brief()
        step = int(brief.files["solution.py"].partition("STEP = ")[2][:1] or 0) + 1
        code = dial.solution(next(variants)) + f"STEP = {min(step, 4)}\n"
        trial.experiment(code, parent=brief.base.commit, report=scored(heights[step] if step < 4 else 1))
    assert (trial.progress.best.score == 1) == leaves


def test_evidence_comes_only_from_other_authors_and_a_newer_verification_replaces_the_older(stage):
    trial = stage.campaign(strategy="Graph", agents=3)
    result, evidence = trial.experiment(60), []

    def look():
        evidence.append(trial.record.node(result.commit).evidence)

    trial.experiment(61, parent=result.commit)
    note(trial, 1, "wip", result.commit)
    note(trial, 1, "endorsement", result.commit)
    look()
    trial.experiment(62, agent=1, parents=[trial.progress.baseline.commit, result.commit])
    note(trial, 2, "insight", result.commit)
    look()
    assert verify(trial, 1, result).judgement == "Confirmed"
    look()
    assert verify(trial, 2, result, **scored(0.4)).judgement == "Partly"
    look()
    assert verify(trial, 1, result, outcome="crashed").judgement == "Failed"
    look()
    assert evidence == [0, 10, 30, 40, 0]
    assert [node.contribution for node in view(trial, "contested")] == [result]
    assert trial.progress.spent.experiments == 6


def test_a_settled_leader_is_verified_by_another_agent_and_one_that_fails_leads_no_more(stage):
    trial = stage.campaign(strategy="Graph")
    lucky = trial.experiment(13, report=scored(0.99))
    runner_up = [trial.experiment(level) for level in range(20, 70, 5)][-1]
    assert [trial.brief(agent).action for agent in (0, 1)] == ["Experiment", "Verify"]
    assert verify(trial, 1, lucky, **scored(0.01)).judgement == "Failed"
    assert trial.brief(1).suggestions["exploit"] == trial.conclude().commit == runner_up.commit


def test_a_verification_is_judged_against_the_baselines_measured_noise_in_a_fresh_sandbox(stage):
    trial = stage.campaign(strategy="Graph")
    result = trial.experiment(60)
    path = f"/campaigns/{trial.uid}/contributions/{result.commit}/verifications"
    trial.agent(1).request("POST", path, key="k")
    noise = [trial.lease(), trial.lease()]
    assert trial.lease() is None
    for lease, offset in zip(noise, (-0.05, 0.05), strict=True):
        trial.report(lease, **scored(trial.progress.baseline.score + offset))
    with pytest.raises(Refused, match="Make way for a fresh sandbox"):
        trial.as_referee().request("POST", f"/campaigns/{trial.uid}/leases", key="used", runs=3)
    trial.report(trial.lease(), **scored(result.score - 0.2))
    assert trial.contributions[-1].judgement == "Confirmed"


def test_a_sandbox_with_a_tenure_makes_way_for_a_verification_only_when_it_has_no_other_work(stage):
    trial = stage.campaign(strategy="Graph")
    path = f"/campaigns/{trial.uid}/contributions/{trial.experiment(60).commit}/verifications"
    trial.agent(1).request("POST", path, key="k")
    for _ in range(2):
        trial.report(trial.lease())
    trial.submit(70)

    def lease(key):
        return trial.as_referee().request(
            "POST", f"/campaigns/{trial.uid}/leases", key=key, runs=3, tenure=True
        )

    assert lease("first").json()["kind"] == "experiment"
    with pytest.raises(Refused, match="Make way for a fresh sandbox"):
        lease("second")
    assert trial.lease().kind == "verification"


def test_an_agent_cannot_verify_itself_or_write_as_another(stage):
    trial = stage.campaign(strategy="Graph")
    own, agent = trial.experiment(60), trial.agent(0)
    with pytest.raises(Refused, match="cannot verify its own"):
        agent.verify(trial.uid, own.commit)
    with pytest.raises(Refused, match="its own work"):
        note(trial, 0, "critique", own.commit, judgement="Accept")
    with pytest.raises(Refused, match="unknown field 'author'"):
        forged = b'{"parents": ["%s"], "text": "x", "author": "lab-1"}' % own.commit.encode()
        agent.request("POST", f"/campaigns/{trial.uid}/contributions", forged, "k")
    assert agent.as_guest("lab-1").note(trial.uid, Note(parents=[own.commit], text="x")).author == "lab-0"


def test_agents_see_what_others_are_trying_unless_they_are_isolated(stage):
    graph, isolated = stage.campaign(strategy="Graph"), stage.campaign(strategy="Isolated")
    for trial in (graph, isolated):
        trial.submit(60, agent=1, description="Go far")
    assert [(other.author, other.description) for other in graph.brief(0).others] == [("lab-1", "Go far")]
    assert isolated.brief(0).others == []
    isolated.referee()
    assert "best" in isolated.experiment(30).signals
    for name in OWN_VIEWS:
        assert "lab-1" in {node.contribution.author for node in view(isolated, name)}
        authors = {node.contribution.author for node in isolated.agent(0).view(isolated.uid, name, 100)}
        assert "lab-0" in authors and "lab-1" not in authors
    others = {*NODE_VIEWS, *TALLY_VIEWS} - set(OWN_VIEWS)
    for path in ("git/info/refs", "bundle", *(f"views/{name}" for name in sorted(others))):
        with pytest.raises(Refused, match="only a part of the record"):
            isolated.agent(0).request("GET", f"/campaigns/{isolated.uid}/{path}")


def test_deleting_the_index_and_reindexing_gives_the_same_views(stage):
    trial = stage.campaign(strategy="Graph")
    said = [
        "Raise the learning rate",
        "Use a deeper forest",
        "Raise the learning rate.",
        "raise the learning rate",
    ]
    results = [
        trial.experiment(20 + 5 * n, agent=n % 2, description=text, tags=["dial"])
        for n, text in enumerate(said)
    ]
    note(trial, 1, "hypothesis", results[0].commit)
    verify(trial, 1, results[0], outcome="crashed")

    def views():
        return {name: view(trial, name) for name in (*TALLY_VIEWS, *NODE_VIEWS)}

    before = views()
    assert all(before.values())
    assert (before["clusters"][0].name, before["clusters"][0].count) == (said[0], 3)
    with stage.down():
        shutil.rmtree(stage.folder / "index")
    stage.operator.request("POST", "/reindex")
    assert views() == before


def act(trial, agent, level=None, judgement="Accept"):
    """Does what the brief says, and gives what that was."""
    brief = trial.brief(agent)
    parents = [brief.base.commit, *brief.parents] if brief.base else []
    if brief.write == "critique":
        note(trial, agent, "critique", *brief.parents, judgement=judgement)
    elif brief.write == "hypothesis":
        note(trial, agent, "hypothesis", *parents)
    elif brief.write:
        tags = ["proposal", "dial"] if brief.write == "proposal" else ["orders"]
        note(trial, agent, "wip", *parents, tags=tags, text="1. First.\n2. Second.")
    elif brief.action == "Experiment":
        trial.experiment(level, agent, parents=parents, tags=brief.tags)
    return brief.write or brief.action


def teams(stage, agents):
    trial = stage.campaign(strategy="Teams", agents=agents)
    trial.referee()
    return trial


def test_teams_form_around_hypotheses_without_a_planner(stage):
    trial = teams(stage, agents=4)
    assert [act(trial, agent) for agent in (0, 1)] == ["hypothesis"] * 2
    for agent in (2, 3):
        while act(trial, agent) != "proposal":
            pass
    first, second = (c.commit for c in trial.contributions if c.kind == "hypothesis")
    assert [c.hypothesis for c in trial.contributions if c.kind == "wip"] == [first, second]


def test_a_critique_stops_a_proposal_and_another_lets_one_through_once(stage):
    trial = teams(stage, agents=2)
    assert [act(trial, 0) for _ in range(3)] == ["hypothesis", "proposal", "Wait"]
    rejected = trial.contributions[-1]
    assert act(trial, 1, judgement="Reject") == "critique"
    with pytest.raises(Refused, match="a peer has accepted"):
        trial.submit(60, parents=[rejected.parents[0], rejected.commit])
    assert [act(trial, 0), act(trial, 1), act(trial, 0, 60)] == ["proposal", "critique", "Experiment"]
    result = next(c for c in trial.contributions if c.kind == "result")
    with pytest.raises(Refused, match="unused proposal"):
        trial.submit(70, parents=result.parents)
    assert view(trial, "open-hypotheses")[0].standing == "Supported"


def test_a_hypothesis_falls_by_measured_results_and_its_direction_is_a_dead_end(stage):
    trial = teams(stage, agents=1)
    steps = [act(trial, 0, level) for level in range(8)]
    assert steps == ["hypothesis", *["proposal", "Experiment"] * 3, "hypothesis"]
    assert [(c.author, c.judgement) for c in trial.contributions if c.judgement] == [
        ("collegium", "Falsified")
    ]
    assert trial.brief().dead_ends == ["dial"]


def test_teams_form_anew_on_stagnation(stage):
    trial = teams(stage, agents=1)
    act(trial, 0)
    for level in range(3):
        act(trial, 0)
        brief = trial.brief()
        trial.experiment(level, parents=[brief.base.commit, *brief.parents], report={"outcome": "crashed"})
    assert (trial.contributions[-1].judgement, trial.brief().write) == ("Retired", "hypothesis")


@pytest.mark.parametrize("orphaned_by", ["failure", "silence", "a critic who rejects all"])
def test_an_orphaned_agent_never_deadlocks(stage, orphaned_by):
    trial = teams(stage, agents=2)
    assert [act(trial, 0) for _ in range(3)][-1] == "Wait"
    if orphaned_by == "failure":
        trial.agent(1).fail(trial.uid, Reason(reason="Gone", message=""))
    elif orphaned_by == "silence":
        stage.wait(301)
    else:
        for agent in (1, 0, 1, 0, 1):
            act(trial, agent, judgement="Reject")
    assert trial.brief(0).action == "Experiment"


def test_a_planner_gives_each_agent_its_own_order_and_is_stood_in_for(stage):
    trial = stage.campaign(strategy="Planner")
    assert [act(trial, 1), act(trial, 0)] == ["Wait", "orders"]
    assert [trial.brief(agent).direction.rpartition(" ")[2] for agent in (0, 1)] == ["First.", "Second."]
    assert [act(trial, 1, 60), act(trial, 1)] == ["Experiment", "Wait"]
    stage.wait(121)
    assert act(trial, 1) == "orders"


@pytest.mark.parametrize("strategy", ["Papers", "Teams", "Planner"])
def test_a_strategy_of_words_refuses_labs_that_only_mutate(stage, strategy):
    assert (
        stage.campaign(strategy=strategy, lab={"workflow": "Mutate"}).progress.obstacle.reason
        == "StrategyNeedsWords"
    )


def test_the_platform_measures_each_signal_once_and_fuzz_builds_on_a_lower_score_that_showed_one(stage):
    trial = stage.campaign(strategy="Fuzz")
    trial.referee()
    rows = [item.row["difficulty"] for item in trial.bundle().items]
    hard = {"outcome": "scored", "score": 0.05, "values": [float(difficulty > 94) for difficulty in rows]}
    odd, again = trial.experiment(1, report=hard), trial.experiment(2, report=hard, predicted=0.5)
    crash, same = (
        trial.experiment(n, report={"outcome": "crashed", "detail": f"No row {n}"}) for n in (3, 4)
    )
    mended = trial.experiment(11.5, parent=crash.commit, predicted=trial.progress.baseline.score)
    shown = [result.signals for result in (odd, again, crash, same, mended)]
    assert shown == [["newItems", "newPattern"], ["surprise"], ["newError"], [], ["pastError"]]
    assert trial.progress.diversity == 0.667
    bases = set()
    for _ in range(40):
        bases.add(trial.brief().base.commit)
        trial.submit(12)
    assert odd.commit in bases
    assert same.commit not in bases


def test_the_controls_build_on_what_their_names_say(stage):
    bases = {}
    for strategy in ("Greedy", "Log", "Sampling"):
        trial = stage.campaign(strategy=strategy)
        for score in (0.9, 0.3, *[0.2] * 29):
            trial.experiment(f"X = '{uuid4()}'", report=scored(score))
        bases[strategy] = trial.brief().base.number
    assert bases == {"Greedy": 1, "Log": 2, "Sampling": 0}


def test_a_task_that_stops_early_gives_each_experiment_the_best_runs_pace(stage):
    trial = stage.campaign(
        files=dial.FILES | {"task.yaml": dial.FILES["task.yaml"] + "stopEarly: {after: 10}\n"}
    )
    best = trial.experiment(60)
    trial.submit(5)
    assert trial.lease().best_values == [
        value for _, value in stage.operator.item_scores(trial.uid, best.commit)
    ]


def test_a_campaign_may_start_from_a_contribution_of_its_own_namespace(stage):
    from tests.support.stage import Trial

    best = stage.campaign().experiment(60)
    assert stage.campaign(startFrom=best.commit).progress.baseline.score == best.score
    assert (
        "no campaign or commit of namespace other"
        in Trial(stage, "other", startFrom=best.commit).progress.obstacle.message
    )


@pytest.mark.parametrize(("strategy", "remembered"), [("Graph", 15), ("Isolated", 5), ("Sampling", 0)])
def test_mutate_is_told_all_the_recent_results_that_its_strategy_lets_it_see(stage, strategy, remembered):
    trial = stage.campaign(strategy=strategy, lab={"workflow": "Mutate"})
    for level in range(15):
        trial.experiment(20 + level, agent=int(level >= 5))
    assert len(trial.brief(0).history) == remembered
