"""Makes a paper of an agent's draft. The author gives words; every result comes from the record."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from collegium.api.papers import Document, Draft, Review, Section, Source
from collegium.api.plan import Agent
from collegium.api.record import Contribution
from collegium.api.scalars import format_quantity
from collegium.decisions import budget
from collegium.decisions.figure_references import RecordFigures, RunFigures
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.paper_verdicts import UNTRIED
from collegium.decisions.refusals import Invalid
from collegium.decisions.uncertainty import with_intervals
from collegium.decisions.vetting import Support, VettedDraft
from collegium.figures import all_apart
from collegium.providers import Providers
from collegium_archive.papers.sections import MAX_ROWS, PlatformSections, figure
from collegium_archive.queries.agent_view import AgentView
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system.workers import WorkerPool

MOST_CITED_PARENTS = 7
MOST_UNCITED = 8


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

        self._read = sources.papers.read_by(campaign.uid, agent.name)
        self._read_papers = {
            key: sources.papers.get(int(key.removeprefix("paper:")))
            for key in self._read
            if key.startswith("paper:")
        }
        self._compared = list(
            {run.commit: run for run in (self._baseline, self._start, *self._runs)}.values()
        )
        self._plan = draft.plan

    async def support(self, workers: WorkerPool) -> Support:
        """Works out the intervals, which take too long for the event loop."""
        record, task = self._sources.record, self._platform.task
        scores = {run.commit: run.score for run in self._compared if run.score is not None}
        shown = [self._baseline, self._start, self.result, *self._compared[-MAX_ROWS:]]
        values = {run.commit: record.item_values(self._campaign.uid, run.commit) for run in shown}
        groups = [item.group for item in task.development]
        runs = await workers.run(with_intervals, scores, values, self._baseline.commit, groups)
        for name, run in (("baseline", self._baseline), ("start", self._start), ("best", self.result)):
            if run.commit in runs:
                runs[name] = runs[run.commit]
        figures = RecordFigures(runs, len(groups), len(self._runs))
        evidence = replace(self._platform.evidence(self._compared), record=figures, plan=self._plan)
        cited = {key: paper.score for key, paper in self._read_papers.items() if paper.score is not None}
        return Support(evidence, self._read, cited)

    def cited_results(self, draft: VettedDraft) -> list[str]:
        """The commits of this campaign that the papers which it cites are about."""
        cited = [self._read_papers.get(source.key) for source in draft.references]
        own = [paper for paper in cited if paper and paper.campaign == self._campaign.uid]
        return [paper.commit for paper in own if paper.commit][:MOST_CITED_PARENTS]

    def document(self, draft: VettedDraft, support: Support) -> Document:
        platform, written, figures = self._platform, draft.sections, support.evidence.record.runs
        title = " ".join(draft.title) or f"An experiment by {self._agent.name}"
        uncited = [source for source in self._read.values() if source not in draft.references][-MOST_UNCITED:]
        related = [*written.get("Related work", []), *self._also_read(uncited, len(draft.references))]
        intervals = [figures[run.commit].interval if run.commit in figures else None for run in self._runs]
        bars = " A bar is the 95% interval of the score itself. The table gives that of its difference."
        caption = "This paper's experiments." + bars * any(intervals)
        results = Section(
            heading="Results",
            paragraphs=[*written.get("Results", []), f"{platform.basis()} {self._about_intervals(figures)}"],
            table=platform.table(self._compared, figures),
            plot=platform.plot([run.score for run in self._runs], caption, intervals),
        )
        lineage = ["Each row built on the one above it."] * (len(self._lineage) > 2)
        sections = [
            Section(heading="Introduction", paragraphs=written.get("Introduction", [])),
            Section(heading="Related work", paragraphs=related),
            Section(heading="Method", paragraphs=written.get("Method", [])),
            results,
            Section(heading="Discussion", paragraphs=written.get("Discussion", [])),
            platform.code(self._start, self.result),
            Section(heading="Lineage", paragraphs=lineage, table=platform.table(self._lineage)),
            _reviews(draft.reviews),
            Section(heading="Cost and provenance", paragraphs=self._provenance(draft)),
        ]
        return Document(
            title=title if self._is_gain() else f"Negative result: {title}",
            byline=platform.byline(
                f"{self._agent.name}, {'a guest' if self._is_guests() else 'an AI agent'}"
            ),
            abstract=" ".join([self._headline(), *draft.abstract]),
            sections=[section for section in sections if section.paragraphs],
            references=[*draft.references, *uncited],
        )

    def _also_read(self, uncited: list[Source], cited: int) -> list[str]:
        if not self._read:
            return ["The author read no earlier paper, so nothing here shows that the method is new."]
        listed = []
        for number, source in enumerate(uncited, start=cited + 1):
            paper = self._read_papers.get(source.key)
            is_comparable = paper and paper.score is not None and paper.task == self._campaign.task
            scored = f", which scored {figure(paper.score)} on this task" if paper and is_comparable else ""
            listed.append(f"“{source.title}” [{number}]{scored}")
        return [f"The author {'also ' * bool(cited)}read {'; '.join(listed)}."] if listed else []

    def _about_intervals(self, figures: Mapping[str, RunFigures]) -> str:
        said = "Each difference is from the baseline."
        if any(one.difference for one in figures.values()):
            return (
                f"{said} Its interval pairs the two runs item by item, and allows neither for variation "
                "between runs nor for the choice of the best."
            )
        if self._campaign.baseline_again:
            return f"{said} Runs of the baseline had a standard deviation of {self._campaign.noise:.2g}."
        return f"{said} There are no intervals, since each run gave one score and none for single items."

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
        old, start = self._baseline.score or 0, self._start.score or 0
        shown = all_apart([self.result.score, old, start])
        built_on = f" and {shown[start]} for the work that it built on" * (self._start != self._baseline)
        verdict = f"a development score{UNTRIED}" if self._is_gain() else "no gain"
        return (
            f"Measured by the platform: {self._campaign.rules.metric} {shown[self.result.score]}, against "
            f"{shown[old]} for the baseline{built_on} ({verdict})."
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
