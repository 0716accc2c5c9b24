"""One bare Git repository for each campaign."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from dulwich.index import commit_tree
from dulwich.object_store import MemoryObjectStore, iter_tree_contents, tree_lookup_path
from dulwich.objects import Blob, Commit, ObjectID, ShaFile
from dulwich.patch import write_object_diff
from dulwich.repo import Repo

from collegium_archive import files

FILE_MODE = 0o100644
Entries = dict[str, ObjectID]
"""A tree, flattened: each path's blob."""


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


class Git:
    def __init__(self, folder: Path, staging: Path) -> None:
        self.folder = folder
        self._staging = staging
        self.repository = lru_cache(maxsize=64)(lambda uid: Repo(self.path(uid), bare=True))

    def path(self, uid: str) -> Path:
        return self.folder / f"{uid}.git"

    def create(self, uid: str, public: Iterable[bytes]) -> None:
        """Makes the repository, durably, with the blobs that all its commits share."""
        root = self.path(uid)
        for folder in ("objects/pack", "objects/info", "refs/heads"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        layout = {
            root / "HEAD": b"ref: refs/heads/main\n",
            root / "config": b"[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
        }
        blobs = {made.id.decode(): made.as_legacy_object() for made in map(blob, public)}
        written = self._write(layout) + self.store(uid, blobs, {})
        files.flush([*written, root / "objects/pack", root / "refs/heads"], self.folder.parent)

    def has(self, uid: str, sha: str) -> bool:
        return self._loose(uid, sha).exists()

    def store(self, uid: str, objects: Mapping[str, bytes], branches: Mapping[str, str]) -> list[Path]:
        """Writes loose objects, then branches, over whatever a crash left. Gives the files to flush."""
        heads = self.path(uid) / "refs/heads"
        return self._write(
            {self._loose(uid, sha): content for sha, content in objects.items()}
            | {heads / branch: f"{commit}\n".encode() for branch, commit in branches.items()}
        )

    def commits(self, uid: str) -> Iterator[str]:
        yield from {sha.decode() for sha in self.repository(uid).refs.as_dict().values()}

    def entries(self, uid: str, commit: str) -> Entries:
        store = self.repository(uid).object_store
        return {
            entry.path.decode(): entry.sha for entry in iter_tree_contents(store, self._tree(uid, commit))
        }

    def content(self, uid: str, sha: ObjectID) -> bytes:
        return self.repository(uid).object_store[sha].as_raw_string()

    def read(self, uid: str, commit: str, path: str) -> bytes | None:
        store = self.repository(uid).object_store
        try:
            return self.content(
                uid, tree_lookup_path(store.__getitem__, self._tree(uid, commit), path.encode())[1]
            )
        except KeyError:
            return None

    def diff(self, uid: str, old: Entries, new: Entries) -> bytes:
        def side(entries: Entries, path: str) -> tuple[bytes | None, int | None, ObjectID | None]:
            return (path.encode(), FILE_MODE, entries[path]) if path in entries else (None, None, None)

        patch = BytesIO()
        for path in sorted({path for path, _ in old.items() ^ new.items()}):
            write_object_diff(patch, self.repository(uid).object_store, side(old, path), side(new, path))
        return patch.getvalue()

    def _tree(self, uid: str, commit: str) -> ObjectID:
        found = self.repository(uid).object_store[ObjectID(commit.encode())]
        assert isinstance(found, Commit)
        return ObjectID(found.tree)

    def _loose(self, uid: str, sha: str) -> Path:
        return self.path(uid) / f"objects/{sha[:2]}/{sha[2:]}"

    def _write(self, contents: Mapping[Path, bytes]) -> list[Path]:
        for path, content in contents.items():
            files.replace(path, content, self._staging, durable=False)
        return list(contents)
