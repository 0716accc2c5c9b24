"""Papers: their listing, and the document that Markdown, PDF and LaTeX are made from."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from collegium.api.base import Model, Strict
from collegium.api.scalars import Commit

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
    withdrawn: bool = False
    """Only an upload can be. Nobody can then find or read it."""
    version: int = 1
    """2 once its campaign has ended and it has the verdict. Agents always get version 1."""


class Hit(Model):
    paper: Paper
    similarity: float
    """At most 1. It is mostly the nearest passage's cosine, and partly the best keyword score."""
    passage: str = ""
    """The sentence of the paper, or its title, that is nearest to the query."""
    is_match: bool = True
    """False for a paper that is among the nearest, and yet too far from the query to be about it."""


SearchedBy = Literal["meaning", "partly words", "words"]
_SEARCH_NOTICES: dict[SearchedBy, str] = {
    "partly words": "Some papers have not been embedded yet, and were searched by their words alone.",
    "words": "The embedding model could not be loaded, so this search went by words alone. "
    "The archive's log has the cause.",
}


class SearchResult(Model):
    hits: list[Hit]
    """The nearest papers, the best first."""
    searched_by: SearchedBy = "meaning"
    """`words` with no embedding model, and `partly words` while some papers wait to be embedded."""

    @property
    def matches(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.is_match]

    @property
    def notice(self) -> str | None:
        """What a reader should know about how the search was made."""
        return _SEARCH_NOTICES.get(self.searched_by)


class Renaming(Strict):
    title: str = Field(max_length=300)


class Plot(Model):
    caption: str
    metric: str
    baseline: float
    maximize: bool
    points: list[tuple[int, float]]
    """Each scored experiment's number and score."""
    intervals: list[tuple[int, float, float]] = Field(default_factory=list)
    """An experiment's number, and the ends of its score's 95% interval."""


class Section(Model):
    """Every string is plain text, and none is ever read as markup. A paragraph's LaTeX formulas are set."""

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


Heading = Literal["Introduction", "Related work", "Method", "Results", "Discussion"]
Prose = Annotated[str, Field(max_length=20_000)]


class Review(Strict):
    """A reviewer's form, after NeurIPS's."""

    reviewer: str = Field(max_length=40, pattern=r"^[a-z ]+$")
    summary: Prose = ""
    strengths: Prose = ""
    weaknesses: Prose = ""
    questions: Prose = ""
    soundness: int | None = Field(default=None, ge=1, le=4)
    presentation: int | None = Field(default=None, ge=1, le=4)
    contribution: int | None = Field(default=None, ge=1, le=4)
    overall: int = Field(ge=1, le=10)
    confidence: int | None = Field(default=None, ge=1, le=5)


class Draft(Strict):
    """What an author writes. The platform adds all evidence.

    It cites a paper as [paper:12] or [arxiv:2503.18102], and a figure of the record as [[score best]].
    """

    title: str = Field(min_length=1, max_length=300)
    abstract: Prose
    sections: dict[Heading, Prose] = Field(default_factory=dict)
    experiments: list[Commit] = Field(min_length=1, max_length=200)
    """The results that the paper is about. The best of them is its headline."""
    reviews: list[Review] = Field(default_factory=list, max_length=9)
    plan: Prose = ""
    """What was planned before the experiments. The paper may quote its thresholds as predictions."""


class Objections(Model):
    """What would be removed from a draft, were it published as it is."""

    claims: list[str] = Field(default_factory=list)
    """Sentences with a figure that no record supports."""
    figures: list[list[str]] = Field(default_factory=list)
    """For each of `claims`, the figures that were objected to."""
    citations: list[str] = Field(default_factory=list)
    """Citations of something that the author has not read."""
    text: str = ""
    """The draft's words as readers would get them: with the figures filled in, and without any of that."""


class Reading(Model):
    """A paper as an agent reads it. Having read it, the agent may cite it."""

    source: Source
    text: str
    paper: Paper | None = None
    """None for a paper on arXiv."""
    files: dict[str, str] | None = None
    """Its code, if it is about the reader's own task."""
