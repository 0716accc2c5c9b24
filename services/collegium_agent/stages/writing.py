"""The paper solver: the professor outlines, and the PhD student writes part by part against the record."""

import re
from typing import get_args

from collegium.api.papers import Heading
from collegium.decisions.paper_text import paper_text
from collegium_agent import replies
from collegium_agent.stages.context import StageContext

ROLE = "PhD student"
REWRITES = 2
"""How often a part is rewritten. The archive removes any claim that is still unsupported after that."""


def run(context: StageContext) -> str:
    notebook = context.notebook
    best = context.ranked(notebook.results)[0]
    patch = context.agent.archive.patch(context.agent.uid, best.commit).decode()
    if not notebook.outline:
        notebook.outline = context.say("professor", "outline", best=best)
        context.save()
    headings: list[Heading] = [h for h in get_args(Heading) if h != "Related work" or notebook.summaries]
    for heading in headings:
        if heading not in notebook.written:
            notebook.sections[heading] = _write(context, heading, notebook.sections.get(heading, ""), patch)
            _done(context, heading)
    if "Abstract" not in notebook.written:
        notebook.abstract = _write(context, "Abstract", notebook.abstract, patch)
        _done(context, "Abstract")
    said = _write(context, "Title", notebook.title, patch)
    first_line = said.partition("\n")[0]
    notebook.title = first_line.strip(' "“”.')[:200]
    notebook.written = []
    draft = notebook.draft()
    sections = {heading: text.strip() for heading, text in draft.sections.items()}
    return paper_text(draft.title, draft.abstract, sections)


def _write(context: StageContext, part: str, earlier: str, patch: str) -> str:
    """Has one part written, and rewritten while the archive finds claims that no result supports."""
    agent = context.agent
    best, objections = context.ranked(context.notebook.results)[0], None
    for _ in range(1 + REWRITES):
        said = context.say(
            ROLE,
            "write",
            replies.prose,
            part=part,
            earlier=earlier,
            objections=objections,
            patch=patch,
            best=best,
        )
        earlier = re.sub(replies.label(part), "", said, count=1).strip()
        # Only this part is checked, so it stands as the abstract of a draft with nothing else.
        alone = context.notebook.draft().model_copy(
            update={"title": "Draft", "abstract": earlier, "sections": {}}
        )
        objections = agent.archive.check(agent.uid, alone)
        if not (objections.claims or objections.citations):
            break
    return earlier


def _done(context: StageContext, part: str) -> None:
    context.notebook.written.append(part)
    context.save()
