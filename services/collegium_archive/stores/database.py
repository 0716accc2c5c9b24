"""The connection to the database. Only the event loop uses it, so no transaction may span an `await`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter
from sqlalchemy import (
    URL,
    BigInteger,
    ColumnElement,
    Connection,
    Delete,
    Dialect,
    Executable,
    Insert,
    Integer,
    MetaData,
    NullPool,
    Select,
    Table,
    Text,
    TypeDecorator,
    Update,
    cast,
    create_engine,
    delete,
    event,
    func,
    literal,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import ArgumentError

from collegium.api.base import CollegiumError
from collegium.extras import require_extra
from collegium_archive.stores.prepared import AnyRow, PreparedStatement

if TYPE_CHECKING:
    from sqlalchemy.dialects import sqlite

TABLES = MetaData()
Serial = BigInteger().with_variant(Integer, "sqlite")
"""For a primary key that the database counts up. SQLite does that only for a column declared INTEGER."""
_SQLITE_SETTINGS = ("PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL")
# A replica that hangs, or whose node is gone, must not keep a campaign locked.
_SERVER_SETTINGS = ("SET idle_in_transaction_session_timeout = '20s'",)
_NOTICING_SILENCE: dict[str, Any] = {
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "15000",
}
_Forms = dict[tuple[str, ...], PreparedStatement | None]
"""Of one statement, by the names of the values that it is given."""
_LOCK = "SELECT pg_advisory_xact_lock{}(hashtextextended(current_schema() || :name, 0))"
_LOCKS = {False: text(_LOCK.format("")), True: text(_LOCK.format("_shared"))}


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


def server_url(written: str) -> URL:
    """No error repeats it, since it may hold a password."""
    if not written.startswith(("postgresql://", "postgres://")):
        raise CollegiumError("--database must be like postgresql://user:password@host:5432/name.")
    require_extra("psycopg", "shared", "--database")
    try:
        url = make_url(written).set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        raise CollegiumError("--database is not a URL. In a password, write @ as %40 and / as %2F.") from None
    return url.set(query=_NOTICING_SILENCE | dict(url.query))


class Database:
    """A statement outside `transaction` commits by itself, so that a read costs no BEGIN and COMMIT.

    If a server goes away, the statement or transaction under way fails, and the next one connects again.
    """

    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # Parameters are kept out of errors, since they may be a tenant's code or sealed items.
        engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
            hide_parameters=True,
            connect_args={"check_same_thread": False} if self.is_sqlite else {},
        )
        event.listen(engine, "connect", self._configure)
        self._connection = engine.connect()
        self._in_transaction = False
        self._era = object()
        self._prepared: WeakKeyDictionary[Executable, _Forms] = WeakKeyDictionary()

    def _configure(self, connection: Any, _: object) -> None:
        for setting in _SQLITE_SETTINGS if self.is_sqlite else _SERVER_SETTINGS:
            connection.execute(setting)

    @property
    def connection(self) -> Connection:
        if self._connection.invalidated and not self._in_transaction:
            self._connection.rollback()
        return self._connection

    @property
    def driver_arguments(self) -> dict[str, Any]:
        """For another connection, made without SQLAlchemy."""
        return dict(self._connection.dialect.create_connect_args(self.url)[1])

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
    def snapshot(self) -> Iterator[None]:
        """Reads a server as it was at one moment, however slowly. Afterwards, close the connection."""
        self.connection.exec_driver_sql("SET idle_in_transaction_session_timeout = 0")
        self.connection.commit()
        self.connection.execution_options(isolation_level="REPEATABLE READ")
        with self.connection.begin():
            yield

    def batch(self) -> AbstractContextManager[None]:
        """Has SQLite flush once for several transactions. On a server they would keep all their locks."""
        return self.transaction() if self.is_sqlite else nullcontext()

    def lock(self, name: str, shared: bool = False) -> None:
        """Until the transaction ends, no other replica passes this lock, unless both share it."""
        if not self.is_sqlite:
            self.run(_LOCKS[shared], name=name)

    def forget(self) -> None:
        """Ends the era, after rows were changed past the stores that cache them."""
        self._era = object()

    @contextmanager
    def _outermost(self) -> Iterator[None]:
        self._begin()
        self._in_transaction = True
        try:
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            if self.is_sqlite:
                # After a failed commit SQLAlchemy sends no rollback, and SQLite may still need one.
                self._driver.rollback()
            raise
        finally:
            self._in_transaction = False

    def _begin(self) -> None:
        if not self.is_sqlite:
            self.connection.exec_driver_sql("BEGIN")
            return
        # SQLAlchemy commits only if it has begun, which on this connection sends nothing.
        if not self.connection.in_transaction():
            self.connection.begin()
        self._driver.execute("BEGIN")

    def run(self, statement: Executable, /, **values: Any) -> None:
        self._execute(statement, values)

    def run_each(self, statement: Executable, values: Sequence[Mapping[str, Any]]) -> None:
        if values:
            self.connection.execute(statement, values)

    def rows(self, statement: Executable, /, **values: Any) -> Sequence[AnyRow]:
        return self._execute(statement, values)

    def row(self, statement: Executable, /, **values: Any) -> AnyRow | None:
        return next(iter(self._execute(statement, values)), None)

    def column(self, statement: Executable, /, **values: Any) -> list[Any]:
        return [row[0] for row in self._execute(statement, values)]

    def value(self, statement: Executable, /, **values: Any) -> Any:
        return next(iter(self.column(statement, **values)), None)

    def _execute(self, statement: Executable, values: Mapping[str, Any]) -> Sequence[AnyRow]:
        """On SQLite, a statement that is used a second time is prepared. Most others are used only once."""
        names, forms = tuple(values), self._prepared.get(statement)
        if forms and (prepared := forms.get(names)):
            return prepared.rows(self._driver, values)
        result = self.connection.execute(statement, values)
        columns, rows = (list(result.keys()), result.all()) if result.returns_rows else ([], [])
        if self.is_sqlite and isinstance(statement, Select | Insert | Update | Delete):
            if forms is None:
                self._prepared[statement] = {}
            elif names not in forms:
                forms[names] = PreparedStatement.of(statement, values, columns, self.connection.dialect)
        return rows

    @property
    def _driver(self) -> Any:
        return self.connection.connection.driver_connection

    def insert(self, table: Table) -> "sqlite.Insert":
        """An INSERT that takes an ON CONFLICT clause. Both dialects have one, with the same methods."""
        dialect = import_module(f"sqlalchemy.dialects.{self.connection.dialect.name}")
        statement: sqlite.Insert = dialect.insert(table)
        return statement

    def upsert(self, table: Table) -> "sqlite.Insert":
        """An INSERT that replaces the row with the same primary key."""
        statement = self.insert(table)
        others = {
            column.name: column for column in statement.excluded if column.name not in table.primary_key.c
        }
        return statement.on_conflict_do_update(index_elements=table.primary_key, set_=others)

    def move_rows(self, table: Table, old: str, new: str) -> None:
        """From one namespace to another, in a table whose key has it. A row that is there already stays."""
        columns = [literal(new) if column.name == "namespace" else column for column in table.c]
        rows = select(*columns).where(table.c.namespace == old)
        self.run(self.insert(table).from_select(table.c.keys(), rows).on_conflict_do_nothing())
        self.run(delete(table).filter_by(namespace=old))

    def rewrite(self) -> None:
        """SQLite leaves what was deleted in its file's free space. A server vacuums by itself."""
        if self.is_sqlite:
            self.connection.exec_driver_sql("VACUUM")
            self.empty_log()

    def empty_log(self) -> None:
        """Moves what SQLite has in its write-ahead log into the database's own file."""
        if self.is_sqlite:
            self.connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def close(self) -> None:
        self._connection.close()
