"""Whatever happens, in whatever order: every campaign ends, no budget is passed, and no result is lost.

A history is a list of moves, each the name of a method of `Participants` with its arguments.
"""

from collections import Counter

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from collegium.api.status import FINISHED
from collegium.decisions.budget import to_nano
from collegium.decisions.lifecycle.leasing import OVERTIME_SECONDS
from collegium.decisions.lifecycle.machine import QUIET_SECONDS
from collegium.decisions.lifecycle.outages import RUNS
from tests.support.memory_archive import commit_of
from tests.support.participants import AGENTS, Participants

BUDGETS = {
    "experiments": [2, 5, 12],
    "usd": ["0.1", "0.4", "2"],
    "gpu_hours": ["0.03", "0.08", "0.2"],
    "papers": [1, 2],
    "duration": ["2m", "10m"],
}
USUAL_MOVES = [
    ("begin_work",),
    ("begin_work",),
    ("reconcile",),
    ("lease",),
    ("call_from_agent",),
    ("call_from_run",),
    ("settle", 1),
    ("report", "scored", 0),
    ("report", "scored", 1000),
    ("wait", 10),
    *[(move, agent) for move in ("ask_for_brief", "submit") for agent in AGENTS],
]
RARE_MOVES = [
    ("work",),
    ("load_task",),
    ("refuse_task",),
    ("repeat_the_last_plan",),
    ("edit_lab",),
    ("judge",),
    ("submit", "guest"),
    ("submit_paper",),
    ("ask_for_verification", AGENTS[0]),
    ("probe", AGENTS[1]),
    ("lease", True),
    ("repeat_the_last_lease",),
    ("repeat_the_last_report",),
    ("evict_a_sandbox",),
    ("settle", 0),
    ("provider_recovers",),
    ("pause_the_archive", 100),
    ("wait", 40),
    *[("wait", seconds, "silent") for seconds in (20, 70)],
    *[(move, is_on) for move in ("suspend", "obstruct") for is_on in (True, False, False)],
    *[("double_budget", name) for name in BUDGETS],
    *[(move, agent) for move in ("fail", "submit_only_duplicates") for agent in AGENTS],
    *[("report", kind) for kind in ("crashed", "timeout", "error", "lost", "killed")],
    *[
        ("provider_fails", caller, kind)
        for caller in (RUNS, AGENTS[0])
        for kind in ("passing", "needsPerson")
    ],
]
RARE_KINDS = 16
MOST_MOVES = 150

# Left to draw each move, Hypothesis spends most examples on near copies of a few. So it draws only a seed.
seeds = st.randoms(use_true_random=True)


def any_campaign(random):
    names = [name for name in BUDGETS if name == "duration" or random.random() < 0.5]
    return {
        "budget": {name: random.choice(BUDGETS[name]) for name in names},
        "strategy": random.choice(["Graph", "Fuzz"]),
        "runs_call_a_model": random.random() < 0.5,
        "runs_vary": random.random() < 0.5,
    }


def any_history(random):
    """Each has only some kinds of rare move, which then come often enough to meet each other."""
    kinds = USUAL_MOVES + random.sample(RARE_MOVES, RARE_KINDS)
    moves = random.choices(kinds, k=random.randint(0, MOST_MOVES))
    if random.random() < 0.15:
        moves.insert(random.randint(0, len(moves)), ("delete",))
    return [("work",)] * random.randint(0, 3) + moves


def try_a_history(random, ending):
    """Plays a history and then the ending. One that fails is shown without its needless moves."""
    campaign, history = any_campaign(random), any_history(random)

    def failure_of(moves):
        participants = Participants(**campaign)
        try:
            play(participants, [*moves, ("mend_everything",)])
            ending(participants)
            check_that_it_has_ended_and_stays_so(participants)
        except Exception as failure:
            return failure
        return None

    if failure_of(history):
        for index in reversed(range(len(history))):
            shorter = history[:index] + history[index + 1 :]
            if failure_of(shorter):
                history = shorter
        note(f"{campaign=}\n{history=}")
        raise failure_of(history)


def play(participants, history):
    for name, *arguments in history:
        getattr(participants, name)(*arguments)
        check_that_no_budget_is_passed(participants)
        check_that_nothing_acknowledged_is_lost(participants)
        check_that_a_closing_search_waits_only_for_agents_at_work(participants.state)


def check_that_no_budget_is_passed(participants):
    archive, state = participants.archive, participants.state
    budget = state.spec.budget

    spent = sum(call.charged or 0 for call in archive.calls)
    held = sum(call.reserved for call in archive.open_calls())
    assert (state.spent_nano, state.held_nano, state.open_calls) == (spent, held, len(archive.open_calls()))
    assert budget.usd is None or spent + held <= to_nano(budget.usd)

    assert state.experiments == len(archive.results())
    assert budget.experiments is None or len(archive.results()) <= budget.experiments

    assert state.papers == participants.papers
    assert budget.papers is None or participants.papers <= budget.papers

    gpu_seconds = participants.gpu_seconds + participants.gpu_seconds_within()
    assert budget.gpu_hours is None or gpu_seconds <= float(budget.gpu_hours) * 3600 + 1e-6

    duration = budget.duration.total_seconds()
    if state.active and state.seconds > duration:
        assert state.ended
        assert state.seconds <= duration + OVERTIME_SECONDS or not state.runs


def check_that_nothing_acknowledged_is_lost(participants):
    archive, state = participants.archive, participants.state
    open_or_ended = [run.id for run in state.runs] + [ended.run.id for ended in archive.ended]
    assert sorted(open_or_ended) == archive.queued

    leases = Counter((sent.run, sent.report.epoch) for sent in participants.acknowledged)
    assert set(leases.values()) <= {1}

    kept = {ended.run.id: ended.report for ended in archive.ended}
    for sent in participants.acknowledged:
        if is_a_result(sent):
            assert kept.get(sent.run) == sent.report
    for ended in archive.ended:
        assert ended.report.epoch == ended.run.epoch, "Only a run's newest lease may report."

    scores = {
        commit_of(ended.run): ended.report.score
        for ended in archive.results()
        if ended.run.kind == "experiment" and ended.report.score is not None
    }
    if scores:
        assert state.best.score == scores[state.best.commit] == max(scores.values())


def is_a_result(sent):
    """Any other report tells of a mishap, after which the run may be tried again."""
    waited_for_the_provider = sent.report.outcome == "timeout" and sent.met_outage
    return sent.report.outcome != "error" and sent.report.mishap is None and not waited_for_the_provider


def check_that_a_closing_search_waits_only_for_agents_at_work(state):
    """Else only budget.duration would end it, many hours late."""
    if state.active and state.closing and not state.ended:
        assert any(entry.started and not entry.is_gone for entry in state.agents.values())


def check_that_it_has_ended_and_stays_so(participants):
    archive, state = participants.archive, participants.state
    assert state.phase in FINISHED
    assert not state.runs
    assert not archive.open_calls()
    assert (state.finding is not None) == (state.phase == "Completed")

    play(participants, [*[("double_budget", name) for name in BUDGETS], ("work",), ("delete",)])
    assert participants.state.phase == state.phase
    assert not participants.state.runs
    assert archive.reports == (1 if state.baseline else 0)


def finish(participants, moves, most_rounds):
    for _ in range(most_rounds):
        if participants.state.phase not in FINISHED:
            play(participants, moves)


def everyone_works(participants):
    # A campaign with no other budget would work on for hundreds of rounds, so its time passes faster.
    duration = participants.state.spec.budget.duration.total_seconds()
    finish(participants, [("work",), ("work",), ("wait", duration / 4)], most_rounds=10)


def no_agent_or_sandbox_is_heard_again(participants):
    longest = participants.state.spec.budget.duration.total_seconds() + OVERTIME_SECONDS
    finish(participants, [("reconcile",), ("wait", longest / 4, "silent"), ("judge",)], most_rounds=5)


@pytest.mark.parametrize("ending", [everyone_works, no_agent_or_sandbox_is_heard_again])
@settings(max_examples=150, phases=[Phase.generate], report_multiple_bugs=False)
@given(random=seeds)
def test_after_any_history_a_campaign_ends_within_budget_and_with_every_result(ending, random):
    try_a_history(random, ending)


REACHED = [
    ("experiments", 3, "ExperimentsReached"),
    ("usd", "0.3", "UsdReached"),
    ("gpu_hours", "0.08", "GpuHoursReached"),
    ("papers", 2, "PapersReached"),
    ("duration", "1m", "DurationReached"),
]


def work_until_the_search_ends(participants):
    for _ in range(30):
        if not participants.state.ended:
            play(participants, [("work",), ("submit_paper",)])


@pytest.mark.parametrize(("name", "size", "reason"), REACHED)
def test_each_budget_ends_the_search_and_leaves_enough_for_confirmation(name, size, reason):
    participants = Participants({name: size}, runs_call_a_model=True)
    work_until_the_search_ends(participants)
    finish(participants, [("work",)], most_rounds=5)

    assert (participants.state.ended.reason, participants.state.phase) == (reason, "Completed")
    sealed = [ended.report.outcome for ended in participants.archive.ended if ended.run.kind == "sealed"]
    assert sealed == ["scored", "scored"]


@pytest.mark.parametrize(("name", "size", "reason"), REACHED)
def test_raising_the_budget_that_was_reached_reopens_the_search(name, size, reason):
    participants = Participants({name: size})
    work_until_the_search_ends(participants)
    assert participants.state.ended.reason == reason
    before = participants.state.experiments

    play(participants, [("double_budget", name), ("work",)])
    assert participants.state.experiments > before
    sealed = {ended.run.id for ended in participants.archive.ended if ended.run.kind == "sealed"}
    assert sealed == participants.archive.discarded


@pytest.mark.parametrize(
    "moves",
    [[("ask_for_brief", agent) for agent in AGENTS], [("wait", QUIET_SECONDS + 1, "silent")]],
    ids=["told to stop", "silent"],
)
def test_a_closing_search_waits_for_its_agents_only_until_they_are_gone(moves):
    participants = Participants({"experiments": 2})
    play(participants, [("work",)] * 2)
    assert participants.state.closing
    assert not participants.state.ended

    play(participants, moves)
    assert participants.state.ended.reason == "ExperimentsReached"
