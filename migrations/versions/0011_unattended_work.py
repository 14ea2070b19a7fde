"""When a limit lifts, why work waits, the text that a result keeps, and what a request to merge lists."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("quotas", sa.Column("resets_at", sa.Double(), nullable=True))
    op.add_column("retries", sa.Column("unusable_conversations", sa.Integer(), server_default="0", nullable=False))
    op.add_column("assignments", sa.Column("wait_reason", sa.Text(), nullable=True))
    op.add_column("sessions", sa.Column("kept_result", sa.Text(), nullable=True))
    op.add_column("integrations", sa.Column("listed_commits", sa.JSON(), nullable=True))
    op.add_column("integrations", sa.Column("listed_paths", sa.JSON(), nullable=True))
