"""What each idempotency key was answered, so that a repeated write does nothing and hears the same.

An ablation is stored nowhere else, so replies must last as long as their campaign.
"""

from typing import TypeVar

from sqlalchemy import Column, Table, Text, bindparam, insert, select

from collegium.api.base import Model
from collegium_archive.stores.database import TABLES, Database

Kept = TypeVar("Kept", bound=Model)
REPLIES = Table(
    "replies",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("author", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("reply", Text, nullable=False),
    sqlite_with_rowid=False,
)
_FIND = select(REPLIES.c.reply).filter_by(
    campaign=bindparam("uid"), author=bindparam("author"), key=bindparam("key")
)
_INSERT = insert(REPLIES)


class ReplyStore:
    """A key is stored with the name of its reply's class, so renaming such a class needs a migration."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, uid: str, author: str, key: str, kind: type[Kept]) -> Kept | None:
        reply = self._database.value(_FIND, uid=uid, author=author, key=f"{kind.__name__}:{key}")
        return kind.model_validate_json(reply) if reply else None

    def all(self, uid: str, author: str, kind: type[Kept]) -> list[Kept]:
        """In no particular order."""
        is_of_kind = REPLIES.c.key.startswith(f"{kind.__name__}:")
        query = select(REPLIES.c.reply).filter_by(campaign=uid, author=author).where(is_of_kind)
        return [kind.model_validate_json(reply) for reply in self._database.column(query)]

    def keep(self, uid: str, author: str, key: str, reply: Model) -> None:
        key = f"{type(reply).__name__}:{key}"
        self._database.run(_INSERT, campaign=uid, author=author, key=key, reply=reply.model_dump_json())
