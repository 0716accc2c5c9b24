"""New rows are spelt as the training rows were, and `collegium predict` applies the winner to them."""

import csv
import io
import json
import shlex

import pytest

from collegium.tasks import TaskError, builtin_files, load, read_folder
from collegium.tasks.cells import as_text
from collegium.tasks.prediction import as_in_training, unseen_categories
from collegium.tasks.table import Table, table_files
from collegium.tasks.table_schema import read_schema
from tests.support.index import PackageIndex, wheel
from tests.support.workspace import Workspace
from tests.tasks.tables import as_workbook, plots

NEW = {"count": "1.200", "dose": "0,5", "ticked": "1,2", "region": "NA"}


def trained(**changes):
    rows = [NEW | {"patient": str(n), "y": str(n)} | changes for n in range(60)]
    table = Table("t.csv", rows, "y", "mae", group="patient", text=["ticked"], missing=["-999"])
    return read_schema(load(table_files(table, 0.5, [])).public)


@pytest.mark.parametrize(
    ("changes", "options", "read"),
    [
        ({}, {}, {}),
        ({"dose": "2"}, {}, {"dose": "2"}),
        ({"dose": "?"}, {}, {"dose": ""}),
        ({"dose": "-999"}, {}, {"dose": ""}),
        ({"dose": "n.d."}, {"missing": ["n.d."]}, {"dose": ""}),
        ({"dose": as_text(1.234)}, {}, {"dose": "1.234"}),
        ({"count": "1,200", "dose": "0.5"}, {"decimal": "point"}, {}),
        ({"y": "1", "patient": "7", "remark": "new"}, {}, {}),
    ],
)
def test_new_rows_are_respelt_as_the_training_rows_were(changes, options, read):
    backwards = dict(reversed((NEW | changes).items()))
    (row,) = as_in_training("new.csv", [backwards], trained(), **options)
    expected = {"count": "1200", "dose": "0.5", "ticked": "1,2", "region": "NA"} | read
    assert list(row.items()) == list(expected.items())


def test_where_training_showed_no_decimal_sign_the_new_file_does():
    schema = trained(count=as_text(1200), dose=as_text(0.5))
    assert as_in_training("new.csv", [NEW], schema) == [NEW | {"count": "1200", "dose": "0.5"}]
    with pytest.raises(TaskError, match="--decimal comma or --decimal point"):
        as_in_training("new.csv", [NEW | {"count": "1,200", "dose": "1"}], schema)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (NEW | {"dose": "0.5"}, "'dose': 0.5 does not have a decimal comma.*give --decimal point"),
        (NEW | {"dose": "<5"}, "'dose' held numbers in training, but here '<5' is not a number"),
        ({"Count": "1", "ticked": "", "region": ""}, r"trained on: 'count' \(is it 'Count'\?\), 'dose';"),
    ],
)
def test_rows_that_cannot_be_respelt_are_refused_with_the_mend(row, message):
    with pytest.raises(TaskError, match=message):
        as_in_training("new.csv", [row], trained())


def test_a_category_that_training_never_had_is_named():
    train = {"train.csv": b"ticked,region\n1,EU\n2,NA\n"}
    rows = [{"ticked": "", "region": "eu"}, {"ticked": "1", "region": "NA"}]
    (notice,) = unseen_categories("new.csv", rows, trained(), train)
    assert "'region': 1 rows have a value that training had not, such as 'eu'; it had 'EU', 'NA'" in notice


def test_the_built_in_table_can_be_predicted_with():
    assert read_schema(load(builtin_files("breast-cancer")).public).positive == "malignant"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A new user's folder, after the commands that `init` printed for a workbook, and the finding."""
    workspace = Workspace(tmp_path_factory.mktemp("plots"))
    workspace.write({"plots.xlsx": as_workbook({"Plots": [["Harvest of 2024"], [], *plots(400)]})})
    workspace.write({"new.csv": ";soil;water\nnorth;clay;10,5\nsouth;sand;80,25\nnorth 2;clay;10,5\n"})
    done = workspace.collegium(
        *shlex.split("init --csv plots.xlsx --target harvest --metric mae --description 'Water is in mm.'")
    )
    command = shlex.split(next(line for line in done.stdout.splitlines() if "collegium run" in line))
    return workspace, workspace.json(*command[command.index("run") :])["status"]["finding"]


@pytest.mark.slow
def test_a_workbook_leads_to_a_confirmed_finding_with_no_edit_by_hand(finished):
    workspace, finding = finished
    assert "workflow: Mutate\n" in (workspace.folder / "task/campaign.yaml").read_text()
    assert "Water is in mm." in (workspace.folder / "task/task.yaml").read_text()
    assert finding["verdict"] == "Confirmed"
    assert finding["score"] < finding["baseline"]


@pytest.mark.slow
def test_new_rows_come_back_as_given_and_in_order_with_their_predictions(finished):
    workspace, _ = finished
    header, *rows = csv.reader(io.StringIO(workspace.collegium("predict", "new.csv").stdout))
    assert header == ["", "soil", "water", "prediction"]
    assert [row[:3] for row in rows[:2]] == [["north", "clay", "10,5"], ["south", "sand", "80,25"]]
    assert [float(row[3]) for row in rows] == pytest.approx([51, 160.5, 51], abs=15)


@pytest.mark.slow
def test_the_predictions_are_those_that_the_finding_scored(finished):
    workspace, finding = finished
    sealed = [item.row for item in load(read_folder(workspace.folder / "task")).sealed]
    workspace.write({"sealed.json": json.dumps(sealed)})
    for flags, score in (([], finding["score"]), (["--baseline"], finding["baseline"])):
        rows = workspace.json("predict", "sealed.json", *flags)["rows"]
        errors = [abs(row["prediction"] - float(row["harvest"])) for row in rows]
        assert sum(errors) / len(errors) == pytest.approx(score)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("short.csv", "short.csv lacks columns that the solution was trained on: 'water'"),
        ("gone.csv", "gone.csv cannot be read"),
        ("new.csv --column soil", "already has a column 'soil'"),
        ("new.csv --output new.csv", "is not overwritten"),
        ("new.csv --output out.xlsx", "will be CSV"),
        ("new.csv --timeout soon", "give a duration"),
        ("new.csv --campaign other", "There is no campaign other"),
    ],
)
def test_predict_says_what_to_mend(finished, arguments, message):
    workspace, _ = finished
    workspace.write({"short.csv": "soil,rain\nclay,1\n"})
    assert message in workspace.collegium("predict", *arguments.split(), status=1).stderr


PEEKS = """
UNUSED = 1.5

def predict(rows):
    if rows[0]["x"] == "13":
        raise ValueError("an unlucky row")
    try:
        return [open(row["path"]).read() for row in rows]
    except OSError:
        return ["confined" for row in rows]
"""


@pytest.mark.slow
def test_without_a_winner_the_baseline_can_be_asked_for_and_runs_confined(workspace):
    rows = [{"x": str(n), "path": "none", "y": "ab"[n % 2]} for n in range(60)]
    files = table_files(Table("t.csv", rows, "y", "accuracy"), 0.5, []) | {"solution.py": PEEKS}
    workspace.describe(task=files, budget={"experiments": 1})
    workspace.run()
    workspace.write(
        {"new.csv": f"x,path\n1,{workspace.folder / 'new.csv'}\n", "bad.csv": "x,path\n13,none\n"}
    )
    assert "trial has no winner" in workspace.collegium("predict", "new.csv", status=1).stderr
    workspace.collegium("predict", "new.csv", "--baseline", "--output", "out.csv")
    assert (workspace.folder / "out.csv").read_text().endswith("new.csv,confined\n")
    assert "an unlucky row" in workspace.collegium("predict", "bad.csv", "--baseline", status=1).stderr


@pytest.mark.slow
def test_the_solution_gets_the_versions_of_its_packages_that_the_campaign_had(workspace):
    rows = [{"x": str(n), "y": str(n)} for n in range(60)]
    files = table_files(Table("t.csv", rows, "y", "mae", kept=["x"]), 0.5, [])
    files["task.yaml"] += b"requirements: [gears]\n"
    files["solution.py"] = (
        "from gears import STEP\n\ndef predict(rows):\n    return [STEP + 0.5] * len(rows)\n"
    )
    workspace.describe(task=files, budget={"experiments": 1})
    workspace.write({"new.csv": "x\n1\n"})
    with PackageIndex() as index:
        workspace.environment["UV_DEFAULT_INDEX"] = index.url
        workspace.run()
        index.files |= wheel("gears", "3.0", "STEP = 3\n")
        assert workspace.json("predict", "new.csv", "--baseline")["rows"] == [{"x": "1", "prediction": 1.5}]


@pytest.mark.slow
def test_a_campaign_on_another_kind_of_task_is_refused(workspace):
    workspace.describe(budget={"experiments": 1})
    workspace.run()
    workspace.write({"new.csv": "x,y\n1,2\n"})
    assert "trial is not a table task" in workspace.collegium("predict", "new.csv", status=1).stderr
