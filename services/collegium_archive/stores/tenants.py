"""Which Kubernetes namespace, of all that have had one name, the record under that name belongs to."""

from typing import NamedTuple

from sqlalchemy import Boolean, Column, Table, Text, bindparam, select

from collegium_archive.stores.database import TABLES, Database

TENANTS = Table(
    "tenants",
    TABLES,
    Column("namespace", Text, primary_key=True),
    Column("uid", Text, nullable=False),
    Column("is_first", Boolean, nullable=False),
)
_FIND = select(TENANTS.c.uid, TENANTS.c.is_first).filter_by(namespace=bindparam("name"))


class Tenancy(NamedTuple):
    uid: str
    is_first: bool
    """No other has had the name, so a token that gives only the name is this one's."""


class TenantStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, namespace: str) -> Tenancy | None:
        row = self._database.row(_FIND, name=namespace)
        return Tenancy(*row) if row else None

    def any(self) -> bool:
        """False for an archive that has never served a cluster."""
        return self._database.row(select(TENANTS).limit(1)) is not None

    def put(self, namespace: str, tenancy: Tenancy) -> None:
        self._database.run(self._database.upsert(TENANTS), namespace=namespace, **tenancy._asdict())
