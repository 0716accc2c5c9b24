"""A script that plays every role of a laboratory that works on the dial task."""

import re
from collections import Counter, defaultdict
from itertools import count
from threading import Event

from tests.support import dial
from tests.support.provider import Stall, prompt_of


def asked(request):
    """What a prompt asks for, in a word."""
    prompt = request["messages"][-1]["content"]
    if part := re.search(r"Write the paper's ([\w ]+):", prompt):
        return part[1]
    cues = {
        "query": "You begin a literature review",
        "summary": "Sum this paper up",
        "plan": "must agree on a plan",
        "data": "must agree on the data",
        "solve": "Take the next step",
        "repair": "Mend the fault",
        "reflect": "Reflect in two",
        "interpretation": "must agree on an interpretation",
        "outline": "a short outline",
        "review": "Review this paper",
        "respond": "did not accept the paper",
    }
    return next(name for name, cue in cues.items() if cue in prompt)


def review(overall):
    return (
        f"Summary: It raises a level.\nWeaknesses: One setting was tried.\nSoundness: 3\nOverall: {overall}"
    )


def scientist(**own):
    """`own` replaces replies, by what is asked: each a text, or a function of the request."""
    levels = count(20, 5)

    def related(request):
        keys = re.findall(r"^\[((?:paper|arxiv):[\w.]+)\]", prompt_of(request), re.MULTILINE)
        return " ".join(f"An earlier study turned the same dial [{key}]." for key in keys)

    replies = {
        "query": "Query: raising the level of a solver",
        "summary": "It raised the level, and more items were solved.",
        "plan": "Plan: Raise the level, and see whether more items are solved.",
        "data": "Preparation: The present code does all that is needed.",
        "solve": lambda request: dial.edit(next(levels)),
        "repair": lambda request: dial.edit(next(levels)),
        "reflect": "A higher level helped. Go higher still.",
        "interpretation": "Interpretation: The level limits what is solved.",
        "outline": "One message: the level matters.",
        "Introduction": "Solvers give up too early. We raise the level at which they do.",
        "Related work": related,
        "Method": "The solver attempts every item below its level.",
        "Results": "The higher level solved more items.",
        "Discussion": "Harder items remain.",
        "Abstract": "We raise a solver's level, and it solves more.",
        "Title": "Raising the level of a solver",
        "review": review(7),
        "respond": "Next: writing",
    } | own

    def script(request):
        reply = replies[asked(request)]
        return reply(request) if callable(reply) else reply

    return script


def in_step(script, agents, cycles=2):
    """Has the agents wait for each other at the start of each cycle and at its title. Otherwise a quick one
    could write most of the papers before the others had any to read."""
    arrived, gates = Counter(), defaultdict(Event)

    def waiting(request):
        point = asked(request)
        cycle, place = divmod(arrived[point], agents)
        arrived[point] += 1
        if point not in ("query", "Title") or cycle >= cycles:
            return script(request)
        if place == agents - 1:
            gates[point, cycle].set()
        return Stall(200, script(request), until=gates[point, cycle])

    return waiting
