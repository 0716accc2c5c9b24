"""Three reviewers judge the paper. The lab then publishes it, or goes back."""

import logging
import re
from functools import partial
from statistics import mean

from collegium.api.papers import Review
from collegium_agent import replies
from collegium_agent.errors import UnusableReply
from collegium_agent.stages.context import StageContext

REVIEWERS = {
    "rigour": "whether the experiments support what is claimed",
    "impact": "whether other labs will be able to use this work",
    "novelty": "whether the idea is new beside the papers that it cites",
}
ACCEPT = 6
"""The mean overall mark, out of 10, from which a paper is published without revision."""
_SCALES = {"soundness": 4, "presentation": 4, "contribution": 4, "overall": 10, "confidence": 5}
log = logging.getLogger(__name__)


def run(context: StageContext) -> str:
    notebook = context.notebook
    paper = context.agent.archive.check(context.agent.uid, notebook.draft()).text
    reviews = []
    for name, concern in REVIEWERS.items():
        try:
            read = partial(_read, name)
            reviews.append(context.conversation.ask("reviewer", "review", read, paper=paper, concern=concern))
        except UnusableReply as unusable:
            log.warning("The reviewer for %s gave no usable form: %s", name, unusable)
    notebook.reviews = reviews
    said = "\n\n".join(f"{r.reviewer}: {r.overall}/10. {r.weaknesses} {r.questions}".strip() for r in reviews)
    notebook.back_to = None
    is_rejected = bool(reviews) and mean(review.overall for review in reviews) < ACCEPT
    if is_rejected and notebook.revisions < context.settings.revisions:
        choice = context.say("PhD student", "respond", reviews=said)
        next_step = replies.field(choice, "next") or choice[:20]
        notebook.back_to = "experiments" if "experiment" in next_step.lower() else "writing"
        return said
    return f"{paper}\n\nReviews\n{said or 'No reviewer gave a usable form.'}"


def _read(reviewer: str, reply: str) -> Review:
    marks = {name: _mark(reply, name, top) for name, top in _SCALES.items()}
    if marks["overall"] is None:
        raise UnusableReply("Your form lacks the line `Overall:` with a whole number from 1 to 10.")
    parts = ("summary", "strengths", "weaknesses", "questions")
    any_name = "|".join([*parts, *_SCALES])
    any_label = replies.label(f"(?:{any_name})")
    texts = {}
    for part in parts:
        # A part runs from its label to the next one.
        text = re.split(any_label, replies.passage(reply, part))[0]
        texts[part] = text.strip(' \n",')[:3000]
    return Review.model_validate({"reviewer": reviewer} | marks | texts)


def _mark(text: str, name: str, top: int) -> int | None:
    found = re.search(rf"(?i)\b{name}(?: \w+)?[\s*\"]*(?:\([^)\n]*\))?[\s*]*[:=][\s*\"]*(\d{{1,2}})", text)
    if found is None:
        return None
    mark = int(found[1])
    return mark if 1 <= mark <= top else None
