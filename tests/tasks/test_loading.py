from datetime import timedelta

import pytest

from collegium.api.task import Task, TaskOverrides
from collegium.tasks import TaskError, builtin_files, check_solution, is_editable, load
from tests.support import dial
from tests.tasks.folders import as_lines

ROWS = [{"n": n, "family": n // 4} for n in range(400)]
ITEMS = "items: {file: items.jsonl}\n"


def task(settings="", overrides=None, **more) -> Task:
    files = {
        "task.yaml": f"description: Do it.\n{settings}",
        "solution.py": "x = 1\n",
        "evaluator.py": "raise SystemExit('never run while loading')\n",
        "items.jsonl": as_lines(ROWS),
    } | more
    encoded = {name: text.encode() for name, text in files.items() if text is not None}
    return load(encoded, TaskOverrides.parse(overrides or {}, "overrides"))


def numbers(items, column="n"):
    return {item.row[column] for item in items}


def test_only_what_is_named_is_public_and_item_files_are_nowhere():
    loaded = task(ITEMS + "public: [data]", **{"data/a.txt": "a", "labels.txt": "b"})
    assert loaded.solution == {"solution.py": "x = 1\n"}
    assert set(loaded.public) == {"data/a.txt"}
    assert set(loaded.hidden) == {"evaluator.py", "labels.txt"}
    assert Task.model_validate_json(loaded.model_dump_json()) == loaded


def test_no_glob_reaches_the_evaluator_or_the_items():
    loaded = task(ITEMS + "solution: ['*.py']\npublic: ['**']", **{"notes.txt": "a"})
    assert set(loaded.solution) | set(loaded.public) == {"solution.py", "notes.txt"}
    assert not is_editable(loaded.rules, "evaluator.py")


def test_the_first_pattern_gives_the_entry_and_globs_start_at_the_root():
    names = ["main.py", "src/a.py", "src/deep/b.py", "lib/c.py", "lib/deep/d.py", "other/main.py"]
    loaded = task("solution: [./main.py, 'src/**/*.py', 'lib/*.py']", **dict.fromkeys(names, ""))
    assert loaded.rules.entry == "main.py"
    assert list(loaded.solution) == names[:4]


def test_a_command_has_nothing_hidden_and_says_that_it_reports_itself():
    loaded = task("command: python solution.py\nscore: 'loss (\\S+)'\nitems: {seeds: 8}")
    assert (loaded.rules.shape, loaded.rules.evidence, loaded.hidden) == ("command", "seeds", {})
    assert [item.row for item in loaded.development] == [{"seed": seed} for seed in range(8)]
    assert "self-reported" in loaded.notices[0]


@pytest.mark.parametrize(("share", "low", "high"), [("0.5", 170, 230), ("'0.25'", 75, 125), ("0", 0, 0)])
def test_about_the_share_is_sealed(share, low, high):
    loaded = task(f"items: {{file: items.jsonl, sealed: {share}}}")
    assert low <= len(loaded.sealed) <= high
    assert sorted(item.row["n"] for item in loaded.development + loaded.sealed) == list(range(400))


def test_an_items_side_depends_on_nothing_but_its_content():
    respelt = [{"family": row["family"], "n": row["n"]} for row in reversed(ROWS[:150])]
    fewer = task(ITEMS, **{"items.jsonl": as_lines(respelt)})
    assert numbers(fewer.sealed) == numbers(task(ITEMS).sealed) & set(range(150))


def test_the_split_is_the_same_in_every_version():
    # Worked out with sha256sum. If it moved, items that a library has developed on would be sealed.
    assert numbers(task(ITEMS, **{"items.jsonl": as_lines(ROWS[:10])}).sealed) == {0, 2, 3, 4, 5, 6, 7, 9}


def test_items_do_not_come_in_the_files_order():
    order = [item.row["n"] for item in task(ITEMS).development]
    assert order != sorted(order)


def test_duplicates_stay_on_one_side():
    loaded = task(ITEMS, **{"items.jsonl": as_lines(ROWS * 2)})
    assert not numbers(loaded.development) & numbers(loaded.sealed)
    assert len({item.group for item in loaded.sealed}) * 2 == len(loaded.sealed) > 0
    assert "400 items repeat" in loaded.notices[0]


def test_groups_stay_on_one_side():
    loaded = task("items: {file: items.jsonl, group: family}")
    assert not numbers(loaded.development, "family") & numbers(loaded.sealed, "family")
    assert len({item.group for item in loaded.sealed}) * 4 == len(loaded.sealed) > 0


def test_a_sealed_file_loses_what_development_has_seen():
    held = as_lines([{"n": n, "family": n // 4} for n in range(390, 420)])
    loaded = task("items: {file: items.jsonl, sealed: held.jsonl}", **{"held.jsonl": held})
    assert numbers(loaded.sealed) == set(range(400, 420))
    assert set(loaded.hidden) == {"evaluator.py"}
    assert "10 items were left out" in loaded.notices[0]


def test_overrides_replace_the_tasks_own_settings():
    loaded = task(ITEMS, {"timeout": "5m", "items": {"limit": 40, "concurrency": 3}})
    assert (loaded.rules.timeout, loaded.rules.concurrency) == (timedelta(minutes=5), 3)
    assert len(loaded.development + loaded.sealed) == 40
    assert set() < numbers(loaded.sealed) < numbers(task(ITEMS).sealed)
    assert "Inconclusive" in task(ITEMS, {"items": {"sealed": 0}}).notices[0]


@pytest.mark.parametrize(
    ("source", "asks"),
    [
        ("from collegium_cell import embed, ask", True),
        ("from collegium_cell import (\n    embed,\n    ask,\n)", True),
        ("import collegium_cell\ncollegium_cell.ask('x')", True),
        ("from collegium_cell import embed  # no need to ask", False),
    ],
)
def test_a_solution_that_imports_ask_needs_a_model(source, asks):
    assert task(**{"solution.py": source}).rules.asks is asks


@pytest.mark.parametrize(
    ("settings", "files", "message"),
    [
        ("metrc: x", {}, "unknown field 'metrc'; did you mean 'metric'"),
        ("metric: a\nmetric: b", {}, "line 3"),
        ("items:\n\tfile: x", {}, "line 3"),
        ("metric: 2024-13-45", {}, "not valid YAML"),
        (
            f"timeout: [&a0 x, {', '.join(f'&a{n + 1} [*a{n}, *a{n}]' for n in range(22))}]",
            {},
            "aliases expand",
        ),
        ("timeout: 60", {}, "give it a unit"),
        ("direction: up", {}, "'maximize' or 'minimize'"),
        ("solution: [../x.py]", {}, "not a plain relative path"),
        ("solution: [model.py]", {}, "no file matches model.py"),
        ("solution: [evaluator.py]", {}, "evaluator.py must stay hidden"),
        (ITEMS + "public: [items.jsonl]", {}, "items.jsonl must stay hidden"),
        ("items: {file: gone.csv}", {}, "there is no file gone.csv"),
        ("items: {file: items.jsonl, seeds: 3}", {}, "exactly one of"),
        ("items: {file: items.jsonl, sealed: 50}", {}, "neither a share"),
        ("items: {file: items.jsonl, group: kin}", {}, "item 1: no value for the group 'kin'"),
        ("items: {seeds: 9, sealed: 0.5}", {}, "remove sealed"),
        ("command: make", {}, "command and score go together"),
        ("command: make\nscore: 'loss'", {}, "put the number in brackets"),
        ("command: make\nscore: '(loss'", {}, "not a regular expression"),
        ("", {"evaluator.py": None}, "no evaluator.py"),
        ("", {"task.yaml": None}, "no task.yaml"),
        ("", {"task.yaml": "- a"}, "lines of `field: value`"),
        ("", {"../up": ""}, "not a plain relative path"),
        ("", {"solution.py": "#" * 2**21}, "the limit is 1 MiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_task_is_refused_with_the_cause(settings, files, message):
    with pytest.raises(TaskError) as refusal:
        task(settings, **files)
    assert message in str(refusal.value)


def test_an_override_that_would_do_nothing_is_refused():
    with pytest.raises(TaskError, match="remove seeds"):
        task(ITEMS, {"items": {"seeds": 9}})
    with pytest.raises(TaskError, match="has no items"):
        task("", {"items": {"limit": 9}})


def test_an_unknown_built_in_task_lists_the_known():
    with pytest.raises(TaskError, match="circle-packing, digits"):
        builtin_files("../digits")


@pytest.mark.parametrize(
    ("files", "refusal"),
    [
        ({"solution.py": "", "lib/new.py": ""}, None),
        ({"lib/a.py": ""}, "solution.py is missing"),
        ({"solution.py": "", "evaluator.py": ""}, "evaluator.py may not be changed"),
        ({"solution.py": "", "lib/../x": ""}, "not a plain relative path"),
        ({"solution.py": "", "lib/a": "", "lib/a/b": ""}, "both a file and the folder"),
        ({"solution.py": "\ud800"}, "UTF-8 text"),
    ],
)
def test_a_submission_changes_only_the_solution(files, refusal):
    loaded = task("solution: [solution.py, lib/]", **{"lib/a.py": ""})
    answer = check_solution(loaded.rules, loaded.solution, files)
    assert answer is None if refusal is None else refusal in answer


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("dataLinks: {data: ../labels}", "dataLinks"),
        ("dataLinks: {/etc/data: .}", "dataLinks"),
        ("dataLinks: {data: ., data/more: more}", "data/more lies inside another link"),
        ("dataLinks: {solution.py: .}", "the task has solution.py itself"),
        ("constraints: {size: 12}", "give min or max"),
        ("constraints: {size: {}}", "give min or max"),
        ("constraints: {size: {min: 2, max: 1}}", "min is above max"),
        ("constraints: {size: {maximum: 1}}", "did you mean 'max'"),
    ],
)
def test_a_link_or_a_constraint_that_cannot_work_is_refused(setting, message):
    files = dial.FILES | {"task.yaml": f"{dial.FILES['task.yaml']}{setting}\n"}
    with pytest.raises(TaskError, match=message):
        load({name: text.encode() for name, text in files.items()})


@pytest.mark.parametrize(
    ("metric", "is_warned"),
    [("seconds", True), ("val_loss", True), ("seconds\ndirection: maximize", False), ("rows per ms", False)],
)
def test_a_metric_of_which_less_is_likely_better_needs_a_direction(metric, is_warned):
    files = dial.FILES | {"task.yaml": dial.FILES["task.yaml"].replace("accuracy", metric)}
    notices = load({name: text.encode() for name, text in files.items()}).notices
    assert any("add `direction: minimize`" in notice for notice in notices) == is_warned
