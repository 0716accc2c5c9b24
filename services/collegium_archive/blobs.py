"""Tasks, uploads, outputs and transcripts, by digest."""

from hashlib import sha256
from pathlib import Path

from collegium_archive import files


class Blobs:
    def __init__(self, folder: Path, staging: Path) -> None:
        self._folder = folder
        self._staging = staging

    def put(self, content: bytes) -> str:
        digest = f"sha256:{sha256(content).hexdigest()}"
        if not self.path(digest).exists():
            files.replace(self.path(digest), content, self._staging, durable=True)
        return digest

    def get(self, digest: str) -> bytes:
        return self.path(digest).read_bytes()

    def path(self, digest: str) -> Path:
        name = digest.removeprefix("sha256:")
        return self._folder / name[:2] / name[2:]
