import pytest

from collegium.tasks import TaskError, load
from tests.support import dial
from tests.tasks.folders import OPENEVOLVE


def task(setting, **files):
    written = dial.FILES | {"task.yaml": f"{dial.FILES['task.yaml']}requirements: {setting}\n"} | files
    return load({name: text.encode() for name, text in written.items()})


def test_a_requirements_file_is_read_as_people_write_it():
    text = (
        "\ufeff# Ours\r\n\r\nxgboost == 3.1  # fast\r\n--extra-index-url http://127.0.0.1\r\n-e .\r\n"
        "rich[jupyter]>=13 ; python_version > '3' \\\r\n  --hash=sha256:00\r\n-r more/base.txt\r\n"
    )
    loaded = task(
        "requirements.txt", **{"requirements.txt": text, "more/base.txt": "six\n-r ../requirements.txt"}
    )
    assert loaded.rules.requirements == ["xgboost==3.1", 'rich[jupyter]>=13; python_version > "3"', "six"]
    assert any("--extra-index-url is ignored" in notice for notice in loaded.notices)


@pytest.mark.parametrize("setting", ["six", "[six]", "pyproject.toml", "[pyproject.toml, six]"])
def test_one_name_a_list_and_a_project_file_mean_the_same(setting):
    assert task(setting, **{"pyproject.toml": '[project]\ndependencies = ["six"]'}).rules.requirements == [
        "six"
    ]


@pytest.mark.parametrize(
    ("setting", "text", "message"),
    [
        ("['--index-url=http://127.0.0.1']", "", "is not a package of an index"),
        ("['six @ http://127.0.0.1/six.whl']", "", "six names a URL"),
        ("[./vendor]", "", "is not a package of an index"),
        ("requirements.txt", "", "has no file requirements.txt"),
        ("pyproject.toml", "[project", "pyproject.toml is not a project's TOML file"),
        ("pyproject.toml", "[tool.poetry.dependencies]\nsix = '*'", "poetry export"),
    ],
)
def test_what_no_index_can_give_is_refused(setting, text, message):
    with pytest.raises(TaskError, match=message):
        task(setting, **{"pyproject.toml": text})


def test_a_peers_folder_has_its_own_file_installed_with_a_notice():
    loaded = load(
        {name: text.encode() for name, text in (OPENEVOLVE | {"requirements.txt": "six\n"}).items()}
    )
    assert loaded.rules.requirements == ["six"]
    assert "requirements.txt is installed, as far as the sandbox lacks it: six" in loaded.notices
