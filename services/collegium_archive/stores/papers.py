"""Papers, who cites whom, and what each agent has read."""

import re
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Executable,
    Index,
    Table,
    Text,
    bindparam,
    delete,
    insert,
    or_,
    select,
    update,
)

from collegium.api.papers import Document, Paper, Source
from collegium.api.record import PLATFORM
from collegium.decisions.refusals import NotFound
from collegium_archive.stores.blob_files import digest_of
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.database import TABLES, Database, Json, Serial

MOST_CITING = 50
PAPERS = Table(
    "papers",
    TABLES,
    Column("id", Serial, primary_key=True),
    Column("namespace", Text, nullable=False),
    Column("library", Text, nullable=False),
    Column("campaign", Text),
    Column("author", Text, nullable=False),
    # A withdrawn upload has none.
    Column("filename", Text),
    Column("listing", Json(Paper), nullable=False),
    Column("text", Text, nullable=False),
    Column("source", Text, nullable=False),
    Index("papers_of_campaign", "campaign"),
    Index("papers_by_source", "namespace", "library", "source"),
    Index("papers_by_filename", "namespace", "filename", unique=True),
    sqlite_autoincrement=True,
)
CITATIONS = Table(
    "citations",
    TABLES,
    Column("cited", BigInteger, primary_key=True),
    Column("citing", BigInteger, primary_key=True),
)
READINGS = Table(
    "readings",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("source", Json(Source), nullable=False),
)
CHANGES = Table(
    "paper_changes",
    TABLES,
    Column("number", Serial, primary_key=True),
    Column("paper", BigInteger, nullable=False),
)
"""Those that were renamed, withdrawn, moved or purged, for each replica's index to follow."""
_LISTINGS = select(PAPERS.c.listing)
_IS_LISTED = PAPERS.c.filename.is_not(None)
_GET = _LISTINGS.where(PAPERS.c.id == bindparam("number"))
_AFTER = _LISTINGS.where(PAPERS.c.id > bindparam("number")).order_by(PAPERS.c.id).limit(1)


class PaperStore:
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs

    def lock(self) -> None:
        """The index takes papers and changes by their numbers, so they must be committed in that order."""
        self._database.lock("papers")

    def add(self, paper: Paper, text: str, source: str) -> Paper:
        """`text` is what is searched and read. `source` is the blob of an upload's PDF, or of a Document."""
        self.lock()
        number = self._database.value(
            insert(PAPERS).returning(PAPERS.c.id),
            **paper.model_dump(include={"namespace", "library", "campaign", "author"}),
            listing=paper,
            text=digest_of(text.encode()),
            source=source,
        )
        holder = (
            Holder(paper.namespace, paper.campaign)
            if paper.campaign
            else Holder.upload(paper.namespace, number)
        )
        self._blobs.put(text.encode(), holder)
        paper = paper.model_copy(update={"id": number, "filename": self._free_filename(paper, number)})
        self._database.run(update(PAPERS).filter_by(id=number).values(listing=paper, filename=paper.filename))
        citations = [{"cited": cited, "citing": number} for cited in set(paper.cites)]
        self._database.run_each(insert(CITATIONS), citations)
        return paper

    def change_listing(self, paper: Paper) -> None:
        filename = None if paper.withdrawn else paper.filename
        columns = {"listing": paper, "filename": filename, "namespace": paper.namespace}
        self._database.run(update(PAPERS).filter_by(id=paper.id).values(**columns))
        self.note_change(paper.id)

    def move(self, paper: Paper, namespace: str) -> None:
        moved = paper.model_copy(update={"namespace": namespace})
        if self.named(namespace, paper.filename):
            moved = moved.model_copy(update={"filename": self._free_filename(moved, paper.id)})
        self.change_listing(moved)

    def remove(self, paper: Paper) -> None:
        """A paper that cites it keeps its own text of the reference."""
        self._database.run(delete(PAPERS).filter_by(id=paper.id))
        self._database.run(delete(CITATIONS).where(or_(*(end == paper.id for end in CITATIONS.c))))
        self._database.run(delete(READINGS).filter_by(key=f"paper:{paper.id}"))
        self._blobs.release(Holder.upload(paper.namespace, paper.id))
        self.note_change(paper.id)

    def note_change(self, paper: int) -> None:
        self.lock()
        self._database.run(insert(CHANGES), paper=paper)

    def changes_after(self, number: int) -> dict[int, int]:
        """Each change's paper, by the change's number."""
        later = select(CHANGES).where(CHANGES.c.number > number).order_by(CHANGES.c.number)
        return {row.number: row.paper for row in self._database.rows(later)}

    def of_namespace(self, namespace: str) -> list[Paper]:
        return self._database.column(_LISTINGS.filter_by(namespace=namespace).order_by(PAPERS.c.id))

    def find(self, number: int) -> Paper | None:
        return self._first(_GET, number=number)

    def get(self, number: int) -> Paper:
        paper = self.find(number)
        if paper is None:
            raise not_found(number)
        return paper

    def after(self, number: int) -> Paper | None:
        return self._first(_AFTER, number=number)

    def named(self, namespace: str, filename: str) -> Paper | None:
        return self._first(_LISTINGS.filter_by(namespace=namespace, filename=filename))

    def with_source(self, namespace: str, library: str, source: str) -> Paper | None:
        """The latest, which may have been withdrawn."""
        query = _LISTINGS.filter_by(namespace=namespace, library=library, source=source)
        return self._first(query.order_by(PAPERS.c.id.desc()))

    def of_campaign(self, uid: str, latest: int | None = None) -> list[Paper]:
        """Oldest first."""
        query = _LISTINGS.filter_by(campaign=uid).order_by(PAPERS.c.id.desc()).limit(latest)
        return self._database.column(query)[::-1]

    def citing(self, paper: Paper) -> list[Paper]:
        citing = select(CITATIONS.c.citing).filter_by(cited=paper.id)
        query = _LISTINGS.filter_by(namespace=paper.namespace).where(PAPERS.c.id.in_(citing))
        return self._database.column(query.order_by(PAPERS.c.id).limit(MOST_CITING))

    def latest(self, namespace: str, limit: int, before: int | None = None) -> list[Paper]:
        listed = _LISTINGS.filter_by(namespace=namespace).where(_IS_LISTED)
        query = listed.order_by(PAPERS.c.id.desc()).limit(limit)
        return self._database.column(query if before is None else query.where(PAPERS.c.id < before))

    def own_and_uploaded(self, namespace: str, uid: str, author: str) -> list[int]:
        is_own = (PAPERS.c.campaign == uid) & (PAPERS.c.author == author)
        query = select(PAPERS.c.id).filter_by(namespace=namespace)
        return self._database.column(query.where(or_(is_own, PAPERS.c.campaign.is_(None))))

    def reports(self, namespace: str) -> list[int]:
        return self._database.column(select(PAPERS.c.id).filter_by(namespace=namespace, author=PLATFORM))

    def text(self, paper: Paper) -> str:
        return self._blobs.get(self._database.value(select(PAPERS.c.text).filter_by(id=paper.id))).decode()

    def source(self, paper: Paper) -> bytes:
        return self._blobs.get(self._database.value(select(PAPERS.c.source).filter_by(id=paper.id)))

    def document(self, paper: Paper) -> Document:
        return Document.model_validate_json(self.source(paper))

    def note_reading(self, uid: str, agent: str, source: Source) -> None:
        reading = self._database.insert(READINGS).on_conflict_do_nothing()
        self._database.run(reading, campaign=uid, agent=agent, key=source.key, source=source)

    def read_by(self, uid: str, agent: str) -> dict[str, Source]:
        query = select(READINGS).filter_by(campaign=uid, agent=agent)
        return {row.key: row.source for row in self._database.rows(query)}

    def _first(self, query: Executable, **values: Any) -> Paper | None:
        paper: Paper | None = self._database.value(query, **values)
        return paper

    def _free_filename(self, paper: Paper, number: int) -> str:
        wished = PurePosixPath(paper.filename).stem or paper.title
        stem = re.sub(r"[^\w.-]+", "-", wished)[:60].strip("-.") or "paper"
        while self.named(paper.namespace, f"{stem}.pdf"):
            stem += f"-{number}"
        return f"{stem}.pdf"


def not_found(number: int | str) -> NotFound:
    return NotFound("PaperNotFound", f"The library shows you no paper {number}.")


def withdrawn(number: int) -> NotFound:
    return NotFound("PaperWithdrawn", f"Paper {number} has been withdrawn from the library.")
