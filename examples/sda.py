"""Simultaneous Divergence Averaging (Schmidgall and Moor, arXiv 2503.18102), for any question task.

A precise and a creative chain of thought each give a confidence. If they say much the same, the more
confident one is the answer; otherwise the model is asked to reconcile them. The constants are ours.
"""

import math
import re
from concurrent.futures import ThreadPoolExecutor

from collegium_cell import ask, embed

PRECISE_TEMPERATURE = 0.1
CREATIVE_TEMPERATURE = 0.8
AGREEMENT = 0.9
UNSTATED_CONFIDENCE = 0.5
CONFIDENCE = re.compile(r"confidence\W{0,5}(\d*\.?\d+)\s*(%?)\W*", re.IGNORECASE)
FORMAT = (
    "Reason briefly, then put the final answer in \\boxed{}. "
    'End with "Confidence: " and a number from 0 to 1.'
)


def think(problem: str, manner: str, temperature: float) -> tuple[str, float]:
    """A chain of thought, and its confidence. That is cut out, or it would be read as the answer."""
    reply = ask(f"{problem}\n\n{manner} {FORMAT}", temperature=temperature)
    stated = CONFIDENCE.findall(reply)
    if not stated:
        return reply, UNSTATED_CONFIDENCE
    number, percent = float(stated[-1][0]), stated[-1][1]
    chain = "\n".join(CONFIDENCE.sub("", line) for line in reply.splitlines())
    return chain.strip(), number / 100 if percent or number > 1 else number


def similarity(first: str, second: str) -> float:
    one, other = embed([first, second])
    return sum(a * b for a, b in zip(one, other, strict=True)) / (math.hypot(*one) * math.hypot(*other))


def solve(problem: str) -> str:
    with ThreadPoolExecutor() as pool:
        first = pool.submit(think, problem, "Be precise: use standard methods.", PRECISE_TEMPERATURE)
        second = pool.submit(think, problem, "Be creative: look for another way.", CREATIVE_TEMPERATURE)
    (precise, precise_confidence), (creative, creative_confidence) = first.result(), second.result()
    if similarity(precise, creative) >= AGREEMENT:
        return precise if precise_confidence >= creative_confidence else creative
    return ask(
        f"{problem}\n\nOne solution:\n{precise}\n\nAnother solution:\n{creative}\n\n"
        "Reconcile the two solutions. Reason briefly, then put the final answer in \\boxed{}.",
        temperature=PRECISE_TEMPERATURE,
    )
