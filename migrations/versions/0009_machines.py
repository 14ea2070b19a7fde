"""The machine that a folder is on, and what is saved of a worktree there."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("machine", sa.Text(), nullable=True))
    op.add_column("sessions", sa.Column("awaited_slot", sa.Text(), nullable=True))
    op.add_column("sessions", sa.Column("lost_machines", sa.Integer(), server_default="0", nullable=False))
    op.add_column("worktrees", sa.Column("machine", sa.Text(), nullable=True))
    op.add_column("worktrees", sa.Column("generation", sa.Integer(), server_default="0", nullable=False))
    op.add_column("worktrees", sa.Column("snapshot", sa.Text(), nullable=True))
    op.add_column("worktrees", sa.Column("saved_head", sa.Text(), nullable=True))
    op.add_column("worktrees", sa.Column("left_behind", sa.JSON(), nullable=True))
    op.add_column("reviews", sa.Column("base", sa.Text(), nullable=True))

    op.rename_table("port_ranges", "port_ranges_of_the_hub")
    op.create_table(
        "port_ranges",
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("machine", "first", name="pk_port_ranges"),
        sa.UniqueConstraint("machine", "folder", name="uq_port_ranges_machine_folder"),
    )
    op.execute("INSERT INTO port_ranges SELECT '', first, folder, created FROM port_ranges_of_the_hub")
    op.drop_table("port_ranges_of_the_hub")
