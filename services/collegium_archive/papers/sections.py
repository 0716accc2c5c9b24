"""The parts of a paper that the platform writes from the record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from textwrap import shorten

from collegium.api.papers import Plot, Section
from collegium.api.record import Contribution
from collegium.api.task import Task
from collegium.decisions import claims, mutation
from collegium.decisions.citations import Citations
from collegium.decisions.figure_references import RunFigures
from collegium.decisions.lifecycle.state import CampaignState
from collegium.figures import all_apart, short
from collegium_archive.stores.record.store import RecordStore

MAX_ROWS = 20
MAX_DIFF_LINES = 150


def figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.6g}"


def _signed(difference: float) -> str:
    return "+" * (difference > 0) + short(difference)


@dataclass(frozen=True)
class PlatformSections:
    record: RecordStore
    campaign: CampaignState
    task: Task

    def byline(self, author: str) -> str:
        today = datetime.fromtimestamp(self.record.clock(), UTC)
        return f"{author} · campaign {self.campaign.desired.name} · {today:%Y-%m-%d}"

    def evidence(self, runs: Sequence[Contribution]) -> claims.Evidence:
        """What prose about these runs may say."""
        rules, items = self.task.rules, len(self.task.development)
        commits = {commit for run in runs for commit in (run.commit, *run.parents[:1])}
        code = {text for commit in commits for text in self.record.solution(self.campaign, commit).values()}
        return claims.Evidence(
            metric=rules.metric,
            scores=[run.score for run in runs if run.score is not None],
            metrics=[value for run in runs for value in run.metrics.values()],
            items=items,
            texts=[*code, rules.description, self.campaign.spec.goal, f"{items} items"],
            outputs=[run.output for run in runs[-MAX_ROWS:]],
            seconds=[run.seconds for run in runs if run.seconds],
        )

    def table(
        self, runs: Sequence[Contribution], figures: Mapping[str, RunFigures] | None = None
    ) -> list[list[str]]:
        """The first run and the latest ones. Their authors' words are sifted like any other prose.

        With `figures` it sets each score against the baseline's, and leaves the authors out.
        """
        shown = [*runs[:1], *runs[1:][-MAX_ROWS:]]
        evidence, metric = self.evidence(shown), self.task.rules.metric
        has_intervals = any(one.difference for one in (figures or {}).values())
        against = ["Difference", *["95% interval"] * has_intervals]
        rows = [
            ["Commit", "Author", "Change", metric]
            if figures is None
            else ["Commit", "Change", metric, *against]
        ]
        digits = all_apart([run.score for run in shown if run.score is not None])
        for run in shown:
            change = self._change(run, evidence)
            result = str(run.outcome) if run.score is None else digits[run.score]
            if figures is None:
                rows.append([run.commit[:8], run.author, change, result])
            else:
                rows.append([run.commit[:8], change, result, *self._against(run, figures)[: len(against)]])
        if left_out := len(runs) - len(shown):
            gap = {"Commit": "…", "Change": f"Rows left out here: {left_out}. The record has them all."}
            rows.insert(2, [gap.get(column, "") for column in rows[0]])
        return rows

    def _change(self, run: Contribution, evidence: claims.Evidence) -> str:
        first_line = shorten(run.description.strip().partition("\n")[0], 160, placeholder="…")
        author = self.campaign.agent(run.author)
        # Mutate's descriptions are the platform's own list of the numbers that it changed, and claim nothing.
        if author and not author.spec.has_words and mutation.is_a_description(run.description):
            return claims.plain(first_line)
        return claims.sift(Citations({}).vet(first_line), evidence)[0]

    def _against(self, run: Contribution, figures: Mapping[str, RunFigures]) -> list[str]:
        baseline = self.campaign.baseline
        if run.score is None or baseline is None or run.commit == baseline.commit:
            return ["", ""]
        interval = figures[run.commit].difference or ()
        return [_signed(run.score - baseline.score), " to ".join(map(_signed, interval))]

    def plot(
        self,
        scores: Sequence[float | None],
        caption: str,
        intervals: Sequence[tuple[float, float] | None] = (),
    ) -> Plot | None:
        rules, baseline = self.task.rules, self.campaign.baseline
        points = [(number, score) for number, score in enumerate(scores, start=1) if score is not None]
        if not points or baseline is None:
            return None
        return Plot(
            caption=caption,
            metric=rules.metric,
            baseline=baseline.score,
            maximize=rules.direction == "maximize",
            points=points,
            intervals=[(number, *ends) for number, ends in enumerate(intervals, start=1) if ends],
        )

    def code(self, old: Contribution, new: Contribution) -> Section:
        patch = self.record.patch(self.campaign, old.commit, new.commit).decode()
        lines = [line[:240] for line in patch.splitlines() if not line.startswith(("diff --git ", "index "))]
        said = "No code was changed."
        if lines:
            said = f"The change from commit {old.commit[:8]} to {new.commit[:8]}."
        if len(lines) > MAX_DIFF_LINES:
            said += f" These are the first {MAX_DIFF_LINES} of {len(lines)} lines; the record has them all."
        return Section(heading="Code", paragraphs=[said], diff="\n".join(lines[:MAX_DIFF_LINES]))

    def basis(self) -> str:
        """What a development score was measured on, and by whom."""
        rules, count = self.task.rules, len(self.task.development)
        on = {"items": f"{count:,} development items", "seeds": f"{count:,} seeds", "repeats": "one run"}
        by = "a trusted evaluator" if rules.shape == "native" else "the candidate itself (self-reported)"
        better = "higher" if rules.direction == "maximize" else "lower"
        return f"Each score is {rules.metric} ({better} is better) on {on[rules.evidence]}, from {by}."
