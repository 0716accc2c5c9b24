import ast
from random import Random

import pytest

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
