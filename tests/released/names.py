"""Lists what users may rely on: Python names and arguments, commands, routes, fields, values and metrics.

`python -m tests.released.names` prints the list of the checkout that it runs in.
"""

import inspect
import json
import pkgutil
import re
import tempfile
from importlib import import_module
from pathlib import Path

import typer.main
import yaml
from pydantic import BaseModel
from starlette.testclient import TestClient

import collegium.api
from collegium.providers import Providers
from collegium.tasks.spec import TaskSpec
from collegium_archive.routes.metrics import DESCRIPTIONS
from collegium_gateway.app import create_app
from tests.support.stage import KEY, Stage

ROOT = Path(collegium.api.__file__).parents[2]


def python():
    inner = [f"collegium.api.{module.name}" for module in pkgutil.iter_modules(collegium.api.__path__)]
    for path in ("collegium.api", *inner, "collegium.client", "collegium_cell"):
        module = import_module(path)
        assigned = re.findall(r"(?m)^(?:class |def )?([A-Za-z]\w*)[(:]?.*[=:]", inspect.getsource(module))
        defined = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == path]
        for name in getattr(module, "__all__", None) or {*assigned, *defined} & vars(module).keys():
            if not name.startswith("_"):
                yield from _members(f"{path}.{name}", getattr(module, name))


def _members(name, value):
    yield name
    if inspect.isfunction(value):
        yield from (f"{name}({place}:{one})" for place, one in enumerate(inspect.signature(value).parameters))
    elif inspect.isclass(value) and value.__module__.startswith("collegium"):
        own = {member for member in vars(value) if not member.startswith(("_", "model_config"))}
        if issubclass(value, BaseModel):
            yield from (f"{name}.{field}" for field in value.model_fields)
        elif "__init__" in vars(value):
            own.add("__init__")
        for member in own:
            yield from _members(f"{name}.{member}", getattr(value, member))


def commands():
    for module in pkgutil.iter_modules([str(ROOT / "cli/collegium_cli/commands")]):
        app = typer.Typer(add_completion=False)
        app.command()(import_module(f"collegium_cli.commands.{module.name}").command)
        yield f"collegium {module.name}"
        for parameter in typer.main.get_command(app).params:
            yield from (f"collegium {module.name} {flag}" for flag in parameter.opts)


def routes_and_metrics():
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(Path(folder))
        for path, methods in stage.app.openapi()["paths"].items():
            yield from (f"archive {method.upper()} {path}" for method in methods)
        gateway = create_app(stage.providers, "http://127.0.0.1:1", KEY)
        stage.archive.close()
    yield from (f"gateway {route.path}" for route in gateway.routes)
    yield from (f"metric collegium_{name}" for name in DESCRIPTIONS)
    exported = TestClient(gateway).get("/metrics").text
    yield from (f"metric {name}" for name in re.findall(r"(?m)^# TYPE (collegium_\w+)", exported))


def fields():
    for name in ("campaigns", "researchlabs"):
        version = yaml.safe_load((ROOT / f"crds/{name}.yaml").read_text())["spec"]["versions"][0]
        yield from _paths(name, version["schema"]["openAPIV3Schema"])
    yield from _paths("values", json.loads((ROOT / "charts/collegium/values.schema.json").read_text()))
    yield from _paths("task.yaml", TaskSpec.model_json_schema())
    yield from _paths("providers", Providers.model_json_schema())


def _paths(path, schema, root=None):
    root = root or schema
    if reference := schema.get("$ref"):
        _, section, name = reference.split("/")
        schema = root[section][name]
    yield from (f"{path}={choice}" for choice in schema.get("enum", ()))
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _paths(f"{path}.{name}", inner, root)
    patterned = schema.get("patternProperties", {}).values()
    for inner in (
        schema.get("items"),
        schema.get("additionalProperties"),
        *schema.get("anyOf", ()),
        *patterned,
    ):
        if isinstance(inner, dict):
            yield from _paths(path, inner, root)


def offered():
    return {*python(), *commands(), *routes_and_metrics(), *fields()}


if __name__ == "__main__":
    print(*sorted(offered()), sep="\n")
