"""What Graph builds on, over the record that the search benchmark keeps in memory."""

from functools import partial
from random import Random
from statistics import fmean

import pytest

from benchmarks.search.collegium_tool import Collegium, MemoryRecord, Mutating
from benchmarks.search.simulation import search
from collegium.api.lab import LabSpec
from collegium.api.plan import Agent
from collegium.decisions.strategies import STRATEGIES

AGENT = Agent(name="lab-0", lab="lab", spec=LabSpec(model="scripted/small"))


def result(record, parent, score, *others):
    return record.add("result", AGENT.name, [parent, *others], score)


def brief(record, seed=0):
    return STRATEGIES["Graph"].brief(record, AGENT, Random(seed))


@pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
def test_a_leader_is_left_once_it_stops_giving_and_taken_up_again_if_nothing_else_gives(unit):
    record = MemoryRecord(9 * unit, [AGENT])
    leader, bases = result(record, "0", 10 * unit), []
    for turn in range(100):
        base = brief(record).base
        bases.append(base.commit)
        result(record, base.commit, base.score - 0.99 * unit * (1 + turn / 1000))
    # The typical gain is one unit. The leader's promise is 9.1 after six tries, and 8.8 after seven.
    assert bases[:11] == [leader] * 7 + ["2"] * 4
    assert leader in bases[11:]


def test_finding_the_leaders_score_again_does_not_renew_its_promise():
    record = MemoryRecord(9, [AGENT])
    leader = result(record, "0", 10)
    for _ in range(7):
        result(record, leader, 10)
    assert brief(record).base == record.baseline()


def test_a_gain_that_another_overtook_is_combined_with_it_once():
    record = MemoryRecord(0, [AGENT])
    for score in (-0.1, -0.2, -0.3):
        result(record, "0", score)
    overtaken, leader = result(record, "0", 1), result(record, "0", 2)
    asked = brief(record)
    assert (asked.base.commit, asked.parents) == (leader, [overtaken])
    result(record, leader, 1.5, overtaken)
    assert not any(brief(record, seed).parents for seed in range(20))


@pytest.mark.parametrize(("judgement", "pause"), [("Confirmed", 50), ("Partly", 10)])
def test_verifications_are_rarer_while_they_confirm(judgement, pause):
    record = MemoryRecord(0, [AGENT])
    record.add("verification", AGENT.name, [result(record, "0", 1)], 1, judgement=judgement)
    record.add("result", "lab-1", ["0"], 2)
    results = 1
    while brief(record).action != "Verify":
        result(record, "0", -1)
        results += 1
    assert results in (pause, pause + 1)


def mean_score(tool, strategy, task, experiments):
    maker = partial(tool, strategy=STRATEGIES[strategy])
    return fmean(search(maker, task, seed, experiments)[-1] for seed in range(200, 205))


@pytest.mark.parametrize("task", ["traps", "noisy_bowl"])
def test_graph_finds_more_than_greedy_where_the_leader_misleads(task):
    assert mean_score(Collegium, "Graph", task, 1000) > mean_score(Collegium, "Greedy", task, 1000) + 0.05


def test_mutate_beats_blind_edits_on_a_smooth_task():
    assert mean_score(Mutating, "Graph", "bowl", 150) > mean_score(Collegium, "Greedy", "bowl", 150) + 0.2
