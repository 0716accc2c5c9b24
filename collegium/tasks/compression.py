"""Unpacks a compressed file of rows, and never more of it than a table may hold."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from io import BufferedIOBase, BytesIO
from pathlib import PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import MAX_TABLE_BYTES, check_table_size


def _open_zstandard(packed: BytesIO) -> IO[bytes]:
    from pyarrow import CompressedInputStream

    stream: IO[bytes] = CompressedInputStream(packed, "zstd")
    return stream


_STREAMS: dict[str, Callable[[BytesIO], IO[bytes] | BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstandard,
}
COMPRESSED = (*_STREAMS, ".zip")


def whole_suffix(name: str) -> str:
    """The end of a name that tells its format, such as .csv or .csv.gz."""
    suffixes = PurePosixPath(name.lower()).suffixes
    return "".join(suffixes[-2:] if name.lower().endswith(COMPRESSED) else suffixes[-1:])


def unpack(name: str, content: bytes) -> tuple[str, bytes]:
    """The suffix and the content of the file inside, or of the file itself if it is not compressed."""
    path = PurePosixPath(name.lower())
    if path.suffix not in COMPRESSED:
        return path.suffix, content
    try:
        if path.suffix == ".zip":
            archive = ZipFile(BytesIO(content))
            inner = _only_file(name, archive)
            unpacked = archive.open(inner).read(MAX_TABLE_BYTES + 1)
        else:
            inner = path.stem
            unpacked = _STREAMS[path.suffix](BytesIO(content)).read(MAX_TABLE_BYTES + 1)
    # zipfile raises RuntimeError for a password, and for a method that it lacks.
    except (OSError, EOFError, ValueError, RuntimeError, BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise TaskError(
            f"{name} cannot be unpacked as {path.suffix}: {error}; copy it again, or give the file unpacked"
        ) from None
    check_table_size(name, len(unpacked))
    return PurePosixPath(inner).suffix.lower(), unpacked


def _only_file(name: str, archive: ZipFile) -> str:
    # macOS adds hidden files of its own to every archive.
    files = [
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    ]
    if len(files) != 1:
        raise TaskError(f"{name} holds {len(files):,} files {files[:8]}; unpack it, and name the table")
    return files[0]
