"""Blobs get holders, so that they can be deleted, and there are tables for tenants, purges and replicas."""

import time
from pathlib import Path

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text, false, text

revision = "4"
down_revision = "3"

# Only SQLite could hold format 3.
_HELD = """
SELECT namespace, uid, task, NULL FROM campaigns JOIN campaign_states ON campaign = uid
UNION SELECT namespace, uid, loaded, NULL FROM campaigns JOIN campaign_states ON campaign = uid
UNION SELECT namespace, uid, packages, NULL FROM campaigns JOIN campaign_states ON campaign = uid
UNION SELECT namespace, uid, json_extract(finalists, '$.items'), NULL
    FROM campaigns JOIN campaign_states ON campaign = uid
UNION SELECT namespace, uid, blob, NULL FROM outputs JOIN runs ON run = id JOIN campaigns ON campaign = uid
UNION SELECT namespace, coalesce(campaign, 'paper:' || id), text, NULL FROM papers
UNION SELECT namespace, coalesce(campaign, 'paper:' || id), source, NULL FROM papers
UNION SELECT namespace, 'tasks:', digest, NULL FROM tasks
UNION SELECT namespace, campaign, transcript, :now FROM calls
"""


def upgrade() -> None:
    op.add_column("campaign_states", Column("deleted", Boolean, nullable=False, server_default=false()))
    op.add_column("campaign_states", Column("finished_at", Double))
    op.add_column("campaign_states", Column("expires_at", Double))
    _create_tables()
    # Neither moment was stored, so the times to live and to keep transcripts begin now.
    now = time.time()
    finished = "UPDATE campaign_states SET finished_at = :now WHERE failure IS NOT NULL OR report IS NOT NULL"
    op.get_bind().execute(text(finished), {"now": now})
    _fill_holdings(op.get_context().config.attributes["folder"], now)  # type: ignore[union-attr]


def _create_tables() -> None:
    op.create_table(
        "blob_holdings",
        *_keys("namespace", "holder", "digest"),
        Column("size", BigInteger, nullable=False),
        Column("transcribed_at", Double),
        sqlite_with_rowid=False,
    )
    op.create_index("holdings_of_blob", "blob_holdings", ["digest"])
    op.create_table("released_blobs", *_keys("digest"))
    op.create_table(
        "paper_changes",
        Column("number", Integer, primary_key=True),
        Column("paper", BigInteger, nullable=False),
    )
    op.create_table(
        "purges",
        Column("number", Integer, primary_key=True),
        Column("uid", Text, nullable=False, index=True),
        Column("erased", Boolean, nullable=False),
    )
    op.create_table(
        "tenants",
        *_keys("namespace"),
        Column("uid", Text, nullable=False),
        Column("is_first", Boolean, nullable=False),
    )
    op.create_table(
        "leader",
        *_keys("post"),
        Column("replica", Text, nullable=False),
        Column("until", Double, nullable=False),
    )
    op.create_table("backups", Column("kept_at", Double, nullable=False))
    op.create_table(
        "announcements", *_keys("campaign", "destination", "key"), Column("sent_at", Double, nullable=False)
    )


def _keys(*names: str) -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in names]


def _fill_holdings(folder: Path, now: float) -> None:
    database = op.get_bind()
    pending = {
        row[0]: row[1] for row in database.execute(text("SELECT digest, length(content) FROM pending_blobs"))
    }
    for namespace, holder, digest, transcribed_at in database.execute(text(_HELD), {"now": now}).all():
        if digest is None:
            continue
        name = digest.removeprefix("sha256:")
        file = folder / "blobs" / name[:2] / name[2:]
        size = file.stat().st_size if file.exists() else pending.get(digest, 0)
        database.exec_driver_sql(
            "INSERT OR IGNORE INTO blob_holdings VALUES (?, ?, ?, ?, ?)",
            (namespace, holder, digest, size, transcribed_at),
        )
