"""A person's own folder, as the tools work on it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.tasks import read_folder
from collegium.tools.base import Checkout, Folder

MARKER = ".collegium/checkout.json"


@dataclass(frozen=True)
class LocalFolder(Folder):
    path: Path
    campaign: str | None = None

    @classmethod
    def around(cls, path: Path) -> "LocalFolder":
        """The checkout that a folder lies in, or else that folder."""
        return cls(next((up for up in (path, *path.absolute().parents) if (up / MARKER).is_file()), path))

    @property
    def checkout(self) -> Checkout | None:
        """A clone of the record has no marker."""
        marker = self.path / MARKER
        return Checkout.model_validate_json(marker.read_bytes()) if marker.is_file() else None

    def mark(self, checkout: Checkout) -> None:
        self.write(
            {MARKER: checkout.model_copy(update={"campaign": self.campaign}).model_dump_json().encode()}
        )

    def sizes(self) -> dict[str, int]:
        if self.path.is_file():
            raise CollegiumError(f"{self.path} is a file. Name a folder.")
        files = read_folder(self.path) if self.path.exists() else {}
        return {path: len(content) for path, content in files.items()}

    def inner_path(self, path: str) -> str:
        whole, root = Path(path), self.path.absolute()
        return str(whole.relative_to(root)) if whole.is_relative_to(root) else path

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return {path: (self.path / path).read_bytes() for path in paths}

    def write(self, files: Mapping[str, bytes], remove: Collection[str] = ()) -> None:
        for path in remove:
            (self.path / path).unlink(missing_ok=True)
        for path, content in files.items():
            (self.path / path).parent.mkdir(parents=True, exist_ok=True)
            (self.path / path).write_bytes(content)

    def shell(self, command: str, seconds: float) -> str:
        raise CollegiumError("Nothing confines this folder, so Collegium runs no command in it. Use probe.")
