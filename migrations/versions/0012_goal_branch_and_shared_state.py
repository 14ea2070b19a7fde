"""The branch on which a goal was given, and what a worktree shared with others when its Lead began."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("projects", sa.Column("goal_branch", sa.Text(), nullable=True))
    op.add_column("worktrees", sa.Column("shared_state", sa.JSON(), nullable=True))
