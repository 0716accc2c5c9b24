"""The paper solver: the professor outlines, and the PhD student writes part by part against the record."""

import re
from typing import get_args

from collegium.api.papers import Draft, Heading
from collegium_agent import replies
from collegium_agent.stages.bench import Bench

ROLE = "PhD student"
REWRITES = 2
"""How often a part goes back to its writer. What is still unsupported then, the archive removes."""


def run(bench: Bench) -> str:
    notebook = bench.notebook
    best = bench.ranked(notebook.results)[0]
    patch = bench.desk.archive.patch(bench.desk.uid, best.commit).decode()
    if not notebook.outline:
        notebook.outline = bench.say("professor", "outline", best=best)
        bench.save()
    headings: list[Heading] = [h for h in get_args(Heading) if h != "Related work" or notebook.summaries]
    for heading in headings:
        if heading not in notebook.written:
            notebook.sections[heading] = _write(bench, heading, notebook.sections.get(heading, ""), patch)
            _done(bench, heading)
    if "Abstract" not in notebook.written:
        notebook.abstract = _write(bench, "Abstract", notebook.abstract, patch)
        _done(bench, "Abstract")
    notebook.title = _write(bench, "Title", notebook.title, patch).partition("\n")[0].strip(' "“”.')[:200]
    notebook.written = []
    return as_text(notebook.draft())


def as_text(draft: Draft) -> str:
    sections = [f"{heading}\n{text.strip()}" for heading, text in draft.sections.items()]
    return "\n\n".join([draft.title, f"Abstract\n{draft.abstract}", *sections])


def _write(bench: Bench, part: str, earlier: str, patch: str) -> str:
    desk, objections = bench.desk, None
    for _ in range(1 + REWRITES):
        said = bench.say(
            ROLE, "write", replies.prose, part=part, earlier=earlier, objections=objections, patch=patch
        )
        earlier = re.sub(replies.label(part), "", said, count=1).strip()
        alone = bench.notebook.draft().model_copy(
            update={"title": "Draft", "abstract": earlier, "sections": {}}
        )
        objections = desk.archive.check(desk.uid, alone)
        if not (objections.claims or objections.citations):
            break
    return earlier


def _done(bench: Bench, part: str) -> None:
    bench.notebook.written.append(part)
    bench.save()
