"""The parts of a paper that the platform writes from the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from textwrap import shorten

from collegium.api.papers import Plot, Section
from collegium.api.record import Contribution
from collegium.api.task import Task
from collegium.decisions import claims
from collegium.decisions.citations import Citations
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.record.store import RecordStore

MAX_ROWS = 20
MAX_DIFF_LINES = 150


def figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.6g}"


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
        )

    def table(self, runs: Sequence[Contribution]) -> list[list[str]]:
        """The first run and the latest ones. Their authors' words are sifted like any other prose."""
        shown = [*runs[:1], *runs[1:][-MAX_ROWS:]]
        evidence = self.evidence(shown)
        rows = [["Commit", "Author", "Change", self.task.rules.metric]]
        for run in shown:
            first_line = run.description.strip().partition("\n")[0]
            words, _ = claims.sift(Citations({}).vet(first_line), evidence)
            change = shorten(words, 160, placeholder="…")
            if first_line and not change:
                change = "(withheld: it has a figure that was not measured)"
            result = str(run.outcome) if run.score is None else figure(run.score)
            rows.append([run.commit[:8], run.author, change, result])
        return rows

    def plot(self, scores: Sequence[float | None], caption: str) -> Plot | None:
        rules, baseline = self.task.rules, self.campaign.baseline
        points = [(number, score) for number, score in enumerate(scores, start=1) if score is not None]
        if not points or baseline is None:
            return None
        maximize = rules.direction == "maximize"
        return Plot(
            caption=caption, metric=rules.metric, baseline=baseline.score, maximize=maximize, points=points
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
