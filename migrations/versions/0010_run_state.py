"""A session's process state and purpose; tables for its conversation, retries and usage; steps that keep failing."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_RENAMED = {"id": "conversation", "harness": "conversation_harness"}


def upgrade() -> None:
    op.add_column("sessions", sa.Column("purpose", sa.String(32), nullable=True))
    op.execute("UPDATE sessions SET purpose = 'reviewer' WHERE role = 'agent' AND owner_id IS NULL")
    op.add_column("sessions", sa.Column("process_state", sa.String(32), server_default="none", nullable=False))
    op.execute(
        """
        UPDATE sessions SET process_state = CASE
            WHEN launched AND token_hash IS NOT NULL THEN 'running'
            WHEN launched THEN 'stopping'
            WHEN queued_since IS NOT NULL OR awaited_slot IS NOT NULL THEN 'queued'
            ELSE 'none'
        END
        """
    )

    moved = [
        *_copy_out(
            "conversations",
            sa.Column("id", sa.Text(), nullable=True),
            sa.Column("harness", sa.Text(), nullable=True),
            sa.Column("resumable", sa.Boolean(), nullable=False),
            sa.Column("needs_recap", sa.Boolean(), nullable=False),
        ),
        *_copy_out(
            "retries",
            sa.Column("failures", sa.Integer(), nullable=False),
            sa.Column("not_before", sa.Double(), nullable=True),
            sa.Column("crashes", sa.Integer(), nullable=False),
            sa.Column("lost_machines", sa.Integer(), nullable=False),
            sa.Column("give_ups", sa.Integer(), nullable=False),
            sa.Column("failed_fallbacks", sa.JSON(), nullable=False),
        ),
        *_copy_out(
            "usage",
            sa.Column("context_used", sa.Integer(), nullable=True),
            sa.Column("context_size", sa.Integer(), nullable=True),
            sa.Column("tokens", sa.Integer(), nullable=True),
            sa.Column("usd", sa.Double(), nullable=True),
            sa.Column("usd_estimated", sa.Boolean(), nullable=True),
            sa.Column("usd_reported", sa.Double(), nullable=False),
            sa.Column("usd_at_budget", sa.Double(), nullable=True),
        ),
    ]
    _drop_from_sessions(["launched", *moved])

    op.create_table(
        "holdups",
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("worker", "key", name="pk_holdups"),
    )


def _copy_out(table: str, *columns: sa.Column) -> list[str]:
    """Create a table with one row a session, and fill it. Return the columns of `sessions` that it takes over."""
    op.create_table(
        table,
        sa.Column("session_id", sa.Integer(), nullable=False),
        *columns,
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("session_id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], name=f"fk_{table}_session_id"),
    )
    sources = [_RENAMED.get(column.name, column.name) for column in columns]
    op.execute(f"INSERT INTO {table} SELECT id, {', '.join(sources)}, created FROM sessions")
    return sources


def _drop_from_sessions(columns: list[str]) -> None:
    """Rebuild the table, since SQLite 3.34 has no DROP COLUMN. That would forget the highest ID ever given."""
    connection = op.get_bind()
    highest = connection.scalar(sa.text("SELECT seq FROM sqlite_sequence WHERE name = 'sessions'"))
    with op.batch_alter_table("sessions", table_kwargs={"sqlite_autoincrement": True}) as sessions:
        for column in columns:
            sessions.drop_column(column)
    if highest:
        connection.execute(sa.text("UPDATE sqlite_sequence SET seq = :seq WHERE name = 'sessions'"), {"seq": highest})
