"""When a figure in a sentence may stand. Each rule is one honest way to come by a number."""

import re
from collections.abc import Callable

from collegium.decisions.evidence import (
    Evidence,
    Named,
    differences,
    label_words,
    ratios,
    relative_changes,
    stems,
)
from collegium.decisions.written_figures import Figure

_SMALL_COUNT = 10
_MOST_COUNTS = 6
"""With more, some pair of them would give almost any figure."""
_THE_REST = r"leav|remain|rest\b|other"
_ROUGHLY = r"(?:\s(?:about|around|roughly|nearly|almost|approximately|only|just|some|an?))*"
_LINKS = (
    r"(?:[\s:=≈~(+*$`-]|\b(?:an?|the|of|is|was|to|by|at|about|over|nearly|almost|around|only|just|now)\b)*"
)
_CHANGE = (
    "gain|improvement|increase|decrease|drop|difference|margin|change|reduction|saving|gap|lead|spread|rise|Δ"
)
_CHANGE_BEFORE = (
    rf"(?:\bby|[+−-]|(?:{_CHANGE})s?\b[^.,;\d]{{0,50}}(?:\bof|\bis|\bwas|=|:)|\bwithin|\bfurther|\banother"
    rf"|\b(?:adds?|added|saves?|saved|gains?|gained|costs?|loses?|lost|removes?|cuts?|contributes?)){_ROUGHLY}"
)
_CHANGE_AFTER = (
    r"(?:[\w-]+ ){0,3}?(?:higher|lower|better|worse|above|below|more|fewer|less|sooner|faster|slower|ahead"
    rf"|behind|longer|short|apart|additional|extra|relative|{_CHANGE})"
)
_ERRORS = "error|wrong|mis[a-z]|fail|incorrect|unsolved|remain|unused|wast"
_A_SHARE = "accura|auc|f1|precision|recall"
_LIMIT = "budget|allowance|limit|timeout"
_TIME = "long|time|duration|slow|fast|quick|cost|runtime|expens"
_BELOW = r"\b(?:below|under|less than|at most)|[<≤]"
_ABOVE = r"\b(?:above|over|more than|at least|exceed\w*)|[>≥]"
_FORETOLD = (
    "predict|expect|plan|goal|target|threshold|bar|hypothes|aim|stated|criteri|in advance|hoped|requir|rule"
    "|had (?:said|set)|would be wrong|falsif"
)
_CAME_TRUE = (
    r"as (?:we )?(?:had )?(?:predict|expect|plan|hope|hypothes)|in line with|consistent with|confirming"
    r"|(?<!not )\b(?:meets|met) (?:the|our|its)"
)
_ATTAINED = (
    rf"\b(?:reached|achieved|scored|got){_ROUGHLY}"
    r"|\b(?:reach|achiev|attain|hit|meet|met)\w* (?:the|our|its)(?: [\w-]+){0,3}"
)
_NOT_DONE = r"would|should|could|future|next|did not|have not|rather than|instead of"
_PRINTED = r"print|log(?:s|ged)\b|train(?:ing)?(?:[ -]set)? (?:accura|loss|error|scor|auc|rmse)|cross-valid"
_SETTING = (
    "learning rate|weight|threshold|penalt|temperature|set to|fixed at|initial|coefficient|parameter|decay"
    "|regulari|toleran|step size|factor|fraction|clip|probabilit|scal[ei]|[α-ω]"
)


def holds(figure: Figure, evidence: Evidence) -> bool:
    if figure.follows("±") and _is_a_sampling_error(figure, evidence):
        return True
    if figure.follows(r"\bp(?:-value)?\s*(?:[=<≤≈]|of|is|was|below)") or figure.follows("±"):
        # The platform tests nothing in development, and repeats no run for a paper.
        return _is_a_setting(figure, evidence) and figure.is_near("top-p|nucleus|probabilit|dropout|norm")
    if figure.precedes(r"(?:\w+ )?seeds") and not figure.is_near(_NOT_DONE):
        return figure.value == evidence.items or "seed" in evidence.settings.get(float(figure.value), ())
    return any(rule(figure, evidence) for rule in _RULES)


def _is_no_quantity(figure: Figure, evidence: Evidence) -> bool:
    """A label such as Table 2, a name such as MATH-500 or 3B, a shape, a split, or a usual level."""
    if figure.unit == "percent":
        is_a_level = figure.precedes(
            r"(?:[\w-]+ )?(?:confidence|credible|CIs?\b|intervals?|significance|level)"
        )
        return is_a_level and figure.value in (1, 5, 10, 90, 95, 99)
    if not figure.is_whole or figure.unit:
        return False
    glued = re.search(r"([^\W\d]+)-?$", figure.before)
    if glued and not re.fullmatch(evidence.outcome, glued[1], re.IGNORECASE):
        return True
    if re.match(r"[BMD]\b", figure.after):
        return True
    halves = re.search(r"(\d+)/$", figure.before) or re.match(r"/(\d+)", figure.after)
    if halves and figure.value + int(halves[1]) == 100 and figure.is_near("split"):
        return True
    is_a_shape = figure.follows(r"\d\s?[×x]") or figure.precedes(r"[×x]\s?\d")
    return is_a_shape or figure.follows(
        r"\b(?:table|figure|fig\.|section|experiment|step|stage|equation|line)|#"
    )


def _is_measured(figure: Figure, evidence: Evidence) -> bool:
    if figure.unit == "times" or figure.follows(f"{_BELOW}|{_ABOVE}"):
        return False
    if figure.follows(r"(?<!followed )\bby") and figure.unit in ("percent", "points"):
        return False
    is_another_quantity = figure.unit in ("time", "measure") and re.search(_A_SHARE, evidence.metric.lower())
    values = [*([] if is_another_quantity else evidence.scores), *evidence.metrics]
    values += evidence.errors if figure.is_near(_ERRORS) else []
    values += evidence.interval_ends if figure.is_near(r"interval|CI\b") else []
    return figure.equals_share(values) or figure.equals_seconds(evidence.durations)


def _is_a_true_bound(figure: Figure, evidence: Evidence) -> bool:
    """As in "scored below 0.90", or "no better than the baseline's 0.15"."""
    is_below, value = figure.follows(_BELOW), float(figure.value)
    if not is_below and not figure.follows(_ABOVE):
        return False
    if re.search(
        r"\b(?:(?:every|each|no) (?!run|variant|config|method)|with (?:half|only))", figure.before, re.I
    ):
        # The record has no score for a part of the items or of the data.
        return False
    about_errors = evidence.errors and figure.is_near("error")
    values = evidence.errors if about_errors else evidence.scores
    if figure.unit == "percent" and evidence.errors:
        values = [100 * one for one in values]
    elif figure.unit not in (None, "measure", "time"):
        return False
    # Of some other quantity, such as memory, it is true of a score only by accident.
    names_the_score = figure.is_near("|".join(["accura|scor|error", *stems(evidence.metric)]))
    has_its_unit = figure.unit == "measure" and stems(figure.written)[-1:] == stems(evidence.metric)[-1:]
    return (names_the_score or has_its_unit) and any(
        one <= value if is_below else one >= value for one in values
    )


def _is_a_change(figure: Figure, evidence: Evidence) -> bool:
    is_worded_so = figure.follows(_CHANGE_BEFORE) or figure.precedes(_CHANGE_AFTER) or figure.unit == "points"
    if not is_worded_so or figure.unit == "times":
        return False
    if figure.equals_share(differences(evidence.scores)):
        return True
    if figure.is_near(f"{_FORETOLD}|miss|short"):
        goals = [*evidence.planned, *(goal / 100 for goal in evidence.planned if evidence.errors)]
        if figure.equals_share(score - goal for score in evidence.scores for goal in goals):
            return True
    if figure.unit == "percent":
        errors = evidence.errors if figure.is_near(_ERRORS) else []
        seconds = (
            evidence.seconds if figure.precedes("longer|shorter|slower|faster|(?:more|less) time") else []
        )
        return any(figure.equals_share(relative_changes(one)) for one in (evidence.scores, errors, seconds))
    if figure.unit == "time":
        return figure.equals_seconds(differences(evidence.seconds))
    return figure.is_whole and figure.value in evidence.counts(differences(evidence.scores))


def _is_a_ratio(figure: Figure, evidence: Evidence) -> bool:
    if figure.unit == "percent" and figure.precedes(
        r"of (?:[\w'’-]+ ){0,4}(?:gain|improvement|gap|reduction|saving)"
    ):
        return figure.equals_share(evidence.shares_of_gain)
    is_a_part = figure.unit == "percent" and figure.precedes(
        r"of (?:the|its|that of the) (?:baseline|original)"
    )
    if not (
        is_a_part or figure.unit == "times" or figure.follows(rf"(?:factor|ratio|speed-?up) of{_ROUGHLY}")
    ):
        return False
    found = ratios(evidence.scores)
    found += ratios(evidence.errors) if figure.is_near(_ERRORS) else []
    found += ratios(evidence.seconds) if figure.is_near(_TIME) else []
    return figure.equals_share(found) if is_a_part else figure.equals(found)


def _is_set_against_a_goal(figure: Figure, evidence: Evidence) -> bool:
    """As in "99% of the target", or "72% of the time limit"."""
    given = [*evidence.planned, *evidence.settings]
    if figure.unit == "time" and figure.precedes(r"(?:[\w-]+ ){0,3}(?:to spare|left|unused)"):
        return figure.equals_seconds(
            limit - used for limit in given for used in evidence.seconds if limit > used
        )
    if figure.unit == "percent" and figure.precedes(rf"of (?:[\w-]+ ){{1,3}}(?:{_LIMIT})"):
        return figure.equals_share(
            used / limit for limit in given for used in evidence.seconds if limit > used
        )
    if figure.unit == "percent" and figure.precedes(r"of (?:[\w-]+ ){1,2}(?:target|goal)"):
        return figure.equals_share(
            score / goal for goal in evidence.planned for score in evidence.scores if goal
        )
    return False


def _is_a_count_of_items(figure: Figure, evidence: Evidence) -> bool:
    if not figure.is_whole or figure.unit:
        return False
    if figure.value == evidence.items:
        # "Solves 250 of 250" is a claim about the first.
        return not _is_claimed(figure, evidence) or figure.follows(r"(?:/|\bof|\bon)(?: the)?")
    errors = evidence.errors if figure.is_near(_ERRORS) else []
    return figure.value in evidence.counts([*evidence.scores, *errors])


def _was_foretold(figure: Figure, evidence: Evidence) -> bool:
    is_in_the_plan = float(figure.value) in evidence.planned or (
        figure.unit in ("percent", "points") and float(figure.value / 100) in evidence.planned
    )
    came_true = figure.is_near(_CAME_TRUE) or figure.follows(_ATTAINED)
    return is_in_the_plan and figure.is_near(_FORETOLD) and (not came_true or figure.is_near("would|if "))


def _was_printed(figure: Figure, evidence: Evidence) -> bool:
    """What reads as a score must say that it was printed, or is from training, since the platform vouches for
    no output."""
    equal = {value: names for value, names in evidence.printed.items() if figure.equals_share([value])}
    if not equal or figure.follows(f"{_BELOW}|{_ABOVE}"):
        return False
    if figure.is_near(_PRINTED):
        return True
    return not _is_claimed(figure, evidence) and not figure.is_near("accura") and _is_named(figure, equal)


def _follows_from_a_printed_line(figure: Figure, evidence: Evidence) -> bool:
    """A number of the lines whose own words the sentence has, or a share, a ratio or a remainder of them."""
    if figure.follows(f"{_BELOW}|{_ABOVE}"):
        return False
    said = set(label_words(f"{figure.before} {figure.after}")) - set(label_words(evidence.metric))
    numbers = [number for line in evidence.printed_lines if line.words & said for number in line.numbers]
    counts = [number for number in numbers if number == int(number)]
    fractions = [number for number in numbers if number not in counts]
    if counts and evidence.items:
        counts.append(evidence.items)
    if figure.unit == "percent":
        shares = [share for share in ratios(counts[:_MOST_COUNTS]) if share < 1]
        rests = [1 - share for share in fractions if share < 1 and figure.is_near(_THE_REST)]
        return figure.equals_share([*fractions, *shares, *rests])
    if figure.unit == "times":
        return figure.equals(ratios(fractions[:_MOST_COUNTS]))
    if figure.is_whole and figure.follows(r"(?:remaining|other|last)"):
        return figure.value in (*counts, *differences(counts[:_MOST_COUNTS]))
    return figure.equals_share(numbers)


def _is_a_sampling_error(figure: Figure, evidence: Evidence) -> bool:
    is_worded_so = figure.is_near(r"standard error|binomial|normal.approx|a single|one \w+ (?:is|moves)")
    is_a_share = figure.unit in (None, "percent", "points")
    return is_worded_so and is_a_share and figure.equals_share(evidence.sampling_errors)


def _is_the_level_of_chance(figure: Figure, evidence: Evidence) -> bool:
    chance = r"\b(?:chance|guess)"
    is_worded_so = figure.follows(chance + r"[^.,;\d]{0,30}") or figure.precedes(r"[^.,;\d]{0,20}" + chance)
    return is_worded_so and figure.equals_share(1 / classes for classes in range(2, 11))


def _is_a_setting(figure: Figure, evidence: Evidence) -> bool:
    values = [figure.value, *[figure.value / 100] * (figure.unit == "percent")]
    equal = {value: evidence.settings[value] for value in map(float, values) if value in evidence.settings}
    could_be_planned = figure.unit in (None, "time") and (figure.is_whole or figure.follows(r"[α-ω]\s?="))
    if could_be_planned and float(figure.value) in evidence.planned:
        equal.setdefault(float(figure.value), evidence.planned[float(figure.value)])
    if not equal or _is_claimed(figure, evidence):
        return False
    about_outcomes = figure.is_near(evidence.outcome)
    if figure.unit == "percent" and about_outcomes:
        return False
    if figure.is_whole and (figure.unit == "time" or (not figure.unit and figure.precedes("-?[a-z]{3}"))):
        return True
    is_placed = figure.follows(
        r"line \d+(?: #\d+)? =(?: \S+ \(was)?|[α-ω]\s?=|tolerance of"
    ) or figure.precedes(r"of (?:the )?(?:training )?(?:rows|features|columns|data)")
    return is_placed or _is_named(figure, equal) or (figure.is_near(_SETTING) and not about_outcomes)


def _is_a_plain_count(figure: Figure, evidence: Evidence) -> bool:
    """Such as the number of runs, or of a method's steps."""
    if not figure.is_whole or figure.unit or _is_claimed(figure, evidence):
        return False
    if figure.follows(rf"(?:factor|ratio) of(?: at least)?{_ROUGHLY}") or figure.precedes(r"(?:\w+ )?per\b"):
        return False
    if figure.follows(r"\b(?:sets?|setting|fix(?:ed)?) \S+ (?:to|at)"):
        return False
    return figure.value <= _SMALL_COUNT or not figure.is_near(f"{evidence.outcome}|find|found|sav[ei]")


def _is_claimed(figure: Figure, evidence: Evidence) -> bool:
    """Whether it stands where a result does, as in "an accuracy of 0.9" or "solves 99 of 100"."""
    if figure.follows(evidence.outcome + _LINKS) or figure.precedes(r"(?:/|(?:out )?of)(?: the)?\s*\d"):
        return True
    return (not figure.is_whole or figure.unit is not None) and figure.precedes(_LINKS + evidence.outcome)


def _is_named(figure: Figure, numbers: Named) -> bool:
    beside = {*stems(figure.before[-50:]), *stems(figure.after[:30])}
    return any(names & beside for names in numbers.values())


_RULES: list[Callable[[Figure, Evidence], bool]] = [
    _is_no_quantity,
    _is_measured,
    _is_a_true_bound,
    _is_a_change,
    _is_a_ratio,
    _is_set_against_a_goal,
    _is_a_count_of_items,
    _was_foretold,
    _was_printed,
    _follows_from_a_printed_line,
    _is_a_sampling_error,
    _is_the_level_of_chance,
    _is_a_setting,
    _is_a_plain_count,
]
