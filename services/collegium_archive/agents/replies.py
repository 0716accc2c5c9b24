"""What each idempotency key was answered, so that a repeated write does nothing and hears the same."""

from typing import TypeVar

from collegium.api.base import Model
from collegium_archive.database import Database

Reply = TypeVar("Reply", bound=Model)


class Replies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, uid: str, author: str, key: str, kind: type[Reply]) -> Reply | None:
        sql = "SELECT reply FROM replies WHERE campaign = ? AND author = ? AND key = ?"
        reply = self._database.value(sql, uid, author, f"{kind.__name__}:{key}")
        return kind.model_validate_json(reply) if reply else None

    def keep(self, uid: str, author: str, key: str, reply: Model) -> None:
        key = f"{type(reply).__name__}:{key}"
        self._database.insert("replies", campaign=uid, author=author, key=key, reply=reply.model_dump_json())
