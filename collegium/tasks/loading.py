"""Turns a task's files into a Task: its rules, who may see which file, and its items."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from collegium.api.scalars import check_path
from collegium.api.task import SELF_REPORTED, Item, Task, TaskOverrides, TaskRules
from collegium.tasks import requirements, shinka
from collegium.tasks.errors import TaskError
from collegium.tasks.items import load_items, override
from collegium.tasks.leaks import leaks, never_public
from collegium.tasks.limits import check_task_size
from collegium.tasks.openevolve import initial_program, load_openevolve
from collegium.tasks.solution import EVALUATOR, SETTINGS, check_solution, matches
from collegium.tasks.spec import ItemsSpec, TaskSpec, likely_direction, read_spec
from collegium.tasks.text import decode

_ASKS = re.compile(r"from\s+collegium_cell\s+import\s+(\([^)]*|[^\n#]*)\bask\b|\bcollegium_cell\.ask\b")
_CHECKPOINT = re.compile(r"""[$"'{]CHECKPOINT\b""")


def load(
    files: Mapping[str, bytes],
    overrides: TaskOverrides | None = None,
    earlier: Iterable[Sequence[Item]] = (),
    earlier_public: Iterable[Mapping[str, bytes]] = (),
) -> Task:
    """`earlier` has the items of each task that the campaign's library has had, the oldest first.

    `earlier_public` has their public files.
    """
    overrides = overrides or TaskOverrides()
    check_task_size({path: len(content) for path, content in files.items()})
    try:
        for path in files:
            check_path(path)
    except ValueError as error:
        raise TaskError(f"{error}; rename that file of the task") from None
    if SETTINGS in files:
        task = _load_spec(read_spec(files[SETTINGS]), files, overrides, earlier, earlier_public)
    elif entry := initial_program(files):
        override(None, overrides.items)
        task = load_openevolve(files, entry)
    elif entry := shinka.initial(files):
        override(None, overrides.items)
        task = shinka.load_shinka(files, entry)
    else:
        raise TaskError(
            "the task has no task.yaml, nor OpenEvolve's initial_program.py, nor ShinkaEvolve's initial.py "
            "and evaluate.py; see collegium init"
        )
    if refusal := check_solution(task.rules, task.solution, task.solution):
        raise TaskError(f"{refusal}; narrow `solution` in task.yaml")
    changes = {"timeout": overrides.timeout, "reseed": overrides.reseed}
    rules = task.rules.model_copy(update={name: new for name, new in changes.items() if new is not None})
    return task.model_copy(update={"rules": rules})


def _load_spec(
    spec: TaskSpec,
    files: Mapping[str, bytes],
    overrides: TaskOverrides,
    earlier: Iterable[Sequence[Item]],
    earlier_public: Iterable[Mapping[str, bytes]],
) -> Task:
    if not spec.command and EVALUATOR not in files:
        raise TaskError(f"the task has no {EVALUATOR}; add one, or give task.yaml a command and a score")
    item_files = (
        {n for n in (spec.items.file, spec.items.sealed) if isinstance(n, str)} if spec.items else set()
    )
    trusted = {SETTINGS, *item_files} | (set() if spec.command else {EVALUATOR})
    editable = _select("solution", spec.solution, files, trusted)
    solution = {path: decode(path, files[path], "utf-8") for path in editable}
    shown = set(_select("public", spec.public, files, trusted))
    rest = {path: content for path, content in files.items() if path not in solution}
    public = {path: content for path, content in rest.items() if spec.command or path in shown}
    hidden = {path: rest[path] for path in rest if path not in {SETTINGS, *item_files} and path not in public}
    notices = [SELF_REPORTED] if spec.command else []
    if "direction" not in spec.model_fields_set and likely_direction(spec.metric) == "minimize":
        notices.append(
            f"more {spec.metric} counts as better; if less is, add `direction: minimize` to task.yaml"
        )
    items = override(spec.items, overrides.items)
    development, sealed = load_items(items, files, notices, earlier) if items else ([], [])
    sealed = never_public(sealed, public, earlier_public, notices)
    suspected = leaks(public, development, sealed)
    if taken := [link for link in spec.data_links if any(f"{p}/".startswith(f"{link}/") for p in files)]:
        raise TaskError(f"task.yaml: dataLinks: the task has {taken[0]} itself; list it in .gitignore")
    return Task(
        rules=_rules(spec, items, solution, requirements.read(spec.requirements, files, notices)),
        solution=solution,
        public=public,
        hidden=hidden,
        development=development,
        sealed=sealed,
        notices=[*notices, *suspected],
        leaks=suspected,
    )


def _select(field: str, patterns: list[str], files: Collection[str], trusted: set[str]) -> list[str]:
    """The files that the patterns name, in the patterns' order. No glob reaches a trusted file."""
    selected: list[str] = []
    for pattern in patterns:
        if pattern in trusted:
            raise TaskError(
                f"task.yaml: {field}: {pattern} must stay hidden from candidates; remove it there"
            )
        found = [path for path in sorted(files) if path not in trusted and matches(pattern, path)]
        if not found:
            raise TaskError(f"task.yaml: {field}: no file matches {pattern}; check the name and .gitignore")
        selected += found
    return list(dict.fromkeys(selected))


def _rules(spec: TaskSpec, items: ItemsSpec | None, solution: dict[str, str], needed: list[str]) -> TaskRules:
    code = [spec.command or "", *solution.values()]
    return TaskRules(
        shape="command" if spec.command else "native",
        description=spec.description.strip(),
        metric=spec.metric,
        direction=spec.direction,
        evidence="repeats" if items is None else "seeds" if items.seeds else "items",
        editable=spec.solution,
        entry=next(iter(solution)),
        batch=items.batch if items else False,
        concurrency=items.concurrency if items else 1,
        shown_items=items.shown if items else 0,
        fail_score=spec.fail_score,
        timeout=spec.timeout,
        preload=spec.preload,
        outputs=spec.outputs,
        conceal=spec.conceal,
        asks=spec.asks or any(_ASKS.search(text) for text in solution.values()),
        stop_early=spec.stop_early,
        command=spec.command,
        score=spec.score,
        requirements=needed,
        checkpoint=spec.checkpoint or any(_CHECKPOINT.search(text) for text in code),
        data_links=spec.data_links,
        constraints=spec.constraints,
        reseed=bool(spec.command) if spec.reseed is None else spec.reseed,
    )
