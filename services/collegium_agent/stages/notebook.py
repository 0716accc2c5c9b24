"""Everything that one cycle of a laboratory has found. It is the agent's checkpoint."""

from uuid import uuid4

from pydantic import BaseModel, Field

from collegium.api.agents import Brief
from collegium.api.lab import StageName
from collegium.api.papers import Draft, Heading, Review
from collegium.api.record import Contribution, Submission


class Summary(BaseModel):
    key: str
    title: str
    text: str
    score: float | None = None
    verification: str = "Unmeasured"


class PendingExperiment(BaseModel):
    """An edit that awaits its result. It is checkpointed, so that a crash does not repeat its model call."""

    key: str = Field(default_factory=lambda: uuid4().hex)
    submission: Submission
    base: str
    repairs: int = 0


class Notebook(BaseModel):
    cycle: str = Field(default_factory=lambda: uuid4().hex)
    brief: Brief
    base: Contribution
    built_on: str | None = None
    """The key of the paper whose code is the base."""

    stage: StageName = "literature"
    passes: int = 0
    """How many times a stage has been finished, which tells one request for approval from the next."""
    finished_work: str | None = None
    """The stage's work, once it is done."""
    notes: str = ""
    """For the stage's prompts: the advice, and why the stage is being done again."""
    advice: list[str] = Field(default_factory=list)
    """What the supervisor wrote when approving a stage. It stands for the rest of the cycle."""

    summaries: list[Summary] = Field(default_factory=list)
    plan: str = ""
    data: str = ""
    steps: int = 0
    attempt: PendingExperiment | None = None
    results: list[Contribution] = Field(default_factory=list)
    reflections: list[str] = Field(default_factory=list)
    interpretation: str = ""
    outline: str = ""
    written: list[str] = Field(default_factory=list)
    """The parts of the paper that this pass of the writing stage has done."""
    title: str = ""
    abstract: str = ""
    sections: dict[Heading, str] = Field(default_factory=dict)
    reviews: list[Review] = Field(default_factory=list)
    revisions: int = 0
    back_to: StageName | None = None
    """The stage to which the reviews send the lab back."""

    def turn_to(self, stage: StageName, notes: str) -> None:
        self.stage = stage
        self.notes = "\n\n".join(filter(None, [*self.advice, notes]))
        self.finished_work = None
        self.back_to = None

    def draft(self) -> Draft:
        sections = dict(self.sections)
        if self.built_on:
            credit = f"This work starts from the code of [{self.built_on}]."
            sections["Related work"] = f"{sections.get('Related work', '')}\n\n{credit}"
        return Draft(
            title=self.title[:300] or "Untitled",
            abstract=self.abstract,
            sections=sections,
            experiments=[result.commit for result in self.results[-200:]],
            reviews=self.reviews,
            plan=self.plan[:20_000],
        )
