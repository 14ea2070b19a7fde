"""The browsers that are signed in, the heads that the person has looked at, and their order of goals."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "devices",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_devices")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_devices_secret_hash")),
        sqlite_autoincrement=True,
    )
    op.add_column("goals", sa.Column("rank", sa.Integer(), nullable=True))
    op.add_column("assignments", sa.Column("seen_heads", sa.JSON(), server_default="[]", nullable=False))
