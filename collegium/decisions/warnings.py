"""What a person should hear once the baseline has run, and before any agent spends."""

import re

from collegium.api.runs import Report
from collegium.api.task import TaskRules

_SHARES = ("accuracy", "auc", "f1", "precision", "recall")
_ERRORS = ("mae", "mse", "rmse", "error")
_AN_EXTRA = re.compile(r"No module named '(torch|transformers|sentence_transformers)'")
_AN_ERROR = re.compile(r"^(error|stderr|exception|traceback)\w*: *\S.*", re.IGNORECASE | re.MULTILINE)


def as_baseline(rules: TaskRules, report: Report) -> Report:
    """A constraint on a number that the baseline lacks is most likely misspelt. Every run would break it."""
    missing = [name for name in rules.constraints if name not in report.metrics]
    if report.outcome == "scored" and missing:
        given = ", ".join(report.metrics) or "none"
        detail = f"`constraints` names {missing[0][:200]}, and the run gave no such number. It gave: {given}"
        return report.model_copy(update={"outcome": "invalid", "score": None, "detail": detail})
    if report.outcome != "scored" and "ModuleNotFoundError" in report.detail:
        mend = "To install a package, list it in the task's `requirements`."
        if _AN_EXTRA.search(report.detail):
            mend += " On your own machine, Collegium's `torch` extra gives this one to every task."
        return report.model_copy(update={"detail": f"{report.detail}\n{mend}"})
    return report


def after_baseline(
    rules: TaskRules, report: Report, detectable: float | None, minimum_gain: float = 0
) -> list[str]:
    said = [
        _about_room(rules, report, detectable, minimum_gain),
        _about_a_zero(rules, report),
        _about_a_mean(rules, report),
    ]
    said += [
        f"The baseline breaks the constraint on {name}, which is {report.metrics[name]:.6g} and must be "
        f"{rules.constraints[name]}. A finalist must meet it, and still beat the baseline's score."
        for name in rules.broken_by(report.metrics)
    ]
    if report.pins:
        said.append(f"Installed for this task: {', '.join(report.pins)}"[:1000])
    return [warning for warning in said if warning]


def _about_room(rules: TaskRules, report: Report, detectable: float | None, least: float) -> str | None:
    perfect = _perfect_score(rules, report)
    if perfect is None or report.score is None:
        return None
    room = rules.sign * (perfect - report.score)
    if room == 0:
        return (
            f"The baseline's {rules.metric} is {perfect:g} already, so nothing can beat it. Stop the "
            "campaign, and look for a leak in the data or use harder items."
        )
    if 0 < room <= least:
        return (
            f"No gain can count: confirmation.minimumGain is {least:.3g}, and a perfect solution would gain "
            f"about {room:.3g}. Stop the campaign, and make another with a lower minimumGain."
        )
    if detectable and 0 < room < detectable:
        return (
            f"The sealed evidence is too small to show a gain: it needs one of about {detectable:.2g}, and "
            f"a perfect solution would gain {room:.2g}. Add items, or raise items.sealed."
        )
    return None


def _perfect_score(rules: TaskRules, report: Report) -> float | None:
    """None where the metric has no known end."""
    values = set(report.values or ())
    is_right_or_wrong = rules.evidence == "items" and bool(values) and values <= {0, 1}
    last_word = re.split(r"[\W_]", rules.metric.lower())[-1]
    if rules.direction == "maximize":
        return 1 if is_right_or_wrong or last_word in _SHARES else None
    return 0 if is_right_or_wrong or last_word in _ERRORS else None


def _about_a_zero(rules: TaskRules, report: Report) -> str | None:
    """Evaluators written for other tools catch their errors, and return a zero with the text."""
    if rules.shape not in ("openevolve", "shinka") or report.score != 0:
        return None
    error = _AN_ERROR.search(report.feedback)
    cause = f"It says: {error[0][:400]}" if error else "See what `collegium eval` prints."
    return f"The baseline scored 0, which may be how its evaluator reports an error. {cause}"


def _about_a_mean(rules: TaskRules, report: Report) -> str | None:
    if not report.averaged or len(report.averaged) < 2:
        return None
    return (
        f"The evaluator gives no combined_score, so the score is the mean of {', '.join(report.averaged)}, "
        "as in OpenEvolve. More of each counts as better. If that is wrong, return a combined_score."
    )[:1000]
