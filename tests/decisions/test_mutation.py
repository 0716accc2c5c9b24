import ast
import math
from datetime import UTC, datetime
from random import Random

import pytest

from collegium.api.record import Contribution
from collegium.decisions.line_search import NumberChange, next_step
from collegium.decisions.literals import written_numbers
from collegium.decisions.mutation import mutate
from collegium.decisions.repairs import is_gutted


def mutants(files, count=60):
    return [mutate(files, Random(seed)).files for seed in range(count)]


def test_numbers_change_and_keep_their_types():
    for files in mutants({"a.py": "é = 1_000\r\nrate = 1e-3\r\nzero = 0.0\r\nx = [é, 0]\r\n"}):
        values = [node.value for node in ast.walk(ast.parse(files["a.py"])) if isinstance(node, ast.Constant)]
        assert list(map(type, values)) == [int, float, float, int]
        assert values != [1000, 1e-3, 0.0, 0]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "x1 = t[:, -1]  # 5\ny = '7'\nz = 0xFF"},
        {"a.c": 'int x2; /* 5 */ char *s = "7"; // 9'},
        {"a.py": "x = 1\n# EVOLVE-BLOCK-START\ny = x\n# EVOLVE-BLOCK-END\n"},
    ],
)
def test_indexes_names_comments_strings_and_fixed_code_are_left_alone(files):
    assert mutate(files, Random(0)) is None


def test_a_mutant_says_what_changed():
    assert mutate({"a.py": "f(gamma=0.5)"}, Random(1)).description.startswith("gamma = ")


def test_each_number_has_a_name_of_its_own():
    files = {"a.py": "f(rate=0.5)\ng(rate=2, 3, 4)\n", "b.json": '{"rate": 1e-3}'}
    names = [number.name for number in written_numbers(files)]
    assert names == ["rate", "rate #2", "a.py line 2", "a.py line 2 #2", "rate #3"]


class NoJitter(Random):
    def gauss(self, *_):
        return 0


@pytest.mark.parametrize(
    ("changes", "length"),
    [
        ([NumberChange(-0.3, 0, 1)], 0.6),
        ([NumberChange(0, 0.3, -1)], -0.3),
        # Three points of -(x - 0.4)², of which the middle one is here.
        ([NumberChange(0, -1, -1.8), NumberChange(0, 1, -0.2)], 0.4),
        ([NumberChange(0, -1, -1), NumberChange(0, 0.5, 2)], 0.5),
    ],
    ids=["doubles after a gain", "turns after a loss", "goes to the top", "takes another line's gain"],
)
def test_a_step(changes, length):
    assert next_step(0, changes, NoJitter()).length == pytest.approx(length)


def result(description, gain):
    facts = {"kind": "result", "author": "a", "parents": [], "created": datetime.now(UTC)}
    outcome = "crashed" if gain is None else "scored"
    return Contribution(number=0, description=description, gain=gain, outcome=outcome, **facts)


def climb(text, score, experiments, seed):
    """Keeps the best. A score of None is a crash."""
    rng, history = Random(seed), []

    def scored(code):
        return score(*(node.value.value for node in ast.parse(code).body))

    for _ in range(experiments):
        mutant = mutate({"a.py": text}, rng, history)
        new = scored(mutant.files["a.py"])
        history.append(result(mutant.description, None if new is None else new - scored(text)))
        if (history[-1].gain or 0) > 0:
            text = mutant.files["a.py"]
    return [node.value.value for node in ast.parse(text).body]


@pytest.mark.parametrize("seed", range(5))
def test_it_crosses_orders_of_magnitude_and_then_settles_to_within_a_percent(seed):
    def score(rate, width, unused):
        return None if rate > 1 else -(math.log(rate / 0.3) ** 2) - math.log(width / 700) ** 2

    rate, width, _ = climb("rate = 1e-6\nwidth = 1_0\nunused = 0.0\n", score, 50, seed)
    assert (rate, width) == pytest.approx((0.3, 700), rel=0.01)


def test_it_seldom_repeats_a_whole_number_that_it_has_tried():
    history = [result("n = 49 (was 50)", -1), result("n = 51 (was 50)", -1)]
    mutants = [mutate({"a.py": "n = 50"}, Random(seed), history).files["a.py"] for seed in range(100)]
    assert sum(code in ("n = 49", "n = 51") for code in mutants) < 50


def test_no_history_makes_it_fail_or_leave_the_solution_as_it_is():
    rng = Random(0)
    values = ["0", "0.0", "1", "2", "5e-324", "1e999", "9" * 400, "0.5", "-1", "e", "1e300"]
    gains = [None, 0, 1e300, -1e300, 5e-324, -1, 1]
    for _ in range(500):
        history = [
            result(f"x = {rng.choice(values)} (was {rng.choice(values)})", rng.choice(gains))
            for _ in range(rng.randrange(7))
        ]
        text = f"x = {rng.choice(['0', '0.0', '1', '0.5', '1e999', '9' * 400])}"
        changed = mutate({"a.py": text}, rng, history).files["a.py"]
        assert changed != text
        assert 0 <= ast.literal_eval(changed[4:]) <= 1e300


BASE = {"s.py": "def solve(p):\n    return ask(p)\n"}
VOTE = (
    "def solve(p):\n    votes = Counter(ask(p, temperature=0.7) for _ in range(5))\n"
    "    return votes.most_common(1)[0][0]\n"
)


@pytest.mark.parametrize(
    ("repaired", "gutted"),
    [
        ("from collections import Counter\n" + VOTE, False),
        (VOTE.replace("Counter", "collections.Counter").replace("votes", "tally"), False),
        ("def solve(p):\n    # votes = Counter(ask(p) for _ in range(5))\n    return ask(p)\n", True),
        ("def solve(p):\n    return '42'\n", True),
    ],
)
def test_a_repair_that_removes_the_method_is_noticed(repaired, gutted):
    assert is_gutted(BASE, {"s.py": VOTE}, {"s.py": repaired}) == gutted
