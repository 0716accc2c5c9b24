"""Which sealed runs to repeat before a finding stands.

A training seed or a busy neighbour moves every item of a run together, and a test over items takes that for a
gain. So the finalist that the finding would name runs once more, as does the baseline. If either comes out
otherwise, all run `repeats` times. Stopping early never turns a loss into a finding, so it adds no false one.
Where runs are paid for in model calls, only a gain that would be claimed is looked at again.
"""

from collections.abc import Callable, Mapping

from collegium.api.status import Finding
from collegium.api.task import TaskRules
from collegium.decisions.measured import Measured

MoreRuns = Mapping[str, int]
"""How many, by commit."""


def more_runs(
    rules: TaskRules,
    finding: Finding,
    baseline: Measured,
    finalists: list[Measured],
    repeats: int,
    calls_a_model: bool,
    affords: Callable[[MoreRuns], bool],
) -> MoreRuns:
    """`finding` is what the runs so far show. Empty if it stands."""
    was_cut_off = any(report.outcome == "error" for one in (baseline, *finalists) for report in one.reports)
    if rules.evidence == "repeats" or was_cut_off or finding.variation not in ("Unknown", "Uncounted"):
        return {}
    named = next(finalist for finalist in finalists if finalist.commit == finding.commit)
    if calls_a_model and finding.verdict == "NotConfirmed":
        return {}
    if finding.variation == "Unknown":
        choices = [_up_to(2, [baseline, named])]
    elif calls_a_model:
        choices = [_up_to(repeats, [baseline, named])]
    else:
        standing = [finalist for finalist in finalists if not finalist.has_failed(rules)]
        choices = [_up_to(repeats, [baseline, *standing]), _up_to(repeats, [baseline, named])]
    return next(filter(affords, choices), {})


def _up_to(runs: int, solutions: list[Measured]) -> MoreRuns:
    return {one.commit: runs - len(one.reports) for one in solutions if len(one.reports) < runs}
