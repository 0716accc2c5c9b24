"""Alembic runs this file. It uses the archive's connection, whose transaction is open already."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
