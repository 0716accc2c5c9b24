"""What a campaign's runs have shown so far, against which a new one's signals are measured.

It is kept for each scope's owner, so that no signal tells an isolated agent of another's work.
"""

import json
from collections.abc import Sequence

from collegium_archive.database import Database


class Coverage:
    def __init__(self, database: Database) -> None:
        self._database = database

    def is_first(self, uid: str, owner: str, mark: str) -> bool:
        return (
            self._database.run("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", uid, owner, mark).rowcount > 0
        )

    def frontier(self, uid: str, owner: str) -> list[float] | None:
        best = self._database.value("SELECT best FROM frontiers WHERE campaign = ? AND owner = ?", uid, owner)
        return json.loads(best) if best else None

    def push(self, uid: str, owner: str, best: Sequence[float]) -> None:
        self._database.run("INSERT OR REPLACE INTO frontiers VALUES (?, ?, ?)", uid, owner, json.dumps(best))
