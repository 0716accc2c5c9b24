"""Statements that are used again skip SQLAlchemy, and must behave as if they did not."""

from contextlib import closing

import pytest
from sqlalchemy import (
    Boolean,
    Column,
    Integer,
    MetaData,
    Table,
    Text,
    bindparam,
    event,
    insert,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from collegium_archive.stores.database import Database, Json, sqlite_url

THINGS = Table(
    "things",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("name", Text, unique=True),
    Column("is_new", Boolean, default=True),
    Column("sizes", Json(tuple[int, ...])),
)
ADD = insert(THINGS).returning(THINGS.c.id)
FIND = select(THINGS).where(THINGS.c.id == bindparam("number"), THINGS.c.name != "hidden")
TIMES = range(1, 6)


@pytest.fixture
def database(tmp_path):
    with closing(Database(sqlite_url(tmp_path / "state.db"))) as database:
        THINGS.create(database.connection)
        yield database


def test_values_defaults_and_types_are_the_same_every_time(database):
    for number in TIMES:
        assert database.value(ADD, name=f"thing {number}", sizes=(number, 2)) == number
        found = database.row(FIND, number=number)
        assert found._mapping == {
            "id": number,
            "name": f"thing {number}",
            "is_new": True,
            "sizes": (number, 2),
        }
        assert found.is_new is True
    assert database.row(FIND, number=database.value(ADD, name="hidden", sizes=None)) is None


def test_one_update_writes_only_the_columns_that_it_is_given(database):
    change = update(THINGS).where(THINGS.c.id == bindparam("number"))
    database.run(ADD, name="first")
    for number in TIMES:
        database.run(change, number=1, name=f"name {number}")
        database.run(change, number=1, sizes=(number,))
        assert database.row(FIND, number=1) == (1, f"name {number}", True, (number,))


def test_a_list_may_have_another_length_every_time(database):
    among = select(THINGS.c.id).where(THINGS.c.id.in_(bindparam("numbers")))
    for number in TIMES:
        database.run(ADD, name=f"thing {number}")
        assert len(database.rows(among, numbers=list(range(number + 1)))) == number


def test_a_failure_undoes_its_transaction_and_shows_no_value(database):
    for number in TIMES:
        with pytest.raises(IntegrityError) as failure, database.transaction():
            database.run(ADD, name="a secret")
            database.run(ADD, name="a secret")
        assert "a secret" not in str(failure.value)
        assert database.row(FIND, number=number) is None


def test_a_commit_that_fails_keeps_nothing_and_the_next_transaction_works(database):
    def fail(connection):
        raise OSError("the disk is away")

    event.listen(database.connection, "commit", fail, once=True)
    with pytest.raises(OSError), database.transaction():
        database.run(ADD, name="lost")
    with database.transaction():
        database.run(ADD, name="kept")
    assert database.column(select(THINGS.c.name)) == ["kept"]
