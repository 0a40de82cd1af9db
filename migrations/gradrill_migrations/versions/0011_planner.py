"""Lets the planner follow unfinished and self-marked work, and keep each slip with its part."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("standings", sa.Column("latest", sa.JSON(), nullable=True))
    op.add_column("standings", sa.Column("finished", sa.JSON(), nullable=True))
    op.add_column(
        "reviews", sa.Column("self_marked", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.drop_index("ix_reviews_account_id_day_mark", "reviews")
    columns = ["account_id", "day", "mark", "self_marked"]
    op.create_index("ix_reviews_account_id_day_mark_self_marked", "reviews", columns)

    # All of this is worked out from attempts, which are now read again.
    op.execute("""
        UPDATE attempts SET summarised = false
        WHERE kind IN ('practice', 'mock') OR id IN (SELECT attempt_id FROM slips)
    """)
    op.drop_table("slips")
    op.create_table(
        "slips",
        sa.Column("attempt_id", sa.String(), sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("part", sa.String(), primary_key=True),
        sa.Column("mistake", sa.String(), primary_key=True),
        sa.Column("account_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("submission_id", sa.String(), nullable=False),
    )
    columns = ["account_id", "slug", "part", "mistake", "at"]
    op.create_index("ix_slips_account_id_slug_part_mistake_at", "slips", columns)
