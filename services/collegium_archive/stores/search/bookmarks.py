"""How far the index has come."""

import asyncio
from pathlib import Path

from collegium_archive.system import files


class Bookmark:
    """Papers, and changes to them, are taken in order. So one number says which have been."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.number = int(path.read_text()) if path.exists() else 0

    async def move(self, number: int) -> None:
        await asyncio.to_thread(files.replace, self._path, str(number).encode(), self._path.parent)
        self.number = number
