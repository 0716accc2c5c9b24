"""Copies every table from one database to another, of either kind."""

from sqlalchemy import Table, delete, func, insert, select, text

from collegium_archive.stores.database import TABLES, Database

ROWS_AT_ONCE = 200


def copy_tables(source: Database, target: Database) -> None:
    """Replaces what `target` holds. Each needs a transaction, and the current format."""
    for table in TABLES.sorted_tables:
        target.run(delete(table))
        rows = source.connection.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
        for batch in rows.mappings().partitions():
            target.run_each(insert(table), [dict(row) for row in batch])
        if table.autoincrement_column is not None and (last := _last_number(source, table)):
            _go_on_after(target, table, last)


def _last_number(database: Database, table: Table) -> int:
    """The last that was given out. Its row may have been deleted, and a paper may still cite it."""
    highest = database.value(select(func.max(table.autoincrement_column))) or 0
    if database.is_sqlite:
        counted = database.value(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), name=table.name)
    else:
        counted = database.value(
            text("SELECT pg_sequence_last_value(:name)"), name=_sequence(database, table)
        )
    return int(max(highest, counted or 0))


def _go_on_after(database: Database, table: Table, last: int) -> None:
    if not database.is_sqlite:
        database.run(text("SELECT setval(:name, :last)"), name=_sequence(database, table), last=last)
    elif table.dialect_options["sqlite"]["autoincrement"]:
        database.run(text("DELETE FROM sqlite_sequence WHERE name = :name"), name=table.name)
        database.run(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), name=table.name, last=last)


def _sequence(database: Database, table: Table) -> str:
    assert table.autoincrement_column is not None
    return str(
        database.value(select(func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)))
    )
