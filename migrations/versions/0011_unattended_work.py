"""When a limit lifts, why work waits, the text that a result keeps, and the commits that an approval lists."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("quotas", sa.Column("resets_at", sa.Double(), nullable=True))
    op.add_column("retries", sa.Column("unusable_conversations", sa.Integer(), server_default="0", nullable=False))
    op.add_column("retries", sa.Column("needs_login", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("retries", sa.Column("gave_up_at", sa.Double(), server_default="0", nullable=False))
    op.execute("UPDATE retries SET gave_up_at = strftime('%s', 'now') WHERE give_ups > 0")
    op.add_column("assignments", sa.Column("awaits_slot", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("assignments", sa.Column("obstacle", sa.Text(), nullable=True))
    op.add_column("sessions", sa.Column("kept_result", sa.Text(), nullable=True))
    op.add_column("integrations", sa.Column("listed_base", sa.Text(), nullable=True))
