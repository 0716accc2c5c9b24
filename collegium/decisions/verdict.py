"""The finding: what the sealed runs of the baseline and the finalists show."""

import math
from dataclasses import replace
from statistics import stdev

from collegium.api.runs import Report
from collegium.api.status import Finding, Interval, Variation, Verdict
from collegium.api.task import TaskRules
from collegium.decisions import statistics, verdict_words
from collegium.decisions.measured import Measured, compare

__all__ = ["RESAMPLES", "Measured", "compare", "detectable", "judge", "repeats_needed"]

RESAMPLES = 1000
LEAST_GAIN = 1e-7
"""Of the baseline's score, without a minimumGain. Less is what an evaluator's tolerance lets through."""
FEWEST_RUNS = 3
"""Of one solution, for a test that counts their variation. Two only show whether there is any."""
_SHIFT_LEVEL = 0.15
"""Generous, since a shift that is missed may give a false finding, and one too many costs only some runs."""


def judge(
    rules: TaskRules,
    groups: list[str],
    baseline: Measured,
    finalists: list[Measured],
    alpha: float,
    minimum_gain: float | None = None,
    calls_a_model: bool = False,
) -> Finding:
    """`finalists` are in the order of their development scores; `groups` has each sealed item's group."""
    if not finalists:
        return Finding(verdict="NoCandidate", message="No candidate beat the baseline during the search.")
    if rules.evidence != "repeats":
        baseline, *finalists = map(_less_lost_repeats, [baseline, *finalists])
    if doubt := _doubt(rules, groups, baseline, finalists):
        return Finding(verdict="Inconclusive", message=doubt, commit=finalists[0].commit)
    failed = [finalist for finalist in finalists if finalist.has_failed(rules)]
    if len(failed) == len(finalists):
        message = verdict_words.all_failed(rules, failed)
        commit = finalists[0].commit
        return Finding(verdict="NotConfirmed", message=message, commit=commit, baseline=baseline.score)

    old, *entrants = _runs_to_test(rules, baseline, finalists)
    assert old
    level = alpha / len(finalists)
    comparisons = [one and compare(rules, groups, old, one, level) for one in entrants]
    # A finalist that is not tested still counts in the correction: it was one of the tries.
    p_values = statistics.holm([each.p_value if each else 1.0 for each in comparisons])
    least = LEAST_GAIN * abs(old.score) if minimum_gain is None else minimum_gain
    tested = {place: each for place, each in enumerate(comparisons) if each}
    held = [place for place, each in tested.items() if each.gain > least and p_values[place] <= alpha]
    place = (held or list(tested))[0]
    new, comparison = entrants[place], tested[place]
    assert new

    is_trusted = rules.shape == "native" and rules.evidence == "items"
    verdict: Verdict = "NotConfirmed" if not held else "Confirmed" if is_trusted else "Reproduced"
    runs = len(new.reports)
    finding = Finding(
        verdict=verdict,
        commit=new.commit,
        score=new.score,
        baseline=old.score,
        method=comparison.method,
        interval=Interval(low=comparison.low, high=comparison.high),
        p_value=p_values[place],
        detectable=comparison.detectable,
        runs=runs,
        variation=_variation(rules, groups, baseline, finalists[place], runs, alpha, calls_a_model),
    )
    account = verdict_words.Account(rules, finding, len(groups), least, finalists[place], failed)
    return finding.model_copy(update={"message": account.message(), "caveats": account.caveats()})


def repeats_needed(asked: int, finalists: int, alpha: float) -> int:
    """At least `asked`, and enough that a finalist whose every run beats the baseline's can pass."""
    repeats = asked
    while 2 * finalists / math.comb(2 * repeats, repeats) > alpha:
        repeats += 1
    return repeats


def detectable(
    rules: TaskRules,
    baseline_report: Report,
    sealed_groups: int,
    finalists: int,
    alpha: float,
    development_groups: int | None = None,
) -> float | None:
    """Forecasts the smallest gain that will show. Takes a finalist to correlate with the baseline by a half,
    which makes their differences as spread as the baseline's own values."""
    resamples = [value for value in baseline_report.resamples or [] if value is not None]
    values = baseline_report.values or []
    if rules.evidence == "repeats" or sealed_groups < 2:
        return None
    if len(resamples) > 1:
        error = stdev(resamples) * math.sqrt((development_groups or sealed_groups) / sealed_groups)
    elif len(values) > 1:
        error = stdev(values) / math.sqrt(sealed_groups)
    else:
        return None
    gain = statistics.smallest_gain(error, alpha / finalists, sealed_groups - 1)
    # Equal values leave a spread of rounding errors.
    return gain if 1e-12 * abs(baseline_report.score or 0) < gain < math.inf else None


def _less_lost_repeats(measured: Measured) -> Measured:
    """A repeat that the platform or the budget cut off leaves the first run standing."""
    repeats = [report for report in measured.reports[1:] if report.outcome != "error"]
    return replace(measured, reports=[*measured.reports[:1], *repeats])


def _runs_to_test(rules: TaskRules, baseline: Measured, finalists: list[Measured]) -> list[Measured | None]:
    """Of the baseline, and then of each finalist: all their runs if there are enough, and else the first."""
    if rules.evidence == "repeats":
        return [baseline, *finalists]
    standing = [None if finalist.has_failed(rules) else finalist for finalist in finalists]
    repeated = [one if one and len(one.reports) >= FEWEST_RUNS else None for one in standing]
    if len(baseline.reports) >= FEWEST_RUNS and any(repeated):
        return [baseline, *repeated]
    return [one and one.run(0) for one in (baseline, *standing)]


def _variation(
    rules: TaskRules,
    groups: list[str],
    baseline: Measured,
    finalist: Measured,
    runs_tested: int,
    alpha: float,
    calls_a_model: bool,
) -> Variation:
    is_repeated = len(baseline.reports) > 1 and len(finalist.reports) > 1
    if not baseline.varies and not finalist.varies:
        return "Steady" if is_repeated else "Unknown"
    if runs_tested > 1:
        return "Counted"
    if calls_a_model and is_repeated and _varies_only_by_item(rules, groups, baseline, finalist, alpha):
        return "ByItem"
    return "Uncounted"


def _varies_only_by_item(
    rules: TaskRules, groups: list[str], baseline: Measured, finalist: Measured, alpha: float
) -> bool:
    """As a sampled model's answers do, which a test over items counts already. It holds if neither second
    run's score moved by more than that explains, and the second runs show the gain by themselves."""
    shifts = [compare(rules, groups, one.run(0), one.run(1), alpha) for one in (baseline, finalist)]
    again = compare(rules, groups, baseline.run(1), finalist.run(1), alpha)
    is_still = all(shift and shift.p_value > _SHIFT_LEVEL for shift in shifts)
    return is_still and again is not None and again.gain > 0 and again.p_value <= alpha


def _doubt(rules: TaskRules, groups: list[str], baseline: Measured, finalists: list[Measured]) -> str | None:
    """Why no test can be made, if none can. Nothing that a sealed run printed goes into it."""
    evidence = verdict_words.EVIDENCE[rules.evidence]
    if rules.evidence != "repeats" and len(set(groups)) < 2:
        return "There was no sealed evidence to test the gain on. Seal some items with items.sealed."
    everyone = [baseline, *finalists]
    if any(not each.reports or any(r.outcome == "error" for r in each.reports) for each in everyone):
        return f"The platform or a provider failed, so the runs on {evidence} could not be completed."
    if not baseline.is_scored:
        cause = verdict_words.causes(rules, [baseline])
        return f"The baseline failed on the {evidence} ({cause}), so nothing could be compared."
    scored = [each for each in everyone if each.is_scored]
    reports = [report for each in scored for report in each.reports]
    resamples = baseline.reports[0].resamples
    if rules.evidence == "repeats":
        is_whole = all(len(each.reports) > 1 for each in scored)
    elif resamples:
        is_whole = all(len(report.resamples or []) == len(resamples) > 1 for report in reports)
    else:
        is_whole = all(len(report.values or []) == len(groups) for report in reports)
    if not is_whole:
        return f"The runs on {evidence} are incomplete, so they cannot be compared."
    if baseline.is_often_undefined:
        return f"The metric is undefined on some resamples of the {evidence}. Add items of the rarest class."
    return None
