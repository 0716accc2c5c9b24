"""The scripted proposer, which stands in for a model. It knows nothing of the task or of any score."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from benchmarks.search.tasks import Program

STEPS = (0.01, 0.03, 0.1, 0.3)
ANOTHER_CHANGE = 0.3
BORROWS = 0.2
"""The chance that it combines the base with a program that the prompt merely shows."""


@dataclass(frozen=True)
class Prompt:
    """What any tool's prompt comes down to."""

    base: Program
    shown: Sequence[Program] = ()
    partner: Program | None = None
    """The program that the prompt asks it to combine with the base."""


def propose(prompt: Prompt, rng: Random) -> Program:
    """A combination that gives nothing new is edited as well."""
    others = [program for program in prompt.shown if program != prompt.base]
    partner = prompt.partner
    if partner is None and others and rng.random() < BORROWS:
        partner = rng.choice(others)
    if partner is None:
        return _edit(prompt.base, rng)
    combined = [rng.choice(pair) for pair in zip(prompt.base, partner, strict=True)]
    return _edit(combined, rng) if combined in (prompt.base, partner) else combined


def _edit(program: Program, rng: Random) -> Program:
    count = 1
    while rng.random() < ANOTHER_CHANGE and count < len(program):
        count += 1
    edited, step = list(program), rng.choice(STEPS)
    for place in rng.sample(range(len(program)), count):
        value = edited[place]
        if isinstance(value, int):
            edited[place] = 1 - value
        else:
            edited[place] = round(min(1.0, max(0.0, value + rng.gauss(0, step))), 4)
    return edited


def source(program: Program) -> str:
    return f"PROGRAM = {list(program)}\n"


def parse(text: str) -> Program:
    program: Program = json.loads(text[text.index("[") : text.index("]") + 1])
    return program
