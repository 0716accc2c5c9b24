"""Puts an ablation's runs into figures and words, for the terminal, the JSON and the page alike."""

import re
from collections.abc import Collection
from decimal import Decimal
from textwrap import wrap

from collegium.api.ablation import AblatedPart, Ablation, Effect, SmallestPatch
from collegium.api.status import FINISHED
from collegium.decisions.ablation import BASELINE, EXTRA_RUNS, Measurements, Variant, wanted
from collegium.decisions.parts import Part
from collegium.decisions.patches import patch
from collegium.figures import apart
from collegium_cli.ablating.change import WinningChange
from collegium_cli.output import figure, printable

_WIDTH = 64
"""Of what changed, in the table."""
_REMARKS: dict[Effect, str] = {
    "NoEffect": "none",
    "WithinNoise": "within noise",
    "NeededToRun": "needed to run",
    "Cosmetic": "comments or layout only",
    "NotTried": "not tried",
}


def numbered(indices: Collection[int]) -> str:
    *first, last = (str(index + 1) for index in sorted(indices))
    return f"parts {', '.join(first)} and {last}" if first else f"part {last}"


def report(
    change: WinningChange, evidence: Measurements, runs: int, usd: Decimal, stopped: str | None
) -> Ablation:
    """`stopped` says what ended it early, if that was not the number of runs."""
    study, smallest = evidence.study, evidence.smallest()
    is_complete = wanted(evidence) is None
    notes = _about_runs(change, evidence) + _about_parts(evidence, smallest)
    if not is_complete:
        notes.append(_about_the_end(evidence, stopped))
    return Ablation(
        commit=change.result.commit,
        baseline_commit=change.baseline.commit,
        metric=change.task.rules.metric,
        direction=change.task.rules.direction,
        baseline=evidence.score(BASELINE),
        score=evidence.score(study.whole),
        noise=evidence.noise,
        shows_gain=evidence.shows_gain,
        message=_about_the_gain(change, evidence),
        keep=study.keep,
        parts=[_row(change, evidence, index) for index in range(len(change.parts))],
        smallest=_patch(change, evidence, smallest) if smallest else None,
        complete=is_complete,
        notes=notes,
        experiments=runs,
        budget=study.budget,
        usd=usd,
    )


def _about_the_gain(change: WinningChange, evidence: Measurements) -> str:
    whole, rules = evidence.study.whole, change.task.rules
    for name, variant in (("baseline", BASELINE), ("whole change", whole)):
        if failure := evidence.failure(variant):
            return f"The gain did not show again, because the {name} gave no score here: {failure.detail}."
    baseline, score = evidence.score(BASELINE), evidence.score(whole)
    if evidence.gain is None or baseline is None or score is None:
        return "It ended before the gain was measured again."
    before, after = apart(baseline, score)
    better = "higher" if rules.sign > 0 else "lower"
    scores = (
        f"{rules.metric} is {before} for the baseline and {after} for the whole change ({better} is better)"
    )
    if evidence.shows_gain:
        return f"The gain showed again: {scores}."
    if broken := ", ".join(evidence.broken(whole)):
        return f"There is no gain to keep: {scores}, but the change breaks the constraint on {broken}."
    because = ", which noise could explain" if evidence.gain > 0 else ""
    return f"The gain did not show again, so no part was tried: {scores}{because}."


def _about_runs(change: WinningChange, evidence: Measurements) -> list[str]:
    if evidence.gain is None:
        return []
    study, notes = evidence.study, []
    if evidence.varies:
        notes.append(
            f"Runs of the same code vary, with a standard deviation of {evidence.noise:.2g}. So each score "
            f"is the mean of {study.repeats} runs, or of {study.repeats + EXTRA_RUNS} for the baseline and "
            "the whole change. More --repeats would show smaller effects."
        )
        if change.task.rules.reseed:
            notes.append("Each repeat changed the seeds that the code sets, so a lucky seed counts as noise.")
    then = (change.baseline.score, change.result.score)
    now = (evidence.score(BASELINE), evidence.score(study.whole))
    if then[0] is not None and then[1] is not None and (then != now or not evidence.shows_gain):
        before, after = apart(then[0], then[1])
        notes.append(f"In the campaign, the baseline scored {before} and the change {after}.")
    return notes


def _about_parts(evidence: Measurements, smallest: Variant | None) -> list[str]:
    if smallest is None:
        return []
    whole, notes = evidence.study.whole, []
    for part in sorted(whole):
        if failure := evidence.failure(whole - {part}):
            notes.append(f"Without {numbered([part])}, {failure.detail}.")
    spare = [part for part in smallest if evidence.keeps_gain(whole - {part})]
    if spare and wanted(evidence) is None:
        which = "it" if len(spare) == 1 else "any one of them"
        notes.append(
            f"The patch has {numbered(spare)}, though the whole change keeps its gain without {which}: "
            "parts that the patch leaves out make up for the loss."
        )
    shares = [
        1 - evidence.share(whole - {part}) for part in whole if evidence.effect(part) in ("Helps", "Hurts")
    ]
    if len(shares) > 1 and abs(sum(shares) - 1) > 0.05:
        notes.append("A share is what is lost by undoing that part alone, so shares need not add up to 100%.")
    return notes


def _about_the_end(evidence: Measurements, stopped: str | None) -> str:
    study = evidence.study
    why = stopped or f"The budget of {study.budget} runs ended it early; --experiments raises it."
    if not evidence.shows_gain:
        return f"{why} No part was tried."
    if untried := [part for part in study.whole if evidence.effect(part) == "NotTried"]:
        return f"{why} Not tried: undoing {numbered(untried)} alone, and smaller patches."
    return f"{why} Each part was undone alone. Not tried: some smaller patches, which may keep the gain too."


def _row(change: WinningChange, evidence: Measurements, index: int) -> AblatedPart:
    part, whole = change.parts[index], evidence.study.whole
    effect: Effect = "Cosmetic" if index in change.cosmetic else evidence.effect(index)
    without, full_score = whole - {index}, evidence.score(whole)
    score = None if effect in ("Cosmetic", "NotTried") else evidence.score(without)
    share = 1 - evidence.share(without) if effect in ("Helps", "Hurts", "NoEffect") else None
    if effect == "NeededForConstraint":
        remark = f"needed for the constraint on {', '.join(evidence.broken(without))}"
    elif share is not None and effect != "NoEffect":
        remark = _percent(share) + ", better without it" * (effect == "Hurts")
    else:
        remark = _REMARKS[effect]
    return AblatedPart(
        number=index + 1,
        path=part.path,
        line=part.line if part.kind == "lines" else None,
        change=described(part),
        effect=effect,
        score=score,
        shown_score="" if score is None else _beside(score, full_score, evidence.score(BASELINE)),
        share=share,
        remark=remark,
    )


def _beside(score: float, whole: float | None, baseline: float | None) -> str:
    """With enough digits to tell it from the whole change's score, or if it equals that, as that is shown."""
    if whole is None or baseline is None:
        return figure(score)
    return max(apart(score, whole)[0], apart(score, score + whole - baseline)[0], key=len)


def _percent(share: float) -> str:
    return f"{share * 100:.1g}%" if 0 < abs(share) < 0.01 else f"{share:.0%}"


def described(part: Part) -> str:
    if part.kind == "endings":
        return "line endings changed to " + ("LF" if part.new == ("\n",) else "CRLF")
    if part.kind != "lines":
        return f"{'new' if part.kind == 'added' else 'deleted'} file of {_lines(part.size)}"
    old, new = (
        [" ".join(printable(line).split()) for line in lines if line.strip()]
        for lines in (part.old, part.new)
    )
    if old == new:
        return "white space"
    if len(old) == len(new) == 1:
        return _old_and_new(old[0], new[0])
    if not (old and new):
        sign, lines = ("+", new) if new else ("-", old)
        more = f" ({_lines(len(lines))})" if len(lines) > 1 else ""
        return f"{sign} {_clipped(lines[0], _WIDTH - len(more))}{more}"
    counts = f" ({_lines(len(new))} for {len(old)})"
    return _clipped(new[0], _WIDTH - len(counts)) + counts


def _old_and_new(old: str, new: str) -> str:
    """If several words of a long line changed, only those are shown, since clipping could hide one."""
    words = [re.findall(r"[\w.]+|\S", line) for line in (old, new)]
    if len(old) + len(new) > _WIDTH and len(words[0]) == len(words[1]):
        edits = [f"{one} → {other}" for one, other in zip(*words, strict=True) if one != other]
        if len(edits) > 1:
            return _clipped(f"{len(edits)} edits: {', '.join(edits)}", _WIDTH)
    # Long lines may differ only far along.
    alike = next((at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), None)
    shared = old[: min(len(old), len(new)) if alike is None else alike]
    # One whole word before the difference is left to place it.
    skipped = max(shared.rpartition(" ")[0].rfind(" ") + 1, len(shared) - _WIDTH // 4)
    if len(old) + len(new) > _WIDTH and skipped > 1:
        old, new = f"…{old[skipped:]}", f"…{new[skipped:]}"
    old = _clipped(old, max(_WIDTH // 2, _WIDTH - len(new)))
    return f"{old} → {_clipped(new, _WIDTH - len(old))}"


def _lines(count: int) -> str:
    return f"{count} line{'s' * (count != 1)}"


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _patch(change: WinningChange, evidence: Measurements, variant: Variant) -> SmallestPatch:
    study, score, share = evidence.study, evidence.score(variant), evidence.share(variant)
    assert score is not None
    shown = _beside(score, evidence.score(study.whole), evidence.score(BASELINE))
    rule = f"at least {study.keep * 100:g}% of it" + ", or all but what noise explains" * evidence.varies
    has = "every part" if len(variant) == len(change.parts) else f"only {numbered(variant)}"
    message = (
        f"The smallest patch found that keeps the gain ({rule}) has {has}. "
        f"It scores {shown}, which is {_percent(share)} of the gain."
    )
    finding = change.campaign.finding
    is_the_finalist = (
        variant == study.whole and finding is not None and finding.commit == change.result.commit
    )
    if is_the_finalist:
        label = "This patch does all that the whole change does, so the campaign's finding is its verdict."
    else:
        label = "This patch is not confirmed: it was chosen and scored on development evidence only. "
        label += "A finding on the whole change does not hold for a part of it. " * (variant != study.whole)
        label += _how_to_confirm(change)
    origin = f"From {change.result.commit[:8]} in {change.campaign.name}, for the baseline's files."
    header = ["THE WHOLE CHANGE" if is_the_finalist else "NOT CONFIRMED"]
    for paragraph in (label, f"{origin} {message}"):
        header += ["", *wrap(paragraph, 98, break_on_hyphens=False, break_long_words=False)]
    text = "".join(f"# {line}".rstrip() + "\n" for line in header)
    return SmallestPatch(
        parts=[index + 1 for index in sorted(variant)],
        score=score,
        share=share,
        message=message,
        is_the_finalist=is_the_finalist,
        label=label,
        text=f"{text}\n{patch(change.task.solution, change.files(variant))}",
    )


def _how_to_confirm(change: WinningChange) -> str:
    campaign = change.campaign
    is_over = campaign.ended or campaign.phase in FINISHED
    where = (
        "a new campaign with the same task and baseline," if is_over else "this campaign"
    ) + " while it searches"
    return (
        f"To have it confirmed, send it to {where}: `collegium checkout` the baseline, `git apply` the "
        "patch, and `collegium submit` the folder. If it becomes a finalist, sealed evidence judges it."
    )
