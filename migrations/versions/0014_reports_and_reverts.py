"""When a goal last changed, whether a shift's report is due, and reverts."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("goals", sa.Column("changed", sa.Double(), nullable=True))
    op.add_column("shifts", sa.Column("is_busy", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("shifts", sa.Column("report_due", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("assignments", sa.Column("reverts", sa.JSON(), nullable=True))
    op.add_column("assignments", sa.Column("reverted_head", sa.Text(), nullable=True))
