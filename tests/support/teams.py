"""A script for agents on the dial task that also write hypotheses, proposals, critiques and orders."""

from tests.support import dial

CUES = {
    "hypothesis": "Found a team",
    "proposal": "Propose one experiment",
    "critique": "A peer proposes",
    "orders": "You plan the next round",
}


def asked(request):
    return next((name for name, cue in CUES.items() if cue in request["messages"][-1]["content"]), "edit")


def colleague(**own):
    """`own` replaces replies, by what is asked: each a text, or a function of the request."""
    replies = {
        "hypothesis": "Hypothesis: The level is too low.\nPrediction: More.\nFalsified if: No more.",
        "proposal": "Direction: higher level\nProposal: Raise the level.",
        "critique": "Verdict: accept\nIt is worth a run.",
        "orders": "1. Raise the level a little.\n2. Raise the level a lot.",
        "edit": dial.climber(step=10),
    } | own

    def script(request):
        reply = replies[asked(request)]
        return reply(request) if callable(reply) else reply

    return script
