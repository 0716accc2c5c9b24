"""Which files a run may read and write."""

from __future__ import annotations

import glob
import os
import site
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from collegium_cell.confinement.landlock import EVERYTHING, READ, READ_DIR, READ_FILE, TRUNCATE, WRITE_FILE

_PACKAGE = Path(__file__).resolve().parent.parent
_BUILT_IN_TASKS = "collegium/tasks/builtin"
_SOFTWARE = ("/usr", "/bin", "/sbin", "/lib*", "/opt", "/nix/store", "/home/linuxbrew/.linuxbrew")
# Not all of /etc: root owns its secrets, and needs no capability to read them.
_CONFIGURATION = (
    *("ld.so.*", "alternatives", "localtime", "timezone", "locale.alias", "os-release", "*_version"),
    *("passwd", "group", "nsswitch.conf", "hosts", "host.conf", "gai.conf", "protocols", "services"),
    *(
        "mime.types",
        "fonts",
        "ssl/certs",
        "ssl/openssl.cnf",
        "python3*",
        "java*",
        "R",
        "OpenCL",
        "matplotlibrc",
    ),
)
# Not all of a prefix: `python -m venv .` makes one of a whole project.
_IN_PREFIX = ("bin", "lib*", "include", "share", "pyvenv.cfg", "ssl", "targets", "nvvm", "*-conda-*")
_NOT_OF_THE_IMAGE = ("dev", "proc", "sys", "run", "tmp", "home", "root")
_OTHER_PYTHONS = ("/usr", "/usr/local", "/opt/*", "/opt/*/envs/*", "/opt/*/pkgs/*")
_DEVICES = ("null", "zero", "full", "random", "urandom")
_GPU_DEVICES = ("nvidia*", "kfd", "dri/renderD*", "dxg")


class FileAccess(NamedTuple):
    scratch: Path
    shared_memory: Path
    container: bool
    data: Path | None
    hidden: tuple[Path, ...]
    allowed: tuple[Path, ...] = ()
    gpus: bool = True


def grants(file_access: FileAccess, conceal: list[str]) -> Iterator[tuple[Path, int]]:
    private = [
        *file_access.hidden,
        Path(tempfile.gettempdir()),
        Path(os.environ.get("HOME") or "/"),
        Path("/var/run"),
    ]
    hidden = {path.resolve() for path in (*private, *_concealed(conceal))} - {Path("/")}
    roots = {path.resolve() for path in _readable(file_access)}
    if file_access.data:
        # Data that a person names is meant to be read, even if it is the task's own folder or /tmp.
        hidden -= {file_access.data.resolve()} - {path.resolve() for path in file_access.hidden}
        roots.add(file_access.data.resolve())
    for root in roots:
        yield from _around(root, hidden)
    # Python lists a folder before it imports from it.
    yield _PACKAGE.parent, READ_DIR
    yield Path("/sys"), READ
    # Landlock itself closes other processes' environ, mem and fd.
    yield Path("/proc"), READ
    yield from devices(Path("/dev"), file_access.gpus)
    yield file_access.scratch, EVERYTHING
    if file_access.container:
        yield file_access.shared_memory, EVERYTHING
    if may_write_proc(file_access):
        yield Path("/proc"), WRITE_FILE | TRUNCATE


def devices(folder: Path, gpus: bool = True) -> Iterator[tuple[Path, int]]:
    for device in _matches([str(folder)], (*_DEVICES, *_GPU_DEVICES) if gpus else _DEVICES):
        yield device, READ_FILE | READ_DIR | WRITE_FILE


def may_write_proc(file_access: FileAccess) -> bool:
    """CUDA does not start unless it can name its threads there. Root could set the kernel up there too."""
    return file_access.container and os.geteuid() != 0


def _readable(file_access: FileAccess) -> Iterator[Path]:
    yield _PACKAGE
    yield from file_access.allowed
    yield from _matches({sys.prefix, sys.base_prefix, sys.exec_prefix}, _IN_PREFIX)
    # Not all of sys.path, where an editable install puts a whole checkout.
    yield from map(Path, site.getsitepackages())
    if site.ENABLE_USER_SITE:
        yield Path(site.getusersitepackages())
    for variable in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        yield from (Path(part) for part in os.environ.get(variable, "").split(":") if part.startswith("/"))
    if file_access.container:
        yield from (path for path in Path("/").iterdir() if path.name not in _NOT_OF_THE_IMAGE)
    else:
        yield from _matches([""], [pattern[1:] for pattern in _SOFTWARE])
        yield from _matches(["/etc"], _CONFIGURATION)


def _concealed(conceal: list[str]) -> Iterator[Path]:
    """Every copy in the usual places, since a second Python may have the same package."""
    others = _matches([sys.base_prefix], ["lib*/python3*/*-packages"])
    elsewhere = _matches([""], [f"{prefix[1:]}/lib*/python3*/*-packages" for prefix in _OTHER_PYTHONS])
    checkout = _PACKAGE.parent.parent
    folders = [*filter(None, sys.path), *map(str, (*others, *elsewhere, checkout))]
    yield from _matches(folders, [*conceal, _BUILT_IN_TASKS])
    if (checkout / _BUILT_IN_TASKS).exists():
        yield from (checkout / name for name in (".git", "build", "dist"))


def _matches(folders: Iterable[str], patterns: Iterable[str]) -> Iterator[Path]:
    for folder in folders:
        for pattern in patterns:
            yield from map(Path, glob.glob(f"{glob.escape(folder)}/{pattern}"))  # noqa: PTH207


def _around(path: Path, hidden: set[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock can only allow, so a path is hidden by allowing everything beside it."""
    if path in hidden:
        return
    beneath = {inner for inner in hidden if path in inner.parents}
    if not beneath:
        yield path, READ
        return
    yield path, READ_DIR
    with suppress(OSError):
        for child in path.iterdir():
            yield from _around(child, beneath)
