"""The PhD student searches the library and arXiv, and sums up what it finds."""

import logging

from collegium.api.papers import Reading
from collegium.client import Refused
from collegium.clipping import beginning
from collegium_agent import literature, replies
from collegium_agent.stages.bench import Bench
from collegium_agent.stages.notebook import Summary

ROLE = "PhD student"
ARXIV_PAPERS = 3
log = logging.getLogger(__name__)


def run(bench: Bench) -> str:
    desk, notebook, count = bench.desk, bench.notebook, bench.settings.papers_to_read
    if not count:
        return "No papers were read, as papersToRead is 0."
    said = bench.say(ROLE, "query")
    query = (replies.field(said, "query") or said.partition("\n")[0])[:300]
    readings = literature.nearest(desk, f"{query} {notebook.brief.goal}", count)
    abstracts, warning = _arxiv(bench, query, min(count, ARXIV_PAPERS))
    known = {summary.key: summary for summary in notebook.summaries}
    notebook.summaries = []
    for reading in readings + abstracts:
        notebook.summaries.append(known.get(reading.source.key) or _summarise(bench, reading))
        bench.save()
    if notebook.brief.from_papers and (best := literature.best_code(desk, readings, notebook.base)):
        adopted = literature.adopt(desk, best, notebook.base)
        if desk.merit(adopted.score) > desk.merit(notebook.base.score):
            notebook.base, notebook.built_on = adopted, best.source.key
    found = [f"[{summary.key}] {summary.title}\n{summary.text}" for summary in notebook.summaries]
    return "\n\n".join([*warning, *(found or ["The search found no papers."])])


def _arxiv(bench: Bench, query: str, count: int) -> tuple[list[Reading], list[str]]:
    try:
        return bench.desk.archive.read_arxiv(bench.desk.uid, query, count), []
    except Refused as refusal:
        if refusal.reason != "ArxivUnreachable":
            raise
        log.warning("%s Going on with the library alone.", refusal)
        return [], [f"Warning: {refusal}"]


def _summarise(bench: Bench, reading: Reading) -> Summary:
    source, paper = reading.source, reading.paper
    if paper is None:
        return Summary(key=source.key, title=source.title, text=reading.text)
    text = beginning(bench.say(ROLE, "summary", reading=reading), 2000)
    score = paper.score if reading.files else None
    return Summary(
        key=source.key, title=source.title, text=text, score=score, verification=paper.verification
    )
