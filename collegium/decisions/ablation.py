"""Which variant of a change to run next, and what the runs so far show about its parts.

A variant is the baseline with some of the parts. The search keeps no state: `next_run` goes through it from
the start, and stops at the first variant that lacks a run.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, stdev, variance

from collegium.api.ablation import Effect
from collegium.decisions.statistics import difference

Variant = frozenset[int]
BASELINE: Variant = frozenset()
LEVEL = 0.05
"""The accepted chance that noise is taken for an effect anywhere in the table."""
FIRST_RUNS = 2
"""Runs of the baseline and of the whole change, which show whether runs vary."""
EXTRA_RUNS = 2
"""Where runs vary, those two get this many more than other variants, since each comparison uses them."""
MOST_DEFAULT_RUNS = 120


@dataclass(frozen=True)
class Study:
    sizes: Mapping[int, int]
    """The parts that need a run, each with its number of changed lines."""
    linked: Sequence[Variant]
    """Groups of parts that may work only together."""
    sign: int
    keep: float
    """The share of the gain that a smaller patch must have."""
    repeats: int
    """Runs of each variant, where runs vary."""
    budget: int

    @property
    def whole(self) -> Variant:
        return frozenset(self.sizes)


@dataclass(frozen=True)
class Measurement:
    variant: Variant
    score: float | None
    """None if the run crashed, ran out of time or gave something invalid."""
    broken: tuple[str, ...] = ()
    values: tuple[float, ...] = ()
    detail: str = ""


def default_budget(parts: int) -> int:
    """Enough for most changes even where runs vary. A search that is done sooner leaves the rest."""
    return min(20 + 10 * parts, MOST_DEFAULT_RUNS)


class Measurements:
    """The runs so far."""

    def __init__(self, study: Study, runs: Sequence[Measurement]) -> None:
        self.study = study
        self._runs: defaultdict[Variant, list[Measurement]] = defaultdict(list)
        for run in runs:
            self._runs[run.variant].append(run)
        self.varies = any(_differ(self._runs[end]) for end in (BASELINE, study.whole))

    def runs_of(self, variant: Variant) -> list[Measurement]:
        return self._runs.get(variant, [])

    def failure(self, variant: Variant) -> Measurement | None:
        return next((run for run in self.runs_of(variant) if run.score is None), None)

    def broken(self, variant: Variant) -> list[str]:
        return sorted({name for run in self.runs_of(variant) for name in run.broken})

    def lacking(self, variant: Variant) -> int:
        """How many more runs it needs before anything is said of it."""
        if self.failure(variant):
            return 0
        if variant in (BASELINE, self.study.whole):
            wanted = self.study.repeats + EXTRA_RUNS if self.varies else FIRST_RUNS
        else:
            wanted = self.study.repeats if self.varies else 1
        return max(0, wanted - len(self.runs_of(variant)))

    def score(self, variant: Variant) -> float | None:
        scores = self._scores(variant)
        return fmean(scores) if scores and not self.failure(variant) else None

    @property
    def noise(self) -> float:
        """The standard deviation of the whole change's runs, or of the baseline's if that is larger."""
        both = (self._scores(BASELINE), self._scores(self.study.whole))
        return max((stdev(scores) for scores in both if self.varies and len(scores) > 1), default=0.0)

    @property
    def gain(self) -> float | None:
        """None until both the baseline and the whole change have all their runs, and a score."""
        ends = (BASELINE, self.study.whole)
        if any(self.lacking(end) or self.failure(end) for end in ends):
            return None
        return self._lead(self.study.whole, BASELINE)

    @property
    def shows_gain(self) -> bool:
        whole = self.study.whole
        return self.gain is not None and not self.broken(whole) and self._is_ahead(whole, BASELINE, LEVEL)

    def share(self, variant: Variant) -> float:
        """Of the gain. The variant must have a score, and the gain must have shown."""
        return self._lead(variant, BASELINE) / self._lead(self.study.whole, BASELINE)

    def keeps_gain(self, variant: Variant) -> bool:
        """It has the share that was asked for, or noise explains the rest. Noise must not explain all."""
        if self.lacking(variant) or self.failure(variant) or self.broken(variant):
            return False
        if not self._is_ahead(variant, BASELINE, LEVEL):
            return False
        has_share = difference(self.share(variant), self.study.keep) >= 0
        return has_share or not self._is_ahead(self.study.whole, variant, LEVEL)

    def effect(self, part: int) -> Effect:
        """Of undoing this part alone."""
        whole, without = self.study.whole, self.study.whole - {part}
        if not self.shows_gain or self.lacking(without):
            return "NotTried"
        if without == BASELINE:
            return "Helps"
        if self.failure(without):
            return "NeededToRun"
        if self.broken(without):
            return "NeededForConstraint"
        level = LEVEL / len(whole)
        if self._is_ahead(whole, without, level):
            return "Helps"
        if self._is_ahead(without, whole, level):
            return "Hurts"
        return "WithinNoise" if self.varies else "NoEffect"

    def smallest(self) -> Variant | None:
        """Of the variants that were run and keep the gain: the fewest parts, and then the fewest lines."""
        if not self.shows_gain:
            return None

        def rank(variant: Variant) -> tuple[int, int, float, list[int]]:
            lines = sum(self.study.sizes[part] for part in variant)
            return len(variant), lines, -self.share(variant), sorted(variant)

        return min(filter(self.keeps_gain, self._runs), key=rank)

    def _scores(self, variant: Variant) -> list[float]:
        return [run.score for run in self.runs_of(variant) if run.score is not None]

    def _lead(self, one: Variant, other: Variant) -> float:
        return self.study.sign * difference(fmean(self._scores(one)), fmean(self._scores(other)))

    def _is_ahead(self, one: Variant, other: Variant, level: float) -> bool:
        margin = _margin(self._scores(one), self._scores(other), level) if self.varies else 0
        return self._lead(one, other) > margin


def next_run(study: Study, runs: Sequence[Measurement]) -> Variant | None:
    """None when the search is done, or what is left of the budget cannot settle another variant."""
    evidence, left = Measurements(study, runs), study.budget - len(runs)
    variant = wanted(evidence)
    if variant is None:
        return None
    is_a_new_row = len(variant) == len(study.whole) - 1 and not evidence.runs_of(variant)
    if evidence.shows_gain and is_a_new_row and left < 2 * evidence.lacking(variant):
        # The last runs go to a patch without all the spare parts, which one more row would not give.
        without_spares = study.whole - _spare_parts(evidence)
        if evidence.lacking(without_spares):
            variant = without_spares
    return variant if evidence.lacking(variant) <= left else None


def wanted(evidence: Measurements) -> Variant | None:
    """What the search would run next if it had no budget. None once it is done."""
    ends = (BASELINE, evidence.study.whole)
    if any(map(evidence.failure, ends)):
        return None
    # Taking turns spreads any drift of the machine over both.
    if unsettled := [end for end in ends if evidence.lacking(end)]:
        return min(unsettled, key=lambda end: len(evidence.runs_of(end)))
    if not evidence.shows_gain:
        return None
    return next(filter(evidence.lacking, _search(evidence)), None)


def _search(evidence: Measurements) -> Iterator[Variant]:
    """Gives each variant before it looks at that variant's runs."""
    whole = evidence.study.whole
    for part in sorted(whole):
        yield whole - {part}
    spare = _spare_parts(evidence)
    yield whole - spare
    found = yield from _shrink(evidence, whole - spare if evidence.keeps_gain(whole - spare) else whole)
    # A spare part that stayed has a stand-in, with which the patch may be smaller still.
    for part in sorted(found & spare) if len(found) > 1 else ():
        yield from _shrink(evidence, whole - {part})


def _spare_parts(evidence: Measurements) -> Variant:
    whole = evidence.study.whole
    return frozenset(part for part in whole if evidence.keeps_gain(whole - {part}))


def _shrink(evidence: Measurements, kept: Variant) -> Generator[Variant, None, Variant]:
    """Drops parts for as long as the gain stays, and returns those that are left."""
    while True:
        for dropped in _removals(evidence, kept):
            yield kept - dropped
            if evidence.keeps_gain(kept - dropped):
                kept -= dropped
                break
        else:
            return kept


def _removals(evidence: Measurements, kept: Variant) -> Iterator[Variant]:
    """Each part alone, and then groups: a function and its only call can go only together."""
    study = evidence.study

    def likely_spare_first(part: int) -> tuple[bool, int, int]:
        return not evidence.keeps_gain(study.whole - {part}), -study.sizes[part], part

    yield from (frozenset({part}) for part in sorted(kept, key=likely_spare_first))
    yield from (group & kept for group in study.linked if group & kept)
    needed = frozenset(part for part in kept if evidence.failure(kept - {part}))
    if needed:
        yield needed
    pairs = map(frozenset, combinations(sorted(kept), 2))
    yield from sorted(pairs, key=lambda pair: -len(pair & needed))


def _differ(runs: Sequence[Measurement]) -> bool:
    """Items count too, since two runs may get different ones right and still have the same score."""
    scored = [(run.score, *run.values) for run in runs if run.score is not None]
    return any(difference(one, other) for run in scored for one, other in zip(run, scored[0], strict=False))


def _margin(one: Sequence[float], other: Sequence[float], level: float) -> float:
    """The largest difference of two means that noise explains, by Student's t."""
    from scipy.special import stdtrit

    freedom = len(one) + len(other) - 2
    pooled = sum((len(scores) - 1) * variance(scores) for scores in (one, other)) / freedom
    return float(stdtrit(freedom, 1 - level / 2)) * math.sqrt(pooled * (1 / len(one) + 1 / len(other)))
