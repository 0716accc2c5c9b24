"""A comparison as a table, a page, plots and JSON."""

import json
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from collegium_cli.comparing.arms import Design
from collegium_cli.comparing.estimates import MEASURES, ArmComparison, Estimate, compare
from collegium_cli.comparing.outcomes import Outcome
from collegium_cli.output import columns

TITLES = {
    "gain": "Sealed gain",
    "gainPerExperiment": "Per experiment",
    "gainPerUsd": "Per dollar",
    "gainPerHour": "Per hour",
    "duplicates": "Duplicates",
    "diversity": "Diversity",
}
_READING = """\
Each trial is a whole campaign with a library and a seed of its own. Its gain is its finalist's over the
baseline on sealed evidence, whatever the verdict, and zero if it had no finalist. Brackets hold 95% intervals
over trials. An arm differs from the first only if that interval, widened for the number of arms, omits zero.
All trials share one task and its sealed items, so the result speaks of this task and this budget alone."""


def write(folder: Path, design: Design, outcomes: Sequence[Outcome]) -> ArmComparison:
    comparison = compare(design.arms, outcomes)
    budget = ", ".join(
        f"{name} {limit}" for name, limit in design.trials[0].campaign.spec.budget.to_json().items()
    )
    measures = [[arm.name, *(_shown(arm.measures[name]) for name in TITLES)] for arm in comparison.arms]
    signals = [[signal, _shown(estimate)] for signal, estimate in comparison.signals.items()]
    page = [
        f"# Comparison: {design.name}",
        f"Each trial's budget: {budget}.",
        _markdown(_headline(comparison)),
        _READING,
        "![Each trial as a point, and each arm's mean with its interval](measures.png)",
        _markdown([["Arm", *TITLES.values()], *measures]),
        "## Did the signals predict the sealed gain?",
        "Spearman's correlation, over all trials, between sealed gain and the share of the first half of "
        "a trial's results that showed the signal. It needs five trials, and a share that varies.",
        _markdown([["Signal", "Correlation"], *signals]),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")
    (folder / "report.json").write_text(json.dumps(comparison.to_json(), indent=2))
    _plot(comparison).savefig(folder / "measures.png", dpi=150)
    return comparison


def table(comparison: ArmComparison) -> str:
    return columns(_headline(comparison))


def _headline(comparison: ArmComparison) -> list[list[str]]:
    rows = [["Arm", "Gain held", "Sealed gain", f"Against {comparison.arms[0].name}"]]
    for arm in comparison.arms:
        held = f"{arm.held} of {arm.trials}" + f" ({arm.unmeasured} not measured)" * bool(arm.unmeasured)
        rows.append([arm.name, held, _shown(arm.measures["gain"]), _shown(arm.against_first)])
    return rows


def _shown(estimate: Estimate | None) -> str:
    return f"{estimate.value:.3g} [{estimate.low:.3g}, {estimate.high:.3g}]" if estimate else "-"


def _markdown(rows: list[list[str]]) -> str:
    header, *lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([header, "|---" * len(rows[0]) + "|", *lines])


def _plot(comparison: ArmComparison) -> Figure:
    arms = comparison.arms
    shown = [name for name in TITLES if any(arm.measures[name] for arm in arms)] or ["gain"]
    figure = Figure(figsize=(1.2 + 2.3 * len(shown), 1.2 + 0.4 * len(arms)), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(shown), sharey=True, squeeze=False)[0], shown, strict=True):
        for row, arm in enumerate(arms):
            values = [
                v for t in comparison.trials if t.arm == arm.name and (v := MEASURES[name](t)) is not None
            ]
            axes.scatter(values, [row + 0.22] * len(values), s=9, color="#5b6470", alpha=0.45, linewidths=0)
            if estimate := arm.measures[name]:
                axes.errorbar(
                    estimate.value,
                    row,
                    xerr=estimate.high - estimate.value,
                    fmt="o",
                    color="#1f5fbf",
                    markersize=4,
                )
        axes.set_title(TITLES[name], fontsize=10)
        axes.set_yticks(range(len(arms)), [arm.name for arm in arms])
        axes.set_ylim(len(arms) - 0.4, -0.6)
        axes.tick_params(labelsize=8)
        axes.locator_params(axis="x", nbins=4)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
