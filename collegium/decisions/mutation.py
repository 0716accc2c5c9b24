"""Changes the numbers in a solution, by what earlier changes have shown.

It keeps no state. Each mutant's description says what it changed, so the record is the memory: agents learn
from each other's runs, and one that is restarted has lost nothing.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from collegium.api.record import Contribution
from collegium.decisions.line_search import NumberChange, next_step
from collegium.decisions.literals import NUMBER, WrittenNumber, written_numbers

MEMORY = 100
"""How many of the latest results it learns from."""
JUMP = 0.15
"""The share of mutants that change numbers at random, which can reach what no line search would."""
STEPS = (0.02, 0.1, 0.4, 1.0, 2.0)
"""Each of those takes one: the spread of the logarithm of the factor by which its numbers change."""
ANOTHER_NUMBER = 0.3
"""The chance that it changes one more."""
FLOAT_WEIGHT = 4
"""How much likelier a float is to be chosen than a whole number, which is more often structure."""
LEAST_CHANCE = 0.03
"""Of being drawn, for a number that promises nothing, against the most promising."""
LEAST_STEP = 2e-4
"""A smaller one would be lost in the five digits that are written."""
NEAR_ZERO, LARGEST = 0.02, 1e300
"""No factor moves a zero, so it is taken for the first."""
_ONE_CHANGE = re.compile(rf"(?P<name>[^;]+) = (?P<new>{NUMBER}) \(was (?P<old>{NUMBER})\)")


@dataclass(frozen=True)
class Mutant:
    files: dict[str, str]
    description: str


def mutate(files: Mapping[str, str], rng: Random, history: Sequence[Contribution] = ()) -> Mutant | None:
    """None for a solution with no numbers. `history` has the oldest first."""
    numbers = written_numbers(files)
    if not numbers:
        return None
    steps = _jump(numbers, rng) if rng.random() < JUMP else _most_promising(numbers, _changes(history), rng)
    changed, said = dict(files), []
    # From the last to the first, so that a change of length moves none that is still to come.
    for number in filter(steps.__contains__, reversed(numbers)):
        text, new = changed[number.path], _moved(number, steps[number])
        changed[number.path] = text[: number.start] + new + text[number.start + len(number.text) :]
        said.append(f"{number.name} = {new} (was {number.text.replace('_', '')})")
    return Mutant(changed, "; ".join(reversed(said)))


def is_a_description(text: str) -> bool:
    """Whether it has the form of a mutant's."""
    return all(map(_ONE_CHANGE.fullmatch, text.split("; ")))


def _jump(numbers: Sequence[WrittenNumber], rng: Random) -> dict[WrittenNumber, float]:
    count, spread = 1, rng.choice(STEPS)
    while rng.random() < ANOTHER_NUMBER:
        count += 1
    chosen = rng.choices(numbers, list(map(_weight, numbers)), k=count)
    return {number: rng.gauss(0, spread) for number in chosen}


def _most_promising(
    numbers: Sequence[WrittenNumber], changes: Mapping[str, list[NumberChange]], rng: Random
) -> dict[WrittenNumber, float]:
    """One number, drawn by its promise. Those that were never tried go first, as a rule."""
    steps = {number: next_step(_place(number.text), changes.get(number.name, []), rng) for number in numbers}
    most = max(step.promise for step in steps.values()) or 1
    weights = [
        LEAST_CHANCE + step.promise / most if number.name in changes else _weight(number)
        for number, step in steps.items()
    ]
    (number,) = rng.choices(numbers, weights)
    place = _place(_moved(number, steps[number].length))
    if any(place in (change.old, change.new) for change in changes.get(number.name, [])):
        # Whole numbers soon run out of new values between two worse ones.
        return _jump(numbers, rng)
    return {number: steps[number].length}


def _changes(history: Sequence[Contribution]) -> dict[str, list[NumberChange]]:
    """By name, the runs that changed one number. Gains are shares of the largest, and a failure is -1."""
    largest = max((abs(result.gain) for result in history if result.gain), default=1.0)
    changes = defaultdict(list)
    for result in history:
        said = _ONE_CHANGE.fullmatch(result.description)
        if said and result.outcome not in (None, "error"):
            gain = -1 if result.gain is None or result.broken else result.gain / largest
            changes[said["name"]].append(NumberChange(_place(said["old"]), _place(said["new"]), gain))
    return changes


def _weight(number: WrittenNumber) -> int:
    return 1 if number.is_whole else FLOAT_WEIGHT


def _place(written: str) -> float:
    return math.log(min(float(written), LARGEST) or NEAR_ZERO)


def _moved(number: WrittenNumber, step: float) -> str:
    """A whole number stays whole, and any other stays a float, so that the code's types hold."""
    if number.is_whole:
        old = int(number.text)
        new = max(1, round(min(old, 10**15) * math.exp(step)))
        return str(new if new != old else old + (1 if step > 0 else -1))
    value = math.exp(_place(number.text)) * math.exp(math.copysign(max(abs(step), LEAST_STEP), step))
    return repr(float(f"{min(value, LARGEST):.5g}"))
