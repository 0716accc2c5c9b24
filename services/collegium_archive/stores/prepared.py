"""Runs a statement that SQLAlchemy has compiled once straight on SQLite's driver.

An experiment takes about fifty statements, and SQLAlchemy spends longer on each than SQLite does.
"""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnDefault, Delete, Dialect, Insert, Row, Select, Update, result_tuple
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.compiler import SQLCompiler

AnyRow = Row[*tuple[Any, ...]]
Preparable = Select[*tuple[Any, ...]] | Insert | Update | Delete
Conversions = list[tuple[int, Callable[[Any], Any]]]
"""The places whose values differ between Python and SQLite, as a boolean's and JSON's do."""


class PreparedStatement(NamedTuple):
    """For one statement, given values of the same names each time."""

    sql: str
    parameters: Sequence[str]
    constants: Mapping[str, Any]
    """The values that the statement itself holds, and its columns' defaults."""
    to_sqlite: Conversions
    from_sqlite: Conversions
    make_row: Callable[[Sequence[Any]], AnyRow]

    @classmethod
    def of(
        cls, statement: Preparable, values: Mapping[str, Any], columns: Sequence[str], dialect: Dialect
    ) -> Self | None:
        """`columns` name those of its rows. None if SQLAlchemy has work to do each time that it runs."""
        compiled = statement.compile(dialect=dialect, column_keys=sorted(values))
        assert isinstance(compiled, SQLCompiler)
        returned = statement.exported_columns
        has_lists = compiled.post_compile_params or compiled.literal_execute_params
        defaults = {column.key: column.default for column in compiled.insert_prefetch}
        fixed = {
            name: one.arg
            for name, one in defaults.items()
            if isinstance(one, ColumnDefault) and one.is_scalar
        }
        if has_lists or len(fixed) != len(compiled.prefetch) or len(returned) != len(columns):
            return None
        parameters = compiled.positiontup or []
        bound = compiled.construct_params({**fixed, **values}, escape_names=False)
        given = [compiled.binds[name].type.dialect_impl(dialect) for name in parameters]
        taken = [column.type.dialect_impl(dialect) for column in returned]
        return cls(
            sql=compiled.string,
            parameters=parameters,
            constants={name: bound[name] for name in parameters if name not in values},
            to_sqlite=_conversions([kind.bind_processor(dialect) for kind in given]),
            from_sqlite=_conversions([kind.result_processor(dialect, None) for kind in taken]),
            make_row=result_tuple(columns),
        )

    def rows(self, connection: sqlite3.Connection, values: Mapping[str, Any]) -> list[AnyRow]:
        """It fails with the same errors as SQLAlchemy, and as there they show no value."""
        named = {**self.constants, **values}
        arguments = _converted([named[name] for name in self.parameters], self.to_sqlite)
        try:
            rows = connection.execute(self.sql, arguments).fetchall()
        except sqlite3.Error as error:
            raise DBAPIError.instance(self.sql, None, error, sqlite3.Error, hide_parameters=True) from error
        if self.from_sqlite:
            rows = [_converted(list(row), self.from_sqlite) for row in rows]
        return list(map(self.make_row, rows))


def _conversions(functions: Sequence[Callable[[Any], Any] | None]) -> Conversions:
    return [(place, convert) for place, convert in enumerate(functions) if convert]


def _converted(values: list[Any], conversions: Conversions) -> list[Any]:
    for place, convert in conversions:
        values[place] = convert(values[place])
    return values
