"""Pull requests, reviews, and whether a plan is approved."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("projects", sa.Column("plan_approved", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("assignments", sa.Column("remote", sa.Text(), nullable=True))
    op.add_column("assignments", sa.Column("pull_request", sa.Text(), nullable=True))
    op.add_column("integrations", sa.Column("question", sa.Text(), nullable=True))
    op.add_column("integrations", sa.Column("updates_id", sa.Integer(), nullable=True))
    op.add_column("integrations", sa.Column("pushed", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("integrations", sa.Column("pushed_onto", sa.Text(), nullable=True))
    op.create_table(
        "reviews",
        sa.Column("reviewer_id", sa.Integer(), nullable=False),
        sa.Column("request_id", sa.Integer(), nullable=False),
        sa.Column("report", sa.Text(), nullable=True),
        sa.Column("passed", sa.Boolean(), nullable=True),
        sa.Column("cleared", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["reviewer_id"], ["sessions.id"], name="fk_reviews_reviewer_id"),
        sa.ForeignKeyConstraint(["request_id"], ["integrations.id"], name="fk_reviews_request_id"),
        sa.PrimaryKeyConstraint("reviewer_id", name="pk_reviews"),
        sa.UniqueConstraint("request_id", name="uq_reviews_request_id"),
    )
    op.create_table(
        "pull_requests",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("request_id", sa.Integer(), nullable=False),
        sa.Column("repository", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.Column("seen", sa.JSON(), nullable=False),
        sa.Column("trouble", sa.Text(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["request_id"], ["integrations.id"], name="fk_pull_requests_request_id"),
        sa.PrimaryKeyConstraint("id", name="pk_pull_requests"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pull_requests_repository_number", "pull_requests", ["repository", "number"], unique=True)
