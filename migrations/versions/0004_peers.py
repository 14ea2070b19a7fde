"""Held messages, chains of them, watches and requests, and the index of what sessions said and ran."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ADD = "INSERT INTO output_index (rowid, text) SELECT new.id, new.text WHERE new.kind != 'heard';"
_REMOVE = (
    "INSERT INTO output_index (output_index, rowid, text) SELECT 'delete', old.id, old.text WHERE old.kind != 'heard';"
)


def upgrade() -> None:
    op.add_column("sessions", sa.Column("inbound", sa.String(32), nullable=True))
    op.add_column("sessions", sa.Column("refuses", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("sessions", sa.Column("chain", sa.Integer(), server_default="0", nullable=False))
    op.add_column("sessions", sa.Column("seen_head", sa.Text(), nullable=True))
    op.add_column("sessions", sa.Column("bridge_pid", sa.Integer(), nullable=True))
    op.add_column("sessions", sa.Column("bridge_started", sa.Double(), nullable=True))
    op.add_column("messages", sa.Column("chain", sa.Integer(), server_default="0", nullable=False))
    op.add_column("messages", sa.Column("notifies", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("messages", sa.Column("awaited", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("approvals", sa.Column("message_id", sa.Integer(), nullable=True))
    op.create_index("ix_approvals_message_id", "approvals", ["message_id"])
    op.create_index("watches", "messages", ["receiver_id"], sqlite_where=sa.text("notifies = 1"))
    op.create_index("awaited_requests", "messages", ["sender_id"], sqlite_where=sa.text("awaited = 1"))

    op.execute(
        "CREATE VIRTUAL TABLE output_index USING fts5"
        "(text, content = transcript_entries, content_rowid = id, tokenize = trigram)"
    )
    op.execute("INSERT INTO output_index (rowid, text) SELECT id, text FROM transcript_entries WHERE kind != 'heard'")
    for change, steps in {"insert": _ADD, "update": f"{_REMOVE} {_ADD}", "delete": _REMOVE}.items():
        op.execute(f"CREATE TRIGGER output_index_{change} AFTER {change} ON transcript_entries BEGIN {steps} END")
