import csv
import io
import random

import pytest

from collegium.tasks import TaskError, load
from collegium.tasks.cells import as_text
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
        (["5.05e-150", "NULL", "1E+100"], None, ["5.05e-150", "", "1E+100"]),
        (["5,05E-150", "#DIV/0!"], None, ["5.05E-150", ""]),
        (["1'234'567.5", "+1 000"], None, ["1234567.5", "+1000"]),
        (["1,5", "2,5", "3"], None, ["1.5", "2.5", "3"]),
        (["1,2", "2,4"], "comma", ["1.2", "2.4"]),
        (["1,2", "2,4"], "point", ["1,2", "2,4"]),
        (["1,2", "1,2,4"], None, ["1,2", "1,2,4"]),
        (["(1,234.5)", "0.5-", "-", "2"], None, ["-1234.5", "-0.5", "", "2"]),
        (["－０．１３", "２"], None, ["-0.13", "2"]),
        (["10²", "?"], None, ["10²", "?"]),
        (["1-", "2+", "(-3)"], None, ["1-", "2+", "(-3)"]),
        (["1_000", "?"], None, ["1_000", "?"]),
        (["12 34", "?"], None, ["12 34", "?"]),
        (["1.2.3", "?"], None, ["1.2.3", "?"]),
        (["inf", "?"], None, ["inf", "?"]),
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


@pytest.mark.parametrize(
    ("dose", "read", "notice"),
    [
        (["0.5", "2"], ["1,2", "2,4"], "left as text since other numbers have points"),
        ([as_text(1), as_text(2)], ["1,2", "2,4"], "left as text since other numbers have points"),
        (["0,5", "2"], ["1.2", "2.4"], "give --text 'ticked' for choices"),
    ],
)
def test_the_other_columns_tell_ticked_boxes_from_decimals(dose, read, notice):
    columns, notices = {"ticked": ["1,2", "2,4"], "dose": dose}, []
    respell_numbers("t.csv", columns, None, notices)
    assert columns["ticked"] == read
    assert notice in notices[0]


def test_ticked_boxes_that_nothing_tells_from_decimals_need_an_option():
    rows = [
        {"n": str(n), "ticked": ["1,2", "2,4", "3"][n % 3], "ill": row["ill"]}
        for n, row in enumerate(visits())
    ]
    with pytest.raises(TaskError, match="give --text 'ticked' for choices, or give --decimal comma"):
        build(rows)
    assert {row["ticked"] for row in parts(build(rows, text=["ticked"]))[0]} == {"1,2", "2,4", "3"}


@pytest.mark.parametrize("mark", [None, "comma"])
def test_a_number_that_a_workbook_stored_keeps_its_point_beside_text_with_commas(mark):
    columns = {"stored": [as_text(1.234), as_text(2.0)], "mixed": [as_text(1.234), "0,5"]}
    respell_numbers("t.xlsx", columns, mark, [])
    assert columns == {"stored": ["1.234", "2"], "mixed": ["1.234", "0.5"]}


@pytest.mark.parametrize(
    ("written", "settings", "classes"),
    [
        ("250 250.0 250.00", {}, "250 250.0 250.00"),
        ("250.1 250.10 401 NA", {}, "250.1 250.10 401"),
        ("250.00 401.9", {}, "250.00 401.9"),
        ("007 7 8", {}, "007 7 8"),
        ("0 1 0.0 1.0", {}, "0 1"),
        ("0.0 1.0 ?", {}, "0 1"),
        ("250 250.0", {"text": ["ill"]}, "250 250.0"),
        ("1,2 2,4 3", {}, "1,2 2,4 3"),
        ("NA EU APAC", {}, "NA EU APAC"),
        ("NA EU APAC N/A", {}, "NA EU APAC"),
        ("NA EU APAC", {"missing": ["NA"]}, "EU APAC"),
        ("NA EU", {"metric": "auc"}, "NA EU"),
        ("NA BRCA LUAD", {"metric": "auc"}, "BRCA LUAD"),
        ("NA YES NO", {}, "YES NO"),
        ("NA A B C", {}, "A B C"),
        ("Na K Cl", {}, "Na K Cl"),
        ("NA Europe Asia", {}, "Europe Asia"),
        ("NA Europe Asia", {"text": ["ill"]}, "NA Europe Asia"),
        ("cat dog ? NULL null . - #N/A", {}, "cat dog"),
        ("None Mild Severe", {}, "None Mild Severe"),
        ("+ -", {"metric": "auc"}, "+ -"),
        ("cat dog unknown", {"missing": ["unknown"]}, "cat dog"),
    ],
)
def test_the_classes_are_those_that_the_table_meant(written, settings, classes):
    labels = written.split()
    rows = [row | {"ill": labels[n % len(labels)]} for n, row in enumerate(visits())]
    three = parts(build(rows, **{"metric": "accuracy"} | settings))
    assert {row["ill"] for part in three for row in part} == set(classes.split())


@pytest.mark.parametrize(
    ("written", "notice"),
    [
        ("NA EU APAC", "'NA' was read as a class; if it is none, give --missing 'NA'"),
        ("NA Europe Asia", "100 rows have no 'ill' and were left out; if 'NA' should count"),
        ("250 250.0 250.00", "250 and 250.0 and 250.00 were kept as separate codes"),
        ("0 1 1.0", "1 and 1.0 were read as one class"),
    ],
)
def test_a_choice_about_the_classes_is_never_silent(written, notice):
    notices = []
    rows = [row | {"ill": written.split()[n % 3]} for n, row in enumerate(visits())]
    build(rows, notices, metric="accuracy", group="patient")
    assert notice in notices[0]


def baseline(files, folder, monkeypatch):
    (folder / "train.csv").write_bytes(files["train.csv"])
    monkeypatch.chdir(folder)
    namespace = {}
    exec(files["solution.py"], namespace)
    return namespace


@pytest.mark.parametrize(
    "odd", ["79585e69", "1e999", "-1e300", "5.05e-150", "x" * 200_000], ids=lambda v: v[:9]
)
def test_the_baseline_takes_any_value(odd, tmp_path, monkeypatch):
    rows = [row | {"key": odd if n % 5 else f"{n:07x}f"} for n, row in enumerate(visits(60))]
    predict = baseline(build(rows), tmp_path, monkeypatch)["predict"]
    assert 0 <= predict([{"dose": "0.5", "key": odd}])[0] <= 1


def test_the_baseline_tells_apart_the_codes_of_a_text_column(tmp_path, monkeypatch):
    rows = [row | {"code": "250.0" if row["ill"] == "yes" else "250"} for row in visits()]
    predict = baseline(build(rows, metric="accuracy", text=["code"]), tmp_path, monkeypatch)["predict"]
    assert predict([{"code": "250.0"}, {"code": "250"}]) == ["yes", "no"]


def test_a_description_follows_what_every_table_task_says():
    description = load(
        build(visits(), description="  Doses: in mg # daily\n\n{{ x }}\x07\n")
    ).rules.description
    assert description.startswith('Predict the column "ill"')
    assert description.endswith("more likely.\n\nDoses: in mg # daily\n\n{{ x }}")


@pytest.mark.slow
def test_a_table_of_20000_rows_and_200_columns_fits_in_a_task():
    rng = random.Random(0)
    names = [f"x{n}" for n in range(199)]
    rows = [{name: repr(rng.gauss()) for name in names} | {"ill": "01"[n % 2]} for n in range(20_000)]
    files = build(rows)
    assert "items.csv.gz" in files
    assert sum(map(len, parts(files))) == 20_000
