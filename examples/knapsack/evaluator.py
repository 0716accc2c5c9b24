import random
from typing import Any

THINGS = 40
CAPACITY = 300


def best_value(things: list[tuple[int, int]]) -> int:
    best = [0] * (CAPACITY + 1)
    for weight, value in things:
        for room in range(CAPACITY, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    return best[CAPACITY]


def evaluate(candidate: Any, item: dict[str, int]) -> float:
    rng = random.Random(item["seed"])
    things = [(rng.randint(1, 50), rng.randint(1, 100)) for _ in range(THINGS)]
    problem = "".join(f"{first} {second}\n" for first, second in [(THINGS, CAPACITY), *things])
    # Files last for the whole run, so only the first item compiles.
    candidate.run_command("test -x knapsack || cc -O2 -o knapsack solution.c -lm")
    taken = {
        int(word) for word in candidate.run_command(["./knapsack"], input=problem, timeout=1).stdout.split()
    }
    if not taken <= set(range(THINGS)) or sum(things[index][0] for index in taken) > CAPACITY:
        raise ValueError("the things taken do not exist, or do not fit")
    return sum(things[index][1] for index in taken) / best_value(things)
