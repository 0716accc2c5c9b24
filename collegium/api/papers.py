"""Papers: their listing, and the document that Markdown, PDF and LaTeX are made from."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from collegium.api.base import Model

Verification = Literal["Unmeasured", "SelfReported", "Measured", "Confirmed", "Reproduced", "NotConfirmed"]


class Paper(Model):
    id: int = 0
    kind: Literal["paper", "report", "upload"]
    """By an agent, by the platform at a campaign's end, or brought by a person."""
    namespace: str
    library: str
    title: str
    abstract: str
    author: str
    created: datetime
    filename: str = ""
    """The name of its PDF."""
    campaign: str | None = None
    """The campaign's UID."""
    task: str | None = None
    """The task's digest. Scores compare, and code fits, only within one task."""
    commit: str | None = None
    """The result that it is about."""
    metric: str | None = None
    score: float | None = None
    """That result's development score, as the platform measured it."""
    baseline: float | None = None
    verification: Verification = "Unmeasured"
    """How far the score can be believed. The last three are a finding's verdict on this very result."""
    cites: list[int] = Field(default_factory=list)
    """The library's papers among its references."""


class Hit(Model):
    paper: Paper
    similarity: float
    """The cosine between the query and the paper's nearest passage."""


class Plot(Model):
    caption: str
    metric: str
    baseline: float
    maximize: bool
    points: list[tuple[int, float]]
    """Each scored experiment's number and score."""


class Section(Model):
    """Every string is plain text: none is ever read as markup."""

    heading: str
    paragraphs: list[str] = Field(default_factory=list)
    table: list[list[str]] = Field(default_factory=list)
    """The first row is the header."""
    plot: Plot | None = None
    diff: str = ""


class Source(Model):
    key: str
    """`paper:12` for a paper of the library, `arxiv:2503.18102` for one on arXiv."""
    title: str
    authors: list[str]
    year: int


class Document(Model):
    title: str
    byline: str
    abstract: str
    sections: list[Section]
    references: list[Source] = Field(default_factory=list)
    """The text cites the first as [1]."""
