"""From task.yaml's `items` to the development and the sealed items."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from collegium.api.task import Item, ItemOverrides
from collegium.tasks.errors import TaskError
from collegium.tasks.huggingface import fetch_rows
from collegium.tasks.rows import read_rows
from collegium.tasks.spec import ItemsSpec
from collegium.tasks.split import check_groups, identify, make_items, sample, split

# With fewer, not even a clean sweep passes an exact test at alpha 0.05 with three finalists.
_FEWEST_TELLING = 7


def override(spec: ItemsSpec | None, overrides: ItemOverrides | None) -> ItemsSpec | None:
    changes = overrides.model_dump(exclude_none=True) if overrides else {}
    if not changes:
        return spec
    if spec is None:
        raise TaskError("overrides.items: the task has no items; remove it")
    if unused := changes.keys() & ({"sealed", "limit"} if spec.seeds else {"seeds"}):
        kind = "seeds" if spec.seeds else "rows"
        raise TaskError(f"overrides.items: the task's items are {kind}; remove {', '.join(sorted(unused))}")
    if "sealed" in changes:
        changes["sealed"] = float(changes["sealed"])
        if changes["sealed"] >= 1:
            raise TaskError('overrides.items.sealed: give a share under 1, such as "0.5"')
    return spec.model_copy(update=changes)


def load_items(
    spec: ItemsSpec, files: Mapping[str, bytes], notices: list[str], earlier: Iterable[Sequence[Item]] = ()
) -> tuple[list[Item], list[Item]]:
    """`earlier` has the items of each task that the library has had."""
    if spec.seeds:
        if spec.seeds < _FEWEST_TELLING:
            notices.append(f"{spec.seeds} seeds can show little; a test wants {_FEWEST_TELLING} or more")
        seeds = make_items("seeds", ({"seed": seed} for seed in range(spec.seeds)))
        return sorted(seeds, key=lambda item: item.row["seed"]), []
    if spec.huggingface:
        rows = list(fetch_rows(spec.huggingface, notices))
        check_groups(spec.huggingface.dataset, rows, spec.group)
    else:
        rows = _read(str(spec.file), spec, files, notices)
    held_out = _read(spec.sealed, spec, files, notices) if isinstance(spec.sealed, str) else []
    both = identify([*rows, *held_out], spec.group, notices, earlier)
    items, given = (sorted(part, key=lambda item: item.id) for part in (both[: len(rows)], both[len(rows) :]))
    if repeated := len(items) - len({item.id for item in items}):
        notices.append(
            f"{repeated:,} items repeat another; copies stay on one side and count as one in a test"
        )
    if isinstance(spec.sealed, str):
        known = {item.group for item in items}
        sealed = [item for item in given if item.group not in known]
        if len(sealed) < len(given):
            notices.append(
                f"{spec.sealed}: {len(given) - len(sealed):,} items were left out, "
                "because they or their groups are among the development items"
            )
        development, sealed = sample(items, spec.limit), sample(sealed, spec.limit)
    else:
        development, sealed = split(sample(items, spec.limit), spec.sealed)
    if not development:
        raise TaskError(f"all {len(sealed)} items fell on the sealed side; add items, or lower items.sealed")
    if not sealed:
        notices.append("no items are sealed, so no gain can be confirmed: the verdict will be Inconclusive")
    elif (groups := len({item.group for item in sealed})) < _FEWEST_TELLING:
        notices.append(f"only {groups} distinct items or groups are sealed, too few to confirm a gain")
    return development, sealed


def _read(name: str, spec: ItemsSpec, files: Mapping[str, bytes], notices: list[str]) -> list[dict[str, Any]]:
    if name not in files:
        raise TaskError(f"task.yaml: items: there is no file {name}; add it, and check .gitignore")
    rows = read_rows(name, files[name], notices, spec.read_options)
    check_groups(name, rows, spec.group)
    return rows
