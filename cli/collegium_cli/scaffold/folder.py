"""Writes a new task and its manifests, and never over a person's files."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from shlex import quote

import yaml
from jinja2 import Environment, StrictUndefined
from pydantic import TypeAdapter, ValidationError

from collegium.api.base import EXAMPLE_MODEL, CollegiumError
from collegium.api.kubernetes import GROUP, VERSION
from collegium.api.lab import LabSpec
from collegium.api.scalars import ModelName
from collegium.tasks import read_folder
from collegium.tasks.folder import MANIFESTS
from collegium.tasks.solution import SETTINGS
from collegium.tasks.spec import read_spec
from collegium_cli.output import show, show_json, tell

_HERE = Path(__file__).parent
_CONFIG_MAP_BYTES = 1_000_000
_USD_A_PAPER = 3


def starter_files() -> dict[str, bytes]:
    return read_folder(_HERE / "starter")


def resource_name(folder: Path) -> str:
    return re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower())[:40].strip("-") or "task"


def check_model(model: str | None, flag: str = "--model") -> None:
    try:
        TypeAdapter(ModelName | None).validate_python(model)
    except ValidationError:
        raise CollegiumError(f"{flag} {model}: give provider/name, such as {EXAMPLE_MODEL}") from None


def require_room(folder: Path, names: Iterable[str]) -> None:
    if folder.is_file():
        raise CollegiumError(f"cannot write to {folder}: it is a file; name another folder")
    if taken := sorted(name for name in names if (folder / name).exists()):
        raise CollegiumError(f"{folder} already has {', '.join(taken)}; name another folder")


def write_task(
    folder: Path,
    files: dict[str, bytes],
    model: str | None,
    manifests: bytes | None = None,
    goal: str | None = None,
    workflow: str = "Iterate",
) -> list[str]:
    """Returns the names of the files, the manifests among them."""
    return write_files(
        folder,
        files | {MANIFESTS: manifests or _manifests(resource_name(folder), files, model, goal, workflow)},
    )


def write_files(folder: Path, files: dict[str, bytes]) -> list[str]:
    written: list[Path] = []
    try:
        require_room(folder, files)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                written.append(folder / name)
                file.write(content)
    except OSError as error:
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise CollegiumError(f"cannot write to {folder}: {error.strerror}; name another folder") from None
    return sorted(files)


def _manifests(
    name: str, files: dict[str, bytes], model: str | None, goal: str | None, workflow: str
) -> bytes:
    spec = read_spec(files[SETTINGS])
    source = (_HERE / "campaign.yaml.j2").read_text(encoding="utf-8")
    template = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    ).from_string(source)
    # YAML does not read JSON's escapes for characters beyond the first plane.
    template.environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return template.render(
        name=name,
        goal=goal or f"{spec.direction.capitalize()} {spec.metric}.",
        model=model or (EXAMPLE_MODEL if calls_a_model(files) else None),
        asks=calls_a_model(files),
        workflow=workflow,
    ).encode()


def laboratory_manifests(
    folder: Path, files: dict[str, bytes], goal: str, lab: LabSpec, papers: int, subject_model: str | None
) -> bytes:
    name = resource_name(folder)
    campaign = {
        "goal": goal,
        "labs": [{"name": name}],
        "task": {"configMapRef": {"name": name}},
        **({"subjectModel": subject_model} if calls_a_model(files) else {}),
        "strategy": "Papers",
        "budget": {"papers": papers, "usd": max(10, _USD_A_PAPER * papers)},
    }
    specs = {"ResearchLab": lab.model_dump(mode="json", exclude_defaults=True), "Campaign": campaign}
    documents = [
        {"apiVersion": f"{GROUP}/{VERSION}", "kind": kind, "metadata": {"name": name}, "spec": spec}
        for kind, spec in specs.items()
    ]
    return yaml.safe_dump_all(documents, sort_keys=False, allow_unicode=True).encode()


def announce(
    folder: Path, files: dict[str, bytes], names: list[str], notices: list[str], as_json: bool
) -> None:
    for notice in notices:
        tell(f"Note: {notice}")
    if as_json:
        show_json({"folder": str(folder), "files": names, "notices": notices})
    else:
        show(f"Wrote {', '.join(names)} in {folder if folder.name else 'this folder'}.\n")
        show(_next_steps(folder, resource_name(folder)))


def calls_a_model(files: dict[str, bytes]) -> bool:
    return read_spec(files[SETTINGS]).asks or bool(
        re.search(rb"collegium_cell import.*\bask\b", files.get("solution.py", b""))
    )


def _fits_a_config_map(folder: Path) -> bool:
    """`kubectl --from-file` skips subfolders and links, and takes every other file, even a `.env`."""
    try:
        task = read_folder(folder)
    except CollegiumError:
        return False
    uploaded = {path.name for path in folder.iterdir() if path.is_file() and not path.is_symlink()}
    return uploaded - {MANIFESTS} == set(task) and sum(map(len, task.values())) < _CONFIG_MAP_BYTES


def _next_steps(folder: Path, name: str) -> str:
    task, manifests = quote(str(folder)), quote(str(folder / "campaign.yaml"))
    if _fits_a_config_map(folder):
        upload = f"kubectl create configmap {name} --from-file={task}"
    else:
        upload = f"collegium task push {task}, and put `digest:` in place of `configMapRef:`"
    return (
        f"Score the baseline:  collegium eval {task}\n"
        f"Run it here:         collegium run {manifests} --task {task}\n"
        f"Or on a cluster:     {upload}\n"
        f"                     kubectl apply -f {manifests}"
    )
