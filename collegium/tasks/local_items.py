"""Points a task at a local copy of its items."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from collegium.api.task import Item
from collegium.tasks.compression import whole_suffix
from collegium.tasks.errors import TaskError
from collegium.tasks.limits import check_table_size
from collegium.tasks.read_options import ReadOptions
from collegium.tasks.rows import read_rows
from collegium.tasks.solution import SETTINGS
from collegium.tasks.spec import read_spec
from collegium.tasks.text import decode, read_settings


def read_file(path: Path) -> bytes:
    try:
        check_table_size(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise TaskError(f"{path} cannot be read: {error.strerror}; check the path") from None


def with_items(
    files: Mapping[str, bytes], path: Path, options: ReadOptions | None = None
) -> dict[str, bytes]:
    """The task's files, with `path` as the source of its items."""
    items = read_spec(files[SETTINGS]).items if SETTINGS in files else None
    if items is None or items.seeds:
        raise TaskError(f"the task has no rows for {path} to stand in for; leave the file out")
    content = read_file(path)
    if options:
        # Read once here, so that an error names the person's own file and options.
        read_rows(str(path), content, [], options)
    return _with_file(files, f"items{whole_suffix(path.name)}", content, options.given() if options else {})


def with_only(files: Mapping[str, bytes], items: Sequence[Item]) -> dict[str, bytes]:
    """The task's files, with these items for development and none sealed."""
    lines = "".join(json.dumps(item.row, ensure_ascii=False) + "\n" for item in items)
    return _with_file(files, "items.jsonl", lines.encode(), {"sealed": 0, "limit": None})


def _with_file(
    files: Mapping[str, bytes], name: str, content: bytes, changes: dict[str, Any]
) -> dict[str, bytes]:
    settings = read_settings(SETTINGS, files[SETTINGS])
    items = settings["items"]
    sources = [items.pop("file", ""), items.get("sealed") if "sealed" in changes else ""]
    replaced = {posixpath.normpath(str(source)) for source in sources}
    items.pop("huggingface", None)
    # These described the old file. A sealed file that stays still needs them.
    if posixpath.normpath(str(items.get("sealed"))) not in files.keys() - replaced:
        for setting in ("encoding", "separator", "sheet"):
            items.pop(setting, None)
    settings["items"] = {"file": name} | items | changes
    # The comments at the top credit the data.
    credit = takewhile(lambda line: line.startswith("#"), decode(SETTINGS, files[SETTINGS]).splitlines(True))
    text = "".join(credit) + yaml.dump(settings, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    kept = {other: content for other, content in files.items() if other not in replaced}
    return kept | {SETTINGS: text.encode(), name: content}


class _Dumper(yaml.SafeDumper):
    """Keeps a description's lines as lines."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
