"""A call may belong to an episode, a run may be a probe, and a campaign knows its unconfined agents."""

from alembic import op
from sqlalchemy import Column, Text, text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("campaign_states", Column("unconfined", Text))
    op.add_column("runs", Column("probe", Text))
    op.add_column("calls", Column("episode", Text))
    has_one = text("episode IS NOT NULL")
    op.create_index(
        "calls_of_episode", "calls", ["campaign", "episode"], sqlite_where=has_one, postgresql_where=has_one
    )
