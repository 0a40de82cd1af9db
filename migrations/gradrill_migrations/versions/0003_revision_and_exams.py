"""Hints, exams, goals, and the planner's summary, which it fills in by itself."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "exams",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("time_limit_seconds", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("on_paper", sa.Boolean(), nullable=False),
        sa.Column("idempotency_key", sa.String(), nullable=True),
        _refers("exams", "account"),
        sa.PrimaryKeyConstraint("id", name="pk_exams"),
        sa.UniqueConstraint(
            "account_id", "idempotency_key", name="uq_exams_account_id_idempotency_key"
        ),
    )
    op.create_index("ix_exams_closed", "exams", ["closed"])

    for column in (
        sa.Column("hints_seen", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("gave_up_at", sa.DateTime(), nullable=True),
        sa.Column("noted", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("place", sa.Integer(), nullable=True),
        sa.Column("marks", sa.Integer(), nullable=True),
        sa.Column("flagged", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("late_drafts", sa.JSON(), nullable=False, server_default="[]"),
    ):
        op.add_column("attempts", column)
    # Alembic would rebuild the table, which SQLite refuses while other rows refer to it.
    op.execute(
        "ALTER TABLE attempts ADD COLUMN exam_id VARCHAR "
        "CONSTRAINT fk_attempts_exam_id REFERENCES exams (id)"
    )
    op.create_index("ix_attempts_exam_id", "attempts", ["exam_id"])
    op.create_index("ix_attempts_noted_account_id", "attempts", ["noted", "account_id"])

    op.create_table(
        "goals",
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("exam_date", sa.Date(), nullable=True),
        sa.Column("topics", sa.JSON(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=False),
        sa.Column("time_zone", sa.String(), nullable=False),
        sa.Column("chosen", sa.Boolean(), nullable=False),
        sa.Column("planned_for", sa.Date(), nullable=True),
        sa.Column("picks", sa.JSON(), nullable=False),
        _refers("goals", "account"),
        sa.PrimaryKeyConstraint("account_id", name="pk_goals"),
    )
    op.create_table(
        "reviews",
        sa.Column("attempt_id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("mark", sa.Double(), nullable=False),
        sa.Column("outcome", sa.JSON(), nullable=False),
        _refers("reviews", "attempt"),
        _refers("reviews", "account"),
        sa.PrimaryKeyConstraint("attempt_id", name="pk_reviews"),
    )
    op.create_index("ix_reviews_account_id_slug", "reviews", ["account_id", "slug"])
    op.create_index("ix_reviews_account_id_day_mark", "reviews", ["account_id", "day", "mark"])
    op.create_table(
        "slips",
        sa.Column("attempt_id", sa.String(), nullable=False),
        sa.Column("mistake", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        _refers("slips", "attempt"),
        _refers("slips", "account"),
        sa.PrimaryKeyConstraint("attempt_id", "mistake", name="pk_slips"),
    )
    op.create_index(
        "ix_slips_account_id_mistake_slug_at", "slips", ["account_id", "mistake", "slug", "at"]
    )
    op.create_table(
        "standings",
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("best", sa.Double(), nullable=True),
        sa.Column("memory", sa.JSON(), nullable=True),
        _refers("standings", "account"),
        sa.PrimaryKeyConstraint("account_id", "slug", name="pk_standings"),
    )


def _refers(table: str, other: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([f"{other}_id"], [f"{other}s.id"], name=f"fk_{table}_{other}_id")
