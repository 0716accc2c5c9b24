import csv
import io
import json
import random
import runpy
import unicodedata
from types import SimpleNamespace

import pytest

from collegium.tasks import TaskError, builtin_files, load
from collegium.tasks.split import make_items
from collegium.tasks.table import Table, table_files
from tests.support import dial


def made(rows, metric="accuracy", **options):
    notices = []
    written = [{name: str(value) for name, value in row.items()} for row in rows]
    files = table_files(Table("data.csv", written, "label", metric, **options), 0.5, notices)
    return files, load(files), "\n".join(notices)


def training(files):
    return list(csv.DictReader(io.StringIO(files["train.csv"].decode())))


def records(count=300, columns="abcde", seed=0):
    rng = random.Random(seed)
    return [
        {name: round(rng.gauss(), 2) for name in columns} | {"label": rng.randrange(2)} for _ in range(count)
    ]


def with_rows(rows, items="{file: items.jsonl}", **files):
    lines = {
        name: "".join(json.dumps(row) + "\n" for row in some)
        for name, some in (files | {"items": rows}).items()
    }
    texts = dial.FILES | {f"{name}.jsonl": text for name, text in lines.items()}
    texts["task.yaml"] = f"description: Solve.\nitems: {items}\n"
    return load({name: text.encode() for name, text in texts.items()})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5.5", "5.50"),
        ("5.5", 5.5),
        (5, 5.0),
        ("1e3", "1000"),
        ("-0.0", "0"),
        ("café", unicodedata.normalize("NFD", "café")),
        ("Two  words\r\n", "two words"),
        ("", None),
        (["1.0", {"A": "X"}], [1, {"a": "x"}]),
    ],
)
def test_another_spelling_is_the_same_item(one, other):
    def ids(value):
        return [
            item.id for item in make_items("rows", [{"n": n, "x": value if n else "!"} for n in range(20)])
        ]

    assert ids(one) == ids(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5.5", "5.05"),
        ("é", "e"),
        ("1 2", "12"),
        ("1e999", "2e999"),
        ("9" * 30, "9" * 29 + "8"),
        ("9" * 5000, "8"),
    ],
)
def test_other_content_is_another_item(one, other):
    assert len({item.id for item in make_items("rows", [{"x": one}, {"x": other}])}) == 2


def test_columns_that_differ_only_in_case_stay_two():
    rows = [{"X": 1, "x": 2}, {"X": 2, "x": 2}, {"X": 2, "x": 1}]
    assert len({item.id for item in make_items("rows", rows)}) == 3


def test_pairs_of_spellings_never_straddle_the_split_and_keep_their_own_text():
    rows = [
        {"x": f"{n}.5{'0' * zeros}", "y": form}
        for n in range(100)
        for zeros, form in enumerate(["é", "e\u0301"])
    ]
    task = with_rows(rows)
    sides = [{float(item.row["x"]) for item in side} for side in (task.development, task.sealed)]
    assert not sides[0] & sides[1]
    assert sorted(map(str, rows)) == sorted(str(item.row) for item in [*task.development, *task.sealed])


def test_a_constant_column_moves_no_item():
    plain, wider = with_rows(records()), with_rows([row | {"site": "A"} for row in records()])
    assert [item.id for item in plain.sealed] == [item.id for item in wider.sealed]


@pytest.mark.parametrize(
    "named",
    [
        lambda n: {"id": n},
        lambda n: {"ticket": f"T-{n * 7919 % 10007:x}0"},
        lambda n: {"RecordID": n, "entered": f"2024-01-01 10:{n // 60:02}:{n % 60:02}"},
    ],
)
@pytest.mark.parametrize("copied", [300, 6])
def test_a_record_under_two_ids_stays_on_one_side(named, copied):
    rows = random.Random(0).sample(records() + records()[:copied], 300 + copied)
    files, task, notices = made([named(n) | row for n, row in enumerate(rows)])
    sides = [training(files), *([item.row for item in side] for side in (task.development, task.sealed))]
    contents = [{tuple(row[name] for name in "abcde") for row in side} for side in sides]
    assert sum(map(len, contents)) == 300
    assert len({item.group for item in task.sealed}) == len(contents[2])
    assert f"{2 * copied} rows equal another but for" in notices
    assert task.leaks == []


def test_twins_join_the_groups_that_they_are_in():
    rows = [
        {"patient": f"p{n // 2 + 1000 * copy}"} | row for copy in (0, 1) for n, row in enumerate(records())
    ]
    rows = [{"patient_id": row.pop("patient")} | row for row in rows]
    assert len({item.group for item in make_items("rows", rows, "patient_id")}) == 150


def test_a_sealed_file_loses_the_twins_of_development_items():
    rows = [{"id": n} | row for n, row in enumerate(records(200) + records(200)[:30])]
    task = with_rows(rows[:100], "{file: items.jsonl, sealed: test.jsonl}", test=rows[100:])
    assert len(task.sealed) == 100


@pytest.mark.parametrize(("levels", "columns"), [(2, "abc"), (3, "abcde"), (2, "abcdefghijklmnop")])
def test_rows_that_are_equal_by_chance_are_no_twins(levels, columns):
    rng = random.Random(0)
    rows = [{"id": n} | {name: rng.randrange(levels) for name in (*columns, "label")} for n in range(1000)]
    _, task, notices = made(rows)
    assert "twins" not in notices and task.notices == []


def test_records_that_were_measured_again_are_reported_with_the_file_and_the_mend():
    rng = random.Random(1)
    rows = [row | {name: row[name] + rng.gauss(0, 0.01) for name in "abcde"} for row in records() * 2]
    among_items, in_training = made(rows)[1].leaks
    assert "among the development items" in among_items
    assert "in train.csv" in in_training and "name it with --group" in in_training


def test_reworded_questions_are_reported_but_a_shared_template_is_not():
    rng = random.Random(0)
    template = " ".join(f"rule{n}" for n in range(80))
    questions = [[f"word{rng.randrange(3000)}" for _ in range(30)] for _ in range(200)]
    rows = [{"question": f"{template} {' '.join(words)}"} for words in questions]
    reworded = [{"question": f"{template} Please, {' '.join(words[:-1])}?"} for words in questions[:40]]
    assert with_rows(rows).leaks == []
    (leak,) = with_rows(rows + reworded).leaks
    assert "near copy" in leak and "word" not in leak


def sorted_by_label(named):
    return [named(n) | {"noise": row["a"], "label": int(n >= 150)} for n, row in enumerate(records())]


@pytest.mark.parametrize(
    "named",
    [
        lambda n: {"id": n},
        lambda n: {"Nr": 5001 + n},
        lambda n: {"case": f"C{n}"},
        lambda n: {"sample_id": 7 * n},
    ],
)
def test_an_id_whose_order_gives_the_target_away_is_withheld(named, tmp_path):
    (name,) = named(0)
    files, task, notices = made(sorted_by_label(named))
    assert f"column {name!r} is withheld" in notices
    assert list(training(files)[0]) == ["noise", "label"]
    assert list(json.loads(files["table.json"])["columns"]) == ["noise"]
    (tmp_path / "evaluator.py").write_bytes(files["evaluator.py"])
    given = []
    candidate = SimpleNamespace(predict=lambda rows: given.extend(rows) or ["0"])
    runpy.run_path(tmp_path / "evaluator.py")["evaluate"](candidate, [task.sealed[0].row])
    assert list(given[0]) == ["noise"]
    assert task.leaks == []


def test_an_id_is_withheld_from_a_file_sorted_by_a_quantity():
    rows = sorted(records(), key=lambda row: row["a"])
    rows = [{"id": n, "b": row["b"], "label": row["a"]} for n, row in enumerate(rows)]
    assert "column 'id' is withheld" in made(rows, "mae")[2]


def test_a_kept_id_is_given_and_reported():
    files, task, _ = made(sorted_by_label(lambda n: {"id": n}), kept=["id"])
    assert "id" in training(files)[0]
    assert "column 'id' alone predicts 'label'" in task.leaks[0]


def test_harmless_ids_and_real_measurements_are_left_alone():
    rng = random.Random(0)
    areas = rng.sample(range(100_000), 300)
    rows = [
        {"id": n, "area": area, "label": int(area + rng.gauss(0, 2e4) > 5e4)} for n, area in enumerate(areas)
    ]
    files, task, _ = made(rows)
    assert list(training(files)[0]) == ["id", "area", "label"]
    assert task.leaks == []


@pytest.mark.parametrize(
    "leaking",
    [
        lambda n, label: ["", f"drug {n % 3}"][label],
        lambda n, label: label * 40 + n % 37 + 0.5,
        lambda n, label: f"code{2 * (n % 6) + label}",
        lambda n, label: label * (1 + n % 19) * (n % 20 > 0),
    ],
)
def test_a_column_that_records_the_outcome_is_reported_until_it_is_withheld(leaking):
    rows = [row | {"after": leaking(n, row["label"])} for n, row in enumerate(records())]
    (leak,) = made(rows)[1].leaks
    assert "--withhold 'after'" in leak
    assert made(rows, withheld=["after"])[1].leaks == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"withheld": ["z"]}, "no column 'z'; give --withhold one of"),
        ({"withheld": ["label"]}, "so does --target"),
        ({"withheld": ["a"], "kept": ["a"]}, "remove one"),
        ({"withheld": list("abcde")}, "no column to predict"),
    ],
)
def test_a_column_that_cannot_be_withheld_is_refused(options, said):
    with pytest.raises(TaskError, match=said):
        made(records(), **options)


@pytest.mark.parametrize("name", ["digits", "breast-cancer"])
def test_clean_real_data_raises_no_alarm(name):
    assert load(builtin_files(name)).notices == []


def test_rows_that_an_earlier_task_trained_on_are_not_sealed_once_a_column_is_added():
    rows = records()
    old_files, old, _ = made(rows)
    new_files, unaware, _ = made([row | {"age": 20 + number % 50} for number, row in enumerate(rows)])
    trained_on = {tuple(float(row[name]) for name in "abcde") for row in training(old_files)}

    def were_public(task):
        return [tuple(float(item.row[name]) for name in "abcde") in trained_on for item in task.sealed]

    new = load(new_files, None, (), [old.public])
    assert were_public(new) == [False] * were_public(unaware).count(False)
    assert any(
        f"{sum(were_public(unaware))} of {len(unaware.sealed)} sealed items were left" in n
        for n in new.notices
    )
    assert load(old_files, None, (), [old.public]).sealed == old.sealed
