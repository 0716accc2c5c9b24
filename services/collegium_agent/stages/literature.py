"""The PhD student searches the library and arXiv, and sums up what it finds."""

import logging

from collegium.api.papers import Reading
from collegium.client import Refused
from collegium.clipping import beginning
from collegium_agent import literature, replies
from collegium_agent.stages.context import StageContext
from collegium_agent.stages.notebook import Summary

ROLE = "PhD student"
ARXIV_PAPERS = 3
log = logging.getLogger(__name__)


def run(context: StageContext) -> str:
    agent, notebook = context.agent, context.notebook
    count = context.settings.papers_to_read
    if not count:
        return "No papers were read, as papersToRead is 0."
    said = context.say(ROLE, "query")
    first_line = said.partition("\n")[0]
    query = (replies.field(said, "query") or first_line)[:300]
    readings = literature.nearest(agent, f"{query} {notebook.brief.goal}", count)
    abstracts, warnings = _arxiv(context, query, min(count, ARXIV_PAPERS))
    known = {summary.key: summary for summary in notebook.summaries}
    notebook.summaries = []
    for reading in readings + abstracts:
        notebook.summaries.append(known.get(reading.source.key) or _summarise(context, reading))
        context.save()
    if notebook.brief.from_papers and (best := literature.best_code(agent, readings, notebook.base)):
        adopted = literature.adopt(agent, best, notebook.base)
        if agent.signed_score(adopted.score) > agent.signed_score(notebook.base.score):
            notebook.base, notebook.built_on = adopted, best.source.key
    found = [f"[{summary.key}] {summary.title}\n{summary.text}" for summary in notebook.summaries]
    if not found:
        found = ["The search found no papers."]
    return "\n\n".join(warnings + found)


def _arxiv(context: StageContext, query: str, count: int) -> tuple[list[Reading], list[str]]:
    try:
        return context.agent.archive.read_arxiv(context.agent.uid, query, count), []
    except Refused as refusal:
        if refusal.reason != "ArxivUnreachable":
            raise
        log.warning("%s Going on with the library alone.", refusal)
        return [], [f"Warning: {refusal}"]


def _summarise(context: StageContext, reading: Reading) -> Summary:
    source, paper = reading.source, reading.paper
    if paper is None:
        return Summary(key=source.key, title=source.title, text=reading.text)
    text = beginning(context.say(ROLE, "summary", reading=reading), 2000)
    score = paper.score if reading.files else None
    return Summary(
        key=source.key, title=source.title, text=text, score=score, verification=paper.verification
    )
