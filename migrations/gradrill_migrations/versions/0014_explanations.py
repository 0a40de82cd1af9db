"""Keeps what remains to be explained, and lets an instructor turn pointing off."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("owed", sa.String(), nullable=True))
    op.add_column("submissions", sa.Column("explain_at", sa.DateTime(), nullable=True))
    queued = sa.text("explain_at IS NOT NULL")
    op.create_index(
        "ix_submissions_explain_at",
        "submissions",
        ["explain_at"],
        sqlite_where=queued,
        postgresql_where=queued,
    )
    op.add_column(
        "assignments",
        sa.Column("point_to_lines", sa.Boolean(), nullable=False, server_default=sa.true()),
    )
