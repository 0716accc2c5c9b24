"""Fetches a data set's rows from the Hugging Face Hub. Its files are read as data; no script is run."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from collegium.api.task import HuggingFaceItems
from collegium.tasks.errors import TaskError
from collegium.tasks.limits import MAX_TASK_BYTES, check_item_count
from collegium.tasks.rows import SUFFIXES, Row, read_rows

_SPLIT_WORDS = {
    "train": "train|training",
    "validation": "validation|valid|val|dev",
    "test": "test|testing|eval|evaluation",
}


def fetch_rows(source: HuggingFaceItems, notices: list[str]) -> list[Row]:
    import httpx2
    from huggingface_hub import HfApi, errors

    hub = HfApi()
    try:
        info = hub.dataset_info(source.dataset, revision=source.revision, files_metadata=True, timeout=30)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or []}
        names = _choose(source, info.card_data.get("configs") if info.card_data else None, sorted(sizes))
        _check_size(source.dataset, sum(sizes[name] for name in names))
        paths = [
            hub.hf_hub_download(source.dataset, n, repo_type="dataset", revision=info.sha) for n in names
        ]
    except errors.GatedRepoError:
        raise _unavailable(source, "it is gated: accept its terms there and set HF_TOKEN") from None
    except errors.RevisionNotFoundError:
        raise _unavailable(source, f"it has no revision {source.revision!r}: check that") from None
    except errors.RepositoryNotFoundError:
        raise _unavailable(source, "it is private or not there: check the name and HF_TOKEN") from None
    except (httpx2.HTTPError, OSError, errors.HFValidationError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise _unavailable(source, f"{cause}: check the network and HF_ENDPOINT") from None
    rows: list[Row] = []
    for name, path in zip(names, paths, strict=True):
        rows += read_rows(f"{source.dataset}/{name}", Path(str(path)).read_bytes(), notices)
        check_item_count(source.dataset, len(rows))
    if not rows:
        raise TaskError(f"{source.dataset}: the split {source.split!r} has no rows; choose another")
    if source.revision != info.sha:
        notices.append(f"{source.dataset} was read at revision {info.sha}")
    return rows


def _unavailable(source: HuggingFaceItems, cause: str) -> TaskError:
    return TaskError(
        f"cannot fetch {source.dataset} from Hugging Face: {cause}, or use a local copy "
        "(items.file in task.yaml; for a built-in task, collegium init --builtin NAME --items FILE)"
    )


def _choose(source: HuggingFaceItems, configs: list[dict[str, Any]] | None, names: list[str]) -> list[str]:
    """The split's files, by the Hub's rules: the card's `configs`, or else the files' names."""
    names = [name for name in names if name.endswith((*SUFFIXES, ".parquet"))]
    config = _config(source, configs or [{"config_name": "default"}])
    if folder := config.get("data_dir"):
        names = [name for name in names if name.startswith(f"{folder.rstrip('/')}/")]
    if declared := config.get("data_files"):
        entries = declared if isinstance(declared, list) else [declared]
        splits: dict[str, list[str]] = {}
        for entry in entries:
            split, paths = (entry["split"], entry["path"]) if isinstance(entry, dict) else ("train", entry)
            for path in paths if isinstance(paths, list) else [paths]:
                pattern = f"{folder.rstrip('/')}/{path}" if folder else path
                splits.setdefault(split, []).extend(name for name in names if fnmatchcase(name, pattern))
    else:
        splits = {
            split: [name for name in names if re.search(rf"(^|[-._ /\d])({words})[-._ /\d]", name)]
            for split, words in (_SPLIT_WORDS | {source.split: _words(source.split)}).items()
        }
        if not any(splits.values()):
            splits = {"train": names}
    if not splits.get(source.split):
        found = ", ".join(split for split, files in splits.items() if files) or "none in a readable format"
        raise TaskError(f"{source.dataset} has no split {source.split!r}; its splits are: {found}")
    return splits[source.split]


def _words(split: str) -> str:
    return _SPLIT_WORDS.get(split, re.escape(split))


def _config(source: HuggingFaceItems, configs: list[dict[str, Any]]) -> dict[str, Any]:
    for config in configs:
        is_default = len(configs) == 1 or config.get("default") or config.get("config_name") == "default"
        if config.get("config_name") == source.config or (source.config is None and is_default):
            return config
    known = ", ".join(str(config.get("config_name")) for config in configs)
    raise TaskError(f"{source.dataset}: set items.huggingface.config to one of: {known}")


def _check_size(name: str, size: int) -> None:
    if size > MAX_TASK_BYTES:
        raise TaskError(f"{name}: the split is over {MAX_TASK_BYTES >> 20} MiB; save a sample as items.file")
