"""What the person reads and decides by: who spoke in a transcript, how a merge went, notices, and a run's options."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("projects", sa.Column("options", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("transcript_entries", sa.Column("message_id", sa.Integer(), nullable=True))
    op.add_column("integrations", sa.Column("checking", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("integrations", sa.Column("base", sa.Text(), nullable=True))
    op.add_column("integrations", sa.Column("ending", sa.Text(), server_default="", nullable=False))
    op.add_column("integrations", sa.Column("output", sa.Text(), server_default="", nullable=False))
    op.create_table(
        "notices",
        sa.Column("concern", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("concern", name="pk_notices"),
    )
