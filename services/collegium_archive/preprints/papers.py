"""The papers table, and what each agent has read."""

import re
from pathlib import PurePosixPath
from typing import Any

from collegium.api.papers import Document, Paper, Source
from collegium_archive.blobs import Blobs
from collegium_archive.database import Database
from collegium_archive.errors import Refusal


class Papers:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    def add(self, paper: Paper, text: str, source: str) -> Paper:
        """`text` is what is searched and read. `source` is the blob of an upload's PDF, or of a Document."""
        number = self._database.insert(
            "papers",
            namespace=paper.namespace,
            library=paper.library,
            campaign=paper.campaign,
            author=paper.author,
            listing="",
            text=self._blobs.put(text.encode()),
            source=source,
        )
        stem = re.sub(r"[^\w.-]+", "-", PurePosixPath(paper.filename).stem or paper.title)[:60].strip("-.")
        stem = stem or "paper"
        while self.named(paper.namespace, f"{stem}.pdf"):
            stem += f"-{number}"
        paper = paper.model_copy(update={"id": number, "filename": f"{stem}.pdf"})
        sql = "UPDATE papers SET listing = ?, filename = ? WHERE id = ?"
        self._database.run(sql, paper.model_dump_json(), paper.filename, number)
        return paper

    def get(self, number: int) -> Paper:
        found = self._select("id = ?", number)
        if not found:
            raise not_found(number)
        return found[0]

    def named(self, namespace: str, filename: str) -> Paper | None:
        return next(iter(self._select("namespace = ? AND filename = ?", namespace, filename)), None)

    def with_source(self, namespace: str, library: str, source: str) -> Paper | None:
        found = self._select("namespace = ? AND library = ? AND source = ?", namespace, library, source)
        return next(iter(found), None)

    def of_campaign(self, uid: str, latest: int = -1) -> list[Paper]:
        return self._select("campaign = ? ORDER BY id DESC LIMIT ?", uid, latest)[::-1]

    def citing(self, paper: Paper) -> list[Paper]:
        cites = "EXISTS (SELECT 1 FROM json_each(listing, '$.cites') WHERE value = ?)"
        return self._select(
            f"namespace = ? AND id > ? AND {cites} LIMIT 50", paper.namespace, paper.id, paper.id
        )

    def latest(self, namespace: str, limit: int, before: int | None = None) -> list[Paper]:
        where = "namespace = ? AND id < coalesce(?, id + 1) ORDER BY id DESC LIMIT ?"
        return self._select(where, namespace, before, limit)

    def after(self, number: int) -> Paper | None:
        return next(iter(self._select("id > ? ORDER BY id LIMIT 1", number)), None)

    def own_and_uploaded(self, namespace: str, uid: str, author: str) -> list[int]:
        whose = "campaign IS NULL OR (campaign = ? AND author = ?)"
        sql = f"SELECT id FROM papers WHERE namespace = ? AND ({whose})"
        return self._database.column(sql, namespace, uid, author)

    def text(self, paper: Paper) -> str:
        return self._blobs.get(
            self._database.value("SELECT text FROM papers WHERE id = ?", paper.id)
        ).decode()

    def source(self, paper: Paper) -> bytes:
        return self._blobs.get(self._database.value("SELECT source FROM papers WHERE id = ?", paper.id))

    def document(self, paper: Paper) -> Document:
        return Document.model_validate_json(self.source(paper))

    def note_reading(self, uid: str, agent: str, source: Source) -> None:
        sql = "INSERT OR IGNORE INTO readings VALUES (?, ?, ?, ?)"
        self._database.run(sql, uid, agent, source.key, source.model_dump_json())

    def read_by(self, uid: str, agent: str) -> dict[str, Source]:
        rows = self._database.rows(
            "SELECT key, source FROM readings WHERE campaign = ? AND agent = ?", uid, agent
        )
        return {row["key"]: Source.model_validate_json(row["source"]) for row in rows}

    def _select(self, where: str, *values: Any) -> list[Paper]:
        listings = self._database.column(f"SELECT listing FROM papers WHERE {where}", *values)
        return [Paper.model_validate_json(listing) for listing in listings if listing]


def not_found(number: int | str) -> Refusal:
    return Refusal(404, "PaperNotFound", f"The library shows you no paper {number}.")
