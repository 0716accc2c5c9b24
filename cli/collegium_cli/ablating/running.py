"""Scores the variants that the search asks for, until it is done or a budget ends it."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from collegium.api.base import CollegiumError
from collegium.api.scalars import format_duration
from collegium.decisions.ablation import BASELINE, Measurement, Study, Variant, next_run
from collegium.providers import Providers
from collegium.tasks.solution import check_files
from collegium_cli.ablating.change import WinningChange
from collegium_cli.ablating.report import numbered
from collegium_cli.local.scoring import Scorer
from collegium_cli.output import figure, tell

_FAILURES = {"crashed": "it crashed", "timeout": "it ran out of time", "invalid": "its result was invalid"}
_UNAFFORDABLE_CALL = "The next call needed room for"
_OUT_OF_MONEY = "What is left of --usd would not pay for another whole run."


@dataclass
class AblationRuns:
    made: list[Measurement] = field(default_factory=list)
    usd: Decimal = Decimal(0)
    stopped: str | None = None
    """What ended them, unless it was the search or --experiments."""
    is_interrupted: bool = False


def capped(providers: Providers, usd: Decimal) -> Providers:
    """Each run is a campaign of its own, and one that crashed may leave calls open.

    A provider's monthly cap counts what those have reserved, which the next campaign's budget cannot.
    """
    each = {
        name: one.model_copy(
            update={"monthly_usd": usd if one.monthly_usd is None else min(usd, one.monthly_usd)}
        )
        for name, one in providers.providers.items()
    }
    return providers.model_copy(update={"providers": each})


def run(scorer: Scorer, change: WinningChange, study: Study, usd: Decimal | None) -> AblationRuns:
    """However it ends, the runs that were paid for are returned."""
    runs, dearest = AblationRuns(), Decimal(0)
    try:
        while (variant := next_run(study, runs.made)) is not None:
            left = None if usd is None else max(usd - runs.usd, Decimal(0))
            # As money runs out, replies are cut short, which would be taken for a part's effect.
            if left is not None and left < dearest:
                runs.stopped = _OUT_OF_MONEY
                break
            repeat = sum(made.variant == variant for made in runs.made)
            measured = _measure(scorer, change, variant, repeat, left)
            runs.made.append(measured)
            tell(f"Run {len(runs.made)}, {_named(study, variant)}: {_result(measured)}")
            if usd is not None:
                spent = scorer.spent()
                runs.usd, dearest = spent, max(dearest, spent - runs.usd)
    except KeyboardInterrupt:
        runs.stopped, runs.is_interrupted = "It was interrupted.", True
    except CollegiumError as error:
        is_out_of_money = _UNAFFORDABLE_CALL in str(error)
        runs.stopped = (
            _OUT_OF_MONEY if is_out_of_money else f"A run could not be made: {str(error).rstrip('.')}."
        )
    if usd is not None:
        with suppress(CollegiumError):
            runs.usd = scorer.spent()
    return runs


def _measure(
    scorer: Scorer, change: WinningChange, variant: Variant, repeat: int, usd: Decimal | None
) -> Measurement:
    """The first run has the campaign's seed. Repeats have others, so that luck shows as noise."""
    files, spec = change.files(variant), change.spec
    if why := check_files(files, "the solution"):
        return Measurement(variant, None, detail=why)
    duration = max(spec.budget.duration, timedelta(days=1))
    score = scorer.score(
        change.task.model_copy(update={"solution": files}),
        reseeds=True,
        seed=(spec.seed + repeat) % 2**31,
        subjectModel=spec.subject_model,
        sandbox=spec.sandbox.to_json() | {"parallelism": 1},
        budget={"usd": usd, "duration": format_duration(duration)},
    )
    result = score.result
    if result.outcome == "error":
        raise CollegiumError(result.detail)
    if result.score is None:
        return Measurement(variant, None, detail=_failure(result.outcome or "", result.detail))
    return Measurement(variant, result.score, tuple(result.broken), tuple(score.values))


def _failure(outcome: str, detail: str) -> str:
    """A traceback ends with its error. After that may come advice, which is meant for a task's author."""
    lines = [line.strip() for line in detail.splitlines() if line.strip()]
    cause = next((line for line in reversed(lines) if "Error" in line), lines[0] if lines else "")
    return f"{_FAILURES[outcome]} ({cause[:200]})" if cause else _FAILURES[outcome]


def _named(study: Study, variant: Variant) -> str:
    if variant == BASELINE:
        return "the baseline"
    if variant == study.whole:
        return "the whole change"
    dropped = study.whole - variant
    return f"without {numbered(dropped)}" if len(dropped) <= len(variant) else f"only {numbered(variant)}"


def _result(measured: Measurement) -> str:
    if measured.score is None:
        return measured.detail
    breaks = f", but it breaks the constraint on {', '.join(measured.broken)}" if measured.broken else ""
    return figure(measured.score) + breaks
