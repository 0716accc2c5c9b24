"""The overruns table: by how much each model has billed more tokens than a call allowed it."""

from typing import NamedTuple

from collegium_archive.database import Database

REMEMBERED_SECONDS = 30 * 86400


class Overrun(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0


class Overruns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, model: str, now: float) -> Overrun:
        sql = "SELECT input_tokens, output_tokens FROM overruns WHERE model = ? AND seen > ?"
        return Overrun(*self._database.row(sql, model, now - REMEMBERED_SECONDS) or ())

    def add(self, model: str, overrun: Overrun, now: float) -> bool:
        """Whether it is larger than any that is remembered."""
        known = self.of(model, now)
        largest = Overrun(*map(max, known, overrun))
        self._database.run("INSERT OR REPLACE INTO overruns VALUES (?, ?, ?, ?)", model, *largest, now)
        return largest != known
