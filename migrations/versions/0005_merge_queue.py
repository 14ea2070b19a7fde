"""Work that waits for other branches, ranges of ports, and what the merge queue knows of a branch."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("assignments", sa.Column("target_head", sa.Text(), nullable=True))
    op.add_column("worktrees", sa.Column("own_head", sa.Text(), nullable=True))
    op.add_column("worktrees", sa.Column("needs_teardown", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("integrations", sa.Column("report", sa.Text(), server_default="", nullable=False))
    op.add_column("integrations", sa.Column("retries", sa.Integer(), server_default="0", nullable=False))
    op.create_table(
        "dependencies",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("head", sa.Text(), nullable=True),
        sa.Column("target_head", sa.Text(), nullable=True),
        sa.Column("reported", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("assignment_id", "branch", name="pk_dependencies"),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name="fk_dependencies_assignment_id"),
    )
    op.create_table(
        "port_ranges",
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("first", name="pk_port_ranges"),
        sa.UniqueConstraint("folder", name="uq_port_ranges_folder"),
    )
