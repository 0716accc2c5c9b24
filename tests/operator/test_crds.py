import tomllib
from pathlib import Path

import pytest
import yaml
from pydantic import BaseModel

from collegium_operator.crds.definitions import campaigns, files, labs
from collegium_operator.crds.schema import structural

ROOT = Path(__file__).parents[2]


def fields(schema, path):
    for name, field in schema.get("properties", {}).items():
        yield f"{path}.{name}", field
        yield from fields(field.get("items", field), f"{path}.{name}")


@pytest.mark.parametrize("folder", ["crds", "charts/collegium/files"])
def test_the_committed_crds_are_those_of_the_models(folder):
    committed = {path.name: path.read_text() for path in (ROOT / folder).iterdir()}
    assert committed == files(), "Run `make crds`."


@pytest.mark.parametrize("definition", [campaigns, labs])
def test_kubectl_explain_has_words_for_every_field(definition):
    top = definition()["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    described = dict(fields({"properties": {name: top[name] for name in ("spec", "status")}}, ""))
    assert len(described) > 10
    assert [path for path, field in described.items() if not field.get("description")] == []


def test_a_union_that_kubernetes_cannot_check_is_refused():
    class Loose(BaseModel):
        value: float | list[float]

    with pytest.raises(TypeError, match="give the field one type"):
        structural(Loose, defaults=True)


def test_the_chart_has_the_version_of_the_package():
    chart = yaml.safe_load((ROOT / "charts/collegium/Chart.yaml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert chart["version"] == chart["appVersion"] == project["version"]
