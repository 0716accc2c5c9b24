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
    insert,
    or_,
    select,
    update,
)

from collegium.api.papers import Document, Paper, Source
from collegium.decisions.refusals import NotFound
from collegium_archive.stores.blobs import BlobStore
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
_LISTINGS = select(PAPERS.c.listing)
_GET = _LISTINGS.where(PAPERS.c.id == bindparam("number"))
_AFTER = _LISTINGS.where(PAPERS.c.id > bindparam("number")).order_by(PAPERS.c.id).limit(1)


class PaperStore:
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs

    def add(self, paper: Paper, text: str, source: str) -> Paper:
        """`text` is what is searched and read. `source` is the blob of an upload's PDF, or of a Document."""
        number = self._database.value(
            insert(PAPERS).returning(PAPERS.c.id),
            **paper.model_dump(include={"namespace", "library", "campaign", "author"}),
            listing=paper,
            text=self._blobs.put(text.encode()),
            source=source,
        )
        paper = paper.model_copy(update={"id": number, "filename": self._free_filename(paper, number)})
        self._database.run(update(PAPERS).filter_by(id=number).values(listing=paper, filename=paper.filename))
        citations = [{"cited": cited, "citing": number} for cited in set(paper.cites)]
        self._database.run_each(insert(CITATIONS), citations)
        return paper

    def get(self, number: int) -> Paper:
        paper = self._first(_GET, number=number)
        if paper is None:
            raise not_found(number)
        return paper

    def after(self, number: int) -> Paper | None:
        return self._first(_AFTER, number=number)

    def named(self, namespace: str, filename: str) -> Paper | None:
        return self._first(_LISTINGS.filter_by(namespace=namespace, filename=filename))

    def with_source(self, namespace: str, library: str, source: str) -> Paper | None:
        return self._first(_LISTINGS.filter_by(namespace=namespace, library=library, source=source))

    def of_campaign(self, uid: str, latest: int | None = None) -> list[Paper]:
        """Oldest first."""
        query = _LISTINGS.filter_by(campaign=uid).order_by(PAPERS.c.id.desc()).limit(latest)
        return self._database.column(query)[::-1]

    def citing(self, paper: Paper) -> list[Paper]:
        citing = select(CITATIONS.c.citing).filter_by(cited=paper.id)
        query = _LISTINGS.filter_by(namespace=paper.namespace).where(PAPERS.c.id.in_(citing))
        return self._database.column(query.order_by(PAPERS.c.id).limit(MOST_CITING))

    def latest(self, namespace: str, limit: int, before: int | None = None) -> list[Paper]:
        query = _LISTINGS.filter_by(namespace=namespace).order_by(PAPERS.c.id.desc()).limit(limit)
        return self._database.column(query if before is None else query.where(PAPERS.c.id < before))

    def own_and_uploaded(self, namespace: str, uid: str, author: str) -> list[int]:
        is_own = (PAPERS.c.campaign == uid) & (PAPERS.c.author == author)
        query = select(PAPERS.c.id).filter_by(namespace=namespace)
        return self._database.column(query.where(or_(is_own, PAPERS.c.campaign.is_(None))))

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
