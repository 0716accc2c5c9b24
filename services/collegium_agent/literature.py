"""Reads the library's nearest papers, and starts from their code."""

from collegium.api.papers import Reading
from collegium.api.record import Contribution, Submission
from collegium_agent.desk import Desk


def nearest(desk: Desk, query: str, count: int) -> list[Reading]:
    hits = desk.archive.search(desk.assignment.namespace, query[:4000], limit=count) if count else []
    return [desk.archive.read(desk.uid, hit.paper.id) for hit in hits]


def best_code(desk: Desk, readings: list[Reading], base: Contribution) -> Reading | None:
    """The paper on this very task whose measured score is the best, if it is better than the base's."""

    def merit(reading: Reading) -> float:
        return desk.merit(reading.paper.score if reading.paper and reading.files else None)

    best = max(readings, key=merit, default=None)
    return best if best and merit(best) > desk.merit(base.score) else None


def adopt(desk: Desk, reading: Reading, base: Contribution) -> Contribution:
    """The paper's result in this campaign. Code from another campaign is run here first."""
    paper = reading.paper
    assert paper and paper.commit and reading.files
    if paper.campaign == desk.uid:
        return desk.archive.contribution(desk.uid, paper.commit)
    description = f"The code of library paper #{paper.id}"
    submission = Submission(parents=[base.commit], description=description, files=reading.files)
    return desk.submit(submission, key=f"adopt-{paper.id}")
