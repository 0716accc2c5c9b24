"""Makes a paper of an agent's draft. The author gives words; every result comes from the record."""

import math
from dataclasses import dataclass

from collegium.api.papers import Document, Draft, Review, Section
from collegium.api.plan import Agent
from collegium.api.record import Contribution
from collegium.api.scalars import format_quantity
from collegium.decisions import budget
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Invalid
from collegium.decisions.vetting import Support, VettedDraft
from collegium.providers import Providers
from collegium_archive.papers.sections import PlatformSections, figure
from collegium_archive.queries.agent_view import AgentView
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore

MOST_CITED_PARENTS = 7


@dataclass(frozen=True)
class ManuscriptSources:
    """Where a manuscript's facts come from."""

    record: RecordStore
    tasks: TaskStore
    papers: PaperStore
    calls: CallStore
    providers: Providers


class Manuscript:
    """The record's side of a draft: its runs, and the `support` that its prose is vetted against."""

    def __init__(
        self, sources: ManuscriptSources, campaign: CampaignState, agent: Agent, draft: Draft
    ) -> None:
        self._sources = sources
        self._campaign = campaign
        self._agent = agent
        self._platform = PlatformSections(sources.record, campaign, sources.tasks.of(campaign))

        view = AgentView(sources.record, campaign, agent)
        self._runs = [view.get(commit) for commit in dict.fromkeys(draft.experiments)]
        if stray := next((run for run in self._runs if run.outcome is None), None):
            raise Invalid("NotAResult", f"Contribution {stray.commit} is not the result of a run.")
        self.result = max(self._runs, key=self._merit)
        self._baseline = view.baseline()
        self._lineage = [step for step in view.lineage(self.result.commit) if step.outcome]
        earlier = [step for step in self._lineage if step not in self._runs and step.score is not None]
        self._start = earlier[-1] if earlier else self._baseline

        read = sources.papers.read_by(campaign.uid, agent.name)
        self._read_papers = {
            key: sources.papers.get(int(key.removeprefix("paper:")))
            for key in read
            if key.startswith("paper:")
        }
        self._compared = [self._baseline, self._start, *self._runs]
        scores = {key: paper.score for key, paper in self._read_papers.items() if paper.score is not None}
        self.support = Support(self._platform.evidence(self._compared), read, scores)

    def cited_results(self, document: Document) -> list[str]:
        """The commits of this campaign that the papers which it cites are about."""
        cited = [self._read_papers.get(source.key) for source in document.references]
        own = [paper for paper in cited if paper and paper.campaign == self._campaign.uid]
        return [paper.commit for paper in own if paper.commit][:MOST_CITED_PARENTS]

    def document(self, draft: VettedDraft) -> Document:
        platform, written = self._platform, draft.sections
        title = " ".join(draft.title) or f"An experiment by {self._agent.name}"
        abstract = " ".join([self._headline(), *draft.abstract])
        compared = list({run.commit: run for run in self._compared}.values())
        results = Section(
            heading="Results",
            paragraphs=[*written.get("Results", []), platform.basis()],
            table=platform.table(compared),
            plot=platform.plot([run.score for run in self._runs], "This paper's experiments."),
        )
        sections = [
            *(
                Section(heading=h, paragraphs=written.get(h, []))
                for h in ("Introduction", "Related work", "Method")
            ),
            results,
            Section(heading="Discussion", paragraphs=written.get("Discussion", [])),
            platform.code(self._start, self.result),
            Section(
                heading="Lineage",
                paragraphs=["Each row built on the one above it."],
                table=platform.table(self._lineage),
            ),
            _reviews(draft.reviews),
            Section(heading="Cost and provenance", paragraphs=self._provenance(draft)),
        ]
        return Document(
            title=title if self._is_gain() else f"Negative result: {title}",
            byline=platform.byline(
                f"{self._agent.name}, {'a guest' if self._is_guests() else 'an AI agent'}"
            ),
            abstract=abstract,
            sections=[section for section in sections if section.paragraphs],
            references=draft.references,
        )

    def _merit(self, run: Contribution) -> float:
        merit = self._campaign.merit(run)
        return -math.inf if merit is None else merit

    def _is_guests(self) -> bool:
        return self._campaign.agent(self._agent.name) is None

    def _is_gain(self) -> bool:
        return self._merit(self.result) > max(self._merit(self._start), self._merit(self._baseline))

    def _headline(self) -> str:
        if self.result.score is None:
            return "Measured by the platform: none of this paper's experiments reached a score."
        if self._runs == [self._baseline]:
            return "Measured by the platform: nothing. The code is the baseline's, so no new method was run."
        metric, start = self._campaign.rules.metric, ""
        if self._start != self._baseline:
            start = f" and {figure(self._start.score)} for the work that it built on"
        verdict = "a development score, not yet tried on sealed evidence" if self._is_gain() else "no gain"
        return (
            f"Measured by the platform: {metric} {figure(self.result.score)}, against "
            f"{figure(self._baseline.score)} for the baseline{start} ({verdict})."
        )

    def _provenance(self, draft: VettedDraft) -> list[str]:
        own = [run for run in self._runs if run.author == self._agent.name]
        writing = self._sources.calls.unattributed_cost(self._campaign.uid, self._agent.name)
        usd = sum((run.usd for run in own), budget.to_usd(writing))
        cost = f"Experiments: {len(own)}. Model calls: ${format_quantity(usd)}."
        if any(self._sources.providers.tariff(model) is None for model in self._agent.spec.models):
            cost += " That leaves out calls with no known price."
        whose = "its author's" if self._is_guests() else "a model's"
        said = [
            f"{cost} The prose is {whose}. The tables, the plot, the diff and the first sentence of the "
            "abstract were written by the platform from its record."
        ]
        if count := len(draft.removed_claims):
            subject = "A claim was" if count == 1 else f"{count} claims were"
            said.append(f"{subject} removed from this paper, for giving a figure that no record supports.")
        if draft.removed_citations:
            said.append("Citations of papers that the author had not read were removed.")
        return said


def _reviews(reviews: list[Review]) -> Section:
    if not reviews:
        return Section(heading="Reviews", paragraphs=["This paper has no review."])
    marks = ("soundness", "presentation", "contribution", "overall")
    rows = [[review.reviewer, *(str(getattr(review, mark) or "–") for mark in marks)] for review in reviews]
    said = ["The reviewers are language models. Overall is out of 10, and the other marks are out of 4."]
    header = ["Reviewer", *(mark.capitalize() for mark in marks)]
    return Section(heading="Reviews", paragraphs=said, table=[header, *rows])
