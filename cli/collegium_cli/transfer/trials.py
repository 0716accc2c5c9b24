"""Runs the baseline and the solution on the same items, for each task and model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from pydantic import Field

from collegium import tasks
from collegium.api.base import EXAMPLE_MODEL, CollegiumError, Model
from collegium.api.runs import Outcome
from collegium.api.scalars import Quantity, parse_quantity
from collegium.api.task import TaskRules
from collegium.providers import Providers
from collegium.tasks.local_items import with_items, with_only
from collegium.tasks.split import sample
from collegium_cli.local.applying import read_task
from collegium_cli.local.scoring import Scorer, with_solution
from collegium_cli.output import figure, tell


@dataclass(frozen=True)
class Prepared:
    name: str
    rules: TaskRules
    groups: list[str]
    baseline: dict[str, bytes]
    solution: dict[str, bytes]


class Side(Model):
    outcome: Outcome
    score: float | None = None
    detail: str = ""
    usd: Quantity = Decimal(0)
    values: list[float] = Field(default_factory=list)


@dataclass(frozen=True)
class TransferTrial:
    task: Prepared
    model: str | None
    baseline: Side
    solution: Side


def read_budget(usd: str | None) -> Decimal | None:
    try:
        return None if usd is None else parse_quantity(usd)
    except ValueError as error:
        raise CollegiumError(f"--usd: {error}") from None


def check_models(providers: Providers, models: Sequence[str], budgeted: bool) -> None:
    """Before the first run, so that a slip in the last model costs nothing."""
    for model in models:
        if not model.partition("/")[2]:
            raise CollegiumError(f"--model {model}: give provider/name, such as {EXAMPLE_MODEL}")
        if obstacle := providers.obstacle(model, "default", budgeted):
            raise CollegiumError(obstacle.message)


def read_sources(names: Sequence[str], items: Sequence[str]) -> dict[str, Path | None]:
    sources: dict[str, Path | None] = dict.fromkeys(names)
    for given in items:
        name, _, file = given.partition("=")
        if name not in sources or not file:
            raise CollegiumError(
                f"--items {given}: write TASK=FILE, where TASK is one of: {', '.join(sources)}"
            )
        sources[name] = Path(file)
    return sources


def prepare(name: str, source: Path | None, solution: Path, limit: int | None, has_model: bool) -> Prepared:
    files = with_items(read_task(name), source) if source else read_task(name)
    task = tasks.load(files)
    items = task.development
    for notice in task.notices:
        tell(f"Note: {name}: {notice}")
    if task.rules.evidence == "items":
        # Fixing the rows fetches them once, and gives both sides the same ones.
        items = sample(items, limit)
        files = with_only(files, items)
    changed = with_solution(files, solution)
    if not has_model and (task.rules.asks or tasks.load(changed).rules.asks):
        raise CollegiumError(f"On {name}, the baseline or the solution calls a model. Name one with --model.")
    return Prepared(name, task.rules, [item.group for item in items], files, changed)


def run(
    task_scorer: Scorer, prepared: Sequence[Prepared], models: Sequence[str], budget: Decimal | None
) -> Iterator[TransferTrial]:
    callees: Sequence[str | None] = models or [None]
    for task in prepared:
        for model in callees:
            sides = []
            for role, files in (("baseline", task.baseline), ("solution", task.solution)):
                side = _score(task_scorer, files, model, budget)
                budget = None if budget is None else max(budget - side.usd, Decimal(0))
                result = figure(side.score) if side.outcome == "scored" else side.outcome
                tell(", ".join(filter(None, [task.name, model, f"{role}: {result}"])))
                sides.append(side)
            yield TransferTrial(task, model, *sides)


def _score(task_scorer: Scorer, files: dict[str, bytes], model: str | None, budget: Decimal | None) -> Side:
    """A run that cannot be made is a gap in the table. The runs that were paid for are still shown."""
    try:
        score = task_scorer.score(files, subjectModel=model, budget={"usd": budget})
    except CollegiumError as error:
        # What it spent is unknown, so it counts as all that it was allowed.
        return Side(outcome="error", detail=str(error), usd=budget or Decimal(0))
    fields = score.result.model_dump(include={"outcome", "score", "detail", "usd"}, exclude_none=True)
    return Side(**fields, values=score.values)
