"""What a candidate prints: its beginning, its end, and for a command the score in it."""

from __future__ import annotations

import re
from typing import Any

from collegium_referee.early_stop import CurveEarlyStop
from collegium_referee.faults import RunFailed, fit

MAX_PRINTED = 64 * 2**20
_HEAD, _TAIL = 4000, 12_000
_WINDOW = 2**18
_LIVE = 8000


class Output:
    def __init__(self, pattern: str | None, early_stop: CurveEarlyStop) -> None:
        self.early_stop = early_stop
        self._pattern = re.compile(pattern, re.MULTILINE) if pattern else None
        self._size = 0
        self._head = b""
        self._tail = b""
        self._latest = (b"", 0)
        """The last bytes and the size, in one value, since another thread reads them."""
        self._unsearched = bytearray()
        self._match: str | None = None

    def add(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._latest = ((self._latest[0] + chunk)[-_LIVE:], self._size)
        room = _HEAD - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-_TAIL:]
        if self._pattern:
            self._unsearched += chunk
            if len(self._unsearched) > 2 * _WINDOW:
                self._search()
                # The newer half is searched again with what follows, for a match that a chunk's end cut.
                line = self._unsearched.find(b"\n", _WINDOW, _WINDOW + _WINDOW // 2)
                del self._unsearched[: max(line + 1, _WINDOW)]
        self.early_stop.read(chunk)
        if self._size > MAX_PRINTED:
            raise RunFailed("crashed", f"the candidate printed over {MAX_PRINTED // 2**20} MiB; print less")

    def take_match(self) -> str | None:
        """The first group of the last match since this was last called."""
        self._search()
        match, self._match = self._match, None
        self._unsearched.clear()
        return match

    def text(self) -> str:
        left_out = self._size - len(self._head) - len(self._tail)
        gap = f"\n… {left_out:,} bytes left out …\n".encode() if left_out else b""
        return fit((self._head + gap + self._tail).decode(errors="replace"))

    def so_far(self) -> dict[str, Any]:
        """The fields of a heartbeat. A progress bar ends its lines with a carriage return."""
        latest, size = self._latest
        end = max(latest.rfind(b"\n"), latest.rfind(b"\r")) + 1
        return {"output": fit(latest[:end].decode(errors="replace")), "printed": size - len(latest) + end}

    def last_lines(self) -> str:
        return "\n".join(self.text()[-2000:].strip().splitlines()[-20:])

    def _search(self) -> None:
        assert self._pattern
        for match in self._pattern.finditer(self._unsearched.decode(errors="replace")):
            self._match = match[1]
