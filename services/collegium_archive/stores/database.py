"""The connection to the database. Only the event loop uses it, so no transaction may span an `await`."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from sqlalchemy import (
    URL,
    BigInteger,
    ColumnElement,
    CursorResult,
    Dialect,
    Executable,
    Integer,
    MetaData,
    NullPool,
    Row,
    Table,
    Text,
    TypeDecorator,
    cast,
    create_engine,
    func,
)

if TYPE_CHECKING:
    from sqlalchemy.dialects.sqlite import Insert

TABLES = MetaData()
AnyRow = Row[*tuple[Any, ...]]
Serial = BigInteger().with_variant(Integer, "sqlite")
"""For a primary key that the database counts up. SQLite does that only for a column declared INTEGER."""


class Json(TypeDecorator[Any]):
    """A column that holds a value of a Python type, as JSON text. No query looks inside it."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)


def total(amount: ColumnElement[int]) -> ColumnElement[int]:
    """The sum as a whole number, and 0 for no rows."""
    return cast(func.coalesce(func.sum(amount), 0), BigInteger)


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


class Database:
    """A statement outside `transaction` commits by itself, so that a read costs no BEGIN and COMMIT."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # Parameters are kept out of errors, since they may be a tenant's code or sealed items.
        engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
            hide_parameters=True,
            connect_args={"check_same_thread": False} if self.is_sqlite else {},
        )
        self.connection = engine.connect()
        self._in_transaction = False
        self._era = object()
        if self.is_sqlite:
            self.connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            self.connection.exec_driver_sql("PRAGMA synchronous = FULL")

    @property
    def era(self) -> object:
        """The same object for as long as rows change only by this connection's writes, and none is undone.

        The state folder's lock keeps other writers from SQLite. Nothing keeps them from a server.
        """
        return self._era if self.is_sqlite else object()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside another one it is a savepoint, whose failure undoes only its own work."""
        try:
            with self.connection.begin_nested() if self._in_transaction else self._outermost():
                yield
        except BaseException:
            self._era = object()
            raise

    @contextmanager
    def _outermost(self) -> Iterator[None]:
        self.connection.exec_driver_sql("BEGIN")
        self._in_transaction = True
        try:
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise
        finally:
            self._in_transaction = False

    def run(self, statement: Executable, /, **values: Any) -> CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, values)

    def run_each(self, statement: Executable, values: Sequence[Mapping[str, Any]]) -> None:
        if values:
            self.connection.execute(statement, values)

    def rows(self, statement: Executable, /, **values: Any) -> Sequence[AnyRow]:
        return self.connection.execute(statement, values).all()

    def row(self, statement: Executable, /, **values: Any) -> AnyRow | None:
        return self.connection.execute(statement, values).first()

    def column(self, statement: Executable, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, **values)]

    def value(self, statement: Executable, /, **values: Any) -> Any:
        return self.connection.execute(statement, values).scalar()

    def insert(self, table: Table) -> "Insert":
        """An INSERT that takes an ON CONFLICT clause. Both dialects have one, with the same methods."""
        statement: Insert = import_module(f"sqlalchemy.dialects.{self.connection.dialect.name}").insert(table)
        return statement

    def upsert(self, table: Table) -> "Insert":
        """An INSERT that replaces the row with the same primary key."""
        statement = self.insert(table)
        others = {
            column.name: column for column in statement.excluded if column.name not in table.primary_key.c
        }
        return statement.on_conflict_do_update(index_elements=table.primary_key, set_=others)

    def replace_with(self, path: Path) -> None:
        """SQLite only. It happens whole or not at all."""
        live = self.connection.connection.driver_connection
        assert isinstance(live, sqlite3.Connection)
        with closing(sqlite3.connect(path)) as other:
            other.backup(live)
        self._era = object()

    def empty_log(self) -> None:
        """Moves what SQLite has in its write-ahead log into the database's own file."""
        if self.is_sqlite:
            self.connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def close(self) -> None:
        self.connection.close()
