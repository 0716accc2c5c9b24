"""What a verdict shows, and what its runs leave open, in plain words."""

from dataclasses import dataclass

from collegium.api.status import Finding
from collegium.api.task import TaskRules
from collegium.decisions.measured import Measured
from collegium.figures import apart

EVIDENCE = {"items": "sealed items", "seeds": "fresh seeds", "repeats": "fresh runs"}
_FAILURES = {
    "timeout": "a run ran out of time",
    "crashed": "a run raised an error, or passed a limit on memory or cost",
    "invalid": "the evaluator could not score what a run returned",
}


@dataclass(frozen=True)
class Account:
    """Of a finding that has figures."""

    rules: TaskRules
    finding: Finding
    items: int
    minimum_gain: float
    finalist: Measured
    failed: list[Measured]

    def message(self) -> str:
        said = [self._outcome(), self._about_runs()]
        if self._held:
            said.append(self._about_seeds())
        if self.finding.verdict == "Reproduced":
            said.append("No data was held out, so overfitting is not ruled out.")
        if self.failed:
            why = causes(self.rules, self.failed)
            said.append(f"{len(self.failed)} of the finalists failed on that evidence: {why}.")
        return " ".join(filter(None, said))

    def caveats(self) -> list[str]:
        variation, interval, found = self.finding.variation, self.finding.interval, []
        if variation == "Uncounted":
            found.append(
                "Runs of the same code vary, and the budget did not last for enough of them. The test counts "
                "only the variation between items, so luck in one run may have decided it."
            )
        if not self._held:
            return found
        if variation == "Unknown":
            found.append(
                "The budget did not last for a second run, so it is not known whether runs vary. If they do, "
                "luck in one run may have decided the test."
            )
        if self.rules.reseed and not self._luck_was_tested:
            seen = "changing those did not move its score" if self._reseeded else "it sets none of those"
            found.append(
                "A lucky seed is not ruled out for the finalist. Only seeds of Python's random, NumPy, "
                f"PyTorch and JAX can be changed, and {seen}."
            )
        if interval and interval.low < 0:
            found.append(
                "The gain's interval reaches below zero, though the test passed. They are computed in "
                "different ways, and the test decides. Take the gain's size as uncertain."
            )
        if interval and 0 < interval.low < self.minimum_gain:
            found.append(
                f"The true gain may be only {interval.low:.3g}, below minimumGain ({self.minimum_gain:.3g})."
            )
        return found

    @property
    def _held(self) -> bool:
        return self.finding.verdict != "NotConfirmed"

    @property
    def _reseeded(self) -> list[str]:
        """The libraries whose seeds were changed in every run of the finalist."""
        first, *others = self.finalist.reports
        return [name for name in first.reseeded if all(name in other.reseeded for other in others)]

    @property
    def _luck_was_tested(self) -> bool:
        """Runs that come out alike under other seeds may depend on a seed that was not reached."""
        values = self.finalist.reports[0].values or []
        varies_by_seed = (
            self.rules.evidence == "seeds" and self.rules.shape != "native" and len(set(values)) > 1
        )
        varies_by_run = self.finalist.varies and self.finding.variation in ("Counted", "ByItem")
        return bool(self._reseeded) and (varies_by_seed or varies_by_run)

    def _outcome(self) -> str:
        rules, finding = self.rules, self.finding
        assert finding.score is not None and finding.baseline is not None
        count = finding.runs if rules.evidence == "repeats" else self.items
        new, old = apart(finding.score, finding.baseline)
        figures = f"{count:,} {EVIDENCE[rules.evidence]}: {rules.metric} {new} against the baseline's {old}"
        gain = rules.sign * (finding.score - finding.baseline)
        if self._held:
            return f"The gain held on {figures}."
        if 0 < gain <= self.minimum_gain:
            least = f"confirmation.minimumGain asks for more than {self.minimum_gain:.3g}"
            return f"The gain was too small to count on {figures}. That is {gain:.3g}, and {least}."
        said = f"The gain did not hold{' beyond chance' * (gain > 0)} on {figures}."
        if finding.detectable:
            said += (
                f" A true gain under about {finding.detectable:.2g} could have been missed in this finalist."
            )
        return said

    def _about_runs(self) -> str:
        variation = self.finding.variation
        if variation == "Counted" and self.rules.evidence != "repeats":
            return f"Runs vary, so these are means of {self.finding.runs} runs, and the test allows for that."
        if variation == "ByItem":
            return "A second run of each showed the gain too."
        return "Running it again gave the same result." if variation == "Steady" and self._held else ""

    def _about_seeds(self) -> str:
        if not self.rules.reseed:
            return "The verdict is about this very code: if it sets a seed, no other was tried."
        if self._luck_was_tested:
            return (
                f"Each run had other seeds in {' and '.join(self._reseeded)}, so a lucky one among those is "
                "ruled out. A seed in another library or program may not have been reached."
            )
        return ""


def all_failed(rules: TaskRules, failed: list[Measured]) -> str:
    return f"Every finalist failed on the {EVIDENCE[rules.evidence]}: {causes(rules, failed)}."


def causes(rules: TaskRules, failed: list[Measured]) -> str:
    """From the outcomes alone, since a run's own words may quote a sealed item."""
    outcomes = {report.outcome for one in failed for report in one.reports}
    found = [words for outcome, words in _FAILURES.items() if outcome in outcomes]
    broken = dict.fromkeys(name for one in failed if one.is_scored for name in one.broken(rules))
    found += [f"{name} was not {rules.constraints[name]}" for name in broken]
    return "; ".join(found) or "a score was too large, or often undefined"
