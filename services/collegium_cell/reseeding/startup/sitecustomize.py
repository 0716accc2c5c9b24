"""Python runs this as it starts, because a reseeded run has this folder first on its PYTHONPATH.

That Python may be any that a command names, and may not have the cell on its path.
"""

import importlib
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location

_FOLDER = __file__.rpartition("/")[0]


def _reseed() -> None:
    package = _FOLDER.rpartition("/")[0]
    spec = spec_from_file_location("_collegium_reseeding", f"{package}/__init__.py")
    assert spec and spec.loader
    reseeding = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(reseeding)
    reseeding.install()


def _run_the_hidden_sitecustomize() -> None:
    """Python imports only the first module of this name, and the image or the task may have its own."""
    sys.path[:] = [folder for folder in sys.path if folder != _FOLDER]
    ours = sys.modules.pop(__name__)
    try:
        if find_spec(__name__):
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    try:
        _reseed()
    finally:
        _run_the_hidden_sitecustomize()
