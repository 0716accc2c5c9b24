import csv
import io
import random

import pytest

from collegium.tasks import TaskError, load
from collegium.tasks.numerals import respell_numbers
from collegium.tasks.table import Table, table_files


def visits(count=300):
    rng = random.Random(0)
    return [
        {"patient": f"p{n // 3}", "dose": f"{rng.random():.4f}", "ill": rng.choice(["no", "no", "yes"])}
        for n in range(count)
    ]


def build(rows, notices=None, **settings):
    table = Table("visits.csv", rows, **{"target": "ill", "metric": "auc"} | settings)
    return table_files(table, 0.5, [] if notices is None else notices)


def parts(files):
    task = load(files)
    training = list(csv.DictReader(io.StringIO(task.public["train.csv"].decode())))
    return training, [item.row for item in task.development], [item.row for item in task.sealed]


def test_every_row_is_in_one_part_and_every_group_whole():
    three = parts(build(visits(), group="patient"))
    assert sorted(map(str, (row for part in three for row in part))) == sorted(map(str, visits()))
    assert sum(len({row["patient"] for row in part}) for part in three) == 100
    assert len(three[0]) > len(three[1]) > 40 < len(three[2])


def test_a_repeated_row_is_never_both_public_and_hidden():
    assert sum(len(set(map(str, part))) for part in parts(build(visits() * 2))) == 300


def test_a_repeating_identifier_suggests_a_group():
    notices = []
    build(visits(), notices)
    assert "give --group 'patient'" in notices[0]


def test_rows_without_a_target_are_left_out_and_counted():
    notices = []
    rows = [*visits(), {"patient": "x", "dose": "1", "ill": ""}, {"patient": "y", "dose": "1", "ill": "NA"}]
    assert sum(map(len, parts(build(rows, notices, group="patient")))) == 300
    assert "2 rows have no 'ill'" in notices[0]


def test_an_awkward_column_name_stays_a_name():
    name = 'état: "x"\n# {{ 1 }} \\'
    files = build([{"dose": row["dose"], name: row["ill"]} for row in visits()], target=name)
    namespace = {}
    exec(files["evaluator.py"], namespace)
    assert namespace["TARGET"] == name
    assert name in load(files).sealed[0].row


@pytest.mark.parametrize(
    ("written", "mark", "read"),
    [
        (["1,5", "NA", "-2"], None, ["1.5", "", "-2"]),
        (["1.234,5", "7"], None, ["1234.5", "7"]),
        (["1,234.5", "1e-3"], None, ["1234.5", "1e-3"]),
        (["1\u00a0234,5", "−3"], None, ["1234.5", "-3"]),
        (["1.234", "2.500"], None, ["1.234", "2.500"]),
        (["0,125", "1,250"], None, ["0.125", "1.250"]),
        (["1,234", "5"], "point", ["1234", "5"]),
        (["1,234", "5"], "comma", ["1.234", "5"]),
        (["a,b", "NA"], None, ["a,b", "NA"]),
    ],
)
def test_numbers_are_read_as_they_were_meant(written, mark, read):
    columns = {"x": written}
    respell_numbers("t.csv", columns, mark, [])
    assert columns["x"] == read


def test_one_column_settles_the_decimal_sign_for_another():
    columns = {"count": ["1.200", "3"], "dose": ["2,5", "1"]}
    respell_numbers("t.csv", columns, None, [])
    assert columns == {"count": ["1200", "3"], "dose": ["2.5", "1"]}


def test_a_doubtful_comma_is_not_guessed():
    with pytest.raises(TaskError, match="'x': the comma in 1,234 may mark decimals or thousands"):
        respell_numbers("t.csv", {"x": ["1,234", "5"]}, None, [])


def test_a_column_of_numbers_with_a_stray_is_named():
    notices = []
    respell_numbers("t.csv", {"x": ["1", "2", "<5"]}, None, notices)
    assert notices == ["t.csv, column 'x': left as text, because '<5' is not a number"]


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (visits(), {"target": "Ill"}, "give --target one of: patient, dose, ill"),
        (visits(), {"group": "ill"}, "--group names the target"),
        (visits(), {"metric": "rmse"}, "rmse needs numbers in 'ill'"),
        (visits(), {"target": "dose"}, "mae or rmse for quantities"),
        (visits(), {"positive": "maybe"}, "give --positive one of them"),
        ([*visits(), {"patient": "x", "dose": "1", "ill": "maybe"}], {}, "auc needs two"),
        ([*visits(), {"patient": "x", "dose": "1", "ill": "Yes"}], {}, "differ only in capitals"),
        (visits(6), {}, "too small to split three ways"),
    ],
)
def test_a_table_that_cannot_work_is_refused_with_the_mend(rows, settings, message):
    with pytest.raises(TaskError, match=message):
        build(rows, **settings)
