"""SQLite connections. One thread uses them, the event loop's, so no transaction may span an `await`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from collegium.api.base import CollegiumError

MIGRATIONS = Path(__file__).parent / "migrations"


class Database:
    def __init__(self, path: Path, *, durable: bool) -> None:
        self.path = path
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.execute("PRAGMA journal_mode = WAL")
        self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")

    def migrate(self, scripts: list[str]) -> None:
        """Runs the scripts that this file has not seen, each in one transaction."""
        version = self.value("PRAGMA user_version")
        if version > len(scripts):
            raise CollegiumError(f"{self.path} was written by a newer Collegium. Upgrade this one.")
        for number, script in enumerate(scripts[version:], start=version + 1):
            self._connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._connection.execute("BEGIN")
        with self._connection:
            yield

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        return self.run(sql, *values).fetchall()

    def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def insert(self, table: str, **columns: Any) -> int:
        marks = ", ".join("?" * len(columns))
        cursor = self.run(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", *columns.values())
        return cursor.lastrowid or 0

    def replace_with(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as other:
            other.backup(self._connection)

    def close(self) -> None:
        self._connection.close()


def open_state(path: Path) -> Database:
    database = Database(path, durable=True)
    database.migrate([script.read_text() for script in sorted(MIGRATIONS.glob("*.sql"))])
    return database
