"""Since when a session has been silent, and whether its cost is an estimate."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("silent_since", sa.Double(), nullable=True))
    op.add_column("sessions", sa.Column("usd_estimated", sa.Boolean(), nullable=True))
