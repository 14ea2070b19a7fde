"""Goals and shifts, what belongs to a goal, and the check that comes before a request's approval."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "shifts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("until", sa.Double(), nullable=True),
        sa.Column("budget_usd", sa.Double(), nullable=True),
        sa.Column("budget_tokens", sa.Integer(), nullable=True),
        sa.Column("usd", sa.Double(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("environment", sa.JSON(), nullable=False),
        sa.Column("ended", sa.Double(), nullable=True),
        sa.Column("ending", sa.Text(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_shifts_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shifts")),
        sqlite_autoincrement=True,
    )
    op.create_index("one_shift_a_project", "shifts", ["project_id"], unique=True, sqlite_where=sa.text("ended IS NULL"))
    op.create_table(
        "goals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(length=32), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("place", sa.JSON(), nullable=False),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("issue", sa.Integer(), nullable=True),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("plan_approved", sa.Boolean(), nullable=False),
        sa.Column("budget_usd", sa.Double(), nullable=True),
        sa.Column("held_from", sa.Double(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=True),
        sa.Column("idle_since", sa.Double(), nullable=True),
        sa.Column("in_backlog", sa.Boolean(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("after", sa.JSON(), nullable=False),
        sa.Column("shift_id", sa.Integer(), nullable=True),
        sa.Column("branch", sa.Text(), nullable=True),
        sa.Column("start", sa.Text(), nullable=True),
        sa.Column("reminded", sa.Boolean(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("removals", sa.JSON(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_goals_project_id")),
        sa.ForeignKeyConstraint(["shift_id"], ["shifts.id"], name=op.f("fk_goals_shift_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_goals")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_goals_project_id"), "goals", ["project_id"])
    for table in ("sessions", "assignments", "messages", "approvals"):
        op.add_column(table, sa.Column("goal_id", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_sessions_goal_id"), "sessions", ["goal_id"])
    op.add_column("assignments", sa.Column("is_goal_branch", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("assignments", sa.Column("builds_on", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("assignments", sa.Column("dropped", sa.Text(), nullable=True))
    op.add_column("messages", sa.Column("deferred", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("approvals", sa.Column("facts", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("integrations", sa.Column("facts", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("integrations", sa.Column("checked", sa.Boolean(), nullable=True))
    op.add_column("integrations", sa.Column("passed", sa.Text(), nullable=True))
