"""The parts of a paper that the platform writes from the record."""

from collections.abc import Iterable, Sequence
from textwrap import shorten

from collegium.api.papers import Plot, Section
from collegium.api.record import Contribution
from collegium.decisions import claims
from collegium.decisions.citations import Citations
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign

MAX_ROWS = 20
MAX_DIFF_LINES = 150


def figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.6g}"


def measured(
    archive: Archive, campaign: Campaign, runs: Sequence[Contribution], also: Iterable[float] = ()
) -> claims.Evidence:
    """What prose about these runs may say."""
    task = archive.tasks.of(campaign)
    commits = {commit for run in runs for commit in (run.commit, *run.parents[:1])}
    code = {text for commit in commits for text in archive.record.solution(campaign.uid, commit).values()}
    return claims.Evidence(
        metric=task.rules.metric,
        scores=[run.score for run in runs if run.score is not None] + list(also),
        metrics=[value for run in runs for value in run.metrics.values()],
        items=len(task.development),
        settings=claims.settings(
            [*code, task.rules.description, campaign.spec.goal, f"{len(task.development)} items"]
        ),
    )


def table(archive: Archive, campaign: Campaign, runs: Sequence[Contribution]) -> list[list[str]]:
    """The first run and the latest ones. Their authors' words are sifted like any other prose."""
    shown = [*runs[:1], *runs[1:][-MAX_ROWS:]]
    evidence = measured(archive, campaign, shown)
    rows = [["Commit", "Author", "Change", archive.tasks.rules(campaign).metric]]
    for run in shown:
        words, _ = claims.sift(Citations({}).vet(run.description.strip().partition("\n")[0]), evidence)
        change = shorten(
            words, 160, placeholder="…"
        ) or "(withheld: it has a figure that was not measured)" * bool(run.description.strip())
        rows.append(
            [
                run.commit[:8],
                run.author,
                change,
                figure(run.score) if run.score is not None else f"{run.outcome}",
            ]
        )
    return rows


def plot(archive: Archive, campaign: Campaign, scores: Sequence[float | None], caption: str) -> Plot | None:
    rules, baseline = archive.tasks.rules(campaign), campaign.state.baseline
    points = [(number, score) for number, score in enumerate(scores, start=1) if score is not None]
    if not points or baseline is None:
        return None
    maximize = rules.direction == "maximize"
    return Plot(
        caption=caption, metric=rules.metric, baseline=baseline.score, maximize=maximize, points=points
    )


def code(archive: Archive, campaign: Campaign, old: Contribution, new: Contribution) -> Section:
    patch = archive.record.patch(campaign.uid, old.commit, new.commit).decode()
    lines = [line[:240] for line in patch.splitlines() if not line.startswith(("diff --git ", "index "))]
    said = (
        f"The change from commit {old.commit[:8]} to {new.commit[:8]}." if lines else "No code was changed."
    )
    if len(lines) > MAX_DIFF_LINES:
        said += f" These are the first {MAX_DIFF_LINES} of {len(lines)} lines; the record has them all."
    return Section(heading="Code", paragraphs=[said], diff="\n".join(lines[:MAX_DIFF_LINES]))


def basis(archive: Archive, campaign: Campaign) -> str:
    """What a development score was measured on, and by whom."""
    task = archive.tasks.of(campaign)
    count = len(task.development)
    on = {"items": f"{count:,} development items", "seeds": f"{count:,} seeds", "repeats": "one run"}
    by = "a trusted evaluator" if task.rules.shape == "native" else "the candidate itself (self-reported)"
    better = "higher" if task.rules.direction == "maximize" else "lower"
    return f"Each score is {task.rules.metric} ({better} is better) on {on[task.rules.evidence]}, from {by}."
