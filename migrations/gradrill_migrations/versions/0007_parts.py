"""Lets each part be checked, helped and marked by hand on its own, and staff try their papers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("attempts", sa.Column("helped", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("submissions", sa.Column("parts", sa.JSON(), nullable=True))
    op.add_column("attempts", sa.Column("trial_of", sa.String(), nullable=True))
    op.create_table(
        "hand_marks",
        sa.Column("attempt_id", sa.String(), sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("part", sa.String(), primary_key=True),
        sa.Column("digest", sa.String(), primary_key=True),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("how", sa.JSON(), nullable=False),
        sa.Column("by_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
