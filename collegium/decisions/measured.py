"""A solution's sealed runs, and how they compare with the baseline's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, mean

from collegium.api.runs import Report
from collegium.api.task import TaskRules
from collegium.decisions import statistics
from collegium.decisions.statistics import Comparison

# AUC is undefined on a resample with no positive row. If that happens at all often there are five or so,
# and the bootstrap then claims far more certainty than it has.
_MOST_UNDEFINED = 0.002
# No real score is this large, and sums and squares of larger ones overflow.
_LARGEST = 1e150


@dataclass(frozen=True)
class Measured:
    """A contribution's sealed runs, oldest first. Each is over all the items or seeds, if there are any."""

    commit: str
    reports: list[Report]

    @property
    def is_scored(self) -> bool:
        return all(
            report.outcome == "scored"
            and report.score is not None
            and all(abs(number or 0) < _LARGEST for number in _numbers(report))
            for report in self.reports
        )

    @property
    def score(self) -> float:
        return mean(report.score or 0.0 for report in self.reports)

    @property
    def varies(self) -> bool:
        """Whether any run came out otherwise than the first."""
        first, *others = ([number or 0.0 for number in _numbers(report)] for report in self.reports)
        return any(any(map(statistics.difference, other, first)) for other in others)

    def run(self, place: int) -> "Measured":
        return replace(self, reports=[self.reports[place]])

    def broken(self, rules: TaskRules) -> list[str]:
        """The constraints that the means over its runs break."""
        reports = self.reports
        names = [name for name in rules.constraints if all(name in report.metrics for report in reports)]
        return rules.broken_by({name: mean(report.metrics[name] for report in reports) for name in names})

    def has_failed(self, rules: TaskRules) -> bool:
        return not self.is_scored or bool(self.broken(rules)) or self.is_often_undefined

    @property
    def is_often_undefined(self) -> bool:
        drawn = (report.resamples or [] for report in self.reports)
        return any(resamples.count(None) > _MOST_UNDEFINED * len(resamples) for resamples in drawn)


def compare(
    rules: TaskRules, groups: list[str], baseline: Measured, other: Measured, level: float
) -> Comparison | None:
    """Tests one solution against the baseline, by the method that suits the evidence. None if it failed."""
    if other.has_failed(rules):
        return None
    sign = rules.sign
    if rules.evidence == "repeats":
        return statistics.permutation(_merits(other, sign), _merits(baseline, sign), level)
    if len(other.reports) > 1 and len(baseline.reports) > 1:
        return _compare_runs(sign, groups, baseline, other, level)
    new, old = other.reports[0], baseline.reports[0]
    if new.resamples and old.resamples:
        gains = [sign * statistics.difference(a, b) for a, b in _defined([new, old])]
        gain = sign * statistics.difference(other.score, baseline.score)
        return statistics.paired_bootstrap(gain, gains, len(set(groups)), level)
    # Swapped, not negated, so that an error rate of zeros and ones still gets McNemar's test.
    higher, lower = (new, old) if sign > 0 else (old, new)
    return statistics.paired(higher.values or [], lower.values or [], groups, level)


def _compare_runs(
    sign: int, groups: list[str], baseline: Measured, other: Measured, level: float
) -> Comparison:
    reports, count = [*other.reports, *baseline.reports], len(set(groups))
    if reports[0].resamples:
        by_run = zip(*_defined(reports), strict=True)
        deviations = [statistics.resample_deviations(resamples, count) for resamples in by_run]
        differing = count
    else:
        deviations = [statistics.item_deviations(report.values or [], groups) for report in reports]
        items = zip(groups, _item_means(other), _item_means(baseline), strict=True)
        differing = len({group for group, new, old in items if statistics.difference(new, old)})
    split = len(other.reports)
    new = statistics.Runs(_merits(other, sign), deviations[:split])
    old = statistics.Runs(_merits(baseline, sign), deviations[split:])
    comparison = statistics.items_and_runs(new, old, count, level)
    # However steady, a gain on a few groups is never surer than as many coin tosses.
    return replace(comparison, p_value=min(1.0, max(comparison.p_value, 2.0 ** (1 - differing))))


def _numbers(report: Report) -> Sequence[float | None]:
    return [report.score, *(report.values or report.resamples or [])]


def _merits(measured: Measured, sign: int) -> list[float]:
    return [sign * (report.score or 0.0) for report in measured.reports]


def _item_means(measured: Measured) -> list[float]:
    return list(map(fmean, zip(*(report.values or [] for report in measured.reports), strict=True)))


def _defined(reports: Sequence[Report]) -> list[list[float]]:
    """For each resample on which the metric is defined for every run, the runs' values."""
    drawn = zip(*(report.resamples or [] for report in reports), strict=True)
    return [[value or 0.0 for value in values] for values in drawn if None not in values]
