"""Opens a database, and brings one of an older format up to date.

Each file in `versions/` is an Alembic revision whose id is the format version that it leads to. It spells out
its own tables, since those in the stores move on. All that are due run in one transaction, so an archive that
is killed half-way finds its old data whole.
"""

from pathlib import Path

from sqlalchemy import URL, Column, String, Table, insert, inspect, select
from sqlalchemy.exc import OperationalError

from collegium.api.base import CollegiumError
from collegium_archive.stores.database import TABLES, Database

FORMAT_VERSION = 4
VERSION = Table("alembic_version", TABLES, Column("version_num", String(32), primary_key=True))


def open_database(url: URL, folder: Path) -> Database:
    """`folder` is the state folder, whose files a migration may read. Import every store first."""
    try:
        database = Database(url)
    except OperationalError as error:
        raise CollegiumError(f"The database cannot be opened: {' '.join(str(error.orig).split())}") from None
    try:
        with database.transaction():
            database.lock("migration")
            _bring_up_to_date(database, folder)
    except BaseException:
        database.close()
        raise
    return database


def _bring_up_to_date(database: Database, folder: Path) -> None:
    tables = inspect(database.connection).get_table_names()
    # Format version 1 did not use Alembic.
    version = int(database.value(select(VERSION))) if VERSION.name in tables else 1
    if version == FORMAT_VERSION:
        return
    if version > FORMAT_VERSION:
        raise CollegiumError(f"The data in {folder} was written by a newer Collegium. Upgrade this one.")
    if tables and not database.is_sqlite and VERSION.name not in tables:
        raise CollegiumError("The database has tables that are not Collegium's. Give it one of its own.")
    if tables:
        _migrate(database, folder)
    else:
        TABLES.create_all(database.connection, checkfirst=False)
        database.run(insert(VERSION), version_num=str(FORMAT_VERSION))
    if database.is_sqlite:
        # This is where the release that wrote version 1 looks, to refuse a newer file.
        database.connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate(database: Database, folder: Path) -> None:
    # Importing Alembic would slow down every start.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": database.connection, "folder": folder})
    config.set_main_option("script_location", f"{__name__}:")
    command.upgrade(config, "head")
