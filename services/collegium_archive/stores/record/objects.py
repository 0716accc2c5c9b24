"""Git's commits, trees and blobs, as rows.

The blobs of a task's public files are not among them. Every commit shares those, and the task holds them.
"""

from collections.abc import Mapping
from datetime import datetime
from io import BytesIO

from dulwich.index import commit_tree
from dulwich.object_store import BaseObjectStore, MemoryObjectStore, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, RawObjectID, ShaFile
from dulwich.patch import write_object_diff
from sqlalchemy import Column, Index, Integer, LargeBinary, Table, Text, bindparam, func, select

from collegium_archive.stores.database import TABLES, Database, total

FILE_MODE = 0o100644
Entries = dict[str, ObjectID]
"""A tree, flattened: each path's blob."""

OBJECTS = Table(
    "git_objects",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("sha", Text, primary_key=True),
    # That of the first contribution to use it.
    Column("number", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    # Compressed, as Git keeps a loose object.
    Column("content", LargeBinary, nullable=False),
    Index("git_objects_in_order", "campaign", "number"),
)
_CONTENT = select(OBJECTS.c.content).filter_by(campaign=bindparam("uid"), sha=bindparam("sha"))
_LAST = select(func.max(OBJECTS.c.number)).where(OBJECTS.c.campaign == bindparam("uid"))


def blob(content: bytes) -> Blob:
    made = Blob()
    made.data = content
    return made


def make_commit(
    kept: Entries, written: Mapping[str, bytes], parents: list[str], author: str, when: datetime, message: str
) -> tuple[str, list[ShaFile]]:
    """A commit's id, and the objects that it adds to `kept`. Nothing is stored."""
    blobs = {path: blob(content) for path, content in written.items()}
    entries = kept | {path: made.id for path, made in blobs.items()}
    trees = MemoryObjectStore()
    commit = Commit()
    commit.tree = commit_tree(trees, [(path.encode(), sha, FILE_MODE) for path, sha in entries.items()])
    commit.parents = [ObjectID(parent.encode()) for parent in parents]
    commit.author = commit.committer = f"{author} <{author}@collegium.invalid>".encode()
    commit.author_time = commit.commit_time = int(when.timestamp())
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = message.replace("\0", "").encode()
    return commit.id.decode(), [*blobs.values(), *(trees[sha] for sha in trees), commit]


class GitObjectStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._add = database.insert(OBJECTS).on_conflict_do_nothing()

    def add(self, uid: str, number: int, objects: list[ShaFile]) -> None:
        rows = [
            {"sha": made.id.decode(), "kind": made.type_name.decode(), "content": made.as_legacy_object()}
            for made in objects
        ]
        self._database.run_each(self._add, [row | {"campaign": uid, "number": number} for row in rows])

    def bytes_of(self, uids: list[str]) -> int:
        sizes = select(total(func.length(OBJECTS.c.content))).where(OBJECTS.c.campaign.in_(uids))
        return int(self._database.value(sizes))

    def count_commits(self, uid: str) -> int:
        last = self._database.value(_LAST, uid=uid)
        return 0 if last is None else last + 1

    def commits(self, uid: str) -> list[str]:
        """In the order of their numbers."""
        query = select(OBJECTS.c.sha).filter_by(campaign=uid, kind="commit").order_by(OBJECTS.c.number)
        return self._database.column(query)

    def first_used_by(self, uid: str, first: int, last: int) -> list[bytes]:
        """What these contributions added, as loose objects."""
        query = select(OBJECTS.c.content).filter_by(campaign=uid).where(OBJECTS.c.number.between(first, last))
        return self._database.column(query)

    def entries(self, uid: str, commit: str) -> Entries:
        objects = _CampaignObjects(self._database, uid)
        found = objects[ObjectID(commit.encode())]
        assert isinstance(found, Commit)
        return {entry.path.decode(): entry.sha for entry in iter_tree_contents(objects, ObjectID(found.tree))}

    def content(self, uid: str, sha: ObjectID) -> bytes:
        return _CampaignObjects(self._database, uid)[sha].as_raw_string()

    def diff(self, uid: str, old: Entries, new: Entries) -> bytes:
        def side(entries: Entries, path: str) -> tuple[bytes | None, int | None, ObjectID | None]:
            return (path.encode(), FILE_MODE, entries[path]) if path in entries else (None, None, None)

        objects, patch = _CampaignObjects(self._database, uid), BytesIO()
        for path in sorted({path for path, _ in old.items() ^ new.items()}):
            write_object_diff(patch, objects, side(old, path), side(new, path))
        return patch.getvalue()


class _CampaignObjects(BaseObjectStore):
    """One campaign's rows, in the shape that dulwich reads from."""

    def __init__(self, database: Database, uid: str) -> None:
        super().__init__()
        self._database = database
        self._uid = uid

    def __getitem__(self, sha: ObjectID | RawObjectID) -> ShaFile:
        content = self._database.value(_CONTENT, uid=self._uid, sha=sha.decode())
        if content is None:
            raise KeyError(sha)
        return ShaFile.from_file(BytesIO(content))
