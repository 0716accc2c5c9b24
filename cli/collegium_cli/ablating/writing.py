"""An ablation's plan and table for the terminal, and its patch as a file."""

import os
from decimal import Decimal
from itertools import count
from pathlib import Path

from collegium.api.ablation import Ablation
from collegium.api.base import CollegiumError
from collegium.api.scalars import format_quantity
from collegium.decisions.ablation import Study
from collegium_cli.ablating.change import WinningChange
from collegium_cli.output import columns

_HEADINGS = ("Part", "Where", "What changed", "Without it", "Share of the gain", "In the patch")


def plan(change: WinningChange, study: Study, usd: Decimal | None) -> str:
    task, parts = change.task, len(change.parts)
    kind = "seeds" if task.rules.evidence == "seeds" else "items"
    on = f", each on the {len(task.development):,} development {kind}" if task.development else ""
    spared = f", {len(change.cosmetic)} of them only comments or layout" if change.cosmetic else ""
    money = "" if usd is None else f", and ${format_quantity(usd)}"
    seconds = change.result.seconds or 0
    pace = f" In the campaign, one took {seconds:,.0f} seconds." if seconds >= 2 else ""
    return (
        f"The change from the baseline of {change.campaign.name} to {change.result.commit[:8]} has "
        f"{parts} part{'s' * (parts != 1)}{spared}.\n"
        f"The budget is {study.budget} runs{on}{money}.{pace}"
    )


def table(ablation: Ablation, patch: Path | None) -> str:
    paragraphs, smallest = [ablation.message], ablation.smallest
    if smallest:
        rows = [
            (
                one.number,
                one.place,
                one.change,
                one.shown_score or "-",
                one.remark,
                "yes" * (one.number in smallest.parts),
            )
            for one in ablation.parts
        ]
        paragraphs.append(columns([_HEADINGS, *rows]))
    paragraphs.append("\n".join(ablation.notes))
    if smallest:
        written = f" It is in {patch}." if patch else ""
        paragraphs.append(f"{smallest.message}{written}\n{smallest.label}")
    money = f", and ${ablation.usd:.4g}" if ablation.usd else ""
    paragraphs.append(f"It used {ablation.experiments} of {ablation.budget} runs{money}.")
    return "\n\n".join(filter(None, paragraphs))


def check_output(path: Path | None) -> None:
    """Before the runs, which may be long."""
    if path and os.path.lexists(path):
        raise CollegiumError(f"{path} exists, and is not overwritten. Give --output another name.")
    folder = path.parent if path else Path.cwd()
    if not folder.is_dir():
        raise CollegiumError(f"There is no folder {folder} to write the patch in. Make it first.")
    if not os.access(folder, os.W_OK):
        raise CollegiumError(f"You may not write the patch in {folder}. Give --output another place.")


def write_patch(text: str, wanted: Path) -> Path:
    """If a file has that name, the patch gets a number after it."""
    path, numbers = wanted, count(2)
    while True:
        try:
            with path.open("xb") as file:
                file.write(text.encode())
            return path
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
