"""Writes a new task and its manifests, and never over a person's files."""

import re
from contextlib import suppress
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from pydantic import TypeAdapter, ValidationError

from collegium.api.base import CollegiumError
from collegium.api.scalars import ModelName
from collegium.tasks import read_folder
from collegium.tasks.folder import MANIFESTS
from collegium.tasks.solution import SETTINGS
from collegium.tasks.spec import read_spec

_HERE = Path(__file__).parent
_USUAL_MODEL = "openai/gpt-4o-mini"


def starter_files() -> dict[str, bytes]:
    return read_folder(_HERE / "starter")


def resource_name(folder: Path) -> str:
    return re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower())[:40].strip("-") or "task"


def write_task(folder: Path, files: dict[str, bytes], model: str | None) -> list[str]:
    """Returns the names of the files, the manifests among them."""
    files = files | {MANIFESTS: _manifests(resource_name(folder), files, model)}
    written: list[Path] = []
    try:
        if taken := sorted(name for name in files if (folder / name).exists()):
            raise CollegiumError(f"{folder} already has {', '.join(taken)}; name another folder")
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


def _manifests(name: str, files: dict[str, bytes], model: str | None) -> bytes:
    spec = read_spec(files[SETTINGS])
    try:
        TypeAdapter(ModelName | None).validate_python(model)
    except ValidationError:
        raise CollegiumError(f"--model {model}: give provider/name, such as {_USUAL_MODEL}") from None
    source = (_HERE / "campaign.yaml.j2").read_text(encoding="utf-8")
    template = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    ).from_string(source)
    return template.render(
        name=name,
        goal=f"{spec.direction.capitalize()} {spec.metric}.",
        model=model or (_USUAL_MODEL if spec.asks else None),
        asks=spec.asks,
    ).encode()
