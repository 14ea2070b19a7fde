"""The proof of a request, the runs of tests that it rests on, and the commands that say when work is done."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "check_runs",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("output", sa.Text(), nullable=False),
        sa.Column("cases", sa.JSON(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_check_runs_project_id")),
        sa.PrimaryKeyConstraint("project_id", "key", name=op.f("pk_check_runs")),
    )
    for table in ("goals", "assignments"):
        op.add_column(table, sa.Column("accept", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("integrations", sa.Column("description", sa.Text(), server_default="", nullable=False))
    op.add_column("integrations", sa.Column("rulings", sa.JSON(), nullable=True))
    op.add_column("integrations", sa.Column("proof", sa.String(length=32), nullable=True))
    op.add_column("integrations", sa.Column("proof_text", sa.Text(), server_default="", nullable=False))
    op.add_column("integrations", sa.Column("weaker_tests", sa.JSON(), server_default="[]", nullable=False))
