"""From task.yaml's `items` to the development and the sealed items."""

from collections.abc import Mapping

from collegium.api.task import Item, ItemOverrides
from collegium.tasks.errors import TaskError
from collegium.tasks.huggingface import fetch_rows
from collegium.tasks.rows import read_rows
from collegium.tasks.spec import ItemsSpec
from collegium.tasks.split import make_items, sample, split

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
    spec: ItemsSpec, files: Mapping[str, bytes], notices: list[str]
) -> tuple[list[Item], list[Item]]:
    if spec.seeds:
        if spec.seeds < _FEWEST_TELLING:
            notices.append(f"{spec.seeds} seeds can show little; a test wants {_FEWEST_TELLING} or more")
        seeds = make_items("seeds", ({"seed": seed} for seed in range(spec.seeds)))
        return sorted(seeds, key=lambda item: item.row["seed"]), []
    if spec.huggingface:
        items = make_items(spec.huggingface.dataset, fetch_rows(spec.huggingface, notices), spec.group)
    else:
        items = _read(str(spec.file), spec, files, notices)
    if repeated := len(items) - len({item.id for item in items}):
        notices.append(
            f"{repeated:,} items repeat another; copies stay on one side and count as one in a test"
        )
    if isinstance(spec.sealed, str):
        known = {item.group for item in items}
        given = _read(spec.sealed, spec, files, notices)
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


def _read(name: str, spec: ItemsSpec, files: Mapping[str, bytes], notices: list[str]) -> list[Item]:
    if name not in files:
        raise TaskError(f"task.yaml: items: there is no file {name}; add it, and check .gitignore")
    return make_items(name, read_rows(name, files[name], notices, spec.read_options), spec.group)
