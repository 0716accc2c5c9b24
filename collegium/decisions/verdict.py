"""The finding: what the sealed runs of the baseline and the finalists show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev

from collegium.api.runs import Report
from collegium.api.status import Finding, Interval, Verdict
from collegium.api.task import TaskRules
from collegium.decisions import statistics
from collegium.decisions.statistics import Comparison

RESAMPLES = 1000
# AUC is undefined on a resample with no positive row. If that happens at all often there are five or so,
# and the bootstrap then claims far more certainty than it has.
_MOST_UNDEFINED = 0.002
# No real score is this large, and sums and squares of larger ones overflow.
_LARGEST = 1e150
_EVIDENCE = {"items": "sealed items", "seeds": "fresh seeds", "repeats": "fresh runs"}
_FAILURES = {
    "timeout": "a run ran out of time",
    "crashed": "a run raised an error, or passed a limit on memory or cost",
    "invalid": "the evaluator could not score what a run returned",
}


@dataclass(frozen=True)
class Measured:
    """A contribution's sealed runs: one over all the items or seeds, or several for `repeats`."""

    commit: str
    reports: list[Report]


def judge(
    rules: TaskRules, groups: list[str], baseline: Measured, finalists: list[Measured], alpha: float
) -> Finding:
    """`finalists` are in the order of their development scores; `groups` has each sealed item's group."""
    if not finalists:
        return Finding(verdict="NoCandidate", message="No candidate beat the baseline during the search.")
    if doubt := _doubt(rules, groups, baseline, finalists):
        return Finding(verdict="Inconclusive", message=doubt, commit=finalists[0].commit)
    level = alpha / len(finalists)
    comparisons = [compare(rules, groups, baseline, finalist, level) for finalist in finalists]
    # A finalist that failed still counts in the correction: it was one of the tries.
    p_values = statistics.holm([each.p_value if each else 1.0 for each in comparisons])
    tested = [entry for entry in zip(finalists, comparisons, p_values, strict=True) if entry[1]]
    held = [entry for entry in tested if entry[1] and entry[1].gain > 0 and entry[2] <= alpha]
    finalist, comparison, p_value = (held or tested or [(finalists[0], None, 1.0)])[0]
    if comparison is None:
        return Finding(
            verdict="NotConfirmed",
            message=f"Every finalist failed on the {_EVIDENCE[rules.evidence]}: {_causes(rules, finalists)}.",
            commit=finalist.commit,
            baseline=_score(baseline),
        )
    failed = [one for one, comparison in zip(finalists, comparisons, strict=True) if comparison is None]
    is_trusted = rules.shape == "native" and rules.evidence == "items"
    verdict: Verdict = "NotConfirmed" if not held else "Confirmed" if is_trusted else "Reproduced"
    count = len(baseline.reports) if rules.evidence == "repeats" else len(groups)
    figures = (
        f"{count:,} {_EVIDENCE[rules.evidence]}: {rules.metric} {_score(finalist):.6g} "
        f"against the baseline's {_score(baseline):.6g}"
    )
    return Finding(
        verdict=verdict,
        message=_message(rules, verdict, figures, failed),
        commit=finalist.commit,
        score=_score(finalist),
        baseline=_score(baseline),
        method=comparison.method,
        interval=Interval(low=comparison.low, high=comparison.high),
        p_value=p_value,
        detectable=comparison.detectable,
    )


def compare(
    rules: TaskRules, groups: list[str], baseline: Measured, other: Measured, level: float
) -> Comparison | None:
    """Tests one solution against the baseline, by the method that suits the evidence. None if it failed."""
    if not _is_scored(other) or _broken(rules, other):
        return None
    sign = rules.sign
    if rules.evidence == "repeats":
        runs = [[sign * (report.score or 0.0) for report in each.reports] for each in (other, baseline)]
        return statistics.permutation(runs[0], runs[1], level)
    new, old = other.reports[0], baseline.reports[0]
    if new.resamples and old.resamples:
        pairs = zip(new.resamples, old.resamples, strict=True)
        gains = [sign * statistics.difference(a, b) for a, b in pairs if a is not None and b is not None]
        gain = sign * statistics.difference(_score(other), _score(baseline))
        if _is_often_undefined(new.resamples):
            return None
        return statistics.paired_bootstrap(gain, gains, len(set(groups)), level)
    # Swapped, not negated, so that an error rate of zeros and ones still gets McNemar's test.
    higher, lower = (new, old) if sign > 0 else (old, new)
    return statistics.paired(higher.values or [], lower.values or [], groups, level)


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


def _doubt(rules: TaskRules, groups: list[str], baseline: Measured, finalists: list[Measured]) -> str | None:
    """Why no test can be made, if none can. Nothing that a sealed run printed goes into it."""
    evidence = _EVIDENCE[rules.evidence]
    if rules.evidence != "repeats" and len(set(groups)) < 2:
        return "There was no sealed evidence to test the gain on. Seal some items with items.sealed."
    everyone = [baseline, *finalists]
    if any(not each.reports or any(r.outcome == "error" for r in each.reports) for each in everyone):
        return f"The platform or a provider failed, so the runs on {evidence} could not be completed."
    if not _is_scored(baseline):
        cause = _causes(rules, [baseline])
        return f"The baseline failed on the {evidence} ({cause}), so nothing could be compared."
    scored = [each.reports for each in everyone if _is_scored(each)]
    resamples = baseline.reports[0].resamples
    if rules.evidence == "repeats":
        is_whole = all(len(reports) > 1 for reports in scored)
    elif resamples:
        is_whole = all(len(reports[0].resamples or []) == len(resamples) > 1 for reports in scored)
    else:
        is_whole = all(len(reports[0].values or []) == len(groups) for reports in scored)
    if not is_whole:
        return f"The runs on {evidence} are incomplete, so they cannot be compared."
    if resamples and rules.evidence != "repeats" and _is_often_undefined(resamples):
        return f"The metric is undefined on some resamples of the {evidence}. Add items of the rarest class."
    return None


def _is_often_undefined(resamples: Sequence[float | None]) -> bool:
    return resamples.count(None) > _MOST_UNDEFINED * len(resamples)


def _is_scored(measured: Measured) -> bool:
    return all(
        report.outcome == "scored"
        and report.score is not None
        and all(abs(n or 0) < _LARGEST for n in [report.score, *(report.values or report.resamples or [])])
        for report in measured.reports
    )


def _score(measured: Measured) -> float:
    return mean(report.score or 0.0 for report in measured.reports)


def _broken(rules: TaskRules, measured: Measured) -> list[str]:
    """By the means over its sealed runs."""
    reports = measured.reports
    names = [name for name in rules.constraints if all(name in report.metrics for report in reports)]
    return rules.broken_by({name: mean(report.metrics[name] for report in reports) for name in names})


def _causes(rules: TaskRules, failed: list[Measured]) -> str:
    """From the outcomes alone, since a run's own words may quote a sealed item."""
    outcomes = {report.outcome for one in failed for report in one.reports}
    causes = [words for outcome, words in _FAILURES.items() if outcome in outcomes]
    broken = dict.fromkeys(name for one in failed if _is_scored(one) for name in _broken(rules, one))
    causes += [f"{name} was not {rules.constraints[name]}" for name in broken]
    return "; ".join(causes) or "a score was too large, or often undefined"


def _message(rules: TaskRules, verdict: Verdict, figures: str, failed: list[Measured]) -> str:
    if verdict == "NotConfirmed":
        message = f"The gain did not hold beyond chance on {figures}."
    else:
        message = f"The gain held on {figures}."
    if verdict == "Reproduced":
        message += " That rules out luck, not overfitting."
    if rules.shape != "native":
        message += " The scores are self-reported."
    if failed:
        message += f" {len(failed)} of the finalists failed on that evidence: {_causes(rules, failed)}."
    return message
