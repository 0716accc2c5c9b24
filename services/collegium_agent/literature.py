"""Reads the library's nearest papers, and starts from their code."""

from collegium.api.papers import Reading
from collegium.api.record import Contribution, Submission
from collegium_agent.context import AgentContext


def nearest(agent: AgentContext, query: str, count: int) -> list[Reading]:
    if not count:
        return []
    hits = agent.archive.search(agent.assignment.namespace, query[:4000], limit=count)
    return [agent.archive.read(agent.uid, hit.paper.id) for hit in hits]


def best_code(agent: AgentContext, readings: list[Reading], base: Contribution) -> Reading | None:
    """The paper on this very task whose measured score is the best, if it is better than the base's."""

    def signed_score(reading: Reading) -> float:
        return agent.signed_score(reading.paper.score if reading.paper and reading.files else None)

    best = max(readings, key=signed_score, default=None)
    if best and signed_score(best) > agent.signed_score(base.score):
        return best
    return None


def adopt(agent: AgentContext, reading: Reading, base: Contribution) -> Contribution:
    """The paper's result in this campaign. Code from another campaign is run here first."""
    paper = reading.paper
    assert paper and paper.commit and reading.files
    if paper.campaign == agent.uid:
        return agent.archive.contribution(agent.uid, paper.commit)
    description = f"The code of library paper #{paper.id}"
    submission = Submission(parents=[base.commit], description=description, files=reading.files)
    return agent.submit(submission, key=f"adopt-{paper.id}")
