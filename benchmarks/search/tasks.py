"""The tasks. A program is a list of numbers from 0 to 1, or of switches, which are 0 or 1. More is better.

Each seed makes another instance of a task. Whole campaigns use this file as part of their evaluator, so it
imports nothing of the project.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from random import Random

import numpy as np

Program = Sequence[float]


@dataclass(frozen=True)
class Task:
    start: Program
    score: Callable[[Program], float]
    noise: Callable[[Random], float] = lambda rng: 0.0

    def true_score(self, program: Program) -> float:
        """A number above 1 counts as 1."""
        return self.score([min(value, 1) for value in program])

    def measure(self, program: Program, rng: Random) -> float:
        """The score that a search is told."""
        return self.true_score(program) + self.noise(rng)


def _numbers(rng: Random, count: int) -> list[float]:
    return [round(rng.uniform(0.1, 0.9), 4) for _ in range(count)]


def _switches(rng: Random, count: int) -> list[int]:
    return [rng.randrange(2) for _ in range(count)]


def _rotation(rng: Random, count: int) -> np.ndarray:
    return np.linalg.qr([[rng.gauss() for _ in range(count)] for _ in range(count)]).Q


def _share_closed(start: Program, loss: Callable[[Program], float]) -> Task:
    """The start scores 0, and a loss of nothing scores 1."""
    first = loss(start)
    return Task(start, lambda program: 1 - loss(program) / first)


def _tables(rng: Random, count: int, groups: list[list[int]]) -> Task:
    """Each group of switches looks its score up in a random table, and the groups' scores are averaged."""
    tables = [[rng.random() for _ in range(2 ** len(group))] for group in groups]

    def score(program: Program) -> float:
        total = 0.0
        for group, table in zip(groups, tables, strict=True):
            row = 0
            for place in group:
                row = 2 * row + int(program[place])
            total += table[row]
        return total / len(groups)

    return Task(_switches(rng, count), score)


def bowl(rng: Random) -> Task:
    """20 numbers, of which some matter ten times as much as others."""
    best, weights = np.array(_numbers(rng, 20)), np.geomspace(1, 10, 20)
    return _share_closed(_numbers(rng, 20), lambda program: math.hypot(*(weights * (program - best))))


def valley(rng: Random) -> Task:
    """Rosenbrock's curved valley, in 10 numbers."""

    def loss(program: Program) -> float:
        x = 4 * np.array(program) - 2
        return math.log1p(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2))

    return _share_closed(_numbers(rng, 10), loss)


def network(rng: Random) -> Task:
    """Kauffman's NK landscape: 24 switches, each of whose worth depends on four others."""
    places = range(24)
    groups = [[place, *rng.sample([other for other in places if other != place], 4)] for place in places]
    return _tables(rng, len(places), groups)


def ripples(rng: Random) -> Task:
    """Rastrigin's function in 6 numbers, rotated so that they cannot be tuned one at a time."""
    best = np.array(_numbers(rng, 6))
    rotation = _rotation(rng, 6)

    def loss(program: Program) -> float:
        x = 10 * rotation @ (program - best)
        return float(np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x)))

    return _share_closed(_numbers(rng, 6), loss)


def traps(rng: Random) -> Task:
    """Eight groups of three switches. A group is best with all three right, and next best with none."""
    right, worth = _switches(rng, 24), (0.6, 0.3, 0.0, 1.0)

    def score(program: Program) -> float:
        hits = [mine == wanted for mine, wanted in zip(program, right, strict=True)]
        return sum(worth[sum(hits[first : first + 3])] for first in range(0, 24, 3)) / 8

    return Task(_switches(rng, 24), score)


def decoy(rng: Random) -> Task:
    """Two hills in 6 numbers. The start is on the slope of the wide, low one."""
    low = _numbers(rng, 6)
    high = [value + 0.3 if value < 0.5 else value - 0.3 for value in low[:4]] + low[4:]
    start = [round(value + rng.uniform(-0.1, 0.1), 4) for value in low]
    return Task(start, lambda x: max(0.6 - 0.6 * math.dist(x, low), 1 - 1.5 * math.dist(x, high)))


def noisy_bowl(rng: Random) -> Task:
    """The bowl, with normal noise in each measurement."""
    task = bowl(rng)
    return Task(task.start, task.true_score, lambda rng: rng.gauss(0, 0.03))


def noisy_switches(rng: Random) -> Task:
    """48 switches of unequal worth. The noise has a long tail downwards, as timings have."""
    right, worths = _switches(rng, 48), [rng.expovariate(1) for _ in range(48)]

    def loss(program: Program) -> float:
        return sum(
            worth for worth, mine, wanted in zip(worths, program, right, strict=True) if mine != wanted
        )

    task = _share_closed(_switches(rng, 48), loss)
    return Task(task.start, task.true_score, lambda rng: rng.gauss(0, 0.03) + 0.05 - rng.expovariate(20))


def parts(rng: Random) -> Task:
    """Six independent pairs of numbers. Each pair has four peaks, of which one is the highest."""
    peaks = [[(height, *_numbers(rng, 2)) for height in (1, 0.8, 0.7, 0.6)] for _ in range(6)]

    def score(program: Program) -> float:
        pairs = zip(peaks, program[::2], program[1::2], strict=True)
        return sum(max(top - 2 * math.hypot(x - a, y - b) for top, a, b in own) for own, x, y in pairs) / 6

    return Task(_numbers(rng, 12), score)


def modules(rng: Random) -> Task:
    """Eight independent groups of four switches, each with a random table of scores."""
    return _tables(rng, 32, [list(range(first, first + 4)) for first in range(0, 32, 4)])


def circles(rng: Random) -> Task:
    """The sum of the radii of 26 circles in the unit square. The program gives their centres."""

    def score(program: Program) -> float:
        x, y = np.array(program[::2]), np.array(program[1::2])
        distances = np.hypot(x[:, None] - x, y[:, None] - y)
        np.fill_diagonal(distances, np.inf)
        walls = np.minimum.reduce([x, y, 1 - x, 1 - y])
        radii = np.minimum(walls, distances.min(axis=1) / 2)
        for circle, wall in enumerate(walls):
            radii[circle] = min(wall, (distances[circle] - radii).min())
        return float(radii.sum())

    return Task(_numbers(rng, 52), score)


def triangles(rng: Random) -> Task:
    """Heilbronn's problem: the smallest triangle among 10 points in the unit square, over the best known."""
    first, second, third = np.array(list(combinations(range(10), 3))).T

    def score(program: Program) -> float:
        points = np.array(program[::2]) + 1j * np.array(program[1::2])
        areas = ((points[second] - points[first]).conj() * (points[third] - points[first])).imag / 2
        return float(np.abs(areas).min() / 0.046537)

    return Task(_numbers(rng, 20), score)


def ridge(rng: Random) -> Task:
    """A long, narrow bowl in 10 numbers, which lies askew."""
    best, stretch = np.array(_numbers(rng, 10)), np.geomspace(1, 5, 10)[:, None] * _rotation(rng, 10)
    return _share_closed(_numbers(rng, 10), lambda program: math.hypot(*stretch @ (program - best)))


def spin_glass(rng: Random) -> Task:
    """32 switches, and 64 random pairs of them, each of which wants to agree or to differ."""
    pairs = [(rng.gauss(), *rng.sample(range(32), 2)) for _ in range(64)]
    most = sum(abs(bond) for bond, _, _ in pairs)
    return Task(_switches(rng, 32), lambda x: sum(w if x[a] == x[b] else -w for w, a, b in pairs) / most)


def moats(rng: Random) -> Task:
    """Five pairs of numbers. Each pair has a narrow summit, from which the wide slope leads away."""
    summits = [_numbers(rng, 2) for _ in range(5)]

    def score(program: Program) -> float:
        distances = [math.dist(summit, program[2 * n : 2 * n + 2]) for n, summit in enumerate(summits)]
        return sum(max(1 - 3 * distance, min(0.6, 1.5 * distance)) for distance in distances) / 5

    return Task(_numbers(rng, 10), score)


def noisy_classifier(rng: Random) -> Task:
    """The accuracy of 15 weights on normal data, measured on about 500 new cases each time."""
    truth = np.array(_numbers(rng, 15)) - 0.5

    def accuracy(program: Program) -> float:
        weights = np.array(program) - 0.5
        cosine = weights @ truth / (math.hypot(*weights) * math.hypot(*truth) + 1e-12)
        return 1 - math.acos(cosine) / math.pi

    return Task(_numbers(rng, 15), accuracy, lambda rng: rng.gauss(0, 0.02))


def locks(rng: Random) -> Task:
    """Twelve independent groups of four switches. A group scores only when all four are right."""
    right, worths = _switches(rng, 48), [rng.uniform(0.5, 1.5) for _ in range(12)]

    def score(program: Program) -> float:
        opened = (list(program[4 * n : 4 * n + 4]) == right[4 * n : 4 * n + 4] for n in range(12))
        return sum(compress(worths, opened)) / sum(worths)

    return Task(_switches(rng, 48), score)


def convolution(rng: Random) -> Task:
    """A step function of 30 heights whose convolution with itself has a low peak: 1.5 over that bound."""

    def score(program: Program) -> float:
        return float(1.5 * sum(program) ** 2 / (2 * len(program) * np.convolve(program, program).max()))

    return Task(_numbers(rng, 30), score)


KINDS = {
    "smooth": (bowl, valley, ridge),
    "rugged": (network, ripples, spin_glass),
    "deceptive": (traps, decoy, moats),
    "noisy": (noisy_bowl, noisy_switches, noisy_classifier),
    "separable": (parts, modules, locks),
    "real": (circles, triangles, convolution),
}
"""Of each kind, a task to tune on, one to check a design on, and one that is held out."""
TUNING, VALIDATION, HELD_OUT = (
    [task.__name__ for task in group] for group in zip(*KINDS.values(), strict=True)
)
KIND_OF = {maker.__name__: kind for kind, makers in KINDS.items() for maker in makers}
_MAKERS = {maker.__name__: maker for makers in KINDS.values() for maker in makers}


def make(name: str, seed: int) -> Task:
    return _MAKERS[name](Random(f"{name}/{seed}"))
