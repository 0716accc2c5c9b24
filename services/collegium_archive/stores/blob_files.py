"""Where blobs' bytes are: a folder, or a bucket. Any thread or process may use one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from collegium_archive.system import files


def digest_of(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"


def name_of(digest: str) -> str:
    """A blob's path in a folder, a bucket or a backup."""
    hexadecimal = digest.removeprefix("sha256:")
    return f"{hexadecimal[:2]}/{hexadecimal[2:]}"


def digest_named(name: str) -> str:
    return f"sha256:{name.replace('/', '')}"


@dataclass(frozen=True)
class BlobFiles(ABC):
    """A write is durable when it returns. A failure is an OSError; a missing blob, FileNotFoundError."""

    staging: Path

    def put(self, content: bytes) -> str:
        self.put_all([content])
        return digest_of(content)

    async def put_stream(self, parts: AsyncIterable[bytes]) -> tuple[str, int]:
        """The digest and the size. Only a part at a time is in memory."""
        hashed, size = sha256(), 0
        with files.drafted(self.staging) as draft:
            async for part in parts:
                hashed.update(part)
                size += await asyncio.to_thread(draft.write, part)
            digest = f"sha256:{hashed.hexdigest()}"
            await asyncio.to_thread(draft.flush)
            await asyncio.to_thread(self.take, Path(draft.name), digest)
        return digest, size

    def get(self, digest: str) -> bytes:
        with self.open(digest) as blob:
            return blob.read()

    @abstractmethod
    def put_all(self, contents: list[bytes]) -> None: ...

    @abstractmethod
    def take(self, file: Path, digest: str) -> None:
        """Makes a blob of a file in the staging folder, which may be gone afterwards."""

    @abstractmethod
    def open(self, digest: str) -> BinaryIO: ...

    @abstractmethod
    def size(self, digest: str) -> int: ...

    @abstractmethod
    def digests(self) -> Iterator[str]: ...

    @abstractmethod
    def delete(self, digests: list[str]) -> None:
        """At most a thousand. One that is missing is no error."""


@dataclass(frozen=True)
class BlobFolder(BlobFiles):
    root: Path

    def put_all(self, contents: list[bytes]) -> None:
        files.replace_all({self._path(digest_of(content)): content for content in contents}, self.staging)

    def take(self, file: Path, digest: str) -> None:
        files.move(file, self._path(digest))

    def open(self, digest: str) -> BinaryIO:
        return self._path(digest).open("rb")

    def size(self, digest: str) -> int:
        return self._path(digest).stat().st_size

    def digests(self) -> Iterator[str]:
        return (digest_named(str(path.relative_to(self.root))) for path in self.root.glob("??/*"))

    def delete(self, digests: list[str]) -> None:
        for digest in digests:
            self._path(digest).unlink(missing_ok=True)

    def _path(self, digest: str) -> Path:
        return self.root / name_of(digest)
