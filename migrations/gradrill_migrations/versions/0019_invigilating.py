"""Adds announcements, and when each sitting last saved and was last seen."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    for name in ("saved_at", "seen_at"):
        op.add_column("exams", sa.Column(name, sa.DateTime(), nullable=True))
    assignment = sa.ForeignKey("assignments.id", ondelete="CASCADE")
    op.create_table(
        "announcements",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("assignment_id", sa.String(), assignment, nullable=False, index=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
