"""What each agent has saved, to go on from if it is killed."""

from sqlalchemy import Column, Table, Text, select

from collegium.api.agents import Checkpoint
from collegium_archive.stores.database import TABLES, Database, Json

CHECKPOINTS = Table(
    "checkpoints",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("checkpoint", Json(Checkpoint), nullable=False),
)


class CheckpointStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._put = database.upsert(CHECKPOINTS)

    def find(self, uid: str, agent: str) -> Checkpoint | None:
        query = select(CHECKPOINTS.c.checkpoint).filter_by(campaign=uid, agent=agent)
        checkpoint: Checkpoint | None = self._database.value(query)
        return checkpoint

    def save(self, uid: str, agent: str, checkpoint: Checkpoint) -> None:
        self._database.run(self._put, campaign=uid, agent=agent, checkpoint=checkpoint)
