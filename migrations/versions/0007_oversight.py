"""Who spoke in a transcript, how a merge went, a run's options, notices, and Leads that are in a terminal."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("projects", sa.Column("options", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("transcript_entries", sa.Column("message_id", sa.Integer(), nullable=True))
    op.add_column("integrations", sa.Column("own_check", sa.Text(), nullable=True))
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
    op.create_table(
        "loans",
        sa.Column("lead_id", sa.Integer(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("pid_started", sa.Double(), nullable=False),
        sa.Column("posix_session", sa.Integer(), nullable=False),
        sa.Column("cut_short", sa.Boolean(), nullable=False),
        sa.Column("pause_cause", sa.String(32), nullable=True),
        sa.Column("pause_reason", sa.Text(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["lead_id"], ["sessions.id"], name="fk_loans_lead_id"),
        sa.PrimaryKeyConstraint("lead_id", name="pk_loans"),
    )
