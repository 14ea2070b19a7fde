"""Alembic's entry point. The hub runs it at start, on its own connection and inside its own transaction."""

from alembic import context

from herdsman.store.tables import Row

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()
