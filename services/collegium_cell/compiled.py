"""What compilers cached during the baseline's run. Every later run starts with a copy of its own.

No other run's cache is kept, since a candidate could plant code in it for the next one.
"""

from __future__ import annotations

import io
import os
import tarfile
from pathlib import Path
from typing import IO

from collegium_cell import scratch

OUTPUT = "compiled.tar"
"""Its name among the baseline's outputs."""
MOST_BYTES = 256 * 2**20
_FOLDER = "tmp/.compiled"
_VARIABLES = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUDA_CACHE_PATH", "JAX_COMPILATION_CACHE_DIR")
_ROOT = b"@COLLEGIUM_ROOT@"


def direct_compilers(root: Path) -> None:
    for name in _VARIABLES:
        os.environ.setdefault(name, str(root / _FOLDER / name.partition("_")[0].lower()))


def pack(root: Path, file: IO[bytes]) -> bool:
    """Whether there was anything. Files beyond the limit are left out, and so compiled again."""
    room, has_any = MOST_BYTES, False
    with tarfile.open(fileobj=file, mode="w") as tar:
        for path in scratch.matching_files(root, [_FOLDER]):
            size = path.stat().st_size + 2 * tarfile.BLOCKSIZE
            if size <= room:
                room, has_any = room - size, True
                content = _moved(path.name, path.read_bytes(), bytes(root), _ROOT)
                member = tarfile.TarInfo(str(path.relative_to(root / _FOLDER)))
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    file.flush()
    return has_any


def unpack(descriptor: int, root: Path) -> None:
    with os.fdopen(descriptor, "rb") as file:
        file.seek(0)
        (root / _FOLDER).mkdir()
        with tarfile.open(fileobj=file) as tar:
            for member in tar:
                if member.isfile() and (packed := tar.extractfile(member)):
                    content = _moved(member.name, packed.read(), _ROOT, bytes(root))
                    scratch.write_files(root / _FOLDER, {member.name: content})


def _moved(name: str, content: bytes, old: bytes, new: bytes) -> bytes:
    """Triton lists its files by their whole paths, and each cell has another root."""
    return content.replace(old, new) if name.endswith(".json") else content
