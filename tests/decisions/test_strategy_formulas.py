"""Each expected value was worked out by hand from the published formula."""

from datetime import UTC, datetime

import pytest

from collegium.api.record import Contribution, Node
from collegium.decisions import ranking, verification
from collegium.decisions.strategies import hypotheses
from collegium.decisions.strategies.fuzz import energy
from collegium_cli.comparing import estimates


def made(number=0, **facts):
    defaults = {
        "kind": "result",
        "author": "a",
        "parents": [],
        "description": "",
        "created": datetime.now(UTC),
    }
    return Contribution(number=number, **defaults | facts)


def test_the_upper_bound():
    # 75 + 10 × sqrt(ln 20 / 4) + 20 / sqrt 9 = 75 + 8.6541 + 6.6667
    assert ranking.upper_bound(0.75, 3, 19, 8, 10) == pytest.approx(90.3208, abs=1e-4)


def test_percentiles_count_those_strictly_below():
    assert ranking.percentiles([3, 1, 3, 2, 9]) == [0.5, 0, 0.5, 0.25, 1]


@pytest.mark.parametrize(
    ("merits", "c"), [([0, 50, 100], 10), ([0, 99, 99, 98, 100], 10 + 20 * 3 / 9), ([0, *[100] * 20], 30)]
)
def test_exploration_grows_as_the_top_scores_bunch(merits, c):
    assert ranking.exploration(merits) == pytest.approx(c)


def test_of_equals_the_neglected_and_the_unusual_rank_first():
    nodes = [
        Node(contribution=made(0), merit=1, follow_ups=9),
        Node(contribution=made(1), merit=1, near_duplicates=3),
        Node(contribution=made(2), merit=1),
    ]
    # With C = 14.44 and N = 9, the bounds are 6.93 + 20, 21.92 + 10 and 21.92 + 20.
    assert [node.contribution.number for node in ranking.by_upper_bound(nodes)] == [2, 1, 0]


@pytest.mark.parametrize(
    ("again", "spread", "judgement"),
    [
        (10, 0, "Confirmed"),
        (9.99, 0, "Partly"),
        (5.8, 1, "Confirmed"),
        (5.7, 1, "Partly"),
        (4.2, 1, "Failed"),
        (None, 1, "Failed"),
    ],
)
def test_a_verification_allows_for_4_24_spreads(again, spread, judgement):
    assert verification.judge(claimed=10, again=again, baseline=0, spread=spread) == judgement


def results(pattern, authors="a", direction="x"):
    """k: a keep. r: a refutation. c: a crash. n: a discard within the noise."""
    facts = {"k": {"signals": ["best"], "gain": 1}, "r": {"gain": -1}, "c": {}, "n": {"gain": -0.01}}
    return [
        made(n, author=authors[n % len(authors)], tags=[direction[n % len(direction)]], **facts[letter])
        for n, letter in enumerate(pattern)
    ]


@pytest.mark.parametrize(
    ("pattern", "authors", "falsified"),
    [
        ("rrr", "a", True),
        ("rrkrr", "a", False),
        ("ccrr", "a", False),
        ("rrrrr", "ab", False),
        ("crcrcr", "ab", True),
    ],
)
def test_a_hypothesis_falls_after_three_rounds_with_no_keep_and_three_refutations(
    pattern, authors, falsified
):
    assert hypotheses.is_falsified(results(pattern, authors)) == falsified


@pytest.mark.parametrize(
    ("pattern", "directions", "stagnant"),
    [
        ("k" + "r" * 9, "abcd", True),
        ("rrrrkrrrrk", "abc", True),
        ("rrrrkrrrrk", "abcdefg", False),
        ("rrkrkrrrrk", "a", False),
    ],
)
def test_stagnation(pattern, directions, stagnant):
    assert hypotheses.is_stagnant(results(pattern, direction=directions), agents=3) == stagnant


@pytest.mark.parametrize(
    ("pattern", "dead"), [("rrr", ["x"]), ("rr", []), ("rrrk", []), ("nnn", []), ("n" * 6, ["x"])]
)
def test_a_direction_is_a_dead_end_unless_its_differences_were_noise(pattern, dead):
    assert hypotheses.dead_ends(results(pattern), noise=0.1) == dead


def test_energy():
    node = Node(contribution=made(signals=["newItems", "newPattern"]), follow_ups=5, fruitful=2)
    assert energy(node, quality=0.5) == pytest.approx(4 * 0.35 * 3 / 6)


def test_a_comparisons_intervals_match_the_tables():
    # Mean 3, standard error sqrt(2.5 / 5), and t = 2.776 on 4 degrees of freedom.
    assert estimates.average([1, 2, 3, 4, 5]).high == pytest.approx(3 + 2.776 * 0.7071, abs=1e-3)
    # Equal spreads: standard error 1, and t = 2.306 on 8.
    assert estimates.difference([3, 4, 5, 6, 7], [1, 2, 3, 4, 5], 0.05).low == pytest.approx(
        2 - 2.306, abs=1e-3
    )
    assert estimates.correlation([1, 2, 3, 4, 5], [1, 3, 2, 5, 4]).value == pytest.approx(0.8)
