"""A sandbox's init container: copies the referee and the cell to where any image's Python finds them."""

import shutil
import sys
from importlib.resources import files
from pathlib import Path

from uv import find_uv_bin

PACKAGES = ("collegium_referee", "collegium_cell", "collegium_model_apis")


def install(folder: Path) -> None:
    for package in PACKAGES:
        shutil.copytree(str(files(package)), folder / package, dirs_exist_ok=True)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
    if "--with-uv" in sys.argv:
        shutil.copy(find_uv_bin(), Path(sys.argv[1], "uv"))
