"""Tasks' folders for tests."""

import json
from pathlib import Path


def write(folder: Path, files: dict[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def as_lines(rows) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
