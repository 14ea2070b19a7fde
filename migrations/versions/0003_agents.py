"""Agents, their questions and handoffs, and messages that wake nobody."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("lead_id", sa.Integer(), nullable=True))
    op.add_column("sessions", sa.Column("label", sa.Text(), nullable=True))
    op.add_column("sessions", sa.Column("definition", sa.JSON(), nullable=True))
    op.add_column("sessions", sa.Column("question_id", sa.Integer(), nullable=True))
    op.add_column("sessions", sa.Column("nudges", sa.Integer(), server_default="0", nullable=False))
    op.add_column("sessions", sa.Column("turn_ending", sa.String(32), nullable=True))
    op.add_column("sessions", sa.Column("handoff", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("messages", sa.Column("delivery", sa.String(32), server_default="now", nullable=False))
    op.create_index(
        "one_agent_a_label",
        "sessions",
        ["owner_id", "label"],
        unique=True,
        sqlite_where=sa.text("lifecycle != 'ended'"),
    )
